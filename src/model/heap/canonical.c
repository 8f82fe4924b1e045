#include "model/heap/canonical.h"

#include "model/limits.h"

#include <inttypes.h>

static int compare_alloc_sites(const void *left, const void *right, void *stacks)
{
	const struct mp_alloc_site *a = left, *b = right;
	return mp_compare_stack_ids(stacks, a->stack, b->stack);
}

static int compare_call_sites(const void *left, const void *right, void *stacks)
{
	const struct mp_call_site *a = left, *b = right;
	return mp_compare_stack_ids(stacks, a->stack, b->stack);
}

static int compare_records(const void *left, const void *right)
{
	const struct mp_heap_record *a = left, *b = right;
	return MP_ORDER(a->function, b->function);
}

struct mp_error *mp_heap_sort(struct mp_heap *heap, const struct mp_stacks *stacks)
{
	MP_SORT(&heap->records, compare_records);
	mp_keys_clear(&heap->functions);
	MP_EACH(record, &heap->records) {
		MP_TRY(mp_keys_add(&heap->functions, record->function, NULL));
		MP_SORT_WITH(&record->alloc_sites, compare_alloc_sites, stacks);
		MP_SORT_WITH(&record->call_sites, compare_call_sites, stacks);
	}
	return NULL;
}

// Of the sums whose field in a file has this limit, those that reach it in any block.
static mp_schema full_sums(const struct mp_heap *heap, uint64_t limit)
{
	mp_schema full = 0;
	MP_EACH_METRIC(metric, heap->schema) {
		if (mp_metrics[metric].combine != MP_COMBINE_SUM || mp_metric_limit(metric) != limit)
			continue;
		MP_EACH(value, &heap->columns[metric])
			if (*value >= limit)
				full |= MP_SCHEMA_OF(metric);
	}
	return full;
}

static uint64_t shares_needed(const struct mp_heap *heap, mp_block_id block, mp_schema full)
{
	uint64_t shares = 1;
	MP_EACH_METRIC(metric, full) {
		uint64_t value = mp_heap_metric(heap, block, metric);
		if (value)
			shares = MP_MAX(shares, (value - 1) / mp_metric_limit(metric) + 1);
	}
	return shares;
}

static struct mp_error *add_share(struct mp_heap *heap, mp_block_id whole, uint64_t number, uint64_t shares,
								  mp_block_id *id)
{
	struct mp_block share;
	mp_heap_get_block(heap, whole, &share);
	MP_EACH_METRIC(metric, heap->schema)
		if (mp_metrics[metric].combine == MP_COMBINE_SUM)
			share.value[metric] = share.value[metric] / shares + (number < share.value[metric] % shares);
	return mp_heap_add_block(heap, &share, id);
}

static struct mp_error *split_sites(struct mp_heap *heap, struct mp_heap_record *record, mp_schema full)
{
	MP_AUTO_FREE MP_VEC(struct mp_alloc_site) whole = {0};
	MP_TRY(MP_APPEND(&whole, record->alloc_sites.items, record->alloc_sites.count));
	record->alloc_sites.count = 0;
	MP_EACH(site, &whole) {
		uint64_t shares = shares_needed(heap, site->block, full);
		for (uint64_t i = 0; i < shares; i++) {
			struct mp_alloc_site share = *site;
			if (shares > 1)
				MP_TRY(add_share(heap, site->block, i, shares, &share.block));
			MP_TRY(MP_PUSH(&record->alloc_sites, share));
		}
	}
	return NULL;
}

struct mp_error *mp_heap_check_sums(const struct mp_heap *heap)
{
	MP_EACH_METRIC(metric, full_sums(heap, UINT64_MAX))
		return mp_fail_as(MP_OVER_LIMIT, MP_NOWHERE,
						  "a sum of %s reaches the limit of 64 bits; use smaller weights, or fewer inputs",
						  mp_metrics[metric].name);
	return NULL;
}

struct mp_error *mp_heap_fit_counters(struct mp_heap *heap)
{
	mp_schema full = full_sums(heap, UINT32_MAX);
	if (!full)
		return NULL;
	uint64_t added_sites = 0;
	MP_EACH(record, &heap->records)
		MP_EACH(site, &record->alloc_sites)
			added_sites = mp_saturating_add(added_sites, shares_needed(heap, site->block, full) - 1);
	if (added_sites > MP_MAX_SPLIT_SITES)
		return mp_fail_as(MP_OVER_LIMIT, MP_NOWHERE,
						  "keeping every count within 32 bits would take %" PRIu64
						  " more sites, and the limit is %d; use smaller weights",
						  added_sites, MP_MAX_SPLIT_SITES);
	MP_EACH(record, &heap->records)
		MP_TRY(split_sites(heap, record, full));
	return NULL;
}
