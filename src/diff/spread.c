#include "diff/spread.h"

#include <math.h>

// Runs with unrelated inputs seldom have means within this share of a standard error of each other.
static const double too_close_for_chance = 0.05;
// The code that shows this must vary by such a share of the total.
static const double telling_spread = 0.05;

static const struct mp_runs *runs_of(const struct mp_diff *diff, enum mp_side side)
{
	return diff->matching.sides[side].runs;
}

static size_t degrees_of_freedom(const struct mp_diff *diff)
{
	return mp_batch_count(runs_of(diff, MP_BEFORE)) + mp_batch_count(runs_of(diff, MP_AFTER)) - MP_SIDES;
}

// What turns a batch's sum into the mean of one run, which has the later side's length if `normalizes`.
static double factor_of(const struct mp_diff *diff, enum mp_side side, const struct mp_run_batch *batch,
						enum mp_quantity quantity, bool normalizes)
{
	if (quantity == MP_OF_LIVE_BYTES)
		return 1 / ((double)batch->runs * runs_of(diff, side)->run_ms);
	if (!normalizes || batch->events == 0)
		return 1 / (double)batch->runs;
	return diff->totals[side].events / batch->events * (side == MP_BEFORE ? diff->matching.scale : 1);
}

static struct mp_error *measure(struct mp_deviations **by_pair, const struct mp_diff *diff, enum mp_quantity quantity,
								bool normalizes)
{
	const struct mp_matching *matching = &diff->matching;
	MP_TRY(MP_ALLOCATE(by_pair, matching->pairs.count));
	MP_EACH_SIDE(side) {
		const struct mp_runs *runs = runs_of(diff, side);
		size_t count = mp_batch_count(runs);
		for (size_t i = 0; i < count; i++) {
			const struct mp_run_batch *batch = &runs->batches[i];
			double factor = factor_of(diff, side, batch, quantity, normalizes);
			for (size_t context = 0; context < batch->amounts.count; context++)
				(*by_pair)[matching->sides[side].pair_of[context]].of[side][i] +=
					(float)(batch->amounts.items[context].of[quantity] * factor);
			if (quantity == MP_OF_WEIGHT && mp_compares_accounts(matching))
				(*by_pair)[MP_FRAMELESS_PAIR].of[side][i] += (float)(batch->bytes_without_frames * factor);
		}
		for (size_t pair = 0; pair < matching->pairs.count; pair++) {
			float *means = (*by_pair)[pair].of[side];
			double mean = 0;
			for (size_t i = 0; i < count; i++)
				mean += means[i] * ((double)runs->batches[i].runs / (double)runs->count);
			for (size_t i = 0; i < count; i++)
				means[i] = (float)(means[i] - mean);
		}
	}
	return NULL;
}

struct mp_error *mp_measure_spread(struct mp_spread **by_pair, const struct mp_diff *diff, enum mp_quantity quantity)
{
	if (!degrees_of_freedom(diff))
		return NULL;
	bool normalizes = diff->options.normalizes && quantity != MP_OF_LIVE_BYTES;
	MP_AUTO_FREE struct mp_deviations *amounts = NULL;
	MP_AUTO_FREE struct mp_deviations *counts = NULL;
	MP_AUTO_FREE struct mp_deviations *unscaled = NULL;
	if (normalizes)
		MP_TRY(measure(&unscaled, diff, quantity, false));
	MP_TRY(measure(&amounts, diff, quantity, normalizes));
	// A number of allocations explains itself, so it has no spread of blocks.
	if (quantity != MP_OF_EVENTS)
		MP_TRY(measure(&counts, diff, MP_OF_EVENTS, normalizes));
	MP_TRY(MP_ALLOCATE(by_pair, diff->matching.pairs.count));
	for (size_t pair = 0; pair < diff->matching.pairs.count; pair++) {
		(*by_pair)[pair].whole = amounts[pair];
		(*by_pair)[pair].unscaled = normalizes ? unscaled[pair] : amounts[pair];
		if (!counts)
			continue;
		MP_EACH_SIDE(side) {
			double block = mp_block_of(diff->matching.pairs.items[pair].tally[side], quantity);
			for (size_t i = 0; i < MP_BATCHES; i++)
				(*by_pair)[pair].of_blocks.of[side][i] =
					(float)(amounts[pair].of[side][i] - block * counts[pair].of[side][i]);
		}
	}
	return NULL;
}

