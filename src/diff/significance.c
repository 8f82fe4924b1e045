#include "diff/significance.h"

#include "diff/expectation.h"
#include "diff/votes.h"

#include <math.h>

// Fewer pairs say nothing about how all of them scatter.
enum { PAIRS_FOR_DISPERSION = 5 };

// A branch sample holds up to so many ranges, and may count each in the same line.
static const double branch_depth = 32;
static const double median_of_chi_square = 0.455;
// Few allocations may as well be a fixed number as a random one, so chance never excuses so many times the least size.
static const double sizes_beyond_chance = 3;
// One standard deviation of a lifetime, which follows the clock and so the load of the machine.
static const double noise_of_lifetimes = 0.25;
// Where next to nothing is kept, the live bytes are judged against this share of all that is allocated.
static const double least_live_share = 0.01;

// A sample profile does not say how many samples its counts came from, and one sample adds to many. Most code does not
// change, so the typical scatter shows it.
static struct mp_error *estimate_dispersion(struct mp_judge *judge)
{
	const struct mp_matching *matching = &judge->diff->matching;
	MP_AUTO_FREE mp_votes votes = {0};
	for (uint32_t pair = 0; pair < matching->pairs.count; pair++) {
		double expected = judge->amounts[pair].expected, found = judge->amounts[pair].found;
		if (expected > 0 && found > 0)
			MP_TRY(MP_PUSH(&votes, (struct mp_vote){mp_square(found - expected) / mp_sum_of_pair(judge, pair).variance,
													sqrt(MP_MIN(expected, found))}));
	}
	if (votes.count < PAIRS_FOR_DISPERSION)
		return NULL;
	double lines_in_a_pair = (double)mp_context_count(matching->sides[MP_AFTER].view) / (double)votes.count;
	double typical = mp_typical_value(&votes, 0) / median_of_chi_square;
	judge->dispersion = MP_MAX(1, MP_MIN(typical, branch_depth * lines_in_a_pair));
	return NULL;
}

static double whole_of(const struct mp_diff *diff, enum mp_quantity quantity)
{
	double before = mp_quantity_of(diff->totals[MP_BEFORE], quantity),
		   after = mp_quantity_of(diff->totals[MP_AFTER], quantity);
	if (quantity == MP_OF_LIVE_BYTES)
		return MP_MAX(MP_MIN(before, after), least_live_share * whole_of(diff, MP_OF_WEIGHT));
	return mp_diff_kind(diff)->is_sampled ? after : mp_smaller_total(diff, quantity);
}

struct mp_error *mp_judge_init(struct mp_judge *judge, const struct mp_diff *diff, enum mp_quantity quantity)
{
	const struct mp_diff_options *options = &diff->options;
	size_t pair_count = diff->matching.pairs.count;
	*judge = (struct mp_judge){diff,
							   quantity,
							   whole_of(diff, quantity),
							   .least_ratio = options->min_change_percent / 100,
							   .sigmas = options->noise_sigmas,
							   .guess = options->noise_sigmas * options->assumed_noise_percent / 100,
							   .dispersion = 1};
	judge->least_size = judge->whole * options->min_share_percent / 100;
	if (quantity == MP_OF_LIVE_BYTES)
		judge->guess = options->noise_sigmas * noise_of_lifetimes;
	MP_TRY(MP_ALLOCATE(&judge->amounts, pair_count));
	for (uint32_t pair = 0; pair < pair_count; pair++) {
		judge->amounts[pair] = mp_expect(diff, pair, quantity);
		if (mp_is_all_standard(&diff->matching, pair))
			judge->standard_growth += judge->amounts[pair].found - judge->amounts[pair].expected;
	}
	MP_TRY(mp_measure_spread(&judge->spread, diff, quantity));
	return mp_diff_kind(diff)->is_sampled ? estimate_dispersion(judge) : NULL;
}

void mp_judge_deinit(struct mp_judge *judge)
{
	free(judge->amounts);
	free(judge->spread);
}

// Only a difference in the number of allocations can be noise.
//     10,000 -> 13,000 blocks of 5 kB may be;  10,000 blocks of 5 kB -> 6.5 kB is not
static void weigh_chance(struct mp_pair_sum *sum, const struct mp_judge *judge, const struct mp_pair *pair)
{
	double before = pair->tally[MP_BEFORE].events, after = pair->tally[MP_AFTER].events;
	double expected = sum->amounts.expected, found = sum->amounts.found;
	double share = judge->guess, foreseen = before * mp_expected_scale(judge->diff, pair);
	if (judge->quantity != MP_OF_LIVE_BYTES && before > 0 && after > 0)
		share = MP_MIN(share, 1 / mp_closeness(foreseen, after) - 1);
	sum->by_numbers =
		fabs(after - foreseen) * mp_block_of(pair->tally[before > 0 ? MP_BEFORE : MP_AFTER], judge->quantity);
	sum->drift = share * MP_MAX(expected, found);
	if (before != after)
		sum->variance = (before > 0 ? mp_square(expected) / before : 0) + (after > 0 ? mp_square(found) / after : 0);
}

