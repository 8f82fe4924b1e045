#include "profgen/preinliner.h"

#include "base/parallel.h"
#include "profgen/call_order.h"
#include "profgen/context_lists.h"
#include "profgen/program.h"
#include "profgen/promotion.h"
#include "profgen/size_tracker.h"

struct candidate {
	struct mp_context *context;
	uint64_t count, size;
};

// Full ties are common and change the output, so this heap moves its elements exactly as libstdc++'s does.
typedef MP_VEC(struct candidate) candidate_heap;

struct preinliner {
	struct mp_context_tree *tree;
	struct mp_program *program;
	const struct mp_sample_thresholds *thresholds;
	const struct mp_finish_options *options;
	struct mp_size_tracker sizes; // empty without `uses_context_cost`
	mp_u64_vec order;             // of the functions, callers first
	struct mp_promoter promoter;
	candidate_heap candidates;
};

static void preinliner_deinit(struct preinliner *preinliner)
{
	mp_size_tracker_deinit(&preinliner->sizes);
	MP_VEC_FREE(&preinliner->order);
	mp_promoter_deinit(&preinliner->promoter);
	MP_VEC_FREE(&preinliner->candidates);
}

static bool is_worse(const struct candidate *a, const struct candidate *b)
{
	if (!a->size != !b->size)
		return !b->size;
	if (a->count != b->count)
		return a->count < b->count;
	if (a->size != b->size)
		return a->size > b->size;
	return a->context->function < b->context->function;
}

static void sift_up(candidate_heap *heap, size_t hole, struct candidate candidate)
{
	for (; hole && is_worse(&heap->items[(hole - 1) / 2], &candidate); hole = (hole - 1) / 2)
		heap->items[hole] = heap->items[(hole - 1) / 2];
	heap->items[hole] = candidate;
}

static struct candidate take_best(candidate_heap *heap)
{
	struct candidate best = heap->items[0], last = heap->items[--heap->count];
	size_t hole = 0;
	for (size_t child = 1; child < heap->count; child = 2 * hole + 1) {
		if (child + 1 < heap->count && !is_worse(&heap->items[child + 1], &heap->items[child]))
			child++;
		heap->items[hole] = heap->items[child];
		hole = child;
	}
	sift_up(heap, hole, last);
	return best;
}

static uint64_t size_of(struct preinliner *preinliner, const struct mp_context *context)
{
	return preinliner->options->uses_context_cost ? mp_size_in_context(&preinliner->sizes, context)
												  : context->samples->records.count;
}

static struct mp_error *offer_callees(struct preinliner *preinliner, struct mp_context *caller)
{
	MP_EACH_CHILD(callee, caller) {
		if (!callee->samples)
			continue;
		struct candidate candidate = {callee, mp_context_call_count(callee), size_of(preinliner, callee)};
		MP_TRY(MP_PUSH(&preinliner->candidates, candidate));
		sift_up(&preinliner->candidates, preinliner->candidates.count - 1, candidate);
	}
	return NULL;
}

// The size that a call must stay below. It grows with the count, from the cold threshold to the top one.
static uint64_t allowance(const struct preinliner *preinliner, uint64_t count, bool was_inlined)
{
	const struct mp_finish_options *options = preinliner->options;
	const struct mp_sample_thresholds *thresholds = preinliner->thresholds;
	if (count <= thresholds->cold)
		return options->cold_inline_threshold;
	double hotness = 1;
	if (count < thresholds->top)
		hotness = (double)(count - thresholds->cold) / (double)(thresholds->top - thresholds->cold);
	double exact = (double)options->hot_inline_threshold * hotness * 100 + (double)options->cold_inline_threshold + 1;
	uint64_t bytes = (uint64_t)MP_MIN(exact, UINT32_MAX);
	return was_inlined ? mp_saturating_multiply(bytes, options->inlined_before_factor) : bytes;
}

static bool should_inline(const struct preinliner *preinliner, const struct candidate *candidate)
{
	bool was_inlined = candidate->context->samples->attributes & MP_WAS_INLINED;
	if (preinliner->options->replays_inlining)
		return was_inlined;
	return candidate->size < allowance(preinliner, candidate->count, was_inlined);
}

static struct mp_error *inline_into(struct preinliner *preinliner, struct mp_context *base)
{
	const struct mp_finish_options *options = preinliner->options;
	uint64_t size = size_of(preinliner, base);
	uint64_t limit = MP_MIN(mp_saturating_multiply(size, options->growth_limit), options->greatest_limit);
	limit = MP_MAX(limit, options->least_limit);

	preinliner->candidates.count = 0;
	MP_TRY(offer_callees(preinliner, base));
	while (preinliner->candidates.count && size < limit) {
		struct candidate best = take_best(&preinliner->candidates);
		if (!should_inline(preinliner, &best))
			continue;
		best.context->tenancy.is_inlined = true;
		best.context->samples->attributes |= MP_SHOULD_BE_INLINED;
		size += best.size;
		MP_TRY(offer_callees(preinliner, best.context));
	}
	return NULL;
}

enum preparation { LIST_HOMES, MEASURE_SIZES, ORDER_FUNCTIONS, PREPARATION_COUNT };

// None of these writes what another reads.
static struct mp_error *prepare(void *context, size_t step, MP_UNUSED unsigned worker)
{
	struct preinliner *preinliner = context;
	const struct mp_finish_options *options = preinliner->options;
	if (step == LIST_HOMES)
		return mp_promoter_init(&preinliner->promoter, preinliner->tree);
	if (step == MEASURE_SIZES)
		return options->uses_context_cost ? mp_size_tracker_fill(&preinliner->sizes, preinliner->program) : NULL;
	MP_AUTO_FREE mp_contexts contexts = {0};
	MP_TRY(mp_contexts_as_made(preinliner->tree, &contexts));
	return mp_order_callers_first(&contexts, &preinliner->tree->profile->names,
								  (struct mp_call_order_options){preinliner->thresholds->cold, options->sorts_cycles},
								  &preinliner->order);
}

static struct mp_error *drop_unless_inlined(MP_UNUSED void *argument, struct mp_context *context,
											MP_UNUSED unsigned worker)
{
	if (!mp_context_is_base(context) && !context->tenancy.is_inlined)
		context->samples = NULL;
	return NULL;
}

struct mp_error *mp_preinline(struct mp_context_tree *tree, struct mp_program *program,
							  const struct mp_sample_thresholds *thresholds, const struct mp_finish_options *options)
{
	MP_AUTO(preinliner) preinliner = {tree, program, thresholds, options};
	if (options->uses_context_cost)
		MP_TRY(mp_size_tracker_prepare(program, options->threads));
	unsigned threads = mp_thread_count(mp_visiting_threads(tree, options->threads), PREPARATION_COUNT);
	MP_TRY(mp_parallel_for(PREPARATION_COUNT, threads, prepare, &preinliner));
	preinliner.promoter.is_like_llvm = program->habits & MP_LLVM_LOSES_RECURSION;
	tree->has_strays = true;

	MP_EACH(function, &preinliner.order) {
		MP_TRY(mp_promote_function(&preinliner.promoter, *function));
		struct mp_context *base = mp_context_find_child(&tree->root, (struct mp_sample_location){0}, *function);
		if (base && base->samples)
			MP_TRY(inline_into(&preinliner, base));
	}

	MP_VEC_FREE(&preinliner.promoter.homes);
	tree->profile->samples.is_preinlined = true;
	return mp_visit_samples(tree, 1, drop_unless_inlined, NULL);
}
