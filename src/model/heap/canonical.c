#include "model/heap/canonical.h"

#include "base/keyed.h"
#include "base/parallel.h"
#include "model/limits.h"
#include "model/stack_order.h"

#include <inttypes.h>

struct sorter {
	struct mp_heap *heap;
	uint32_t *rank_of_stack;
};

static void sorter_deinit(struct sorter *sorter)
{
	free(sorter->rank_of_stack);
}

static struct mp_error *rank_stacks(const struct mp_stacks *stacks, unsigned threads, uint32_t **ranks)
{
	MP_AUTO_FREE uint32_t *frame_ranks = NULL;
	MP_AUTO_FREE mp_u32_vec sorted = {0};
	MP_TRY(mp_rank_frames(stacks, &frame_ranks));
	MP_TRY(MP_RESIZE(&sorted, mp_stack_count(stacks)));
	for (mp_stack_id id = 0; id < sorted.count; id++)
		sorted.items[id] = id;
	MP_TRY(mp_sort_stacks(&(struct mp_stack_order){stacks, frame_ranks}, &sorted, threads));
	MP_TRY(MP_ALLOCATE(ranks, sorted.count));
	for (uint32_t rank = 0; rank < sorted.count; rank++)
		(*ranks)[sorted.items[rank]] = rank;
	return NULL;
}

static int compare_call_sites(const void *left, const void *right, void *context)
{
	const uint32_t *ranks = context;
	const struct mp_call_site *a = left, *b = right;
	return MP_ORDER(ranks[a->stack], ranks[b->stack]);
}

static struct mp_error *sort_alloc_sites(struct mp_heap_record *record, const uint32_t *ranks)
{
	size_t count = record->alloc_sites.count;
	MP_AUTO_FREE struct mp_keyed *order = NULL;
	MP_AUTO_FREE MP_VEC(struct mp_alloc_site) unsorted = {0};
	if (count < 2)
		return NULL;
	MP_TRY(MP_ALLOCATE(&order, 2 * count));
	MP_TRY(MP_APPEND(&unsorted, record->alloc_sites.items, count));
	for (uint32_t i = 0; i < count; i++)
		order[i] = (struct mp_keyed){ranks[unsorted.items[i].stack], i};
	mp_sort_keyed(order, order + count, count);
	for (size_t i = 0; i < count; i++)
		record->alloc_sites.items[i] = unsorted.items[order[i].id];
	return NULL;
}

static struct mp_error *sort_sites(void *context, size_t item, MP_UNUSED unsigned worker)
{
	const struct sorter *sorter = context;
	struct mp_heap_record *record = &sorter->heap->records.items[item];
	MP_SORT_WITH(&record->call_sites, compare_call_sites, sorter->rank_of_stack);
	return sort_alloc_sites(record, sorter->rank_of_stack);
}

static int compare_records(const void *left, const void *right)
{
	const struct mp_heap_record *a = left, *b = right;
	return MP_ORDER(a->function, b->function);
}

struct mp_error *mp_heap_sort(struct mp_heap *heap, const struct mp_stacks *stacks, unsigned threads)
{
	MP_AUTO(sorter) sorter = {heap};
	MP_SORT(&heap->records, compare_records);
	mp_keys_clear(&heap->functions);
	MP_EACH(record, &heap->records)
		MP_TRY(mp_keys_add(&heap->functions, record->function, NULL));
	MP_TRY(rank_stacks(stacks, threads, &sorter.rank_of_stack));
	return mp_parallel_for(heap->records.count, mp_thread_count(threads, heap->records.count), sort_sites, &sorter);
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
