#include "diff/significance.h"

#include <math.h>

// Fewer pairs say nothing about how all of them scatter.
enum { PAIRS_FOR_DISPERSION = 5 };

// A branch sample holds up to so many ranges, and may count each in the same line.
static const double branch_depth = 32;
// Chance never excuses a change of so many times the least size.
static const double sizes_beyond_chance = 3;
static const double median_of_chi_square = 0.455;

static double square(double x)
{
	return x * x;
}

static size_t degrees_of_freedom(const struct mp_judge *judge)
{
	return judge->run_count - MP_SIDES;
}

// Pooled over both sides, in the units of the later one.
static double variance_of(const struct mp_judge *judge, const double *weights)
{
	double squares = 0;
	MP_EACH_SIDE(side) {
		size_t count = judge->run_counts[side];
		double mean = 0, scale = side == MP_BEFORE ? judge->diff->matching.scale : 1;
		for (size_t run = 0; run < count; run++)
			mean += weights[run] / (double)count;
		for (size_t run = 0; run < count; run++)
			squares += square((weights[run] - mean) * scale);
		weights += count;
	}
	return squares / (double)degrees_of_freedom(judge);
}

static struct mp_error *measure_spread(struct mp_judge *judge)
{
	const struct mp_diff *diff = judge->diff;
	size_t pair_count = diff->matching.pairs.count, column = 0;
	MP_TRY(MP_ALLOCATE(&judge->run_weights, pair_count * judge->run_count));
	MP_TRY(MP_ALLOCATE(&judge->variances, pair_count));
	MP_TRY(MP_ALLOCATE(&judge->scratch, judge->run_count));
	MP_EACH_SIDE(side) {
		const struct mp_matched_side *own = &diff->matching.sides[side];
		MP_EACH(run, &own->runs->list) {
			double factor = diff->options.normalizes && run->total ? diff->totals[side].weight / (double)run->total
																   : 1 / (double)run->count;
			for (size_t context = 0; context < run->weights.count; context++)
				judge->run_weights[own->pair_of[context] * judge->run_count + column] +=
					(double)run->weights.items[context] * factor;
			column++;
		}
	}
	for (size_t pair = 0; pair < pair_count; pair++)
		judge->variances[pair] = variance_of(judge, judge->run_weights + pair * judge->run_count);
	return NULL;
}

static double sampling_variance(const struct mp_judge *judge, const struct mp_diff_tally tally[MP_SIDES])
{
	return tally[MP_AFTER].weight + square(judge->diff->matching.scale) * tally[MP_BEFORE].weight;
}

// A sample profile does not say how many samples its counts came from, and one sample adds to many. Most code does not
// change, so the typical scatter shows it.
static struct mp_error *estimate_dispersion(struct mp_judge *judge)
{
	const struct mp_matching *matching = &judge->diff->matching;
	MP_AUTO_FREE mp_votes votes = {0};
	MP_EACH(pair, &matching->pairs) {
		double expected = pair->tally[MP_BEFORE].weight * matching->scale, found = pair->tally[MP_AFTER].weight;
		// The pair that set the scale fits it by construction.
		if (expected > 0 && found > 0 && mp_closeness(expected, found) < 1 - 1e-12)
			MP_TRY(MP_PUSH(&votes, (struct mp_vote){square(found - expected) / sampling_variance(judge, pair->tally),
													sqrt(MP_MIN(expected, found))}));
	}
	if (votes.count < PAIRS_FOR_DISPERSION || votes.count < matching->pairs.count / 8)
		return NULL;
	double lines_in_a_pair = (double)mp_context_count(matching->sides[MP_AFTER].view) / (double)votes.count;
	double typical = mp_typical_value(&votes, 0) / median_of_chi_square;
	judge->dispersion = MP_MAX(1, MP_MIN(typical, branch_depth * lines_in_a_pair));
	return NULL;
}

static double growth_of(const struct mp_matching *matching, const struct mp_pair *pair)
{
	return pair->tally[MP_AFTER].weight - pair->tally[MP_BEFORE].weight * matching->scale;
}

// No stack of a sample profile is empty.
static uint32_t leaf_of(const struct mp_matching *matching, const struct mp_pair *pair)
{
	return mp_path_site(mp_pair_path(matching, pair), 0)->function;
}

static struct mp_error *add_up_leaves(struct mp_judge *judge)
{
	const struct mp_matching *matching = &judge->diff->matching;
	MP_TRY(MP_ALLOCATE(&judge->own_growths, matching->functions.count));
	MP_EACH_SIDE(side) {
		double factor = side == MP_BEFORE ? -matching->scale : 1;
		MP_EACH(site, &matching->sides[side].sites)
			if (site->callee == MP_NO_ID)
				judge->own_growths[site->function] += factor * site->tally.weight;
	}
	return NULL;
}

