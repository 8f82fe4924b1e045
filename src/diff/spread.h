// How the runs of a side differ among themselves.
#ifndef MP_DIFF_SPREAD_H
#define MP_DIFF_SPREAD_H

#include "diff/diff.h"

/** Of each batch's mean from its side's. */
struct mp_deviations {
	float of[MP_SIDES][MP_BATCHES];
};

/** Of one pair or of several. */
struct mp_spread {
	struct mp_deviations whole;
	struct mp_deviations unscaled;  // the same without normalizing, since growth would pass for a longer run
	struct mp_deviations of_blocks; // the part that the numbers of allocations do not explain
};

/** Sets `by_pair` to an array to be freed, or leaves it NULL if each side has one input. */
MP_MUST_USE struct mp_error *mp_measure_spread(struct mp_spread **by_pair, const struct mp_diff *diff,
											   enum mp_quantity quantity);
/** Sets `has_shared_inputs` and `batch_of_rank`. */
MP_MUST_USE struct mp_error *mp_find_shared_inputs(struct mp_diff *diff);
/** What shared inputs leave unexplained of the spread, if the later amounts are `ratio` times the earlier. Nothing
 * is left where the sides have unequal numbers of batches. */
struct mp_deviations mp_beyond_inputs(const struct mp_diff *diff, const struct mp_spread *spread, double ratio);
/** `sign` is 1 or -1. */
void mp_spread_add(struct mp_spread *sum, const struct mp_spread *more, int sign);

/** So many standard deviations of the difference between the sides' means. `assumed` is a guess at as many for one run
 * a side, and is all that there is to go by if `deviations` is NULL. */
double mp_noise_of_means(const struct mp_diff *diff, const struct mp_deviations *deviations, double sigmas,
						 double assumed);
/** Whether no batch of that side lacks an amount whose mean is given. */
bool mp_is_in_every_batch(const struct mp_diff *diff, const struct mp_spread *spread, enum mp_side side, double mean);

static inline double mp_square(double x)
{
	return x * x;
}

#endif
