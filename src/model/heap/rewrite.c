#include "model/heap/rewrite.h"

#include "model/heap/canonical.h"
#include "model/heap/copies.h"
#include "model/heap/holders.h"

static struct mp_error *find_call_site(struct mp_context_store *store, uint64_t function, mp_stack_id chain,
									   struct mp_call_site **site)
{
	struct mp_heap_record *record;
	uint32_t id;
	MP_TRY(mp_heap_record(store->heap, function, &record));
	MP_TRY(mp_keys_add(&store->calls, (uint64_t)(record - store->heap->records.items) << 32 | chain, &id));
	if (id == store->places.count) {
		MP_TRY(MP_PUSH(&store->places, (uint32_t)record->call_sites.count));
		MP_TRY(MP_PUSH(&record->call_sites, (struct mp_call_site){chain}));
	}
	*site = &record->call_sites.items[store->places.items[id]];
	return NULL;
}

// An inline chain is a call site of each function in it, but for the very frame that allocates.
static struct mp_error *store_chain(struct mp_context_store *store, size_t start, size_t end)
{
	mp_stack_id chain;
	uint32_t id;
	size_t known = store->chains.list.count;
	if (!start && end == 1)
		return NULL;
	MP_TRY(mp_add_stack(store->stacks, store->frames.items + start, end - start, &chain));
	MP_TRY(mp_keys_add(&store->chains, (uint64_t)chain << 1 | !start, &id));
	for (size_t level = MP_MAX(start, 1); id >= known && level < end; level++) {
		struct mp_call_site *site;
		MP_TRY(find_call_site(store, mp_frame_of(store->stacks, store->frames.items[level])->function, chain, &site));
	}
	return NULL;
}

struct mp_error *mp_store_context(struct mp_context_store *store, struct mp_alloc_site site)
{
	struct mp_stack members = mp_stack_of(store->stacks, site.stack);
	store->frames.count = 0;
	MP_TRY(MP_APPEND(&store->frames, members.frames, members.depth));
	for (size_t level = 0, start = 0; level < store->frames.count; level++) {
		const struct mp_frame *frame = mp_frame_of(store->stacks, store->frames.items[level]);
		if (!start) {
			struct mp_heap_record *record;
			MP_TRY(mp_heap_record(store->heap, frame->function, &record));
			MP_TRY(MP_PUSH(&record->alloc_sites, site));
		}
		if (!frame->is_inline || level + 1 == store->frames.count) {
			MP_TRY(store_chain(store, start, level + 1));
			start = level + 1;
		}
	}
	return NULL;
}

void mp_context_store_deinit(struct mp_context_store *store)
{
	mp_keys_deinit(&store->chains);
	mp_keys_deinit(&store->calls);
	MP_VEC_FREE(&store->places);
	MP_VEC_FREE(&store->frames);
}

struct rewriter {
	const struct mp_profile *old;
	const struct mp_heap_rewrite *rewrite;
	struct mp_heap heap;
	struct mp_stacks stacks;
	struct mp_context_store store;
	struct mp_holding *holdings;
	struct mp_keys copies;
	struct mp_draft draft;
	mp_u32_vec frames;
	uint64_t dropped_bytes;
};

static void rewriter_deinit(struct rewriter *rewriter)
{
	mp_heap_deinit(&rewriter->heap);
	mp_stacks_deinit(&rewriter->stacks);
	mp_context_store_deinit(&rewriter->store);
	free(rewriter->holdings);
	mp_keys_deinit(&rewriter->copies);
	MP_VEC_FREE(&rewriter->draft.frames);
	MP_VEC_FREE(&rewriter->frames);
}

// A copy in the record of a caller says that the allocation is inlined into it, whatever the flags say.
static struct mp_error *draw_up(struct rewriter *rewriter, const struct mp_alloc_site *site)
{
	struct mp_draft *draft = &rewriter->draft;
	struct mp_stack stack = mp_stack_of(&rewriter->old->stacks, site->stack);
	MP_TRY(MP_RESERVE(&draft->frames, stack.depth));
	draft->frames.count = stack.depth;
	for (size_t level = 0; level < stack.depth; level++) {
		draft->frames.items[level] = *mp_frame_of(&rewriter->old->stacks, stack.frames[level]);
		draft->frames.items[level].is_inline |= level < rewriter->holdings[site->stack].reach;
	}
	mp_heap_get_block(&rewriter->old->heap, site->block, &draft->block);
	draft->source = site->stack;
	draft->is_dropped = false;
	return NULL;
}