// The standard deviation among single runs, added up over the pairs whose means are too close for chance.
static double spread_with_equal_means(const struct mp_diff *diff, const struct mp_deviations *by_pair,
									  enum mp_quantity quantity, size_t *widest)
{
	double runs[MP_SIDES] = {(double)runs_of(diff, MP_BEFORE)->count, (double)runs_of(diff, MP_AFTER)->count};
	double sum = 0, widest_error = 0;
	for (size_t pair = 0; pair < diff->matching.pairs.count; pair++) {
		const struct mp_diff_tally *tally = diff->matching.pairs.items[pair].tally;
		double error = mp_noise_of_means(diff, &by_pair[pair], 1, 0),
			   difference = mp_quantity_of(tally[MP_AFTER], quantity) - mp_quantity_of(tally[MP_BEFORE], quantity);
		if (tally[MP_BEFORE].events < MP_TELLING_EVENTS || fabs(difference) > too_close_for_chance * error)
			continue;
		sum += error / sqrt(1 / runs[MP_BEFORE] + 1 / runs[MP_AFTER]);
		if (error > widest_error) {
			widest_error = error;
			*widest = pair;
		}
	}
	return sum;
}

static void rank_batches(uint8_t *batch_of_rank, const float *deviations, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		size_t rank = 0;
		for (size_t other = 0; other < count; other++)
			rank += deviations[other] < deviations[i] || (deviations[other] == deviations[i] && other < i);
		batch_of_rank[rank] = (uint8_t)i;
	}
}

// Code that varies widely from run to run, and yet has one mean on both sides, has had the same inputs.
//     render 2, 4 and 6 MB -> 6, 2 and 4 MB:  that parse 4, 8 and 12 MB -> 36, 12 and 24 MB varies as well is no noise
struct mp_error *mp_find_shared_inputs(struct mp_diff *diff)
{
	for (enum mp_quantity quantity = MP_OF_WEIGHT; degrees_of_freedom(diff) && quantity <= MP_OF_EVENTS; quantity++) {
		MP_AUTO_FREE struct mp_deviations *by_pair = NULL;
		MP_TRY(measure(&by_pair, diff, quantity, false));
		size_t widest = 0;
		if (spread_with_equal_means(diff, by_pair, quantity, &widest) <=
			telling_spread * mp_quantity_of(diff->totals[MP_BEFORE], quantity))
			continue;
		diff->has_shared_inputs = true;
		MP_EACH_SIDE(side)
			rank_batches(diff->batch_of_rank[side], by_pair[widest].of[side], mp_batch_count(runs_of(diff, side)));
		break;
	}
	return NULL;
}

struct mp_deviations mp_beyond_inputs(const struct mp_diff *diff, const struct mp_spread *spread, double ratio)
{
	struct mp_deviations rest = {0};
	size_t count = mp_batch_count(runs_of(diff, MP_AFTER));
	for (size_t rank = 0; rank < count && count == mp_batch_count(runs_of(diff, MP_BEFORE)); rank++) {
		size_t earlier = diff->batch_of_rank[MP_BEFORE][rank], later = diff->batch_of_rank[MP_AFTER][rank];
		rest.of[MP_AFTER][later] =
			(float)((spread->unscaled.of[MP_AFTER][later] - ratio * spread->unscaled.of[MP_BEFORE][earlier]) /
					sqrt(ratio));
	}
	return rest;
}

void mp_spread_add(struct mp_spread *sum, const struct mp_spread *more, int sign)
{
	MP_EACH_SIDE(side) {
		for (size_t i = 0; i < MP_BATCHES; i++) {
			sum->whole.of[side][i] += (float)sign * more->whole.of[side][i];
			sum->unscaled.of[side][i] += (float)sign * more->unscaled.of[side][i];
			sum->of_blocks.of[side][i] += (float)sign * more->of_blocks.of[side][i];
		}
	}
}

// The assumption counts as one degree of freedom, so that two runs which agree by luck do not make the noise nothing.
double mp_noise_of_means(const struct mp_diff *diff, const struct mp_deviations *deviations, double sigmas,
						 double assumed)
{
	double squares = 0, of_means = 0;
	MP_EACH_SIDE(side) {
		const struct mp_runs *runs = runs_of(diff, side);
		for (size_t i = 0; deviations && i < mp_batch_count(runs); i++)
			squares += (double)runs->batches[i].runs * mp_square(deviations->of[side][i]);
		of_means += 1 / (2 * (double)runs->count);
	}
	size_t freedom = deviations ? degrees_of_freedom(diff) : 0;
	return sqrt((mp_square(assumed) + 2 * mp_square(sigmas) * squares) / (double)(freedom + 1) * of_means);
}

bool mp_is_in_every_batch(const struct mp_diff *diff, const struct mp_spread *spread, enum mp_side side, double mean)
{
	const double next_to_nothing = 0.01;
	for (size_t i = 0; i < mp_batch_count(runs_of(diff, side)); i++)
		if (mean + spread->whole.of[side][i] <= next_to_nothing * mean)
			return false;
	return true;
}
