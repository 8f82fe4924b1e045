#include "profgen/regions.h"

struct mp_error *mp_regions_init(struct mp_regions *regions, const struct mp_functions *functions,
								 const mp_symbol_vec *symbols)
{
	const struct mp_function_range *ranges = functions->ranges.items, *latest = NULL;
	const mp_u32_vec *ids = &functions->by_start;
	size_t next_range = 0, next_symbol = 0;
	for (uint64_t start = 0, last = 0; last != UINT64_MAX; start = last + 1) {
		while (next_range < ids->count && ranges[ids->items[next_range]].start <= start)
			latest = &ranges[ids->items[next_range++]];
		while (next_symbol < symbols->count && symbols->items[next_symbol].address <= start)
			next_symbol++;
		last = next_range < ids->count ? ranges[ids->items[next_range]].start - 1 : UINT64_MAX;
		if (next_symbol < symbols->count)
			last = MP_MIN(last, symbols->items[next_symbol].address - 1);
		MP_TRY(MP_PUSH(&regions->lasts.list, last));
		MP_TRY(MP_PUSH(&regions->list, (struct mp_region){latest && start < latest->end ? latest : NULL}));
	}
	return mp_sorted_prepare(&regions->lasts);
}

void mp_regions_deinit(struct mp_regions *regions)
{
	mp_sorted_deinit(&regions->lasts);
	MP_VEC_FREE(&regions->list);
}
