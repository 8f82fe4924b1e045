#include "diff/expectation.h"

// A busy machine holds a process up for so long, and every block that is alive then lives that much longer.
static const double stall_ms = 10;
// One block more or less for this share of a run is a matter of timing.
static const double share_of_one_block = 0.25;
// A buffer that doubles when it is full has no more blocks than this in its life.
static const double most_doublings = 32;

static struct mp_amounts within(double found, double expected, double other)
{
	return (struct mp_amounts){found, expected, MP_MIN(expected, other), MP_MAX(expected, other)};
}

// The numbers of allocations tell what follows the length of a run from what is allocated once.
//     a run a third as long:  log 30,000 -> 10,000 blocks has a third;  table 1 -> 1 block has all
double mp_expected_scale(const struct mp_diff *diff, const struct mp_pair *pair)
{
	double scale = diff->matching.scale, before = pair->tally[MP_BEFORE].events, after = pair->tally[MP_AFTER].events;
	if (mp_diff_kind(diff)->is_sampled || before == 0 || after == 0)
		return scale;
	return MP_MAX(MP_MIN(scale, 1), MP_MIN(after / before, MP_MAX(scale, 1)));
}

static struct mp_amounts expect_amount(const struct mp_diff *diff, const struct mp_pair *pair,
									   enum mp_quantity quantity)
{
	double before = mp_quantity_of(pair->tally[MP_BEFORE], quantity),
		   after = mp_quantity_of(pair->tally[MP_AFTER], quantity);
	double scale = mp_expected_scale(diff, pair), total_before = diff->totals[MP_BEFORE].weight;
	// A function that became slower must also have a larger share of the samples.
	if (mp_diff_kind(diff)->is_sampled)
		return within(after, before * scale,
					  total_before > 0 ? before * diff->totals[MP_AFTER].weight / total_before : 0);
	// Without a counterpart, or without frames, nothing tells which of the two it is.
	if (mp_pair_is_lone(pair))
		return within(after, before * scale, before);
	// A buffer that doubles when it is full follows the run's length with only a few more allocations.
	return within(after, before * scale, before * (scale == 1 ? 1 : diff->matching.scale));
}

static struct mp_amounts expect_live_bytes(const struct mp_diff *diff, uint32_t number)
{
	const struct mp_pair *pair = &diff->matching.pairs.items[number];
	struct mp_diff_tally before = pair->tally[MP_BEFORE], after = pair->tally[MP_AFTER];
	double before_ms = diff->matching.sides[MP_BEFORE].runs->run_ms,
		   after_ms = diff->matching.sides[MP_AFTER].runs->run_ms;
	if (number == MP_FRAMELESS_PAIR || (diff->verdicts[number].has_changed && mp_pair_is_lone(pair)))
		return (struct mp_amounts){0};
	// Growth that has an entry already is not told again, and a longer run may gather more.
	//     cache 10 -> 30 MB, each block for half the run:  grown, and not retained
	double growth = diff->verdicts[number].has_changed && before.weight > 0 ? after.weight / before.weight
																			: mp_expected_scale(diff, pair);
	// Blocks that live as long as they did take more of a shorter run, but not more than all of it.
	double sooner = before.live > 0 ? MP_MIN(MP_MAX(1, before_ms / after_ms), before.weight / before.live) : 1;
	struct mp_amounts amounts =
		within(after.live, before.live * MP_MAX(1, growth) * sooner, before.live * MP_MIN(1, growth));

	// Of a buffer that grows, only the last and largest block lives long, which its means do not show. So fewer blocks
	// may seem to keep more.
	//     push_back, 15 blocks, 20 kB alive  ->  reserve, 1 block, 124 kB alive
	if (after.events > 0) {
		double fewer = MP_MIN(most_doublings, before.events * MP_MIN(1, growth) / after.events);
		amounts.most = MP_MAX(amounts.most, MP_MIN(before.weight, amounts.most * fewer));
	}

	// Lifetimes near 0 have no ratio, so both sides are given one stall, which falls into one of the runs.
	struct mp_diff_tally larger = after.weight > before.weight ? after : before;
	double stall = larger.weight * stall_ms / (after_ms * (double)diff->matching.sides[MP_AFTER].runs->count);
	double slack = diff->options.noise_sigmas > 0 ? stall + share_of_one_block * mp_block_of(larger, MP_OF_WEIGHT) : 0;
	return (struct mp_amounts){amounts.found + stall, amounts.expected + stall, amounts.least + stall - slack,
							   amounts.most + stall + slack};
}

struct mp_amounts mp_expect(const struct mp_diff *diff, uint32_t pair, enum mp_quantity quantity)
{
	return quantity == MP_OF_LIVE_BYTES ? expect_live_bytes(diff, pair)
										: expect_amount(diff, &diff->matching.pairs.items[pair], quantity);
}
