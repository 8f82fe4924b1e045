#include "base/sorted.h"

// The numbers at either end go into the first and the last bucket, so that a few strays do not stretch all of them.
enum { SHARE_OF_STRAYS = 64, NUMBERS_PER_BUCKET = 2 };

static size_t bucket_of(const struct mp_sorted *sorted, uint64_t number)
{
	uint64_t bucket = (MP_MAX(number, sorted->base) - sorted->base) >> sorted->shift;
	return MP_MIN(bucket, sorted->bucket_starts.count - 2);
}

struct mp_error *mp_sorted_prepare(struct mp_sorted *sorted)
{
	const mp_u64_vec *list = &sorted->list;
	sorted->bucket_starts.count = 0;
	if (!list->count)
		return NULL;
	size_t strays = list->count / SHARE_OF_STRAYS;
	sorted->base = list->items[strays];
	uint64_t width = list->items[list->count - 1 - strays] - sorted->base;
	for (sorted->shift = 0; width >> sorted->shift > list->count / NUMBERS_PER_BUCKET + 1;)
		sorted->shift++;

	MP_TRY(MP_RESIZE(&sorted->bucket_starts, (width >> sorted->shift) + 2));
	uint32_t *starts = sorted->bucket_starts.items;
	MP_EACH(number, list)
		starts[bucket_of(sorted, *number) + 1]++;
	for (size_t bucket = 1; bucket < sorted->bucket_starts.count; bucket++)
		starts[bucket] += starts[bucket - 1];
	return NULL;
}

size_t mp_sorted_count_below(const struct mp_sorted *sorted, uint64_t number)
{
	if (!sorted->bucket_starts.count)
		return 0;
	const uint32_t *starts = &sorted->bucket_starts.items[bucket_of(sorted, number)];
	mp_u64_vec bucket = {sorted->list.items + starts[0], starts[1] - starts[0]};
	return starts[0] + MP_COUNT_LEADING(item, &bucket, *item < number);
}

void mp_sorted_deinit(struct mp_sorted *sorted)
{
	MP_VEC_FREE(&sorted->list);
	MP_VEC_FREE(&sorted->bucket_starts);
}
