// Context profiles by lines. The unwinder has already cut the ranges where the inlined frames change.
#include "model/sample/discriminator.h"
#include "profgen/booking.h"
#include "profgen/context_builder.h"
#include "profgen/context_lists.h"
#include "profgen/recursion.h"

enum { CONTEXTS_AT_A_TIME = 1024, SUBTREES = 4096, SUBTREES_AT_A_TIME = 16 };

struct generator {
	struct mp_context_builder *builder;
	const struct mp_program *program;
	const struct mp_counters *counters;
	const struct mp_generator_options *options;
	struct mp_coverage coverage;
	mp_u32_vec callers; // of the context at hand, outermost first
	mp_u32_vec scratch;
	MP_VEC(const struct mp_source_scope *) scopes;
};

static void generator_deinit(struct generator *generator)
{
	mp_coverage_deinit(&generator->coverage);
	MP_VEC_FREE(&generator->callers);
	MP_VEC_FREE(&generator->scratch);
	MP_VEC_FREE(&generator->scopes);
}

static struct mp_error *touch_context(struct generator *generator, struct mp_context *context, uint16_t attributes,
									  uint64_t entries)
{
	MP_LOCK_CONTEXT(context);
	MP_TRY(mp_context_give_samples(&generator->builder->samples, context));
	context->samples->attributes |= attributes;
	context->samples->head = mp_saturating_add(context->samples->head, entries);
	return NULL;
}

// What llvm-profgen's counters have under the empty context still has frames of its own.
static struct mp_error *find_own_context(struct generator *generator, const struct mp_source_scope *scope,
										 struct mp_context **context)
{
	const struct mp_program *program = generator->program;
	if ((*context)->parent || !scope || (program->habits & MP_LLVM_DROPS_UNKNOWN_CALLERS))
		return NULL;
	MP_TRY(MP_RESIZE(&generator->scopes, scope->depth + 1));
	for (; scope; scope = scope->caller)
		generator->scopes.items[scope->depth] = scope;
	MP_EACH(next, &generator->scopes)
		MP_TRY(mp_builder_child(generator->builder, *context, mp_base_location((*next)->at, program->is_flow_sensitive),
								(*next)->function, context));
	return touch_context(generator, *context, 0, 0);
}

static struct mp_error *count_line(struct generator *generator, struct mp_context *context,
								   struct mp_sample_location at, uint64_t count, struct mp_code_amount amount)
{
	struct mp_discriminator decoded = mp_decode_discriminator(at.discriminator, generator->program->is_flow_sensitive);
	if (generator->program->habits & MP_LLVM_COUNTS_LOCK_PREFIXES)
		amount.instructions += amount.lock_prefixes;
	MP_LOCK_CONTEXT(context);
	struct mp_sample_node *node = context->samples;
	node->total = mp_saturating_add(node->total, mp_saturating_multiply(count, amount.instructions));
	return mp_sample_raise_count(&generator->builder->samples, node,
								 (struct mp_sample_location){at.offset, decoded.base},
								 mp_saturating_multiply(count, decoded.factor));
}

static struct mp_error *count_stretch(struct generator *generator, struct mp_context *context,
									  const struct mp_stretch *stretch, const struct mp_source_row **row)
{
	const struct mp_program *program = generator->program;
	bool has_source = false;
	for (struct mp_code_walk walk = {stretch->first, stretch->last}; mp_code_walk_on(&program->code, &walk);) {
		const struct mp_source_row *line = *row = mp_source_at(&program->regions, walk.address, *row);
		has_source |= walk.address == stretch->first && line->scope;
		struct mp_code_amount amount = mp_code_walk_to(&program->code, &walk, line->end);
		if (!line->scope)
			continue;
		struct mp_context *owner = context;
		MP_TRY(find_own_context(generator, line->scope, &owner));
		if (!owner->parent) {
			mp_book(&generator->builder->books, MP_RANGE_UNDER_UNKNOWN_CALLER, stretch->starts);
			return NULL;
		}
		MP_TRY(count_line(generator, owner, line->at, stretch->count, amount));
	}
	mp_book_lines(&generator->builder->books, stretch, has_source);
	return NULL;
}

