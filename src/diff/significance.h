// Tells a change in an amount from noise.
#ifndef MP_DIFF_SIGNIFICANCE_H
#define MP_DIFF_SIGNIFICANCE_H

#include "diff/spread.h"

/** Of one pair or of several, in the judge's quantity. */
struct mp_amounts {
	double found;
	double expected;    // if nothing changed
	double least, most; // that unchanged code could have
};

struct mp_pair_sum {
	struct mp_amounts amounts;
	double by_numbers; // how far the differences in the numbers of allocations move it, each taken as a gain
	double drift;      // what the guess at their noise could excuse
	double variance;   // of `found` less `expected`, by chance in the numbers of allocations or samples
	struct mp_spread spread;
	uint32_t pair_count, lone_count;
};

struct mp_judge {
	const struct mp_diff *diff;
	enum mp_quantity quantity;
	double whole; // the total that sizes are shares of
	double least_size, least_ratio;
	double sigmas;
	double guess;           // the share of an amount that is taken for noise until the runs show the real one
	double dispersion;      // of sampled counts: their variance over that of independent samples
	double standard_growth; // of the pairs that are all the standard library's

	struct mp_amounts *amounts; // by pair
	struct mp_spread *spread;   // by pair; NULL with one input a side
};

/** For the live bytes, the changes in the other amounts must have their verdicts. */
MP_MUST_USE struct mp_error *mp_judge_init(struct mp_judge *judge, const struct mp_diff *diff,
										   enum mp_quantity quantity);
void mp_judge_deinit(struct mp_judge *judge);

struct mp_pair_sum mp_sum_of_pair(const struct mp_judge *judge, uint32_t number);
struct mp_pair_sum mp_sum_of_pairs(const struct mp_judge *judge, const mp_u32_vec *pairs);
/** `sign` is 1 or -1. */
void mp_pair_sum_add(struct mp_pair_sum *sum, const struct mp_pair_sum *more, int sign);

/** Whether the amount moved by enough for its own size, and by more than noise. */
bool mp_has_moved(const struct mp_judge *judge, const struct mp_pair_sum *sum);
/** Whether it has moved, and by enough for the size of the whole. */
bool mp_is_significant(const struct mp_judge *judge, const struct mp_pair_sum *sum);
/** What the spread of the runs could excuse; 0 with one input a side. */
double mp_measured_noise(const struct mp_judge *judge, const struct mp_pair_sum *sum);

static inline void mp_amounts_add(struct mp_amounts *sum, struct mp_amounts more, int sign)
{
	sum->found += sign * more.found;
	sum->expected += sign * more.expected;
	sum->least += sign * more.least;
	sum->most += sign * more.most;
}

/** How far the amount lies above what unchanged code could have; negative if below. */
static inline double mp_excess(struct mp_amounts amounts)
{
	return amounts.found - MP_MAX(amounts.least, MP_MIN(amounts.found, amounts.most));
}

/** The two thresholds alone, which a significant change passes too. */
static inline bool mp_is_large(const struct mp_judge *judge, struct mp_amounts amounts)
{
	double excess = mp_excess(amounts), smaller = MP_MIN(amounts.found, amounts.expected);
	return excess != 0 && MP_MAX(excess, -excess) >= judge->least_size &&
		   MP_MAX(amounts.found, amounts.expected) - smaller >= judge->least_ratio * smaller;
}

static inline bool mp_has_grown(const struct mp_pair_sum *sum)
{
	return mp_excess(sum->amounts) > 0;
}

static inline bool mp_is_all_lone(const struct mp_pair_sum *sum)
{
	return sum->lone_count == sum->pair_count;
}

#endif
