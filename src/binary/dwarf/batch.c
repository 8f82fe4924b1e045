#include "binary/dwarf/batch.h"

#include "base/parallel.h"
#include "binary/dwarf/units.h"

#include <pthread.h>

// With fewer, a thread does not earn back the opening of its own symbolizer.
enum { SPANS_PER_THREAD = 500 };

struct request {
	uint64_t address, end;
	uint32_t unit, number;
};

struct batch {
	mp_span_visitor *visit;
	void *context;
	MP_VEC(struct request) requests;
	mp_u32_vec unit_ends;                       // where each unit's requests end
	MP_VEC(struct mp_symbolizer *) symbolizers; // by worker; the first is the caller's
};

static void batch_deinit(struct batch *batch)
{
	for (size_t i = 1; i < batch->symbolizers.count; i++)
		mp_symbolizer_destroy(batch->symbolizers.items[i]);
	MP_VEC_FREE(&batch->symbolizers);
	MP_VEC_FREE(&batch->requests);
	MP_VEC_FREE(&batch->unit_ends);
}

static int by_unit_and_address(const void *left, const void *right)
{
	const struct request *a = left, *b = right;
	return a->unit != b->unit ? MP_ORDER(a->unit, b->unit) : MP_ORDER(a->address, b->address);
}

static struct mp_error *group_by_unit(struct batch *batch, const struct mp_units *units, const mp_span_vec *spans)
{
	MP_TRY(MP_RESIZE(&batch->requests, spans->count));
	struct request *requests = batch->requests.items;
	for (uint32_t i = 0; i < spans->count; i++) {
		uint64_t address = spans->items[i].start, end = UINT64_MAX;
		requests[i] = (struct request){address, spans->items[i].end, mp_span_owner(&units->ranges, address, &end), i};
	}
	MP_SORT(&batch->requests, by_unit_and_address);
	for (uint32_t i = 1; i <= spans->count; i++)
		if (i == spans->count || requests[i].unit != requests[i - 1].unit)
			MP_TRY(MP_PUSH(&batch->unit_ends, i));
	return NULL;
}

static struct mp_error *look_up_unit(void *context, size_t item, unsigned worker)
{
	struct batch *batch = context;
	struct mp_symbolizer *symbolizer = batch->symbolizers.items[worker];
	const struct request *first = batch->requests.items + (item ? batch->unit_ends.items[item - 1] : 0);
	const struct request *end = batch->requests.items + batch->unit_ends.items[item];
	for (const struct request *request = first; request < end; request++) {
		struct mp_location location = {.end = request->address};
		do {
			uint64_t start = location.end;
			MP_TRY(mp_symbolize(symbolizer, start, &location));
			MP_TRY(batch->visit(batch->context, request->number, start, &location, worker));
		} while (location.end < request->end);
	}
	if (first->unit != MP_NO_ID)
		mp_unit_drop_index(&symbolizer->units.list.items[first->unit]);
	return NULL;
}

// The warning names the first such unit, whichever thread came upon it.
static struct mp_error *adopt_terse_unit(struct mp_symbolizer *symbolizer, const struct mp_symbolizer *other)
{
	if (!other->terse_unit)
		return NULL;
	struct mp_unit *unit = &symbolizer->units.list.items[other->terse_unit - other->units.list.items];
	if (symbolizer->terse_unit && symbolizer->terse_unit <= unit)
		return NULL;
	MP_TRY(mp_unit_find_entries(&symbolizer->units, unit));
	symbolizer->terse_unit = unit;
	return NULL;
}

struct mp_error *mp_symbolize_spans(struct mp_symbolizer *symbolizer, const mp_span_vec *spans, unsigned threads,
									mp_span_visitor *visit, void *context)
{
	MP_AUTO(batch) batch = {visit, context};
	MP_TRY(group_by_unit(&batch, &symbolizer->units, spans));
	unsigned workers = mp_thread_count(threads, MP_MIN(batch.unit_ends.count, spans->count / SPANS_PER_THREAD));
	MP_TRY(MP_RESIZE(&batch.symbolizers, workers));
	batch.symbolizers.items[0] = symbolizer;
	for (unsigned i = 1; i < workers; i++)
		MP_TRY(mp_symbolizer_create(symbolizer->image, &batch.symbolizers.items[i]));

	MP_TRY(mp_parallel_for(batch.unit_ends.count, workers, look_up_unit, &batch));
	for (unsigned i = 1; i < workers; i++)
		MP_TRY(adopt_terse_unit(symbolizer, batch.symbolizers.items[i]));
	return NULL;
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
	pthread_mutex_lock(&turns->lock);
	struct mp_error *error = turns->visit(turns->context, number, location);
	pthread_mutex_unlock(&turns->lock);
	return error;
}

struct mp_error *mp_symbolize_all(struct mp_symbolizer *symbolizer, const mp_u64_vec *addresses, uint64_t threads,
								  mp_location_visitor *visit, void *context)
{
	struct turns turns = {visit, context, PTHREAD_MUTEX_INITIALIZER};
	MP_AUTO_FREE mp_span_vec spans = {0};
	MP_TRY(MP_RESERVE(&spans, addresses->count));
	MP_EACH(address, addresses)
		MP_TRY(MP_PUSH(&spans, (struct mp_span){*address, mp_saturating_add(*address, 1)}));
	return mp_symbolize_spans(symbolizer, &spans, mp_thread_count(threads, spans.count), visit_in_turn, &turns);
}