// The context in which the unwinder counted the callee's body. A tail call leaves no frames, and any other call may
// make a repeat that is folded, or a context that is cut.
static struct mp_error *find_callee_context(struct generator *generator, const struct mp_count *branch,
											const struct mp_source_row *row, uint64_t function,
											struct mp_context **context)
{
	const struct mp_program *program = generator->program;
	const struct mp_stacks *pool = &generator->counters->contexts;
	struct mp_sample_location at = mp_base_location(row->at, program->is_flow_sensitive);
	struct mp_frame call = mp_sample_frame((*context)->function, at);
	mp_u32_vec *frames = &generator->scratch;
	frames->count = 0;
	MP_TRY(MP_APPEND(frames, generator->callers.items, generator->callers.count));
	if (mp_code_at(&program->code, branch->from).flow == MP_FLOW_CALL)
		MP_TRY(MP_PUSH(frames, mp_find_frame(pool, &call)));
	else
		frames->count -= MP_MIN(frames->count, row->scope->depth);
	const struct mp_generator_options *options = generator->options;
	frames->count =
		mp_shorten_context(frames->items, frames->count, options->max_recursion_width, options->max_context_depth);
	if (!frames->count || frames->items[frames->count - 1] != MP_NO_ID)
		return mp_builder_find(generator->builder, pool, frames, function, context);

	// No context of the counters has this call. So it repeats nothing, and is still the last frame.
	frames->count--;
	MP_TRY(mp_builder_find(generator->builder, pool, frames, call.function, context));
	return mp_builder_child(generator->builder, *context, at, function, context);
}

static struct mp_error *add_target(struct generator *generator, struct mp_context *caller, struct mp_sample_location at,
								   uint64_t function, uint64_t count)
{
	MP_LOCK_CONTEXT(caller);
	return mp_sample_add_target(&generator->builder->samples, caller->samples,
								mp_base_location(at, generator->program->is_flow_sensitive), function, count);
}

static struct mp_error *count_call(struct generator *generator, struct mp_context *context,
								   const struct mp_count *branch)
{
	static const struct mp_source_row external = {0};
	const struct mp_program *program = generator->program;
	uint64_t function = mp_program_callee(program, branch->to);
	mp_book_branch(&generator->builder->books, program, branch, function);
	if (!function)
		return NULL;
	const struct mp_source_row *row =
		branch->from == MP_EXTERNAL ? &external : mp_source_at(&program->regions, branch->from, NULL);
	struct mp_context *caller = context;
	MP_TRY(find_own_context(generator, row->scope, &caller));
	if (caller->parent && row->scope)
		MP_TRY(add_target(generator, caller, row->at, function, branch->count));

	// The unwinder counts a jump from code with no source in the context of its target.
	if (context->parent && !row->scope)
		row = mp_source_at(&program->regions, branch->to, NULL);
	struct mp_context *callee = context;
	if (!context->parent || !row->scope)
		MP_TRY(mp_builder_child(generator->builder, context, (struct mp_sample_location){0}, function, &callee));
	else if (program->habits & MP_LLVM_SPLITS_HEADS)
		MP_TRY(mp_builder_child(generator->builder, context, row->at, function, &callee));
	else
		MP_TRY(find_callee_context(generator, branch, row, function, &callee));
	return touch_context(generator, callee, 0, branch->count);
}

static struct mp_error *find_context(struct generator *generator, mp_stack_id id, struct mp_context **context)
{
	const struct mp_stacks *pool = &generator->counters->contexts;
	struct mp_stack stack = mp_stack_of(pool, id);
	if (!stack.depth)
		return NULL;
	MP_TRY(MP_RESERVE(&generator->callers, stack.depth));
	generator->callers.count = stack.depth - 1;
	for (size_t i = 1; i < stack.depth; i++)
		generator->callers.items[stack.depth - 1 - i] = stack.frames[i];
	MP_TRY(mp_builder_find(generator->builder, pool, &generator->callers, mp_frame_of(pool, stack.frames[0])->function,
						   context));
	return touch_context(generator, *context, generator->counters->was_inlined.items[id] ? MP_WAS_INLINED : 0, 0);
}

