// The allocation contexts of a heap profile, each counted once.
#include "model/heap/copies.h"
#include "model/view/profile_view.h"

struct stack_state {
	const struct mp_heap_record *owner; // the one record whose sites with this stack count
	uint64_t values[MP_MAX_VALUES];
	enum mp_heat heat;
	bool has_sites;
};

// The leaf's record if it has the stack, as it does in all that LLVM writes; else the one with the lowest GUID, so
// that the order of the records plays no part.
static void choose_owners(const struct mp_heap *heap, const struct mp_stacks *stacks, struct stack_state *states)
{
	MP_EACH(record, &heap->records) {
		MP_EACH(site, &record->alloc_sites) {
			struct mp_stack stack = mp_stack_of(stacks, site->stack);
			uint64_t leaf = stack.depth ? mp_frame_of(stacks, stack.frames[0])->function : 0;
			const struct mp_heap_record *owner = states[site->stack].owner;
			if (!owner || record->function == leaf || (owner->function != leaf && record->function < owner->function))
				states[site->stack].owner = record;
		}
	}
}

// clang classifies each site on its own, and takes sites with one stack that disagree as not cold.
static void add_site(struct stack_state *state, const struct mp_heap *heap, mp_block_id block,
					 const struct mp_thresholds *thresholds)
{
	static const unsigned metrics[MP_MAX_VALUES] = {[MP_VALUE_BYTES] = MP_TOTAL_SIZE,
													[MP_VALUE_ALLOCATIONS] = MP_ALLOC_COUNT,
													[MP_VALUE_LIFETIME] = MP_TOTAL_LIFETIME,
													[MP_VALUE_DENSITY] = MP_TOTAL_LIFETIME_ACCESS_DENSITY};
	for (size_t value = 0; value < MP_MAX_VALUES; value++)
		state->values[value] = mp_saturating_add(state->values[value], mp_heap_metric(heap, block, metrics[value]));
	enum mp_heat heat = mp_classify(mp_block_means(heap, block), thresholds);
	state->heat = !state->has_sites || state->heat == heat ? heat : MP_NOT_COLD;
	state->has_sites = true;
}

// `*states` is by stack.
static struct mp_error *add_up_stacks(const struct mp_heap *heap, const struct mp_stacks *stacks,
									  const struct mp_thresholds *thresholds, struct stack_state **states)
{
	MP_AUTO(mp_keys) copies = {0};
	MP_TRY(mp_find_copies(heap, stacks, &copies));
	MP_TRY(MP_ALLOCATE(states, mp_stack_count(stacks)));
	choose_owners(heap, stacks, *states);
	MP_EACH(record, &heap->records)
		MP_EACH(site, &record->alloc_sites)
			if ((*states)[site->stack].owner == record && !mp_is_copy(&copies, site))
				add_site(&(*states)[site->stack], heap, site->block, thresholds);
	return NULL;
}

struct mp_error *mp_view_add_heap(struct mp_view *view, const struct mp_heap *heap, const struct mp_stacks *stacks,
								  const struct mp_thresholds *thresholds)
{
	MP_AUTO_FREE struct stack_state *states = NULL;
	MP_AUTO(mp_stack_copier) copier = {.from = stacks, .to = &view->stacks, .drops_inline_flags = true};
	MP_TRY(add_up_stacks(heap, stacks, thresholds, &states));
	for (mp_stack_id stack = 0; stack < mp_stack_count(stacks); stack++)
		if (states[stack].owner)
			MP_TRY(mp_view_add_copy(view, &copier, stack, states[stack].values, states[stack].heat));
	return NULL;
}

struct mp_error *mp_count_heap_bytes(const struct mp_profile *profile, uint64_t *bytes)
{
	MP_AUTO_FREE struct stack_state *states = NULL;
	MP_TRY(add_up_stacks(&profile->heap, &profile->stacks, &mp_clang_thresholds, &states));
	*bytes = 0;
	for (mp_stack_id stack = 0; stack < mp_stack_count(&profile->stacks); stack++)
		*bytes = mp_saturating_add(*bytes, states[stack].values[MP_VALUE_BYTES]);
	return NULL;
}

struct mp_means mp_context_means(const struct mp_view *view, mp_context_id context)
{
	return mp_means_of(mp_context_value(view, context, MP_VALUE_ALLOCATIONS),
					   mp_context_value(view, context, MP_VALUE_LIFETIME),
					   mp_context_value(view, context, MP_VALUE_DENSITY));
}
