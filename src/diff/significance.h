// Tells a change in an amount from noise.
#ifndef MP_DIFF_SIGNIFICANCE_H
#define MP_DIFF_SIGNIFICANCE_H

#include "diff/diff.h"

/** The sum of some pairs. */
struct mp_pair_sum {
	struct mp_diff_tally tally[MP_SIDES];
	double variance; // of one run's weight around its side's mean, taking the pairs as independent
	size_t pair_count;
};

struct mp_judge {
	const struct mp_diff *diff;
	/** An amount that was multiplied by anything between this and the matching's scale is unchanged. */
	double other_scale;
	double least_size, least_ratio;
	double dispersion; // of sampled counts: their variance over that of independent samples

	size_t run_counts[MP_SIDES], run_count;
	/** Both are NULL with one run a side. */
	double *run_weights; // `run_count` of them for each pair, those of before first
	double *variances;   // by pair
	double *scratch;

	/** By function: its own weight beyond what is expected. NULL unless the stacks are those of a sample profile. */
	double *own_growths;
};

MP_MUST_USE struct mp_error *mp_judge_init(struct mp_judge *judge, const struct mp_diff *diff);
void mp_judge_deinit(struct mp_judge *judge);

void mp_pair_sum_add_pair(struct mp_pair_sum *sum, const struct mp_judge *judge, uint32_t pair);
struct mp_pair_sum mp_pair_sum_of_pair(const struct mp_judge *judge, uint32_t pair);
void mp_pair_sum_add(struct mp_pair_sum *sum, const struct mp_pair_sum *more);
struct mp_pair_sum mp_pair_sum_less(const struct mp_pair_sum *whole, const struct mp_pair_sum *part);
/** The same with the variance measured on the sum itself, since contexts often vary together. */
struct mp_pair_sum mp_measure_pairs(const struct mp_judge *judge, const mp_u32_vec *pairs);

/** The weight to expect afterwards if nothing changed. */
double mp_expected_weight(const struct mp_judge *judge, const struct mp_pair_sum *sum);
/** How far the weight lies above what unchanged code could have; negative if below. */
double mp_excess(const struct mp_judge *judge, const struct mp_pair_sum *sum);
/** Whether the weight moved by enough for its own size, and by more than noise. */
bool mp_has_moved(const struct mp_judge *judge, const struct mp_pair_sum *sum);
/** Whether it has moved, and by enough for the size of the whole. */
bool mp_is_significant(const struct mp_judge *judge, const struct mp_pair_sum *sum);
/** A sample profile keeps a context's callers only as far as they were or will be inlined, so weight moves between
 * contexts when such a decision changes. Sets `shows` unless the pairs' leaves, over all their callers, lack the
 * change. */
MP_MUST_USE struct mp_error *mp_shows_in_leaves(const struct mp_judge *judge, const mp_u32_vec *pairs,
												const struct mp_pair_sum *sum, bool *shows);
/** The same sum, had it been multiplied by `ratio` beyond what is expected. */
struct mp_pair_sum mp_pair_sum_changed_by(const struct mp_judge *judge, const struct mp_pair_sum *sum, double ratio);
/** Whether a sum grew by more than the limit on the total, and by more than any measured noise. */
bool mp_exceeds_total_limit(const struct mp_judge *judge, const struct mp_pair_sum *sum);

#endif