static struct mp_error *count_context(struct generator *generator, mp_stack_id id)
{
	const struct mp_counters *counters = generator->counters;
	struct mp_counts ranges = mp_counts_of(&counters->ranges, id), branches = mp_counts_of(&counters->branches, id);
	struct mp_context *context = generator->builder->root;
	if (ranges.count || branches.count)
		MP_TRY(find_context(generator, id, &context));
	MP_TRY(mp_coverage_flatten(&generator->coverage, ranges));
	const struct mp_source_row *row = NULL;
	MP_EACH(stretch, &generator->coverage.stretches)
		if (stretch->count)
			MP_TRY(count_stretch(generator, context, stretch, &row));
	MP_EACH(branch, &branches)
		MP_TRY(count_call(generator, context, branch));
	return NULL;
}

static struct mp_error *count_contexts(struct mp_context_builder *builder, const void *argument)
{
	const struct mp_generator_input *input = argument;
	MP_AUTO(generator) generator = {builder, input->program, input->counters, input->options};
	for (size_t id; mp_builder_take_item(builder, &id);)
		MP_TRY(count_context(&generator, (mp_stack_id)id));
	return NULL;
}

// Contexts whose counts are to be completed from those of their children.
struct settling {
	const struct mp_generator_options *options;
	mp_contexts contexts;
};

// Its children are settled.
static struct mp_error *settle(struct mp_context_builder *builder, const struct settling *settling,
							   struct mp_context *context)
{
	struct mp_sample_node *node = context->samples;
	if (!node)
		return NULL;
	// No branch enters an inlined function, so its caller learns of the call from the callee's first line.
	if (!node->head && !mp_context_is_base(context)) {
		uint64_t count = mp_sample_entry_estimate(node);
		MP_LOCK_CONTEXT(context->parent);
		MP_TRY(mp_count_inlined_call(builder, context, count || node->records.count ? count : 1));
	}
	mp_sample_raise_to_targets(node);
	if (settling->options->updates_totals)
		mp_sample_recompute_total(node);
	return NULL;
}

static struct mp_error *settle_subtrees(struct mp_context_builder *builder, const void *argument)
{
	const struct settling *settling = argument;
	MP_AUTO_FREE mp_contexts below = {0};
	for (size_t i; mp_builder_take_item(builder, &i);) {
		MP_TRY(mp_contexts_children_first(settling->contexts.items[i], &below));
		MP_EACH(context, &below)
			MP_TRY(settle(builder, settling, *context));
		MP_TRY(settle(builder, settling, settling->contexts.items[i]));
	}
	return NULL;
}

static struct mp_error *settle_backwards(struct mp_context_builder *builder, const void *argument)
{
	const struct settling *settling = argument;
	for (size_t i = settling->contexts.count; i-- > 0;)
		MP_TRY(settle(builder, settling, settling->contexts.items[i]));
	return NULL;
}

struct mp_error *mp_generate_line_contexts(struct mp_context_tree *tree, const struct mp_generator_input *input)
{
	MP_TRY(mp_describe_wanted(input->program, input->options->threads));
	MP_TRY(mp_names_add_all(&tree->profile->names, &input->counters->names));
	MP_TRY(mp_build_contexts(tree, input, mp_stack_count(&input->counters->contexts), CONTEXTS_AT_A_TIME,
							 count_contexts, input));

	MP_AUTO_FREE mp_contexts treetop = {0};
	size_t above;
	MP_TRY(mp_list_treetop(tree, SUBTREES, &treetop, &above));
	if (!treetop.count)
		return NULL;
	struct settling subtrees = {input->options, {treetop.items + above, treetop.count - above}};
	MP_TRY(mp_build_contexts(tree, input, subtrees.contexts.count, SUBTREES_AT_A_TIME, settle_subtrees, &subtrees));
	return mp_build_contexts(tree, input, 1, 1, settle_backwards,
							 &(struct settling){input->options, {treetop.items, above}});
}
