#include "profgen/context_tree.h"

struct mp_error *mp_context_child(struct mp_context_tree *tree, struct mp_context *parent, struct mp_sample_location at,
								  uint64_t function, struct mp_context **child)
{
	struct mp_sample_entry *entry;
	MP_TRY(mp_sample_touch(&parent->children, at, function, &entry));
	*child = entry->link;
	if (*child)
		return NULL;
	MP_TRY(MP_ALLOCATE(child, 1));
	**child = (struct mp_context){function, at, parent, .next_made = tree->root.next_made};
	tree->root.next_made = *child;
	entry->link = *child;
	return NULL;
}

struct mp_error *mp_context_give_samples(struct mp_context_tree *tree, struct mp_context *context)
{
	if (context->samples)
		return NULL;
	return mp_sample_loose_node(&tree->profile->samples, context->function, &context->samples);
}

// llvm-profgen keeps children in a map under this hash, and visits them in its order.
static uint64_t child_rank(const struct mp_context *context)
{
	return context->function + 33 * ((uint64_t)context->at.discriminator << 32 | context->at.offset);
}

static int compare_children(const void *left, const void *right)
{
	const struct mp_context *a = *(struct mp_context *const *)left, *b = *(struct mp_context *const *)right;
	int order = MP_ORDER(child_rank(a), child_rank(b));
	return order ? order : MP_ORDER(a->function, b->function);
}

struct mp_error *mp_context_children(const struct mp_context *parent, mp_contexts *list)
{
	size_t first = list->count;
	MP_EACH(entry, &parent->children)
		if (entry->link)
			MP_TRY(MP_PUSH(list, entry->link));
	if (list->count - first > 1)
		mp_sort((void *)(list->items + first), list->count - first, sizeof(*list->items), compare_children);
	return NULL;
}

struct mp_error *mp_contexts_breadth_first(const struct mp_context_tree *tree, mp_contexts *list)
{
	list->count = 0;
	MP_TRY(mp_context_children(&tree->root, list));
	for (size_t i = 0; i < list->count; i++)
		MP_TRY(mp_context_children(list->items[i], list));
	return NULL;
}

struct mp_error *mp_contexts_children_first(const struct mp_context_tree *tree, mp_contexts *list)
{
	// Parents first with the last child leading, read backwards.
	MP_AUTO_FREE mp_contexts pending = {0};
	list->count = 0;
	MP_TRY(mp_context_children(&tree->root, &pending));
	while (pending.count) {
		struct mp_context *context = pending.items[--pending.count];
		MP_TRY(MP_PUSH(list, context));
		MP_TRY(mp_context_children(context, &pending));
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
			at = (struct mp_sample_location){frame->line_offset, frame->column};
		}
		context->samples = *node;
	}
	mp_sample_detach_if(&profile->samples, NULL, NULL);
	return NULL;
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
	for (struct mp_context *context = tree->root.next_made, *next; context; context = next) {
		next = context->next_made;
		mp_sample_table_deinit(&context->children);
		free(context);
	}
	mp_sample_table_deinit(&tree->root.children);
	tree->root = (struct mp_context){0};
}
