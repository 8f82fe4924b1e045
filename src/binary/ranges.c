#include "binary/ranges.h"

#include "base/keyed.h"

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

static bool is_sorted(const struct mp_span *spans, size_t count, enum mp_span_tie tie)
{
	for (size_t i = 1; i < count; i++)
		if (by_start(&spans[i - 1], &spans[i], &tie) > 0)
			return false;
	return true;
}

// Spans mostly come in the order of their owners, so a stable sort by their starts seldom leaves a tie to settle.
struct mp_error *mp_sort_spans(mp_span_vec *spans, enum mp_span_tie tie)
{
	size_t count = spans->count;
	if (is_sorted(spans->items, count, tie))
		return NULL;
	MP_AUTO_FREE struct mp_keyed *order = malloc(2 * count * sizeof(*order));
	MP_AUTO_FREE mp_span_vec sorted = {0};
	MP_TRY(order ? MP_RESERVE(&sorted, count) : mp_out_of_memory());
	for (size_t i = 0; i < count; i++)
		order[i] = (struct mp_keyed){spans->items[i].start, (uint32_t)i};
	mp_sort_keyed(order, order + count, count);
	for (size_t first = 0; first < count; first = sorted.count) {
		for (; sorted.count < count && order[sorted.count].key == order[first].key; sorted.count++)
			sorted.items[sorted.count] = spans->items[order[sorted.count].id];
		if (!is_sorted(sorted.items + first, sorted.count - first, tie))
			mp_sort_with(sorted.items + first, sorted.count - first, sizeof(*sorted.items), by_start, &tie);
	}
	MP_SWAP(*spans, sorted);
	return NULL;
}

struct mp_error *mp_flatten_spans(mp_span_vec *spans, enum mp_span_tie tie)
{
	MP_AUTO_FREE mp_span_vec open = {0};
	MP_AUTO_FREE mp_span_vec flat = {0};
	MP_TRY(mp_sort_spans(spans, tie));
	MP_TRY(MP_RESERVE(&flat, spans->count));
	for (size_t i = 0; i < spans->count; i++) {
		uint64_t next_start = i + 1 < spans->count ? spans->items[i + 1].start : UINT64_MAX;
		MP_TRY(MP_PUSH(&open, spans->items[i]));
		MP_TRY(sweep(&open, spans->items[i].start, next_start, &flat));
	}
	MP_SWAP(*spans, flat);
	return NULL;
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
