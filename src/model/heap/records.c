#include "model/heap/records.h"

struct mp_error *mp_heap_record(struct mp_heap *heap, uint64_t function, struct mp_heap_record **record)
{
	uint32_t id;
	MP_TRY(MP_RESERVE(&heap->records, heap->records.count + 1));
	MP_TRY(mp_keys_add(&heap->functions, function, &id));
	if (id == heap->records.count)
		heap->records.items[heap->records.count++] = (struct mp_heap_record){.function = function};
	*record = &heap->records.items[id];
	return NULL;
}

struct mp_error *mp_heap_widen_schema(struct mp_heap *heap, mp_schema schema)
{
	MP_EACH_METRIC(metric, schema & ~heap->schema) {
		heap->columns[metric].count = 0;
		MP_TRY(MP_RESIZE(&heap->columns[metric], heap->block_count));
	}
	heap->schema |= schema;
	return NULL;
}

struct mp_error *mp_check_block_count(size_t count)
{
	return count < MP_NO_ID ? NULL : mp_fail(MP_NOWHERE, "more than %u allocation sites; split the profile", MP_NO_ID);
}

struct mp_error *mp_heap_add_block(struct mp_heap *heap, const struct mp_block *block, mp_block_id *id)
{
	MP_TRY(mp_check_block_count(heap->block_count));
	MP_EACH_METRIC(metric, heap->schema) {
		MP_TRY(MP_RESERVE(&heap->columns[metric], heap->block_count + 1));
		heap->columns[metric].count = heap->block_count + 1;
	}
	*id = (mp_block_id)heap->block_count++;
	mp_heap_set_block(heap, *id, block);
	return NULL;
}

void mp_heap_get_block(const struct mp_heap *heap, mp_block_id id, struct mp_block *block)
{
	mp_get_block(heap->columns, heap->schema, id, block);
}

void mp_heap_set_block(struct mp_heap *heap, mp_block_id id, const struct mp_block *block)
{
	mp_set_block(heap->columns, heap->schema, id, block);
}

size_t mp_heap_alloc_site_count(const struct mp_heap *heap)
{
	size_t count = 0;
	MP_EACH(record, &heap->records)
		count += record->alloc_sites.count;
	return count;
}

void mp_heap_deinit(struct mp_heap *heap)
{
	MP_EACH(record, &heap->records) {
		MP_VEC_FREE(&record->alloc_sites);
		MP_VEC_FREE(&record->call_sites);
	}
	MP_VEC_FREE(&heap->records);
	mp_keys_deinit(&heap->functions);
	MP_VEC_FREE(&heap->callees);
	MP_VEC_FREE(&heap->buckets);
	MP_VEC_FREE(&heap->first_buckets);
	mp_free_columns(heap->columns, MP_SCHEMA_FULL);
	*heap = (struct mp_heap){0};
}

static inline struct mp_error *note_first_use(mp_u32_vec *list, bool *is_listed, uint32_t id)
{
	if (is_listed[id])
		return NULL;
	is_listed[id] = true;
	return MP_PUSH(list, id);
}

static struct mp_error *count_frames(const struct mp_stacks *stacks, struct mp_stack_usage *usage)
{
	MP_TRY(MP_ALLOCATE(&usage->of_frame, stacks->frames.count));
	for (size_t i = 0; i < usage->stacks.count; i++) {
		struct mp_stack stack = mp_stack_in_turn(stacks, &usage->stacks, i);
		for (size_t level = 0; level < stack.depth; level++) {
			struct mp_frame_use *use = &usage->of_frame[stack.frames[level]];
			use->level_sum += level;
			if (MP_UNLIKELY(!use->count++))
				MP_TRY(MP_PUSH(&usage->frames, stack.frames[level]));
		}
	}
	return NULL;
}

struct mp_error *mp_heap_stack_usage(const struct mp_heap *heap, const struct mp_stacks *stacks,
									 struct mp_stack_usage *usage)
{
	MP_AUTO_FREE bool *is_listed = NULL;
	MP_TRY(MP_ALLOCATE(&is_listed, mp_stack_count(stacks)));
	MP_EACH(record, &heap->records) {
		MP_EACH(site, &record->alloc_sites)
			MP_TRY(note_first_use(&usage->stacks, is_listed, site->stack));
		MP_EACH(site, &record->call_sites)
			MP_TRY(note_first_use(&usage->stacks, is_listed, site->stack));
	}
	return count_frames(stacks, usage);
}

void mp_stack_usage_deinit(struct mp_stack_usage *usage)
{
	MP_VEC_FREE(&usage->stacks);
	MP_VEC_FREE(&usage->frames);
	free(usage->of_frame);
}