// The draft's.
static struct mp_error *store_stack(struct rewriter *rewriter, mp_stack_id *stack)
{
	const struct mp_draft *draft = &rewriter->draft;
	MP_TRY(MP_RESERVE(&rewriter->frames, draft->frames.count));
	for (size_t level = 0; level < draft->frames.count; level++)
		MP_TRY(mp_add_frame(&rewriter->stacks, &draft->frames.items[level], &rewriter->frames.items[level]));
	return mp_add_stack(&rewriter->stacks, rewriter->frames.items, draft->frames.count, stack);
}

static struct mp_error *rewrite_site(struct rewriter *rewriter, const struct mp_alloc_site *site)
{
	struct mp_draft *draft = &rewriter->draft;
	MP_TRY(draw_up(rewriter, site));
	MP_TRY(rewriter->rewrite->edit(rewriter->rewrite->context, draft));
	if (draft->is_dropped || !draft->frames.count)
		return mp_add_exactly(&rewriter->dropped_bytes, draft->block.value[MP_TOTAL_SIZE], 1);
	struct mp_alloc_site edited = {.read_at = site->read_at};
	MP_TRY(store_stack(rewriter, &edited.stack));
	MP_TRY(mp_heap_add_block(&rewriter->heap, &draft->block, &edited.block));
	return mp_store_context(&rewriter->store, edited);
}

// No stack tells the callees of a call site, so they are carried over.
static struct mp_error *carry_callees(struct rewriter *rewriter, uint64_t function, const struct mp_call_site *old)
{
	const struct mp_heap_rewrite *rewrite = rewriter->rewrite;
	struct mp_heap *heap = &rewriter->heap;
	struct mp_call_site *site;
	struct mp_stack frames = mp_stack_of(&rewriter->old->stacks, old->stack);
	mp_stack_id chain;
	MP_TRY(MP_RESIZE(&rewriter->draft.frames, frames.depth));
	for (size_t level = 0; level < frames.depth; level++) {
		struct mp_frame *frame = &rewriter->draft.frames.items[level];
		*frame = *mp_frame_of(&rewriter->old->stacks, frames.frames[level]);
		if (rewrite->move_call && !rewrite->move_call(rewrite->context, frame))
			return NULL;
	}
	MP_TRY(store_stack(rewriter, &chain));
	function = rewrite->rename ? rewrite->rename(rewrite->context, function) : function;
	uint64_t key = (uint64_t)mp_keys_find(&heap->functions, function) << 32 | chain;
	if (rewrite->drops_idle_call_sites && mp_keys_find(&rewriter->store.calls, key) == MP_NO_ID)
		return NULL;
	MP_TRY(find_call_site(&rewriter->store, function, chain, &site));
	struct mp_call_site carried = {chain, old->callee_count, heap->callees.count, old->read_at};
	MP_TRY(MP_APPEND(&heap->callees, mp_callees_of(&rewriter->old->heap, old), old->callee_count));
	for (size_t i = carried.first_callee; rewrite->rename && i < heap->callees.count; i++)
		heap->callees.items[i] = rewrite->rename(rewrite->context, heap->callees.items[i]);
	if (site->callee_count)
		return MP_PUSH(&heap->records.items[mp_keys_find(&heap->functions, function)].call_sites, carried);
	*site = carried;
	return NULL;
}

struct mp_error *mp_rewrite_heap(struct mp_profile *profile, const struct mp_heap_rewrite *rewrite)
{
	const struct mp_heap *old = &profile->heap;
	MP_AUTO(rewriter) rewriter = {profile, rewrite};
	rewriter.store = (struct mp_context_store){&rewriter.heap, &rewriter.stacks};
	MP_TRY(mp_find_holdings(old, &profile->stacks, NULL, &rewriter.holdings));
	MP_TRY(mp_find_copies(old, &profile->stacks, &rewriter.copies));
	MP_TRY(mp_heap_widen_schema(&rewriter.heap, old->schema | rewrite->added_metrics));
	for (uint32_t record = 0; record < old->records.count; record++)
		MP_EACH(site, &old->records.items[record].alloc_sites)
			if (rewriter.holdings[site->stack].owner == record && !mp_is_copy(&rewriter.copies, site))
				MP_TRY(rewrite_site(&rewriter, site));
	MP_EACH(record, &old->records)
		MP_EACH(site, &record->call_sites)
			if (site->callee_count)
				MP_TRY(carry_callees(&rewriter, record->function, site));
	MP_TRY(mp_heap_fit_counters(&rewriter.heap));
	MP_TRY(mp_account_enter(&profile->account, MP_EDITED_OUT, mp_str(""), rewriter.dropped_bytes));
	MP_SWAP(profile->heap, rewriter.heap);
	MP_SWAP(profile->stacks, rewriter.stacks);
	profile->origin.has_summary = false;
	return NULL;
}