struct mp_pair_sum mp_sum_of_pair(const struct mp_judge *judge, uint32_t number)
{
	const struct mp_pair *pair = &judge->diff->matching.pairs.items[number];
	struct mp_pair_sum sum = {judge->amounts[number], .pair_count = 1, .lone_count = mp_pair_is_lone(pair)};
	if (mp_diff_kind(judge->diff)->is_sampled)
		sum.variance = sum.amounts.found + judge->diff->matching.scale * sum.amounts.expected;
	else
		weigh_chance(&sum, judge, pair);
	if (judge->spread)
		sum.spread = judge->spread[number];
	return sum;
}

void mp_pair_sum_add(struct mp_pair_sum *sum, const struct mp_pair_sum *more, int sign)
{
	mp_amounts_add(&sum->amounts, more->amounts, sign);
	sum->by_numbers += sign * more->by_numbers;
	sum->drift += sign * more->drift;
	sum->variance += sign * more->variance;
	mp_spread_add(&sum->spread, &more->spread, sign);
	sum->pair_count += (uint32_t)sign * more->pair_count;
	sum->lone_count += (uint32_t)sign * more->lone_count;
}

struct mp_pair_sum mp_sum_of_pairs(const struct mp_judge *judge, const mp_u32_vec *pairs)
{
	struct mp_pair_sum sum = {0};
	MP_EACH(pair, pairs) {
		struct mp_pair_sum own = mp_sum_of_pair(judge, *pair);
		mp_pair_sum_add(&sum, &own, 1);
	}
	return sum;
}

// Of the difference between one run of each side, before any spread is measured.
static double assumed_noise(const struct mp_judge *judge, const struct mp_pair_sum *sum)
{
	double chance = judge->sigmas * sqrt(judge->dispersion * MP_MAX(0, sum->variance));
	if (mp_diff_kind(judge->diff)->is_sampled)
		return chance;
	double smaller = MP_MAX(0, MP_MIN(sum->amounts.expected, sum->amounts.found));
	return MP_MIN(sum->drift, judge->guess * smaller) +
		   MP_MIN(chance, MP_MIN(smaller, sizes_beyond_chance * judge->least_size));
}

// Whether one side never has it, and the other has it in every run.
static bool has_come_or_gone(const struct mp_judge *judge, const struct mp_pair_sum *sum)
{
	double expected = sum->amounts.expected, found = sum->amounts.found;
	return mp_is_all_lone(sum) && MP_MIN(expected, found) == 0 &&
		   mp_is_in_every_batch(judge->diff, &sum->spread, found > 0 ? MP_AFTER : MP_BEFORE, expected + found);
}

// A change may add as much to each run, or multiply each by one ratio.
static double noise_beyond_inputs(const struct mp_judge *judge, const struct mp_pair_sum *sum, double assumed)
{
	double expected = sum->amounts.expected, found = sum->amounts.found;
	double ratio = MP_MIN(expected, found) > 0 ? found / expected : 1;
	struct mp_deviations if_added = mp_beyond_inputs(judge->diff, &sum->spread, 1);
	struct mp_deviations if_multiplied = mp_beyond_inputs(judge->diff, &sum->spread, ratio);
	return MP_MIN(mp_noise_of_means(judge->diff, &if_added, judge->sigmas, assumed),
				  mp_noise_of_means(judge->diff, &if_multiplied, judge->sigmas, assumed));
}

// The spread of the runs excuses no more than it could explain.
//     1,000 to 3,000 blocks of 4 kB -> 1,200 to 2,900 of 12 kB:  the numbers vary, and the blocks are still larger
static double noise_of(const struct mp_judge *judge, const struct mp_pair_sum *sum, double assumed)
{
	const struct mp_diff *diff = judge->diff;
	double noise = mp_noise_of_means(diff, &sum->spread.whole, judge->sigmas, assumed);
	if (!judge->spread)
		return noise;
	if (diff->has_shared_inputs)
		noise = MP_MIN(noise, noise_beyond_inputs(judge, sum, assumed));
	if (has_come_or_gone(judge, sum))
		noise = MP_MIN(noise, mp_noise_of_means(diff, NULL, judge->sigmas, assumed));
	if (mp_diff_kind(diff)->is_sampled || judge->quantity == MP_OF_EVENTS)
		return noise;
	return MP_MIN(noise, sum->by_numbers + mp_noise_of_means(diff, &sum->spread.of_blocks, judge->sigmas, assumed));
}

double mp_measured_noise(const struct mp_judge *judge, const struct mp_pair_sum *sum)
{
	return noise_of(judge, sum, 0);
}

bool mp_has_moved(const struct mp_judge *judge, const struct mp_pair_sum *sum)
{
	double expected = sum->amounts.expected, found = sum->amounts.found;
	return fabs(found - expected) >= judge->least_ratio * MP_MIN(expected, found) &&
		   fabs(mp_excess(sum->amounts)) > noise_of(judge, sum, assumed_noise(judge, sum));
}

bool mp_is_significant(const struct mp_judge *judge, const struct mp_pair_sum *sum)
{
	return mp_is_large(judge, sum->amounts) &&
		   fabs(mp_excess(sum->amounts)) >= hypot(judge->least_size, noise_of(judge, sum, assumed_noise(judge, sum)));
}
