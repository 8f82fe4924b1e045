#include "binary/ranges.h"

// Of spans with one start, the winner comes last.
static int by_start(const void *first, const void *second, void *context)
{
	const struct mp_span *a = first, *b = second;
	enum mp_span_tie tie = *(const enum mp_span_tie *)context;
	if (a->start != b->start)
		return MP_ORDER(a->start, b->start);
	if (tie == MP_SHORTEST_WINS && a->end != b->end)
		return MP_ORDER(b->end, a->end);
	int order = MP_ORDER(a->owner, b->owner);
	return tie == MP_HIGHEST_OWNER_WINS ? order : -order;
}

// Hands out the addresses from `at` to `limit` to the open spans, the latest first, and closes those that end.
static struct mp_error *sweep(mp_span_vec *open, uint64_t at, uint64_t limit, mp_span_vec *flat)
{
	while (open->count && at < limit) {
		const struct mp_span *latest = &open->items[open->count - 1];
		if (latest->end <= at) {
			open->count--;
			continue;
		}
		uint64_t end = MP_MIN(latest->end, limit);
		MP_TRY(MP_PUSH(flat, (struct mp_span){at, end, latest->owner}));
		at = end;
	}
	return NULL;
}

struct mp_error *mp_sort_spans(mp_span_vec *spans, enum mp_span_tie tie)
{
	MP_SORT_WITH(spans, by_start, &tie);
	return NULL;
}

struct mp_error *mp_flatten_spans(mp_span_vec *spans, enum mp_span_tie tie)
{
	MP_AUTO_FREE mp_span_vec open = {0};
	MP_AUTO_FREE mp_span_vec flat = {0};
	MP_TRY(mp_sort_spans(spans, tie));
	for (size_t i = 0; i < spans->count; i++) {
		uint64_t next_start = i + 1 < spans->count ? spans->items[i + 1].start : UINT64_MAX;
		MP_TRY(MP_PUSH(&open, spans->items[i]));
		MP_TRY(sweep(&open, spans->items[i].start, next_start, &flat));
	}
	spans->count = 0;
	return MP_APPEND(spans, flat.items, flat.count);
}

uint32_t mp_span_owner(const mp_span_vec *spans, uint64_t address, uint64_t *end)
{
	size_t low = MP_COUNT_LEADING(span, spans, span->end <= address);
	if (low == spans->count)
		return MP_NO_ID;
	const struct mp_span *span = &spans->items[low];
	bool is_inside = span->start <= address;
	*end = MP_MIN(*end, is_inside ? span->end : span->start);
	return is_inside ? span->owner : MP_NO_ID;
}
