#include "profgen/weighing.h"

#include "base/hash.h"
#include "model/sample/counts.h"

// `chance` is a fraction of 2^64. The count is rounded up if that and its own fraction make a whole.
static uint64_t scaled(uint64_t count, struct mp_scale scale, uint64_t chance)
{
	if (scale.samples == scale.periods || !scale.periods)
		return mp_saturating_multiply(count, scale.weight);
	unsigned __int128 product = (unsigned __int128)count * mp_saturating_multiply(scale.samples, scale.weight);
	unsigned __int128 rounded = (product + ((unsigned __int128)scale.periods * chance >> 64)) / scale.periods;
	return (uint64_t)MP_MIN(rounded, UINT64_MAX);
}

struct mp_error *mp_add_weighed_counts(struct mp_count_table *sum, struct mp_count_table *part, struct mp_scale scale)
{
	if (!sum->list.count && scale.samples == scale.periods && scale.weight == 1)
		MP_SWAP(*sum, *part);
	mp_index_deinit(&part->index);
	MP_EACH(count, &part->list) {
		// Rounding to the nearest would lose all of a function whose many addresses have under half a count each.
		count->count = scaled(count->count, scale, mp_hash_pair(count->from, count->to));
		if (count->count == UINT64_MAX)
			return mp_too_many_samples();
		if (count->count)
			MP_TRY(mp_count_table_add(sum, *count));
	}
	MP_VEC_FREE(&part->list);
	return NULL;
}

void mp_add_weighed_fates(struct mp_books *sum, const struct mp_books *part, struct mp_scale scale)
{
	for (enum mp_booked_fate fate = 0; fate < MP_FATE_COUNT; fate++) {
		if (fate == MP_RANGE_USED || fate == MP_BRANCH_USED)
			continue;
		uint64_t count = part->fates[fate];
		count = mp_ledger_of(fate) == MP_OF_SAMPLES ? mp_saturating_multiply(count, scale.weight)
													: scaled(count, scale, UINT64_MAX / 2);
		mp_book_settled(sum, fate, count);
	}
}

uint64_t mp_sum_of_counts(const struct mp_count_table *table)
{
	uint64_t sum = 0;
	MP_EACH(count, &table->list)
		sum = mp_saturating_add(sum, count->count);
	return sum;
}
