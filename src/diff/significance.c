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

static double square(double x)
{
	return x * x;
}

static const struct mp_runs *runs_of(const struct mp_judge *judge, enum mp_side side)
{
	return judge->diff->matching.sides[side].runs;
}

static size_t degrees_of_freedom(const struct mp_judge *judge)
{
	return mp_batch_count(runs_of(judge, MP_BEFORE)) + mp_batch_count(runs_of(judge, MP_AFTER)) - MP_SIDES;
}

// What turns a batch's sum into the mean of one run of the later side's length.
static double factor_of(const struct mp_judge *judge, enum mp_side side, const struct mp_run_batch *batch)
{
	const struct mp_diff *diff = judge->diff;
	if (judge->quantity == MP_OF_LIVE_BYTES)
		return 1 / ((double)batch->runs * runs_of(judge, side)->run_ms);
	if (!diff->options.normalizes || batch->events == 0)
		return 1 / (double)batch->runs;
	return diff->totals[side].events / batch->events * (side == MP_BEFORE ? diff->matching.scale : 1);
}

static void measure_spread(struct mp_judge *judge, enum mp_side side)
{
	const struct mp_matching *matching = &judge->diff->matching;
	const struct mp_runs *runs = runs_of(judge, side);
	size_t count = mp_batch_count(runs);
	for (size_t i = 0; i < count; i++) {
		const struct mp_run_batch *batch = &runs->batches[i];
		double factor = factor_of(judge, side, batch);
		for (size_t context = 0; context < batch->amounts.count; context++)
			judge->deviations[matching->sides[side].pair_of[context]][side][i] +=
				(float)(batch->amounts.items[context].of[judge->quantity] * factor);
		if (judge->quantity == MP_OF_WEIGHT && mp_compares_accounts(matching))
			judge->deviations[MP_FRAMELESS_PAIR][side][i] += (float)(batch->bytes_without_frames * factor);
	}
	for (size_t pair = 0; pair < matching->pairs.count; pair++) {
		float *means = judge->deviations[pair][side];
		double mean = 0;
		for (size_t i = 0; i < count; i++)
			mean += means[i] * ((double)runs->batches[i].runs / (double)runs->count);
		for (size_t i = 0; i < count; i++)
			means[i] = (float)(means[i] - mean);
	}
}

// A sample profile does not say how many samples its counts came from, and one sample adds to many. Most code does not
// change, so the typical scatter shows it.
static struct mp_error *estimate_dispersion(struct mp_judge *judge)
{
	const struct mp_matching *matching = &judge->diff->matching;
	MP_AUTO_FREE mp_votes votes = {0};
	for (uint32_t pair = 0; pair < matching->pairs.count; pair++) {
		double expected = judge->amounts[pair].expected, found = judge->amounts[pair].found;
		if (expected > 0 && found > 0)
			MP_TRY(MP_PUSH(&votes, (struct mp_vote){square(found - expected) / mp_sum_of_pair(judge, pair).variance,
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
	return mp_diff_kind(diff)->is_sampled ? after : MP_MIN(before * diff->matching.scale, after);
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
	if (degrees_of_freedom(judge)) {
		MP_TRY(MP_ALLOCATE(&judge->deviations, pair_count));
		MP_EACH_SIDE(side)
			measure_spread(judge, side);
	}
	return mp_diff_kind(diff)->is_sampled ? estimate_dispersion(judge) : NULL;
}

void mp_judge_deinit(struct mp_judge *judge)
{
	free(judge->amounts);
	free(judge->deviations);
}

// Only a difference in the number of allocations can be noise.
//     10,000 -> 13,000 blocks of 5 kB may be;  10,000 blocks of 5 kB -> 6.5 kB is not
static void weigh_chance(struct mp_pair_sum *sum, const struct mp_judge *judge, const struct mp_pair *pair)
{
	double before = pair->tally[MP_BEFORE].events, after = pair->tally[MP_AFTER].events;
	double expected = sum->amounts.expected, found = sum->amounts.found;
	double share = judge->guess;
	if (judge->quantity != MP_OF_LIVE_BYTES && before > 0 && after > 0)
		share = MP_MIN(share, 1 / mp_closeness(before * mp_expected_scale(judge->diff, pair), after) - 1);
	sum->drift = share * MP_MAX(expected, found);
	if (before != after)
		sum->variance = (before > 0 ? square(expected) / before : 0) + (after > 0 ? square(found) / after : 0);
}

struct mp_pair_sum mp_sum_of_pair(const struct mp_judge *judge, uint32_t number)
{
	const struct mp_pair *pair = &judge->diff->matching.pairs.items[number];
	struct mp_pair_sum sum = {judge->amounts[number], .pair_count = 1, .lone_count = mp_pair_is_lone(pair)};
	if (mp_diff_kind(judge->diff)->is_sampled)
		sum.variance = sum.amounts.found + judge->diff->matching.scale * sum.amounts.expected;
	else
		weigh_chance(&sum, judge, pair);
	if (judge->deviations)
		memcpy(sum.deviations, judge->deviations[number], sizeof(sum.deviations));
	return sum;
}

void mp_pair_sum_add(struct mp_pair_sum *sum, const struct mp_pair_sum *more, int sign)
{
	mp_amounts_add(&sum->amounts, more->amounts, sign);
	sum->drift += sign * more->drift;
	sum->variance += sign * more->variance;
	MP_EACH_SIDE(side)
		for (size_t i = 0; i < MP_BATCHES; i++)
			sum->deviations[side][i] += (float)sign * more->deviations[side][i];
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

// The assumption counts as one degree of freedom, so that two runs which agree by luck do not make the noise nothing.
static double noise_of(const struct mp_judge *judge, const struct mp_pair_sum *sum, double assumed)
{
	double squares = 0, of_means = 0;
	MP_EACH_SIDE(side) {
		const struct mp_runs *runs = runs_of(judge, side);
		for (size_t i = 0; i < mp_batch_count(runs); i++)
			squares += (double)runs->batches[i].runs * square(sum->deviations[side][i]);
		of_means += 1 / (2 * (double)runs->count);
	}
	double of_single_runs =
		(square(assumed) + 2 * square(judge->sigmas) * squares) / (double)(degrees_of_freedom(judge) + 1);
	return sqrt(of_single_runs * of_means);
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
