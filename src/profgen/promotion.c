#include "profgen/promotion.h"

#include "model/sample/merge.h"
#include "profgen/context_lists.h"

// How many turns before its own a context is prefetched, then what it points at, and then what that points at.
enum { FAR_AHEAD = 12, AHEAD = 8, JUST_AHEAD = 4 };

// Leaves in each context's `position` the number of its function, and in `starts` how many contexts each has.
static struct mp_error *count_by_function(struct mp_promoter *promoter, mp_contexts *contexts)
{
	size_t kept = 0;
	for (size_t i = 0; i < contexts->count; i++) {
		struct mp_context *context = contexts->items[i];
		mp_prefetch(contexts->items[MP_MIN(i + FAR_AHEAD, contexts->count - 1)]);
		if (!context->samples)
			continue;
		uint32_t id;
		MP_TRY(mp_keys_add(&promoter->functions, context->function, &id));
		if (id == promoter->starts.count)
			MP_TRY(MP_PUSH(&promoter->starts, 0));
		promoter->starts.items[id]++;
		context->tenancy = (struct mp_tenancy){id};
		contexts->items[kept++] = context;
	}
	contexts->count = kept;
	return NULL;
}

struct mp_error *mp_promoter_init(struct mp_promoter *promoter, struct mp_context_tree *tree)
{
	*promoter = (struct mp_promoter){.tree = tree};
	if (tree->pool.made >= UINT32_MAX)
		return mp_out_of_memory();
	MP_AUTO_FREE mp_contexts contexts = {0};
	MP_TRY(mp_contexts_breadth_first(tree, &contexts));
	MP_TRY(count_by_function(promoter, &contexts));

	// A counting sort. Each entry of `starts` is first an end, and moves back as its function's homes are filled.
	MP_TRY(MP_PUSH(&promoter->starts, 0));
	for (size_t id = 1; id < promoter->starts.count; id++)
		promoter->starts.items[id] += promoter->starts.items[id - 1];
	MP_TRY(MP_RESIZE(&promoter->homes, contexts.count));
	for (size_t i = contexts.count; i-- > 0;) {
		struct mp_context *context = contexts.items[i];
		mp_prefetch(&contexts.items[i - MP_MIN(i, FAR_AHEAD)]->tenancy);
		context->tenancy.position = --promoter->starts.items[context->tenancy.position];
		promoter->homes.items[context->tenancy.position] = context;
	}
	return NULL;
}

void mp_promoter_deinit(struct mp_promoter *promoter)
{
	MP_VEC_FREE(&promoter->homes);
	mp_keys_deinit(&promoter->functions);
	MP_VEC_FREE(&promoter->starts);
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
	MP_TRY(mp_context_child(&promoter->tree->pool, parent, at, from->function, &step.to));
	MP_TRY(MP_PUSH(&promoter->copies, step));
	while (promoter->copies.count) {
		step = promoter->copies.items[--promoter->copies.count];
		MP_TRY(move_samples(promoter, step.from, step.to));
		MP_EACH_CHILD(child, step.from) {
			struct mp_promotion_step below = {child};
			MP_TRY(mp_context_child(&promoter->tree->pool, step.to, child->at, child->function, &below.to));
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
		return stays ? copy_subtree(promoter, from, parent, at)
					 : mp_context_relink(&promoter->tree->pool, from, parent, at);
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
	MP_TRY(mp_context_child(&tree->pool, &tree->root, (struct mp_sample_location){0}, context->function, &base));
	return move_samples(promoter, context, base);
}

// A function's contexts lie far apart, so their way through the cache begins some turns before their own.
static void prefetch_ahead(const mp_contexts *homes, size_t position)
{
	if (position + FAR_AHEAD >= homes->count)
		return;
	struct mp_context *const *home = &homes->items[position];
	mp_prefetch(home[FAR_AHEAD]);
	mp_prefetch(&home[FAR_AHEAD]->children);
	mp_prefetch(home[AHEAD]->parent);
	mp_prefetch(home[AHEAD]->children);
	mp_prefetch(&home[AHEAD]->samples->records);
	mp_prefetch(home[JUST_AHEAD]->samples->records.items);
	if (home[JUST_AHEAD]->parent)
		mp_prefetch(home[JUST_AHEAD]->parent->parent);
}

struct mp_error *mp_promote_function(struct mp_promoter *promoter, uint64_t function)
{
	uint32_t id = mp_keys_find(&promoter->functions, function);
	if (id == MP_NO_ID)
		return NULL;
	for (size_t position = promoter->starts.items[id]; position < promoter->starts.items[id + 1]; position++) {
		struct mp_context *home = promoter->homes.items[position];
		prefetch_ahead(&promoter->homes, position);
		if (home->tenancy.is_inlined || home->tenancy.is_merged || home->parent == &promoter->tree->root)
			continue;
		MP_TRY(promoter->is_like_llvm ? promote_like_llvm(promoter, home) : promote(promoter, home, false));
	}
	return NULL;
}
