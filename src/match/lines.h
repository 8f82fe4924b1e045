// Which lines of a sample profile still hold the code that they held. Sources tell exactly, two binaries nearly, and
// the later binary alone only whether a function has visibly shifted.
#ifndef MP_MATCH_LINES_H
#define MP_MATCH_LINES_H

#include "match/builds.h"
#include "match/shifts.h"

struct mp_kept_lines {
	struct mp_keys keys; // the number of a function in the profile's inventory, and a line offset
	size_t by_sources, by_binaries, by_appearance; // how many functions were judged in each way
};

MP_MUST_USE struct mp_error *mp_find_kept_lines(struct mp_kept_lines *kept, const struct mp_inventory *profile,
												struct mp_builds *builds);

static inline void mp_kept_lines_deinit(struct mp_kept_lines *kept)
{
	mp_keys_deinit(&kept->keys);
}

#endif
