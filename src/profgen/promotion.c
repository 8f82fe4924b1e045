#include "profgen/promotion.h"

#include "model/sample/merge.h"

enum { MOST_CONTEXTS = 1 << 30 };

struct mp_error *mp_promoter_init(struct mp_promoter *promoter, struct mp_context_tree *tree)
{
	*promoter = (struct mp_promoter){.tree = tree};
	tree->has_strays = true;
	if (tree->made >= MOST_CONTEXTS)
		return mp_out_of_memory();
	MP_TRY(mp_contexts_breadth_first(tree, &promoter->homes));
	// Backwards, so that each function's list is breadth first.
	for (uint32_t position = (uint32_t)promoter->homes.count; position-- > 0;) {
		struct mp_context *context = promoter->homes.items[position];
		if (!context->samples)
			continue;
		uint32_t id;
		MP_TRY(mp_keys_add(&promoter->functions, context->function, &id));
		if (id == promoter->firsts_plus_one.count)
			MP_TRY(MP_PUSH(&promoter->firsts_plus_one, 0));
		context->tenancy = (struct mp_tenancy){position, promoter->firsts_plus_one.items[id] % MOST_CONTEXTS};
		promoter->firsts_plus_one.items[id] = position + 1;
	}
	return NULL;
}

void mp_promoter_deinit(struct mp_promoter *promoter)
{
	MP_VEC_FREE(&promoter->homes);
	mp_keys_deinit(&promoter->functions);
	MP_VEC_FREE(&promoter->firsts_plus_one);
	MP_VEC_FREE(&promoter->steps);
	MP_VEC_FREE(&promoter->copies);
}

// `from` keeps its pointer to them.
static struct mp_error *move_samples(struct mp_promoter *promoter, struct mp_context *from, struct mp_context *to)
{
	if (!from->samples)
		return NULL;
	if (!to->samples) {
		to->samples = from->samples;
		to->tenancy = from->tenancy;
		promoter->homes.items[to->tenancy.position] = to;
		return NULL;
	}
	struct mp_sample_merger merger = {.samples = &promoter->tree->profile->samples, .weight = 1};
	MP_TRY(mp_sample_merge(&merger, to->samples, from->samples));
	to->samples->attributes |= from->samples->attributes & MP_SHOULD_BE_INLINED;
	from->tenancy.is_merged = true;
	mp_sample_node_clear(from->samples);
	return NULL;
}

static struct mp_error *copy_subtree(struct mp_promoter *promoter, struct mp_context *from, struct mp_context *parent,
									 struct mp_sample_location at)
{
	// The place of the copy is never below the original.
	struct mp_promotion_step step = {from};
	MP_TRY(mp_context_child(promoter->tree, parent, at, from->function, &step.to));
	MP_TRY(MP_PUSH(&promoter->copies, step));
	while (promoter->copies.count) {
		step = promoter->copies.items[--promoter->copies.count];
		MP_TRY(move_samples(promoter, step.from, step.to));
		MP_EACH_CHILD(child, step.from) {
			struct mp_promotion_step below = {child};
			MP_TRY(mp_context_child(promoter->tree, step.to, child->at, child->function, &below.to));
			MP_TRY(MP_PUSH(&promoter->copies, below));
		}
	}
	return NULL;
}

// Where the place is taken, this leaves a step for moving the children.
static struct mp_error *begin_move(struct mp_promoter *promoter, struct mp_context *from, struct mp_context *parent,
								   struct mp_sample_location at, bool stays)
{
	struct mp_context *to = mp_context_find_child(parent, at, from->function);
	if (!to)
		return stays ? copy_subtree(promoter, from, parent, at) : mp_context_relink(from, parent, at);
	MP_TRY(move_samples(promoter, from, to));
	return MP_PUSH(&promoter->steps, (struct mp_promotion_step){from, to});
}

// A context below its own function's base moves into the subtree that it is part of, so it is taken out first.
// llvm-profgen leaves it in place until the end, and some of what moves lands in it and is lost with it.
static struct mp_error *promote(struct mp_promoter *promoter, struct mp_context *context, bool stays)
{
	if (!stays)
		mp_context_unlink(context);
	MP_TRY(begin_move(promoter, context, &promoter->tree->root, (struct mp_sample_location){0}, stays));
	while (promoter->steps.count) {
		struct mp_promotion_step *step = &promoter->steps.items[promoter->steps.count - 1];
		step->child = mp_context_next_child(step->from, step->child);
		if (step->child) {
			MP_TRY(begin_move(promoter, step->child, step->to, step->child->at, stays));
		} else {
			mp_context_unlink_children(step->from);
			promoter->steps.count--;
		}
	}
	if (stays)
		mp_context_unlink(context);
	return NULL;
}

// NULL if the context has been cut off from the tree.
static const struct mp_context *base_above(const struct mp_context_tree *tree, const struct mp_context *context)
{
	while (context && context->parent != &tree->root)
		context = context->parent;
	return context;
}

// llvm-profgen's way can cut a context off from the tree before its turn, and it then reads freed memory. What is
// below such a context may be stale, so only its own samples are saved.
static struct mp_error *promote_like_llvm(struct mp_promoter *promoter, struct mp_context *context)
{
	struct mp_context_tree *tree = promoter->tree;
	const struct mp_context *above = base_above(tree, context);
	if (above)
		return promote(promoter, context, above->function == context->function);
	struct mp_context *base;
	MP_TRY(mp_context_child(tree, &tree->root, (struct mp_sample_location){0}, context->function, &base));
	return move_samples(promoter, context, base);
}

struct mp_error *mp_promote_function(struct mp_promoter *promoter, uint64_t function)
{
	uint32_t id = mp_keys_find(&promoter->functions, function);
	uint32_t next_plus_one = id == MP_NO_ID ? 0 : promoter->firsts_plus_one.items[id];
	while (next_plus_one) {
		struct mp_context *home = promoter->homes.items[next_plus_one - 1];
		next_plus_one = home->tenancy.next_plus_one;
		if (home->tenancy.is_inlined || home->tenancy.is_merged || home->parent == &promoter->tree->root)
			continue;
		MP_TRY(promoter->is_like_llvm ? promote_like_llvm(promoter, home) : promote(promoter, home, false));
	}
	return NULL;
}
