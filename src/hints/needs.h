// What clang needs of a heap profile to tell a cold context from the others, whatever the build.
//
// At one allocation it cuts each stack at the first frame that no context of the other class shares. With ThinLTO it
// then clones the functions below that frame, for which each of the frames must be a call site.
#ifndef MP_HINTS_NEEDS_H
#define MP_HINTS_NEEDS_H

#include "model/heap/holders.h"
#include "model/profile.h"

/** Each is by the profile's stack. */
struct mp_needs {
	struct mp_holding *holdings;
	/** How many frames from the leaf some context of the other class has too. */
	uint32_t *shared;
	// These are by frame. A place is a frame without its inline flag, which clang ignores.
	uint32_t *places;
	bool *is_call_site;
};

/** NULL `thresholds` are clang's. This leaves `shared` for mp_find_shared_frames, which takes longer. */
MP_MUST_USE struct mp_error *mp_find_needs(struct mp_needs *needs, const struct mp_profile *profile,
										   const struct mp_thresholds *thresholds);
/** A second call does nothing. */
MP_MUST_USE struct mp_error *mp_find_shared_frames(struct mp_needs *needs, const struct mp_profile *profile);
/** The first caller up to the level `last` that is no call site; 0 if there is none. */
uint32_t mp_first_without_call_site(const struct mp_needs *needs, struct mp_stack stack, size_t last);
/** Sets, by stack, whether it bears on a cold hint: each cold context does, and of those that are not cold one for
 * each frame at which they part from a cold one. `bytes` is by stack too, and the largest is chosen. */
MP_MUST_USE struct mp_error *mp_find_bearing_stacks(const struct mp_needs *needs, const struct mp_profile *profile,
													const uint64_t *bytes, bool *bears);
void mp_needs_deinit(struct mp_needs *needs);

static inline bool mp_is_cold_stack(const struct mp_needs *needs, mp_stack_id stack)
{
	return needs->holdings[stack].owner != MP_NO_ID && needs->holdings[stack].heat == MP_COLD;
}

#endif