struct mp_error *mp_judge_init(struct mp_judge *judge, const struct mp_diff *diff)
{
	double before = diff->totals[MP_BEFORE].weight, after = diff->totals[MP_AFTER].weight;
	bool is_sampled = mp_diff_kind(diff)->is_sampled;
	*judge = (struct mp_judge){
		.diff = diff,
		// A share of the samples must move; and a table that is allocated once does not grow with the run.
		.other_scale = is_sampled && before > 0 ? after / before : 1,
		.least_ratio = diff->options.min_change_percent / 100,
		.dispersion = 1,
	};
	double whole = is_sampled ? after : MP_MIN(before * diff->matching.scale, after);
	judge->least_size = whole * diff->options.min_share_percent / 100;
	MP_EACH_SIDE(side) {
		judge->run_counts[side] = diff->matching.sides[side].runs->list.count;
		judge->run_count += judge->run_counts[side];
	}
	if (degrees_of_freedom(judge))
		MP_TRY(measure_spread(judge));
	if (mp_diff_kind(diff) == &mp_sample_kind)
		MP_TRY(add_up_leaves(judge));
	return is_sampled ? estimate_dispersion(judge) : NULL;
}

void mp_judge_deinit(struct mp_judge *judge)
{
	free(judge->run_weights);
	free(judge->variances);
	free(judge->scratch);
	free(judge->own_growths);
}

void mp_pair_sum_add(struct mp_pair_sum *sum, const struct mp_pair_sum *more)
{
	MP_EACH_SIDE(side)
		mp_tally_add(&sum->tally[side], more->tally[side]);
	sum->variance += more->variance;
	sum->pair_count += more->pair_count;
}

struct mp_pair_sum mp_pair_sum_of_pair(const struct mp_judge *judge, uint32_t pair)
{
	const struct mp_diff_tally *tally = judge->diff->matching.pairs.items[pair].tally;
	return (struct mp_pair_sum){{tally[MP_BEFORE], tally[MP_AFTER]}, judge->variances ? judge->variances[pair] : 0, 1};
}

void mp_pair_sum_add_pair(struct mp_pair_sum *sum, const struct mp_judge *judge, uint32_t pair)
{
	struct mp_pair_sum more = mp_pair_sum_of_pair(judge, pair);
	mp_pair_sum_add(sum, &more);
}

struct mp_pair_sum mp_pair_sum_less(const struct mp_pair_sum *whole, const struct mp_pair_sum *part)
{
	if (whole->pair_count == part->pair_count)
		return (struct mp_pair_sum){0};
	struct mp_pair_sum rest = *whole;
	MP_EACH_SIDE(side)
		mp_tally_add(&rest.tally[side], mp_tally_times(part->tally[side], -1));
	rest.variance = MP_MAX(0, whole->variance - part->variance);
	rest.pair_count -= part->pair_count;
	return rest;
}

struct mp_pair_sum mp_measure_pairs(const struct mp_judge *judge, const mp_u32_vec *pairs)
{
	struct mp_pair_sum sum = {0};
	MP_EACH(pair, pairs)
		mp_pair_sum_add_pair(&sum, judge, *pair);
	if (!judge->run_weights)
		return sum;
	memset(judge->scratch, 0, judge->run_count * sizeof(*judge->scratch));
	MP_EACH(pair, pairs)
		for (size_t run = 0; run < judge->run_count; run++)
			judge->scratch[run] += judge->run_weights[*pair * judge->run_count + run];
	sum.variance = variance_of(judge, judge->scratch);
	return sum;
}

double mp_expected_weight(const struct mp_judge *judge, const struct mp_pair_sum *sum)
{
	return sum->tally[MP_BEFORE].weight * judge->diff->matching.scale;
}

double mp_excess(const struct mp_judge *judge, const struct mp_pair_sum *sum)
{
	double expected = mp_expected_weight(judge, sum), also = sum->tally[MP_BEFORE].weight * judge->other_scale;
	double found = sum->tally[MP_AFTER].weight;
	return found - MP_MAX(MP_MIN(expected, also), MP_MIN(found, MP_MAX(expected, also)));
}

