// The counts of a sample profile as stacks: each record, under its inline chain and its calling context.
#include "model/view/profile_view.h"

#include "model/limits.h"

// `frames` is filled from its end, so that each of its tails is a stack, leaf first.
struct walk {
	struct mp_view *view;
	MP_VEC(struct mp_frame) frames;
};

static void walk_deinit(struct walk *walk)
{
	MP_VEC_FREE(&walk->frames);
}

// `depth` counts the node's own frame, whose callers are in place.
static struct mp_error *add_node(struct walk *walk, const struct mp_sample_node *node, size_t depth)
{
	struct mp_frame *leaf = walk->frames.items + walk->frames.count - depth;
	bool is_inline = node->depth > 0;
	MP_EACH(record, &node->records) {
		*leaf = (struct mp_frame){node->function, record->at.offset, record->at.discriminator, is_inline};
		if (record->count)
			MP_TRY(mp_view_add(walk->view, leaf, depth, &record->count));
	}
	MP_EACH(call, &node->inlinees) {
		*leaf = (struct mp_frame){node->function, call->at.offset, call->at.discriminator, is_inline};
		if (!(call->inlinee->attributes & MP_ALSO_IN_BASE))
			MP_TRY(add_node(walk, call->inlinee, depth + 1));
	}
	return NULL;
}

struct mp_error *mp_view_add_samples(struct mp_view *view, const struct mp_samples *samples,
									 const struct mp_stacks *stacks)
{
	MP_AUTO(walk) walk = {view};
	MP_EACH(root, &samples->roots) {
		struct mp_stack context = mp_stack_of(stacks, (*root)->context);
		MP_TRY(MP_RESIZE(&walk.frames, MP_MAX(walk.frames.count, context.depth + MP_MAX_INLINE_DEPTH + 1)));
		struct mp_frame *leaf = walk.frames.items + walk.frames.count - context.depth;
		for (size_t level = 1; level < context.depth; level++)
			leaf[level] = *mp_frame_of(stacks, context.frames[level]);
		MP_TRY(add_node(&walk, *root, context.depth));
	}
	return NULL;
}
