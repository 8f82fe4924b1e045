#include "binary/dwarf/batch.h"

#include "base/parallel.h"
#include "binary/dwarf/units.h"

#include <pthread.h>

// With fewer, a thread does not earn back the opening of its own symbolizer.
enum { ADDRESSES_PER_THREAD = 500 };

struct request {
	uint64_t address;
	uint32_t unit, number;
};

struct batch {
	mp_location_visitor *visit;
	void *context;
	pthread_mutex_t visit_lock;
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

static struct mp_error *group_by_unit(struct batch *batch, const struct mp_units *units, const mp_u64_vec *addresses)
{
	MP_TRY(MP_RESIZE(&batch->requests, addresses->count));
	struct request *requests = batch->requests.items;
	for (uint32_t i = 0; i < addresses->count; i++) {
		uint64_t address = addresses->items[i], end = UINT64_MAX;
		requests[i] = (struct request){address, mp_span_owner(&units->ranges, address, &end), i};
	}
	MP_SORT(&batch->requests, by_unit_and_address);
	for (uint32_t i = 1; i <= addresses->count; i++)
		if (i == addresses->count || requests[i].unit != requests[i - 1].unit)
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
		struct mp_location location;
		MP_TRY(mp_symbolize(symbolizer, request->address, &location));
		pthread_mutex_lock(&batch->visit_lock);
		struct mp_error *error = batch->visit(batch->context, request->number, &location);
		pthread_mutex_unlock(&batch->visit_lock);
		MP_TRY(error);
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

struct mp_error *mp_symbolize_all(struct mp_symbolizer *symbolizer, const mp_u64_vec *addresses, uint64_t threads,
								  mp_location_visitor *visit, void *context)
{
	MP_AUTO(batch) batch = {visit, context, PTHREAD_MUTEX_INITIALIZER};
	MP_TRY(group_by_unit(&batch, &symbolizer->units, addresses));
	unsigned workers = mp_thread_count(threads, MP_MIN(batch.unit_ends.count, addresses->count / ADDRESSES_PER_THREAD));
	MP_TRY(MP_RESIZE(&batch.symbolizers, workers));
	batch.symbolizers.items[0] = symbolizer;
	for (unsigned i = 1; i < workers; i++)
		MP_TRY(mp_symbolizer_create(symbolizer->image, &batch.symbolizers.items[i]));

	MP_TRY(mp_parallel_for(batch.unit_ends.count, workers, look_up_unit, &batch));
	for (unsigned i = 1; i < workers; i++)
		MP_TRY(adopt_terse_unit(symbolizer, batch.symbolizers.items[i]));
	return NULL;
}
