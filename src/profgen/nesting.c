#include "profgen/nesting.h"

#include "model/limits.h"
#include "model/sample/merge.h"
#include "profgen/context_lists.h"

// `contexts` has children before parents.
static struct mp_error *set_depths(const mp_contexts *contexts)
{
	for (size_t i = contexts->count; i-- > 0;) {
		struct mp_sample_node *samples = contexts->items[i]->samples, *caller = contexts->items[i]->parent->samples;
		if (!samples || !caller)
			continue;
		if (caller->depth >= MP_MAX_INLINE_DEPTH)
			return mp_fail(MP_NOWHERE,
						   "contexts of more than %d frames cannot be nested; have profgen cut them with "
						   "--csprof-max-context-depth, or leave them unnested, as with --gen-cs-nested-profile=0",
						   MP_MAX_INLINE_DEPTH);
		samples->depth = caller->depth + 1;
	}
	return NULL;
}

static bool is_spent_record(const struct mp_sample_entry *record, const void *sites)
{
	const struct mp_sample_entry *site = mp_sample_find(sites, record->at, 0);
	return !record->count && site && !site->count;
}

static bool is_nested_target(const struct mp_sample_entry *target, const void *caller)
{
	const struct mp_context *callee = mp_context_find_child(caller, target->at, target->function);
	return callee && callee->samples;
}

// A call that has become an inlinee is no longer counted as a call. Its record goes if that leaves nothing of it.
static struct mp_error *remove_nested_calls(const struct mp_context *caller, struct mp_books *books)
{
	MP_AUTO(mp_sample_table) sites = {0}; // with the number of their other targets
	struct mp_sample_node *node = caller->samples;
	MP_EACH_CHILD(callee, caller) {
		struct mp_sample_entry *record = callee->samples ? mp_sample_find(&node->records, callee->at, 0) : NULL;
		if (!record)
			continue;
		const struct mp_sample_entry *target = mp_sample_find(&node->targets, callee->at, callee->function);
		uint64_t calls = target ? MP_MIN(target->count, record->count) : 0;
		record->count -= calls;
		mp_book(books, MP_COUNT_NESTED, MP_MIN(calls, node->total));
		node->total -= MP_MIN(calls, node->total);
		struct mp_sample_entry *site;
		MP_TRY(mp_sample_touch(&sites, callee->at, 0, &site));
	}
	if (!sites.count)
		return NULL;
	mp_sample_table_remove_if(&node->targets, is_nested_target, caller);
	MP_EACH(target, &node->targets) {
		struct mp_sample_entry *site = mp_sample_find(&sites, target->at, 0);
		if (site)
			site->count++;
	}
	mp_sample_table_remove_if(&node->records, is_spent_record, &sites);
	return NULL;
}

static struct mp_error *nest_in_caller(struct mp_sample_merger *merger, const struct mp_context *context)
{
	struct mp_sample_node *caller = context->parent->samples;
	struct mp_sample_entry *site;
	caller->total = mp_saturating_add(caller->total, context->samples->total);
	MP_TRY(mp_sample_touch(&caller->inlinees, context->at, context->function, &site));
	if (site->inlinee)
		return mp_sample_merge(merger, site->inlinee, context->samples);
	site->inlinee = context->samples;
	return NULL;
}

static struct mp_error *place(struct mp_profile *profile, const struct mp_context *context, bool copies_into_base)
{
	struct mp_sample_merger merger = {.samples = &profile->samples, .weight = 1};
	bool is_nested = context->parent->samples != NULL;
	if (is_nested)
		MP_TRY(nest_in_caller(&merger, context));
	if (is_nested && !copies_into_base)
		return NULL;

	mp_stack_id base;
	MP_TRY(mp_sample_base_context(&profile->stacks, context->function, &base));
	if (!is_nested && !mp_sample_find_context(&profile->samples, base))
		return mp_sample_attach(&profile->samples, context->samples, base);
	MP_TRY(mp_sample_merge_at(&merger, base, context->samples));
	if (is_nested)
		context->samples->attributes |= MP_ALSO_IN_BASE;
	return NULL;
}

struct mp_error *mp_nest_contexts(struct mp_context_tree *tree, bool copies_into_base, struct mp_books *books)
{
	MP_AUTO_FREE mp_contexts contexts = {0};
	MP_TRY(mp_contexts_children_first(&tree->root, &contexts));
	MP_TRY(set_depths(&contexts));
	MP_EACH(context, &contexts) {
		if (!(*context)->samples)
			continue;
		MP_TRY(remove_nested_calls(*context, books));
		if (copies_into_base && (*context)->parent->samples)
			mp_book_in(books, MP_OF_COUNTS, (*context)->samples->total);
		MP_TRY(place(tree->profile, *context, copies_into_base));
	}
	tree->profile->samples.has_contexts = false;
	mp_context_tree_deinit(tree);
	return NULL;
}
