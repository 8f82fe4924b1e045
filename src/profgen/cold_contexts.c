#include "profgen/cold_contexts.h"

#include "model/sample/merge.h"
#include "profgen/context_lists.h"

// Finds or adds, in `tree`, the context that consists of the innermost `depth` frames of another.
static struct mp_error *shortened(struct mp_context_tree *tree, struct mp_context *context, uint64_t depth,
								  mp_contexts *path, struct mp_context **result)
{
	for (path->count = 0; context->parent && path->count < depth; context = context->parent)
		MP_TRY(MP_PUSH(path, context));
	*result = &tree->root;
	for (size_t i = path->count; i-- > 0;) {
		struct mp_sample_location at = i + 1 < path->count ? path->items[i]->at : (struct mp_sample_location){0};
		MP_TRY(mp_context_child(&tree->pool, *result, at, path->items[i]->function, result));
	}
	return NULL;
}

static struct mp_error *pour(struct mp_context_tree *tree, struct mp_context *into, struct mp_sample_node *samples)
{
	if (!into->samples) {
		into->samples = samples;
		samples->attributes = 0;
		return NULL;
	}
	struct mp_sample_merger merger = {.samples = &tree->profile->samples, .weight = 1};
	MP_TRY(mp_sample_merge(&merger, into->samples, samples));
	mp_sample_node_clear(samples);
	return NULL;
}

struct mp_error *mp_reduce_cold_contexts(struct mp_context_tree *tree, const struct mp_cold_context_options *options,
										 struct mp_books *books)
{
	MP_AUTO(mp_context_tree) merged = {.profile = tree->profile};
	MP_AUTO_FREE mp_contexts contexts = {0};
	MP_AUTO_FREE mp_contexts path = {0};
	struct mp_context *into;

	MP_TRY(mp_contexts_in_any_order(tree, &contexts));
	MP_EACH(context, &contexts) {
		struct mp_sample_node *samples = (*context)->samples;
		if (!samples || samples->total >= options->least_total ||
			(options->spares_inlinees && !mp_context_is_base(*context)))
			continue;
		(*context)->samples = NULL;
		if (options->merges) {
			MP_TRY(shortened(&merged, *context, MP_MAX(options->depth, 1), &path, &into));
			MP_TRY(pour(&merged, into, samples));
		} else {
			mp_book(books, MP_COUNT_COLD, samples->total);
		}
	}

	MP_TRY(mp_contexts_in_any_order(&merged, &contexts));
	MP_EACH(context, &contexts) {
		struct mp_sample_node *samples = (*context)->samples;
		if (!samples)
			continue;
		MP_TRY(shortened(tree, *context, UINT64_MAX, &path, &into));
		if (into->samples || !options->trims || samples->total >= options->least_total)
			MP_TRY(pour(tree, into, samples));
		else
			mp_book(books, MP_COUNT_COLD, samples->total);
	}
	return NULL;
}
