// The allocation contexts of a heap profile, each counted once.
#include "model/heap/copies.h"
#include "model/heap/holders.h"
#include "model/view/profile_view.h"

const unsigned mp_metric_of_value[MP_MAX_VALUES] = {[MP_VALUE_BYTES] = MP_TOTAL_SIZE,
													[MP_VALUE_ALLOCATIONS] = MP_ALLOC_COUNT,
													[MP_VALUE_LIFETIME] = MP_TOTAL_LIFETIME,
													[MP_VALUE_DENSITY] = MP_TOTAL_LIFETIME_ACCESS_DENSITY};

// By stack.
struct sums {
	struct mp_holding *holdings;
	uint64_t (*values)[MP_MAX_VALUES];
};

static void sums_deinit(struct sums *sums)
{
	free(sums->holdings);
	free(sums->values);
}

static struct mp_error *add_up_stacks(struct sums *sums, const struct mp_heap *heap, const struct mp_stacks *stacks,
									  const struct mp_thresholds *thresholds)
{
	MP_AUTO(mp_keys) copies = {0};
	MP_TRY(mp_find_copies(heap, stacks, &copies));
	MP_TRY(mp_find_holdings(heap, stacks, thresholds, &sums->holdings));
	MP_TRY(MP_ALLOCATE(&sums->values, mp_stack_count(stacks)));
	for (uint32_t record = 0; record < heap->records.count; record++) {
		MP_EACH(site, &heap->records.items[record].alloc_sites) {
			uint64_t *values = sums->values[site->stack];
			if (sums->holdings[site->stack].owner != record || mp_is_copy(&copies, site))
				continue;
			for (size_t value = 0; value < MP_MAX_VALUES; value++)
				values[value] =
					mp_saturating_add(values[value], mp_heap_metric(heap, site->block, mp_metric_of_value[value]));
		}
	}
	return NULL;
}

struct mp_error *mp_view_add_heap(struct mp_view *view, const struct mp_heap *heap, const struct mp_stacks *stacks,
								  const struct mp_thresholds *thresholds)
{
	MP_AUTO(sums) sums = {0};
	MP_AUTO(mp_stack_copier) copier = {.from = stacks, .to = &view->stacks, .drops_inline_flags = true};
	MP_TRY(add_up_stacks(&sums, heap, stacks, thresholds));
	view->lacks_lifetimes |= heap->block_count && !(heap->schema & MP_SCHEMA_OF(MP_TOTAL_LIFETIME));
	for (mp_stack_id stack = 0; stack < mp_stack_count(stacks); stack++)
		if (sums.holdings[stack].owner != MP_NO_ID)
			MP_TRY(mp_view_add_copy(view, &copier, stack, sums.values[stack], (enum mp_heat)sums.holdings[stack].heat));
	return NULL;
}

struct mp_error *mp_count_heap_bytes(const struct mp_profile *profile, uint64_t *bytes)
{
	MP_AUTO(sums) sums = {0};
	MP_TRY(add_up_stacks(&sums, &profile->heap, &profile->stacks, NULL));
	*bytes = 0;
	for (mp_stack_id stack = 0; stack < mp_stack_count(&profile->stacks); stack++)
		*bytes = mp_saturating_add(*bytes, sums.values[stack][MP_VALUE_BYTES]);
	return NULL;
}

struct mp_error *mp_find_contexts(const struct mp_profile *profile, struct mp_view *view, mp_u32_vec *contexts)
{
	MP_AUTO(mp_stack_copier) copier = {.from = &profile->stacks, .to = &view->stacks, .drops_inline_flags = true};
	MP_TRY(MP_RESIZE(contexts, mp_stack_count(&profile->stacks)));
	MP_EACH(context, contexts)
		*context = MP_NO_ID;
	MP_EACH(record, &profile->heap.records)
		MP_EACH(site, &record->alloc_sites)
			MP_TRY(mp_copy_stack(&copier, site->stack, &contexts->items[site->stack]));
	return NULL;
}

struct mp_means mp_context_means(const struct mp_view *view, mp_context_id context)
{
	return mp_means_of(mp_context_value(view, context, MP_VALUE_ALLOCATIONS),
					   mp_context_value(view, context, MP_VALUE_LIFETIME),
					   mp_context_value(view, context, MP_VALUE_DENSITY));
}
