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

static struct mp_error *pour(struct mp_samples *owner, struct mp_context *into, struct mp_sample_node *samples)
{
	if (!into->samples) {
		into->samples = samples;
		samples->attributes = 0;
		return NULL;
	}
	struct mp_sample_merger merger = {.samples = owner, .weight = 1};
	MP_TRY(mp_sample_merge(&merger, into->samples, samples));
	mp_sample_node_clear(samples);
	return NULL;
}

// What one thread has taken out of the tree.
struct share {
	struct mp_context_tree merged;
	struct mp_samples samples;
	mp_contexts path;
	uint64_t dropped;
};

struct reduction {
	struct mp_context_tree *tree;
	const struct mp_cold_context_options *options;
	MP_VEC(struct share) shares;
};

static void reduction_deinit(struct reduction *reduction)
{
	MP_EACH(share, &reduction->shares) {
		mp_context_tree_deinit(&share->merged);
		mp_samples_adopt(&reduction->tree->profile->samples, &share->samples);
		MP_VEC_FREE(&share->path);
	}
	MP_VEC_FREE(&reduction->shares);
}

static struct mp_error *set_aside(struct share *share, struct mp_context *context, uint64_t depth)
{
	struct mp_context *into;
	struct mp_sample_node *samples = context->samples;
	context->samples = NULL;
	MP_TRY(shortened(&share->merged, context, depth, &share->path, &into));
	return pour(&share->samples, into, samples);
}

static struct mp_error *take_out_if_cold(void *argument, struct mp_context *context, unsigned worker)
{
	const struct reduction *reduction = argument;
	const struct mp_cold_context_options *options = reduction->options;
	struct share *share = &reduction->shares.items[worker];
	if (context->samples->total >= options->least_total || (options->spares_inlinees && !mp_context_is_base(context)))
		return NULL;
	if (options->merges)
		return set_aside(share, context, MP_MAX(options->depth, 1));
	share->dropped = mp_saturating_add(share->dropped, context->samples->total);
	context->samples = NULL;
	return NULL;
}

static struct mp_error *join_first_share(void *first, struct mp_context *context, MP_UNUSED unsigned worker)
{
	return set_aside(first, context, UINT64_MAX);
}

static struct mp_error *put_back(void *argument, struct mp_context *context, MP_UNUSED unsigned worker)
{
	const struct reduction *reduction = argument;
	struct share *share = reduction->shares.items;
	struct mp_context *into;
	MP_TRY(shortened(reduction->tree, context, UINT64_MAX, &share->path, &into));
	if (into->samples || !reduction->options->trims || context->samples->total >= reduction->options->least_total)
		return pour(&share->samples, into, context->samples);
	share->dropped = mp_saturating_add(share->dropped, context->samples->total);
	return NULL;
}

struct mp_error *mp_reduce_cold_contexts(struct mp_context_tree *tree, const struct mp_cold_context_options *options,
										 struct mp_books *books)
{
	MP_AUTO(reduction) reduction = {tree, options};
	unsigned threads = mp_visiting_threads(tree, options->threads);
	MP_TRY(MP_RESIZE(&reduction.shares, threads));
	MP_TRY(mp_visit_samples(tree, threads, take_out_if_cold, &reduction));
	struct share *shares = reduction.shares.items;
	for (unsigned i = 1; i < threads; i++)
		MP_TRY(mp_visit_samples(&shares[i].merged, 1, join_first_share, shares));
	MP_TRY(mp_visit_samples(&shares->merged, 1, put_back, &reduction));
	MP_EACH(share, &reduction.shares)
		mp_book(books, MP_COUNT_COLD, share->dropped);
	return NULL;
}
