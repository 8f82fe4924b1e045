#include "binary/dwarf/batch.h"

#include "base/parallel.h"
#include "binary/dwarf/look_up.h"

struct batch {
	struct mp_symbolizer *symbolizer;
	const mp_span_vec *spans;
	mp_span_visitor *visit;
	void *context;
	mp_u32_vec first_of_unit, next_of_span; // lists of spans; the last is of those that have no one unit
	mp_u32_vec units;                       // that have any
	MP_VEC(struct mp_unit_index) indexes;   // by worker
};

static void batch_deinit(struct batch *batch)
{
	MP_EACH(index, &batch->indexes)
		mp_unit_index_deinit(index);
	MP_VEC_FREE(&batch->indexes);
	MP_VEC_FREE(&batch->first_of_unit);
	MP_VEC_FREE(&batch->next_of_span);
	MP_VEC_FREE(&batch->units);
}

// MP_NO_ID if the span has code of none or of several.
static uint32_t only_unit_of(const mp_span_vec *ranges, const struct mp_span *span)
{
	uint32_t unit = MP_NO_ID;
	for (size_t i = MP_COUNT_LEADING(range, ranges, range->end <= span->start);
		 i < ranges->count && ranges->items[i].start < span->end; i++) {
		if (unit != MP_NO_ID && unit != ranges->items[i].owner)
			return MP_NO_ID;
		unit = ranges->items[i].owner;
	}
	return unit;
}

static struct mp_error *group_by_unit(struct batch *batch)
{
	uint32_t units = (uint32_t)batch->symbolizer->units.count;
	MP_TRY(MP_RESIZE(&batch->first_of_unit, units + 1));
	MP_TRY(MP_RESIZE(&batch->next_of_span, batch->spans->count));
	MP_EACH(first, &batch->first_of_unit)
		*first = MP_NO_ID;
	for (uint32_t span = (uint32_t)batch->spans->count; span-- > 0;) {
		uint32_t unit = only_unit_of(&batch->symbolizer->ranges, &batch->spans->items[span]);
		uint32_t *first = &batch->first_of_unit.items[MP_MIN(unit, units)];
		batch->next_of_span.items[span] = *first;
		*first = span;
	}
	for (uint32_t unit = 0; unit < units; unit++)
		if (batch->first_of_unit.items[unit] != MP_NO_ID)
			MP_TRY(MP_PUSH(&batch->units, unit));
	return NULL;
}

static struct mp_error *look_up_span(const struct batch *batch, uint32_t number, struct mp_unit_index *index,
									 unsigned worker)
{
	struct mp_symbolizer *symbolizer = batch->symbolizer;
	const struct mp_span *span = &batch->spans->items[number];
	struct mp_location location = {.end = span->start};
	uint64_t unit_end = 0;
	bool is_in_unit = false;
	do {
		uint64_t start = location.end;
		if (start >= unit_end) {
			unit_end = UINT64_MAX;
			is_in_unit = mp_span_owner(&symbolizer->ranges, start, &unit_end) != MP_NO_ID;
		}
		location.end = unit_end;
		MP_TRY(index ? mp_look_up(symbolizer->lookers.items[worker], is_in_unit ? index : NULL, start, &location)
					 : mp_symbolize(symbolizer, start, &location));
		MP_TRY(batch->visit(batch->context, number, start, &location, worker));
	} while (location.end < span->end);
	return NULL;
}

// With no index, the symbolizer's own serve, so no other thread may run.
static struct mp_error *look_up_list(const struct batch *batch, size_t list, struct mp_unit_index *index,
									 unsigned worker)
{
	for (uint32_t span = batch->first_of_unit.items[list]; span != MP_NO_ID; span = batch->next_of_span.items[span])
		MP_TRY(look_up_span(batch, span, index, worker));
	return NULL;
}

static struct mp_error *look_up_unit(void *context, size_t item, unsigned worker)
{
	struct batch *batch = context;
	struct mp_symbolizer *symbolizer = batch->symbolizer;
	struct mp_unit_index *index = &batch->indexes.items[worker];
	uint32_t unit = batch->units.items[item];
	MP_TRY(mp_index_unit(symbolizer, unit, index));
	symbolizer->units.items[unit].was_asked = true;
	MP_TRY(look_up_list(batch, unit, index, worker));
	mp_leave_unit(symbolizer, &symbolizer->lookers.items[worker]->describer, index->code);
	return NULL;
}

struct mp_error *mp_symbolize_spans(struct mp_symbolizer *symbolizer, const mp_span_vec *spans, unsigned threads,
									mp_span_visitor *visit, void *context)
{
	MP_AUTO(batch) batch = {symbolizer, spans, visit, context};
	MP_TRY(group_by_unit(&batch));
	unsigned workers = mp_workers_for(symbolizer, threads, batch.units.count);
	MP_TRY(mp_add_lookers(symbolizer, workers));
	MP_TRY(MP_RESIZE(&batch.indexes, workers));
	MP_TRY(mp_parallel_for(batch.units.count, workers, look_up_unit, &batch));
	return look_up_list(&batch, symbolizer->units.count, NULL, 0);
}

struct turns {
	mp_location_visitor *visit;
	void *context;
	pthread_mutex_t lock;
};

static struct mp_error *visit_in_turn(void *context, uint32_t number, MP_UNUSED uint64_t start,
									  const struct mp_location *location, MP_UNUSED unsigned worker)
{
	struct turns *turns = context;
	mp_lock_briefly(&turns->lock);
	struct mp_error *error = turns->visit(turns->context, number, location);
	pthread_mutex_unlock(&turns->lock);
	return error;
}

struct mp_error *mp_symbolize_all(struct mp_symbolizer *symbolizer, const mp_u64_vec *addresses, uint64_t threads,
								  mp_location_visitor *visit, void *context)
{
	// The visits take turns, so further threads would gain little, and each holds some MiB of a unit.
	enum { MOST_THREADS = 4 };
	struct turns turns = {visit, context, PTHREAD_MUTEX_INITIALIZER};
	MP_AUTO_FREE mp_span_vec spans = {0};
	MP_TRY(MP_RESERVE(&spans, addresses->count));
	MP_EACH(address, addresses)
		MP_TRY(MP_PUSH(&spans, (struct mp_span){*address, mp_saturating_add(*address, 1)}));
	return mp_symbolize_spans(symbolizer, &spans, mp_thread_count(threads, MOST_THREADS), visit_in_turn, &turns);
}

static struct mp_error *keep_location(void *context, uint32_t number, const struct mp_location *location)
{
	struct mp_locations *found = context;
	struct mp_source_frame *frames = NULL;
	if (location->depth) {
		MP_TRY(MP_ARENA_TAKE(&found->frames, &frames, location->depth));
		memcpy(frames, location->frames, location->depth * sizeof(*frames));
	}
	found->list[number] = (struct mp_location){frames, location->depth, location->end};
	return NULL;
}

struct mp_error *mp_locate_all(struct mp_symbolizer *symbolizer, const mp_u64_vec *addresses,
							   struct mp_locations *found)
{
	MP_TRY(MP_ALLOCATE(&found->list, addresses->count));
	return mp_symbolize_all(symbolizer, addresses, symbolizer->threads, keep_location, found);
}

void mp_locations_deinit(struct mp_locations *locations)
{
	free(locations->list);
	mp_arena_deinit(&locations->frames);
}
