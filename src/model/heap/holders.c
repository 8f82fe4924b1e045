#include "model/heap/holders.h"

enum { LOOK_AHEAD = 8 };

// The sites that one record has of a stack.
struct holder {
	uint32_t record;
	uint32_t previous_plus_one; // the stack's holder before this one
	uint8_t heat;
	bool has_cold_site;
	uint64_t read_at;
};

// What is noted of a record while a stack is walked.
struct mark {
	mp_stack_id stack_plus_one;
	uint32_t holder;
	bool was_met;
};

struct finder {
	const struct mp_heap *heap;
	const struct mp_stacks *stacks;
	MP_VEC(struct holder) holders;
	uint32_t *last_plus_one;   // by stack
	uint32_t *record_of_frame; // or MP_NO_ID
	struct mark *marks;        // by record
};

static void finder_deinit(struct finder *finder)
{
	MP_VEC_FREE(&finder->holders);
	free(finder->last_plus_one);
	free(finder->record_of_frame);
	free(finder->marks);
}

static struct mp_error *list_holders(struct finder *finder, const struct mp_thresholds *thresholds)
{
	const struct mp_heap *heap = finder->heap;
	MP_TRY(MP_RESERVE(&finder->holders, mp_heap_alloc_site_count(heap)));
	for (uint32_t record = 0; record < heap->records.count; record++) {
		MP_EACH(site, &heap->records.items[record].alloc_sites) {
			uint32_t *last = &finder->last_plus_one[site->stack];
			uint8_t heat = (uint8_t)mp_classify(mp_block_means(heap, site->block), thresholds);
			if (!*last || finder->holders.items[*last - 1].record != record) {
				MP_TRY(MP_PUSH(&finder->holders, (struct holder){record, *last, heat, .read_at = site->read_at}));
				*last = (uint32_t)finder->holders.count;
			} else if (finder->holders.items[*last - 1].heat != heat) {
				finder->holders.items[*last - 1].heat = MP_NOT_COLD;
			}
			finder->holders.items[*last - 1].has_cold_site |= heat == MP_COLD;
		}
	}
	return NULL;
}

// With no holder in the stack, the lowest GUID stands in, so that the order of the records plays no part.
static size_t mark_holders(struct finder *finder, mp_stack_id stack, const struct holder **stand_in)
{
	const struct mp_heap_record *records = finder->heap->records.items;
	size_t count = 0;
	for (uint32_t next = finder->last_plus_one[stack]; next; count++) {
		const struct holder *holder = &finder->holders.items[next - 1];
		finder->marks[holder->record] = (struct mark){stack + 1, next - 1};
		if (!*stand_in || records[holder->record].function < records[(*stand_in)->record].function)
			*stand_in = holder;
		next = holder->previous_plus_one;
	}
	return count;
}

static struct mp_holding hold(struct finder *finder, mp_stack_id id)
{
	struct mp_holding holding = {MP_NO_ID, 0, MP_NO_ID, MP_NO_ID};
	const struct holder *owner = NULL, *inner = NULL;
	size_t unmet = mark_holders(finder, id, &owner);
	if (!owner)
		return holding;
	struct mp_stack stack = mp_stack_of(finder->stacks, id);
	bool is_in_chain = true;
	for (uint32_t level = 0; level < stack.depth && (unmet || is_in_chain); level++) {
		uint32_t record = finder->record_of_frame[stack.frames[level]];
		struct mark *mark =
			record != MP_NO_ID && finder->marks[record].stack_plus_one == id + 1 ? &finder->marks[record] : NULL;
		if (!mark && is_in_chain)
			holding.first_without_copy = MP_MIN(holding.first_without_copy, level);
		if (mark && !mark->was_met) {
			owner = &finder->holders.items[mark->holder];
			if (inner && (inner->heat == MP_COLD) != (owner->heat == MP_COLD))
				holding.dissenter = inner->record;
			inner = owner;
			holding.reach = level;
			mark->was_met = true;
			unmet--;
		}
		is_in_chain &= mp_frame_of(finder->stacks, stack.frames[level])->is_inline;
	}
	holding.owner = owner->record;
	holding.heat = owner->heat;
	holding.has_cold_site = owner->has_cold_site;
	holding.read_at = owner->read_at;
	return holding;
}

struct mp_error *mp_find_holdings(const struct mp_heap *heap, const struct mp_stacks *stacks,
								  const struct mp_thresholds *thresholds, struct mp_holding **holdings)
{
	MP_AUTO(finder) finder = {heap, stacks};
	MP_TRY(MP_ALLOCATE(holdings, mp_stack_count(stacks)));
	MP_TRY(MP_ALLOCATE(&finder.last_plus_one, mp_stack_count(stacks)));
	MP_TRY(MP_ALLOCATE(&finder.record_of_frame, stacks->frames.count));
	MP_TRY(MP_ALLOCATE(&finder.marks, heap->records.count));
	for (mp_frame_id id = 0; id < stacks->frames.count; id++)
		finder.record_of_frame[id] = mp_keys_find(&heap->functions, mp_frame_of(stacks, id)->function);
	MP_TRY(list_holders(&finder, thresholds ? thresholds : &mp_clang_thresholds));
	for (mp_stack_id id = 0; id < mp_stack_count(stacks); id++) {
		// The holders lie in the order of their records, so each would otherwise be a cache miss.
		if (id + LOOK_AHEAD < mp_stack_count(stacks) && finder.last_plus_one[id + LOOK_AHEAD])
			mp_prefetch(&finder.holders.items[finder.last_plus_one[id + LOOK_AHEAD] - 1]);
		(*holdings)[id] = hold(&finder, id);
	}
	return NULL;
}
