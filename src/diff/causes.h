// Sorts the pairs that changed into causes: sets that changed together, each with a function to look at.
#ifndef MP_DIFF_CAUSES_H
#define MP_DIFF_CAUSES_H

#include "diff/significance.h"

struct mp_cause {
	struct mp_pair_sum sum;
	uint32_t example;        // the pair that changed most
	size_t level;            // of the function to look at, in its path
	bool is_in_one_function; // that function or a helper of it makes all the allocations
};

/** In place of a cause, for a pair that may yet get one, and for one that is not to be looked at. */
#define MP_UNEXPLAINED MP_NO_ID
#define MP_SET_ASIDE (MP_NO_ID - 1)

struct mp_causes {
	MP_VEC(struct mp_cause) list;
	uint32_t *of_pair; // to be filled with one of the two marks beforehand
};

MP_MUST_USE struct mp_error *mp_find_causes(struct mp_causes *causes, const struct mp_judge *judge);
void mp_causes_deinit(struct mp_causes *causes);

#endif
