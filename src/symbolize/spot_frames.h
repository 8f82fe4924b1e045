// The frames of every spot of a raw profile, each looked up once.
#ifndef MP_SYMBOLIZE_SPOT_FRAMES_H
#define MP_SYMBOLIZE_SPOT_FRAMES_H

#include "model/profile.h"
#include "symbolize/modules.h"

struct mp_spot_frames {
	mp_module_matches matches;
	/** By spot: its inline chain as a stack of the profile, or MP_NO_ID if it has no frames. The stack is empty if
	 * the library has no call there, so that the address was one in another library, which is gone. */
	mp_u32_vec chains;
};

/** Adds the chains, and the names of their functions and modules, to `profile`. */
MP_MUST_USE struct mp_error *mp_look_up_spots(struct mp_spot_frames *found, struct mp_profile *profile,
											  const struct mp_addresses *addresses, struct mp_binaries *binaries,
											  uint64_t threads, struct mp_log *log);
void mp_spot_frames_deinit(struct mp_spot_frames *found);

#endif
