#include "profgen/context_lists.h"

#include "base/parallel.h"

static struct mp_error *append_children(const struct mp_context *parent, mp_contexts *list)
{
	if (!parent->children)
		return parent->only_child ? MP_PUSH(list, parent->only_child) : NULL;
	mp_sample_table_sort(parent->children);
	MP_EACH(child, parent->children)
		if (child->link)
			MP_TRY(MP_PUSH(list, child->link));
	return NULL;
}

struct mp_error *mp_contexts_as_made(const struct mp_context_tree *tree, mp_contexts *list)
{
	MP_TRY(MP_RESIZE(list, tree->pool.made));
	size_t end = list->count;
	for (struct mp_context_chunk *chunk = tree->pool.chunks; chunk; chunk = chunk->older)
		for (size_t i = chunk->count; i-- > 0;)
			list->items[--end] = &chunk->items[i];
	return NULL;
}

// The walk would otherwise wait for memory at every step, since neighbours in it lie far apart.
static void prefetch_ahead(const mp_contexts *list, size_t at)
{
	enum { ITEMS_AHEAD = 6, TABLE_AHEAD = 12, CONTEXT_AHEAD = 18 };
	if (at + CONTEXT_AHEAD >= list->count)
		return;
	mp_prefetch(&list->items[at + CONTEXT_AHEAD]->children);
	mp_prefetch(list->items[at + TABLE_AHEAD]->children);
	if (list->items[at + ITEMS_AHEAD]->children)
		mp_prefetch(list->items[at + ITEMS_AHEAD]->children->items);
}

struct mp_error *mp_contexts_breadth_first(const struct mp_context_tree *tree, mp_contexts *list)
{
	list->count = 0;
	MP_TRY(MP_RESERVE(list, tree->pool.made));
	MP_TRY(append_children(&tree->root, list));
	for (size_t i = 0; i < list->count; i++) {
		prefetch_ahead(list, i);
		MP_TRY(append_children(list->items[i], list));
	}
	return NULL;
}

struct mp_error *mp_list_treetop(const struct mp_context_tree *tree, size_t wanted, mp_contexts *list,
								 size_t *first_top)
{
	list->count = 0;
	MP_TRY(append_children(&tree->root, list));
	size_t bases = list->count;
	for (*first_top = 0; *first_top < list->count && (*first_top < bases || list->count - *first_top < wanted);
		 ++*first_top)
		MP_TRY(append_children(list->items[*first_top], list));
	return NULL;
}

struct mp_error *mp_contexts_children_first(const struct mp_context *top, mp_contexts *list)
{
	// Parents first with the last child leading, read backwards.
	MP_AUTO_FREE mp_contexts pending = {0};
	list->count = 0;
	MP_TRY(append_children(top, &pending));
	while (pending.count) {
		struct mp_context *context = pending.items[--pending.count];
		MP_TRY(MP_PUSH(list, context));
		MP_TRY(append_children(context, &pending));
	}
	for (size_t i = 0; i < list->count / 2; i++) {
		struct mp_context *first = list->items[i];
		list->items[i] = list->items[list->count - 1 - i];
		list->items[list->count - 1 - i] = first;
	}
	return NULL;
}

struct mp_error *mp_context_tree_gather(struct mp_context_tree *tree)
{
	struct mp_profile *profile = tree->profile;
	MP_EACH(node, &profile->samples.roots) {
		struct mp_stack stack = mp_stack_of(&profile->stacks, (*node)->context);
		struct mp_context *context = &tree->root;
		struct mp_sample_location at = {0};
		for (size_t i = stack.depth; i-- > 0;) {
			const struct mp_frame *frame = mp_frame_of(&profile->stacks, stack.frames[i]);
			MP_TRY(mp_context_child(&tree->pool, context, at, frame->function, &context));
			at = mp_frame_location(frame);
		}
		context->samples = *node;
	}
	mp_sample_detach_if(&profile->samples, NULL, NULL);
	return NULL;
}

enum { CHUNKS_AT_A_TIME = 32, CONTEXTS_PER_THREAD = 1 << 14 };

struct visit {
	mp_context_visitor *visit;
	void *argument;
	MP_VEC(struct mp_context_chunk *) chunks; // the newest first
};

