// Chooses the function to look at for a cause.
#ifndef MP_DIFF_BLAME_H
#define MP_DIFF_BLAME_H

#include "diff/causes.h"

/** Set the first two. */
struct mp_blamer {
	const struct mp_judge *judge;
	const struct mp_causes *causes;
	mp_u64_vec by_first_step;             // a pair's first step and its number, sorted
	MP_VEC(struct mp_pair_sum) witnesses; // by level
};

/** Sets the level of a cause that has its pairs, and is about to be listed. `is_common` tells, for each level of its
 * example's path, whether all of them pass through that function. */
MP_MUST_USE struct mp_error *mp_choose_level(struct mp_blamer *blamer, struct mp_cause *cause, const bool *is_common);
void mp_blamer_deinit(struct mp_blamer *blamer);

#endif
