// Context profiles by lines. The unwinder has already cut the ranges where the inlined frames change.
#include "profgen/context_path.h"
#include "profgen/coverage.h"
#include "profgen/discriminator.h"
#include "profgen/generators.h"

struct generator {
	struct mp_context_tree *tree;
	struct mp_program *program;
	const struct mp_counters *counters;
	struct mp_context_path path;
	struct mp_coverage coverage;
	mp_u32_vec callers;
};

static void generator_deinit(struct generator *generator)
{
	mp_context_path_deinit(&generator->path);
	mp_coverage_deinit(&generator->coverage);
	MP_VEC_FREE(&generator->callers);
}

static struct mp_error *count_stretch(struct mp_program *program, struct mp_sample_node *node,
									  const struct mp_stretch *stretch)
{
	struct mp_code_walk walk = {stretch->first, stretch->last};
	while (mp_code_walk_on(&program->code, &walk)) {
		struct mp_instruction_source source;
		MP_TRY(mp_program_source_cached(program, walk.address, &source));
		uint64_t instructions = mp_code_walk_to(&program->code, &walk, source.end).instructions;
		if (source.callers == MP_NO_ID)
			continue;
		struct mp_discriminator decoded = mp_decode_discriminator(source.raw_discriminator, program->is_flow_sensitive);
		MP_TRY(mp_sample_raise_count(node, (struct mp_sample_location){source.line_offset, decoded.base},
									 mp_saturating_multiply(stretch->count, decoded.factor)));
		node->total = mp_saturating_add(node->total, mp_saturating_multiply(stretch->count, instructions));
	}
	return NULL;
}

static struct mp_error *count_call(struct generator *generator, struct mp_context *caller,
								   const struct mp_count *branch)
{
	uint64_t function;
	MP_TRY(mp_program_callee(generator->program, branch->to, &function));
	if (!function)
		return NULL;
	struct mp_instruction_source source = {.callers = MP_NO_ID};
	if (caller->samples)
		MP_TRY(mp_program_source_cached(generator->program, branch->from, &source));
	if (source.callers != MP_NO_ID) {
		uint32_t base = mp_decode_discriminator(source.raw_discriminator, generator->program->is_flow_sensitive).base;
		struct mp_sample_location line = {source.line_offset, base};
		MP_TRY(mp_sample_add_target(caller->samples, line, function, branch->count));
	}

	// llvm-profgen keys the head by the raw discriminator and the body by the base, which splits a callee in two.
	struct mp_sample_location at = {source.line_offset, source.raw_discriminator};
	struct mp_context *callee;
	MP_TRY(mp_context_child(generator->tree, caller, at, function, &callee));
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
	if (stack.depth) {
		MP_TRY(MP_RESIZE(&generator->callers, stack.depth - 1));
		for (size_t i = 1; i < stack.depth; i++)
			generator->callers.items[stack.depth - 1 - i] = stack.frames[i];
		uint64_t leaf = mp_frame_of(&counters->contexts, stack.frames[0])->function;
		MP_TRY(mp_context_path_find(&generator->path, &generator->callers, leaf, &context));
		if (counters->was_inlined.items[id])
			context->samples->attributes |= MP_WAS_INLINED;
		MP_TRY(mp_coverage_flatten(&generator->coverage, ranges));
		MP_EACH(stretch, &generator->coverage.stretches)
			if (stretch->count)
				MP_TRY(count_stretch(generator->program, context->samples, stretch));
	}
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
	const struct mp_counters *counters = input->counters;
	MP_AUTO(generator) generator = {tree, input->program, counters, .path = {tree, &counters->contexts}};
	MP_TRY(mp_names_add_all(&tree->profile->names, &counters->names));
	for (mp_stack_id id = 0; id < mp_stack_count(&counters->contexts); id++)
		MP_TRY(count_context(&generator, id));

	MP_AUTO_FREE mp_contexts contexts = {0};
	MP_TRY(mp_contexts_children_first(tree, &contexts));
	MP_EACH(context, &contexts)
		MP_TRY(estimate_inlined_call(tree, *context));
	MP_EACH(context, &contexts) {
		struct mp_sample_node *node = (*context)->samples;
		if (node && input->options->updates_totals)
			mp_sample_recompute_total(node);
		if (node)
			mp_sample_raise_to_targets(node);
	}
	return NULL;
}
