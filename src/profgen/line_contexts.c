// Context profiles by lines. The unwinder has already cut the ranges where the inlined frames change.
#include "profgen/booking.h"
#include "profgen/context_path.h"
#include "profgen/discriminator.h"
#include "profgen/recursion.h"

struct generator {
	struct mp_context_tree *tree;
	struct mp_program *program;
	struct mp_counters *counters;
	const struct mp_generator_options *options;
	struct mp_context_path path;        // by the counters' frames
	struct mp_context_path source_path; // by the program's
	struct mp_coverage coverage;
	mp_u32_vec callers; // of the context at hand, outermost first
	mp_u32_vec scratch;
};

static void generator_deinit(struct generator *generator)
{
	mp_context_path_deinit(&generator->path);
	mp_context_path_deinit(&generator->source_path);
	mp_coverage_deinit(&generator->coverage);
	MP_VEC_FREE(&generator->callers);
	MP_VEC_FREE(&generator->scratch);
}

static struct mp_error *find_context(struct mp_context_path *path, struct mp_stack stack, mp_u32_vec *callers,
									 struct mp_context **context)
{
	MP_TRY(MP_RESIZE(callers, stack.depth - 1));
	for (size_t i = 1; i < stack.depth; i++)
		callers->items[stack.depth - 1 - i] = stack.frames[i];
	return mp_context_path_find(path, callers, mp_frame_of(path->frames, stack.frames[0])->function, context);
}

// What llvm-profgen's counters have under the empty context still has frames of its own.
static struct mp_error *find_own_context(struct generator *generator, const struct mp_instruction_source *source,
										 struct mp_context **context)
{
	if ((*context)->samples || source->callers == MP_NO_ID ||
		(generator->program->habits & MP_LLVM_DROPS_UNKNOWN_CALLERS))
		return NULL;
	return find_context(&generator->source_path, mp_stack_of(&generator->program->stacks, source->base),
						&generator->scratch, context);
}

static struct mp_sample_location line_of(const struct mp_program *program, const struct mp_instruction_source *source)
{
	uint32_t base = mp_decode_discriminator(source->raw_discriminator, program->is_flow_sensitive).base;
	return (struct mp_sample_location){source->line_offset, base};
}

static struct mp_error *count_stretch(struct generator *generator, struct mp_context *context,
									  const struct mp_stretch *stretch)
{
	struct mp_program *program = generator->program;
	struct mp_code_walk walk = {stretch->first, stretch->last};
	bool has_source = false, is_counted = true;
	while (mp_code_walk_on(&program->code, &walk)) {
		struct mp_instruction_source source;
		MP_TRY(mp_program_source_cached(program, walk.address, &source));
		has_source |= walk.address == stretch->first && source.callers != MP_NO_ID;
		struct mp_code_amount amount = mp_code_walk_to(&program->code, &walk, source.end);
		struct mp_context *owner = context;
		MP_TRY(find_own_context(generator, &source, &owner));
		struct mp_sample_node *node = owner->samples;
		if (source.callers == MP_NO_ID)
			continue;
		is_counted = node;
		if (!node)
			break;
		struct mp_discriminator decoded = mp_decode_discriminator(source.raw_discriminator, program->is_flow_sensitive);
		MP_TRY(mp_sample_raise_count(node, (struct mp_sample_location){source.line_offset, decoded.base},
									 mp_saturating_multiply(stretch->count, decoded.factor)));
		if (program->habits & MP_LLVM_COUNTS_LOCK_PREFIXES)
			amount.instructions += amount.lock_prefixes;
		node->total = mp_saturating_add(node->total, mp_saturating_multiply(stretch->count, amount.instructions));
	}
	if (is_counted)
		mp_book_lines(program, stretch, has_source);
	else
		mp_book(&program->books, MP_RANGE_UNDER_UNKNOWN_CALLER, stretch->starts);
	return NULL;
}

// The context in which the unwinder counted the callee's body. A tail call leaves no frames, and any other call may
// make a repeat that is folded, or a context that is cut.
static struct mp_error *find_callee_context(struct generator *generator, const struct mp_count *branch,
											const struct mp_instruction_source *source, uint64_t function,
											struct mp_context **context)
{
	struct mp_program *program = generator->program;
	mp_u32_vec *frames = &generator->scratch;
	frames->count = 0;
	MP_TRY(MP_APPEND(frames, generator->callers.items, generator->callers.count));
	if (mp_code_at(&program->code, branch->from).flow == MP_FLOW_CALL) {
		mp_frame_id call;
		struct mp_frame frame = mp_sample_frame((*context)->function, line_of(program, source));
		MP_TRY(mp_add_frame(&generator->counters->contexts, &frame, &call));
		MP_TRY(MP_PUSH(frames, call));
	} else {
		frames->count -= MP_MIN(frames->count, mp_stack_of(&program->stacks, source->base).depth - 1);
	}
	const struct mp_generator_options *options = generator->options;
	frames->count =
		mp_shorten_context(frames->items, frames->count, options->max_recursion_width, options->max_context_depth);
	return mp_context_path_find(&generator->path, frames, function, context);
}