static void visit_deinit(struct visit *visit)
{
	MP_VEC_FREE(&visit->chunks);
}

static struct mp_error *visit_chunks(void *context, size_t item, unsigned worker)
{
	const struct visit *visit = context;
	size_t end = visit->chunks.count - item * CHUNKS_AT_A_TIME;
	for (size_t i = end; i-- > end - MP_MIN(end, CHUNKS_AT_A_TIME);)
		MP_EACH(next, visit->chunks.items[i])
			if (next->samples)
				MP_TRY(visit->visit(visit->argument, next, worker));
	return NULL;
}

unsigned mp_visiting_threads(const struct mp_context_tree *tree, unsigned threads)
{
	return mp_thread_count(threads, tree->has_strays ? 1 : tree->pool.made / CONTEXTS_PER_THREAD);
}

struct mp_error *mp_visit_samples(const struct mp_context_tree *tree, unsigned threads, mp_context_visitor *visitor,
								  void *argument)
{
	if (tree->has_strays) {
		MP_AUTO_FREE mp_contexts contexts = {0};
		MP_TRY(mp_contexts_breadth_first(tree, &contexts));
		MP_EACH(context, &contexts)
			if ((*context)->samples)
				MP_TRY(visitor(argument, *context, 0));
		return NULL;
	}
	MP_AUTO(visit) visit = {visitor, argument};
	for (struct mp_context_chunk *chunk = tree->pool.chunks; chunk; chunk = chunk->older)
		MP_TRY(MP_PUSH(&visit.chunks, chunk));
	return mp_parallel_for((visit.chunks.count + CHUNKS_AT_A_TIME - 1) / CHUNKS_AT_A_TIME, threads, visit_chunks,
						   &visit);
}

static struct mp_error *intern_context(struct mp_stacks *stacks, const struct mp_context *context, mp_u32_vec *frames,
									   mp_stack_id *stack)
{
	struct mp_sample_location at = {0};
	for (frames->count = 0; context->parent; context = context->parent) {
		mp_frame_id frame;
		MP_TRY(mp_add_frame(stacks, &(struct mp_frame){context->function, at.offset, at.discriminator}, &frame));
		MP_TRY(MP_PUSH(frames, frame));
		at = context->at;
	}
	return mp_add_stack(stacks, frames->items, frames->count, stack);
}

// As mp_contexts_breadth_first, without the parts of the tree that have no samples. Those are mostly all but a little.
static struct mp_error *list_leading_to_samples(struct mp_context_tree *tree, mp_contexts *list)
{
	MP_AUTO_FREE mp_contexts found = {0};
	for (struct mp_context_chunk *chunk = tree->pool.chunks; chunk; chunk = chunk->older) {
		MP_EACH(context, chunk) {
			context->leads_to_samples = false;
			if (context->samples)
				MP_TRY(MP_PUSH(&found, context));
		}
	}
	MP_EACH(last, &found)
		for (struct mp_context *context = *last; context && !context->leads_to_samples; context = context->parent)
			context->leads_to_samples = true;

	MP_TRY(append_children(&tree->root, list));
	size_t kept = 0;
	for (size_t i = 0; i < list->count; i++) {
		struct mp_context *context = list->items[i];
		prefetch_ahead(list, i);
		if (!context->leads_to_samples)
			continue;
		list->items[kept++] = context;
		MP_TRY(append_children(context, list));
	}
	list->count = kept;
	return NULL;
}

struct mp_error *mp_context_tree_flatten(struct mp_context_tree *tree)
{
	MP_AUTO_FREE mp_contexts contexts = {0};
	MP_AUTO_FREE mp_u32_vec frames = {0};
	MP_TRY(list_leading_to_samples(tree, &contexts));
	MP_EACH(context, &contexts) {
		if (!(*context)->samples)
			continue;
		mp_stack_id stack;
		MP_TRY(intern_context(&tree->profile->stacks, *context, &frames, &stack));
		MP_TRY(mp_sample_attach(&tree->profile->samples, (*context)->samples, stack));
	}
	mp_context_tree_deinit(tree);
	return NULL;
}