// What a differing number of allocations can do to their bytes. Few allocations may as well be a fixed number as a
// random one, so this never excuses a doubling, nor a change that is large for the whole.
static double chance_of_counts(const struct mp_judge *judge, const struct mp_pair_sum *sum)
{
	double expected = mp_expected_weight(judge, sum), found = sum->tally[MP_AFTER].weight;
	double before = sum->tally[MP_BEFORE].events, after = sum->tally[MP_AFTER].events;
	if (before == after || before <= 0 || after <= 0)
		return 0;
	double chance = judge->diff->options.noise_sigmas * sqrt(square(expected) / before + square(found) / after);
	return MP_MIN(chance, MP_MIN(MP_MIN(expected, found), sizes_beyond_chance * judge->least_size));
}

// Of the difference between one run of each side, before any spread is measured.
static double assumed_noise(const struct mp_judge *judge, const struct mp_pair_sum *sum)
{
	const struct mp_diff_options *options = &judge->diff->options;
	if (mp_diff_kind(judge->diff)->is_sampled)
		return options->noise_sigmas * sqrt(judge->dispersion * MP_MAX(0, sampling_variance(judge, sum->tally)));
	double smaller = MP_MIN(mp_expected_weight(judge, sum), sum->tally[MP_AFTER].weight);
	return options->noise_sigmas * options->assumed_noise_percent / 100 * smaller + chance_of_counts(judge, sum);
}

// The assumption counts as one degree of freedom, so that two runs which agree by luck do not make the noise nothing.
static double noise_of(const struct mp_judge *judge, double assumed, double variance)
{
	double freedom = (double)degrees_of_freedom(judge);
	double measured_square = 2 * square(judge->diff->options.noise_sigmas) * variance;
	double of_single_runs = (square(assumed) + freedom * measured_square) / (freedom + 1);
	return sqrt(of_single_runs *
				(1.0 / (double)judge->run_counts[MP_BEFORE] + 1.0 / (double)judge->run_counts[MP_AFTER]) / 2);
}

bool mp_has_moved(const struct mp_judge *judge, const struct mp_pair_sum *sum)
{
	double expected = mp_expected_weight(judge, sum), found = sum->tally[MP_AFTER].weight;
	return fabs(found - expected) >= judge->least_ratio * MP_MIN(expected, found) &&
		   fabs(mp_excess(judge, sum)) > noise_of(judge, assumed_noise(judge, sum), sum->variance);
}

bool mp_is_significant(const struct mp_judge *judge, const struct mp_pair_sum *sum)
{
	double noise = noise_of(judge, assumed_noise(judge, sum), sum->variance);
	return fabs(mp_excess(judge, sum)) >= hypot(judge->least_size, noise) && mp_has_moved(judge, sum);
}

struct mp_error *mp_shows_in_leaves(const struct mp_judge *judge, const mp_u32_vec *pairs,
									const struct mp_pair_sum *sum, bool *shows)
{
	const struct mp_matching *matching = &judge->diff->matching;
	*shows = true;
	if (!judge->own_growths)
		return NULL;
	MP_AUTO(mp_keys) leaves = {0};
	MP_AUTO_FREE MP_VEC(double) growths = {0};
	MP_EACH(pair, pairs) {
		uint32_t leaf;
		MP_TRY(mp_keys_add(&leaves, leaf_of(matching, &matching->pairs.items[*pair]), &leaf));
		MP_TRY(MP_RESIZE(&growths, leaves.list.count));
		growths.items[leaf] += growth_of(matching, &matching->pairs.items[*pair]);
	}

	double claimed = sum->tally[MP_AFTER].weight - mp_expected_weight(judge, sum), confirmed = 0;
	for (size_t leaf = 0; leaf < growths.count; leaf++) {
		double overall = judge->own_growths[leaves.list.items[leaf]];
		confirmed += fmax(fmin(0, overall), fmin(growths.items[leaf], fmax(0, overall)));
	}
	struct mp_pair_sum in_leaves = *sum;
	in_leaves.tally[MP_AFTER].weight += confirmed - claimed;
	*shows = confirmed / claimed >= 0.5 && mp_is_significant(judge, &in_leaves);
	return NULL;
}

struct mp_pair_sum mp_pair_sum_changed_by(const struct mp_judge *judge, const struct mp_pair_sum *sum, double ratio)
{
	struct mp_pair_sum changed = *sum;
	changed.tally[MP_AFTER].weight = mp_expected_weight(judge, sum) * ratio;
	return changed;
}

bool mp_exceeds_total_limit(const struct mp_judge *judge, const struct mp_pair_sum *sum)
{
	const struct mp_diff *diff = judge->diff;
	double growth = sum->tally[MP_AFTER].weight - sum->tally[MP_BEFORE].weight;
	return !diff->options.normalizes && growth > noise_of(judge, 0, sum->variance) &&
		   growth > diff->totals[MP_BEFORE].weight * diff->options.max_total_growth_percent / 100;
}
