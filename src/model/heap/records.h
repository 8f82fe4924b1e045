// The heap records of a profile: for each function, its allocation sites and call sites, in their stored order.
#ifndef MP_MODEL_HEAP_RECORDS_H
#define MP_MODEL_HEAP_RECORDS_H

#include "model/heap/columns.h"
#include "model/stacks.h"

// `read_at` is the line or byte that an item was read from, in the unit of the profile's origin; 0 if none.

struct mp_alloc_site {
	mp_stack_id stack;
	mp_block_id block; // the copies of a site in several records may share one
	uint64_t read_at;
};

struct mp_call_site {
	mp_stack_id stack;
	uint32_t callee_count;
	size_t first_callee; // in the heap's `callees`
	uint64_t read_at;
};

struct mp_heap_record {
	uint64_t function;
	uint64_t read_at;
	MP_VEC(struct mp_alloc_site) alloc_sites;
	MP_VEC(struct mp_call_site) call_sites;
};

struct mp_heap {
	MP_VEC(struct mp_heap_record) records;
	struct mp_keys functions; // beside `records`
	mp_u64_vec callees;
	/** The metrics that the input had. Widen it with mp_heap_widen_schema. */
	mp_schema schema;
	mp_schema skipped_metrics; // that the input had too, but that were not read since the output has no room for them
	mp_columns columns;
	size_t block_count;
	/** The access histograms of a raw profile that is to be printed, end to end, and by block where each starts. */
	mp_u64_vec buckets, first_buckets;
};

/** Finds or appends the function's record. The pointer is valid until the next record is added. */
MP_MUST_USE struct mp_error *mp_heap_record(struct mp_heap *heap, uint64_t function, struct mp_heap_record **record);
/** Earlier blocks have 0 in the metrics that are new. */
MP_MUST_USE struct mp_error *mp_heap_widen_schema(struct mp_heap *heap, mp_schema schema);
/** Fails, with no place, if no id is left after `count` blocks. */
MP_MUST_USE struct mp_error *mp_check_block_count(size_t count);
/** Stores the metrics that are in the schema. */
MP_MUST_USE struct mp_error *mp_heap_add_block(struct mp_heap *heap, const struct mp_block *block, mp_block_id *id);
void mp_heap_get_block(const struct mp_heap *heap, mp_block_id id, struct mp_block *block);
void mp_heap_set_block(struct mp_heap *heap, mp_block_id id, const struct mp_block *block);
size_t mp_heap_alloc_site_count(const struct mp_heap *heap);
void mp_heap_deinit(struct mp_heap *heap);

/** The stacks that sites refer to and the frames of those, in order of first use. A pool may hold others. */
struct mp_stack_usage {
	mp_u32_vec stacks, frames;
	struct mp_frame_use {
		uint64_t count, level_sum; // of its occurrences in those stacks, the leaf being level 0
	} *of_frame;
};

MP_MUST_USE struct mp_error *mp_heap_stack_usage(const struct mp_heap *heap, const struct mp_stacks *stacks,
												 struct mp_stack_usage *usage);
void mp_stack_usage_deinit(struct mp_stack_usage *usage);

static inline uint64_t mp_heap_metric(const struct mp_heap *heap, mp_block_id block, unsigned metric)
{
	return heap->schema & MP_SCHEMA_OF(metric) ? heap->columns[metric].items[block] : 0;
}

/** NULL if the site has none. */
static inline const uint64_t *mp_callees_of(const struct mp_heap *heap, const struct mp_call_site *site)
{
	return site->callee_count ? heap->callees.items + site->first_callee : NULL;
}

#endif
