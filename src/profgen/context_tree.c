#include "profgen/context_tree.h"

enum { CONTEXTS_PER_CHUNK = 1024 };

static struct mp_context *context_made(const struct mp_context_tree *tree, size_t number)
{
	return tree->chunks.items[number / CONTEXTS_PER_CHUNK] + number % CONTEXTS_PER_CHUNK;
}

// llvm-profgen keeps children under this hash and visits them in its order, so it is the whole key here too.
static uint64_t child_key(struct mp_sample_location at, uint64_t function)
{
	return function + 33 * ((uint64_t)at.discriminator << 32 | at.offset);
}

static uint64_t key_of(const struct mp_context *context)
{
	return child_key(context->at, context->function);
}

static struct mp_sample_entry *find_link(const struct mp_context *parent, uint64_t key)
{
	return mp_sample_find(parent->children, (struct mp_sample_location){0}, key);
}

static struct mp_error *add_link(struct mp_context *parent, struct mp_context *child)
{
	struct mp_sample_entry *entry;
	MP_TRY(mp_sample_touch(parent->children, (struct mp_sample_location){0}, key_of(child), &entry));
	entry->link = child;
	return NULL;
}

static struct mp_error *adopt(struct mp_context *parent, struct mp_context *child)
{
	child->parent = parent;
	if (!parent->children && !parent->only_child) {
		parent->only_child = child;
		return NULL;
	}
	if (!parent->children) {
		MP_TRY(MP_ALLOCATE(&parent->children, 1));
		MP_TRY(add_link(parent, parent->only_child));
		parent->only_child = NULL;
	}
	return add_link(parent, child);
}

static void forget_children(struct mp_context *parent)
{
	if (parent->children)
		mp_sample_table_deinit(parent->children);
	free(parent->children);
	parent->children = NULL;
	parent->only_child = NULL;
}

struct mp_context *mp_context_find_child(const struct mp_context *parent, struct mp_sample_location at,
										 uint64_t function)
{
	uint64_t key = child_key(at, function);
	if (!parent->children)
		return parent->only_child && key_of(parent->only_child) == key ? parent->only_child : NULL;
	const struct mp_sample_entry *entry = find_link(parent, key);
	return entry ? entry->link : NULL;
}

struct mp_error *mp_context_child(struct mp_context_tree *tree, struct mp_context *parent, struct mp_sample_location at,
								  uint64_t function, struct mp_context **child)
{
	*child = mp_context_find_child(parent, at, function);
	if (*child)
		return NULL;
	if (tree->made % CONTEXTS_PER_CHUNK == 0) {
		MP_TRY(MP_RESERVE(&tree->chunks, tree->chunks.count + 1));
		MP_TRY(MP_ALLOCATE(&tree->chunks.items[tree->chunks.count], CONTEXTS_PER_CHUNK));
		tree->chunks.count++;
	}
	*child = context_made(tree, tree->made++);
	**child = (struct mp_context){function, at};
	return adopt(parent, *child);
}

void mp_context_unlink(struct mp_context *context)
{
	if (!context->parent)
		return;
	if (context->parent->children)
		find_link(context->parent, key_of(context))->link = NULL;
	context->parent->only_child = NULL;
	context->parent = NULL;
}

void mp_context_unlink_children(struct mp_context *parent)
{
	MP_EACH_CHILD(child, parent)
		child->parent = NULL;
	forget_children(parent);
}

struct mp_error *mp_context_relink(struct mp_context *context, struct mp_context *parent, struct mp_sample_location at)
{
	mp_context_unlink(context);
	context->at = at;
	return adopt(parent, context);
}

struct mp_error *mp_context_give_samples(struct mp_context_tree *tree, struct mp_context *context)
{
	if (context->samples)
		return NULL;
	return mp_sample_loose_node(&tree->profile->samples, context->function, &context->samples);
}

struct mp_context *mp_context_next_child(const struct mp_context *parent, const struct mp_context *previous)
{
	struct mp_sample_table *children = parent->children;
	if (!children)
		return previous ? NULL : parent->only_child;
	mp_sample_table_sort(children);
	size_t next = previous ? (size_t)(find_link(parent, key_of(previous)) - children->items) + 1 : 0;
	while (next < children->count && !children->items[next].link)
		next++;
	return next < children->count ? children->items[next].link : NULL;
}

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

struct mp_error *mp_contexts_in_any_order(const struct mp_context_tree *tree, mp_contexts *list)
{
	if (tree->has_strays)
		return mp_contexts_breadth_first(tree, list);
	MP_TRY(MP_RESIZE(list, tree->made));
	for (size_t i = 0; i < tree->made; i++)
		list->items[i] = context_made(tree, i);
	return NULL;
}

struct mp_error *mp_contexts_breadth_first(const struct mp_context_tree *tree, mp_contexts *list)
{
	list->count = 0;
	MP_TRY(MP_RESERVE(list, tree->made));
	MP_TRY(append_children(&tree->root, list));
	for (size_t i = 0; i < list->count; i++)
		MP_TRY(append_children(list->items[i], list));
	return NULL;
}

struct mp_error *mp_contexts_children_first(const struct mp_context_tree *tree, mp_contexts *list)
{
	// Parents first with the last child leading, read backwards.
	MP_AUTO_FREE mp_contexts pending = {0};
	list->count = 0;
	MP_TRY(MP_RESERVE(list, tree->made));
	MP_TRY(append_children(&tree->root, &pending));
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
			MP_TRY(mp_context_child(tree, context, at, frame->function, &context));
			at = mp_frame_location(frame);
		}
		context->samples = *node;
	}
	mp_sample_detach_if(&profile->samples, NULL, NULL);
	return NULL;
}

struct mp_error *mp_context_tree_total(const struct mp_context_tree *tree, uint64_t *total)
{
	MP_AUTO_FREE mp_contexts contexts = {0};
	MP_TRY(mp_contexts_in_any_order(tree, &contexts));
	*total = 0;
	MP_EACH(context, &contexts)
		if ((*context)->samples)
			*total = mp_saturating_add(*total, (*context)->samples->total);
	return NULL;
}

uint64_t mp_context_call_count(const struct mp_context *context)
{
	const struct mp_sample_node *caller = context->parent->samples;
	if (!caller || !context->samples)
		return 0;
	const struct mp_sample_entry *target = mp_sample_find(&caller->targets, context->at, context->function);
	uint64_t entries = mp_sample_entry_estimate(context->samples);
	return target ? MP_MAX(target->count, entries) : entries;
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

struct mp_error *mp_context_tree_flatten(struct mp_context_tree *tree)
{
	MP_AUTO_FREE mp_contexts contexts = {0};
	MP_AUTO_FREE mp_u32_vec frames = {0};
	MP_TRY(mp_contexts_breadth_first(tree, &contexts));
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

void mp_context_tree_deinit(struct mp_context_tree *tree)
{
	for (size_t i = 0; i < tree->made; i++)
		forget_children(context_made(tree, i));
	forget_children(&tree->root);
	MP_EACH(chunk, &tree->chunks)
		free(*chunk);
	MP_VEC_FREE(&tree->chunks);
	*tree = (struct mp_context_tree){.profile = tree->profile};
}