static struct mp_error *count_call(struct generator *generator, struct mp_context *context,
								   const struct mp_count *branch)
{
	struct mp_program *program = generator->program;
	uint64_t function;
	MP_TRY(mp_program_callee(program, branch->to, &function));
	mp_book_branch(program, branch, function);
	if (!function)
		return NULL;
	struct mp_instruction_source source = {.callers = MP_NO_ID};
	if (branch->from != MP_EXTERNAL)
		MP_TRY(mp_program_source_cached(program, branch->from, &source));
	struct mp_context *caller = context;
	MP_TRY(find_own_context(generator, &source, &caller));
	if (caller->samples && source.callers != MP_NO_ID)
		MP_TRY(mp_sample_add_target(caller->samples, line_of(program, &source), function, branch->count));

	// The unwinder counts a jump from code with no source in the context of its target.
	if (context->samples && source.callers == MP_NO_ID)
		MP_TRY(mp_program_source_cached(program, branch->to, &source));
	struct mp_context *callee = context;
	if (!context->samples || source.callers == MP_NO_ID) {
		MP_TRY(mp_context_child(generator->tree, context, (struct mp_sample_location){0}, function, &callee));
	} else if (program->habits & MP_LLVM_SPLITS_HEADS) {
		struct mp_sample_location at = {source.line_offset, source.raw_discriminator};
		MP_TRY(mp_context_child(generator->tree, context, at, function, &callee));
	} else {
		MP_TRY(find_callee_context(generator, branch, &source, function, &callee));
	}
	MP_TRY(mp_context_give_samples(generator->tree, callee));
	callee->samples->head = mp_saturating_add(callee->samples->head, branch->count);
	return NULL;
}

static struct mp_error *count_context(struct generator *generator, mp_stack_id id)
{
	const struct mp_counters *counters = generator->counters;
	struct mp_stack stack = mp_stack_of(&counters->contexts, id);
	struct mp_counts ranges = mp_counts_of(&counters->ranges, id), branches = mp_counts_of(&counters->branches, id);
	struct mp_context *context = &generator->tree->root;
	if (stack.depth && (ranges.count || branches.count)) {
		MP_TRY(find_context(&generator->path, stack, &generator->callers, &context));
		if (counters->was_inlined.items[id])
			context->samples->attributes |= MP_WAS_INLINED;
	}
	MP_TRY(mp_coverage_flatten(&generator->coverage, ranges));
	MP_EACH(stretch, &generator->coverage.stretches)
		if (stretch->count)
			MP_TRY(count_stretch(generator, context, stretch));
	MP_EACH(branch, &branches)
		MP_TRY(count_call(generator, context, branch));
	return NULL;
}

// No branch enters an inlined function, so its caller learns of the call from the callee's first line.
static struct mp_error *estimate_inlined_call(struct mp_context_tree *tree, struct mp_context *context)
{
	const struct mp_sample_node *node = context->samples;
	if (!node || node->head || mp_context_is_base(context))
		return NULL;
	uint64_t count = mp_sample_entry_estimate(node);
	return mp_context_count_inlined_call(tree, context, count || node->records.count ? count : 1);
}

struct mp_error *mp_generate_line_contexts(struct mp_context_tree *tree, const struct mp_generator_input *input)
{
	struct mp_counters *counters = input->counters;
	MP_AUTO(generator) generator = {tree,
									input->program,
									counters,
									input->options,
									.path = {tree, &counters->contexts},
									.source_path = {tree, &input->program->stacks}};
	MP_TRY(mp_names_add_all(&tree->profile->names, &counters->names));
	for (mp_stack_id id = 0; id < mp_stack_count(&counters->contexts); id++)
		MP_TRY(count_context(&generator, id));

	MP_AUTO_FREE mp_contexts contexts = {0};
	MP_TRY(mp_contexts_children_first(tree, &contexts));
	MP_EACH(context, &contexts)
		MP_TRY(estimate_inlined_call(tree, *context));
	MP_EACH(context, &contexts) {
		struct mp_sample_node *node = (*context)->samples;
		if (node)
			mp_sample_raise_to_targets(node);
		if (node && input->options->updates_totals)
			mp_sample_recompute_total(node);
	}
	return NULL;
}
