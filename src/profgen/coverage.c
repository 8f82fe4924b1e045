#include "profgen/coverage.h"

struct mp_error *mp_coverage_add(struct mp_coverage *coverage, uint64_t first, uint64_t last, uint64_t count)
{
	if (first > last)
		return NULL;
	MP_TRY(MP_PUSH(&coverage->edges, (struct mp_coverage_edge){first, count, .is_start = true}));
	return MP_PUSH(&coverage->edges, (struct mp_coverage_edge){mp_saturating_add(last, 1), count, .is_start = false});
}

static int compare_edges(const void *a, const void *b)
{
	const struct mp_coverage_edge *first = a, *second = b;
	return MP_ORDER(first->address, second->address);
}

struct mp_error *mp_coverage_flatten(struct mp_coverage *coverage, struct mp_counts ranges)
{
	MP_EACH(range, &ranges)
		MP_TRY(mp_coverage_add(coverage, range->from, range->to, range->count));
	MP_SORT(&coverage->edges, compare_edges);

	coverage->stretches.count = 0;
	uint64_t first = 0, starts = 0;
	size_t open = 0;
	unsigned __int128 sum = 0;
	MP_EACH(edge, &coverage->edges) {
		if (open && edge->address > first) {
			struct mp_stretch stretch = {first, edge->address - 1, (uint64_t)MP_MIN(sum, UINT64_MAX), starts};
			MP_TRY(MP_PUSH(&coverage->stretches, stretch));
			starts = 0;
		}
		starts = mp_saturating_add(starts, edge->is_start ? edge->count : 0);
		first = edge->address;
		open = edge->is_start ? open + 1 : open - 1;
		sum = edge->is_start ? sum + edge->count : sum - edge->count;
	}
	coverage->edges.count = 0;
	return NULL;
}

void mp_coverage_count_starts(struct mp_coverage *coverage, struct mp_counts ranges)
{
	size_t next = 0;
	MP_EACH(stretch, &coverage->stretches)
		for (stretch->starts = 0; next < ranges.count && ranges.items[next].from <= stretch->last; next++)
			stretch->starts = mp_saturating_add(stretch->starts, ranges.items[next].count);
}

void mp_coverage_deinit(struct mp_coverage *coverage)
{
	MP_VEC_FREE(&coverage->edges);
	MP_VEC_FREE(&coverage->stretches);
}
