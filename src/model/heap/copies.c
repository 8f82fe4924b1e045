#include "model/heap/copies.h"

typedef MP_VEC(const struct mp_alloc_site *) site_list;

size_t mp_copies_stored(const struct mp_stacks *stacks, mp_stack_id stack, uint64_t function)
{
	struct mp_stack members = mp_stack_of(stacks, stack);
	size_t count = 0;
	for (size_t level = 0; level < members.depth; level++) {
		const struct mp_frame *frame = mp_frame_of(stacks, members.frames[level]);
		count += frame->function == function;
		if (!frame->is_inline)
			break;
	}
	return count;
}

static int by_stack_and_counters(const void *left, const void *right, void *context)
{
	const struct mp_heap *heap = context;
	const struct mp_alloc_site *a = *(const struct mp_alloc_site *const *)left;
	const struct mp_alloc_site *b = *(const struct mp_alloc_site *const *)right;
	if (a->stack != b->stack)
		return MP_ORDER(a->stack, b->stack);
	MP_EACH_METRIC(metric, heap->schema)
		if (heap->columns[metric].items[a->block] != heap->columns[metric].items[b->block])
			return MP_ORDER(heap->columns[metric].items[a->block], heap->columns[metric].items[b->block]);
	return 0;
}

// What one record has of a stack.
struct stack_use {
	uint32_t record_plus_one;
	uint32_t stored; // 0 while only one site has the stack
};

static struct mp_error *list_repeats(const struct mp_heap *heap, const struct mp_stacks *stacks, uint32_t number,
									 struct stack_use *uses, site_list *repeats)
{
	const struct mp_heap_record *record = &heap->records.items[number];
	bool has_repeats = false;
	MP_EACH(site, &record->alloc_sites) {
		struct stack_use *use = &uses[site->stack];
		if (use->record_plus_one != number + 1)
			*use = (struct stack_use){number + 1};
		else if (!use->stored)
			use->stored = (uint32_t)MP_MAX(mp_copies_stored(stacks, site->stack, record->function), 1);
		has_repeats |= use->stored > 1;
	}
	repeats->count = 0;
	for (size_t i = 0; has_repeats && i < record->alloc_sites.count; i++)
		if (uses[record->alloc_sites.items[i].stack].stored > 1)
			MP_TRY(MP_PUSH(repeats, &record->alloc_sites.items[i]));
	return NULL;
}

struct mp_error *mp_find_copies(const struct mp_heap *heap, const struct mp_stacks *stacks, struct mp_keys *copies)
{
	MP_AUTO_FREE struct stack_use *uses = NULL;
	MP_AUTO_FREE site_list repeats = {0};
	MP_TRY(MP_ALLOCATE(&uses, mp_stack_count(stacks)));
	for (uint32_t number = 0; number < heap->records.count; number++) {
		MP_TRY(list_repeats(heap, stacks, number, uses, &repeats));
		MP_SORT_WITH(&repeats, by_stack_and_counters, heap);
		for (size_t i = 1, original = 0; i < repeats.count; i++) {
			const struct mp_alloc_site **site = &repeats.items[i];
			if (i - original < uses[(*site)->stack].stored &&
				by_stack_and_counters((const void *)(site - 1), (const void *)site, (void *)heap) == 0)
				MP_TRY(mp_keys_add(copies, (uintptr_t)*site, NULL));
			else
				original = i;
		}
	}
	return NULL;
}

// Sums that do not divide were not made of copies.
static bool divide_block(struct mp_block *block, size_t copies)
{
	MP_EACH_METRIC(metric, MP_SCHEMA_FULL) {
		if (mp_metrics[metric].combine != MP_COMBINE_SUM)
			continue;
		if (block->value[metric] % copies)
			return false;
		block->value[metric] /= copies;
	}
	return true;
}

static struct mp_error *part_in_record(struct mp_heap *heap, const struct mp_stacks *stacks,
									   struct mp_heap_record *record, uint32_t *site_counts)
{
	MP_AUTO_FREE MP_VEC(struct mp_alloc_site) sites = {0};
	MP_TRY(MP_APPEND(&sites, record->alloc_sites.items, record->alloc_sites.count));
	MP_EACH(site, &sites)
		site_counts[site->stack]++;
	record->alloc_sites.count = 0;
	MP_EACH(site, &sites) {
		size_t copies = site_counts[site->stack] == 1 ? mp_copies_stored(stacks, site->stack, record->function) : 1;
		struct mp_block block;
		if (copies > 1)
			mp_heap_get_block(heap, site->block, &block);
		if (copies > 1 && divide_block(&block, copies))
			MP_TRY(mp_heap_add_block(heap, &block, &site->block));
		else
			copies = 1;
		for (; copies; copies--)
			MP_TRY(MP_PUSH(&record->alloc_sites, *site));
	}
	MP_EACH(site, &sites)
		site_counts[site->stack] = 0;
	return NULL;
}

struct mp_error *mp_part_summed_copies(struct mp_heap *heap, const struct mp_stacks *stacks)
{
	MP_AUTO_FREE uint32_t *site_counts = NULL;
	MP_TRY(MP_ALLOCATE(&site_counts, mp_stack_count(stacks)));
	MP_EACH(record, &heap->records)
		MP_TRY(part_in_record(heap, stacks, record, site_counts));
	return NULL;
}
