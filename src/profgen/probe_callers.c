#include "profgen/probe_callers.h"

#include "profgen/recursion.h"

static struct mp_error *add_edge(struct mp_tail_calls *graph, const struct mp_program *program,
								 const struct mp_count *branch)
{
	enum mp_flow flow = mp_code_at(&program->code, branch->from).flow;
	if (flow <= MP_FLOW_CONDITIONAL || flow == MP_FLOW_RETURN)
		return NULL;
	const struct mp_function_range *from = mp_function_range_at(&program->functions, branch->from);
	const struct mp_function_range *to = mp_function_range_at(&program->functions, branch->to);
	if (!from || !to)
		return NULL;
	if (flow == MP_FLOW_CALL)
		return MP_PUSH(&graph->calls, (struct mp_call_edge){branch->from, branch->from, to->function});
	if (from->function == to->function)
		return NULL;
	return MP_PUSH(&graph->jumps, (struct mp_call_edge){from->function, branch->from, to->function});
}

struct mp_error *mp_probe_callers_init(struct mp_probe_callers *callers, const struct mp_generator_input *input)
{
	const struct mp_program *program = input->program;
	callers->input = input;
	callers->context = MP_NO_ID;
	MP_TRY(MP_ALLOCATE(&callers->probe_stacks, program->probes.probes.count));
	if (input->options->infers_missing_frames)
		MP_EACH(branch, &input->counters->branches.list)
			MP_TRY(add_edge(&callers->tail_calls, program, branch));
	return mp_tail_calls_prepare(&callers->tail_calls, program->functions.list.count, input->options->max_tail_calls);
}

void mp_probe_callers_deinit(struct mp_probe_callers *callers)
{
	mp_tail_calls_deinit(&callers->tail_calls);
	free(callers->probe_stacks);
	callers->probe_stacks = NULL;
	mp_keys_deinit(&callers->addresses);
	MP_VEC_FREE(&callers->address_facts);
	MP_VEC_FREE(&callers->outer);
	MP_VEC_FREE(&callers->calls);
	MP_VEC_FREE(&callers->frames);
}

struct mp_error *mp_probed_address_cached(struct mp_probe_callers *callers, uint64_t address,
										  struct mp_probed_address *facts)
{
	uint32_t id = mp_keys_find(&callers->addresses, address);
	if (id != MP_NO_ID) {
		*facts = callers->address_facts.items[id];
		return NULL;
	}
	const struct mp_program *program = callers->input->program;
	const struct mp_function_range *range = mp_function_range_at(&program->functions, address);
	*facts =
		(struct mp_probed_address){range ? range->function : MP_NO_ID, mp_call_probe_at(&program->probes, address)};
	MP_TRY(MP_PUSH(&callers->address_facts, *facts));
	return mp_keys_add(&callers->addresses, address, NULL);
}

// The stack is valid until the next call.
static struct mp_error *find_probe_stack(struct mp_probe_callers *callers, const struct mp_pseudo_probe *probe,
										 struct mp_stack *stack, bool *is_cut)
{
	struct mp_program *program = callers->input->program;
	struct mp_probe_stack *known = &callers->probe_stacks[probe - program->probes.probes.items];
	if (!known->stack_plus_one) {
		mp_stack_id id;
		MP_TRY(mp_probe_frames(&program->probes, probe, &callers->frames));
		MP_TRY(mp_program_add_stack(program, &callers->frames, &id));
		*known = (struct mp_probe_stack){id + 1, mp_probe_is_cut_off(&program->probes, probe)};
	}
	*stack = mp_stack_of(&program->stacks, known->stack_plus_one - 1);
	*is_cut = known->is_cut;
	return NULL;
}

// Lists the context's calls, innermost first, with the tail calls that are missing between them.
static struct mp_error *list_calls(struct mp_probe_callers *callers, mp_stack_id context, uint32_t function)
{
	const struct mp_stacks *contexts = &callers->input->counters->contexts;
	struct mp_stack stack = mp_stack_of(contexts, context);
	callers->calls.count = 0;
	for (size_t i = 0; i < stack.depth; i++) {
		uint64_t call = mp_call_address(mp_frame_of(contexts, stack.frames[i]));
		if (function != MP_NO_ID)
			MP_TRY(mp_append_missing_frames(&callers->tail_calls, call, function, &callers->calls));
		MP_TRY(MP_PUSH(&callers->calls, call));
		struct mp_probed_address facts;
		MP_TRY(mp_probed_address_cached(callers, call, &facts));
		function = facts.function;
	}
	return NULL;
}

static struct mp_error *find_outer_frames(struct mp_probe_callers *callers, mp_stack_id context, uint32_t function)
{
	if (callers->context == context && callers->function == function)
		return NULL;
	MP_TRY(list_calls(callers, context, function));
	callers->context = context;
	callers->function = function;
	callers->outer.count = 0;
	bool is_cut = false;
	for (size_t i = 0; i < callers->calls.count && !is_cut; i++) {
		struct mp_probed_address facts;
		MP_TRY(mp_probed_address_cached(callers, callers->calls.items[i], &facts));
		if (!facts.call_probe)
			break;
		struct mp_stack stack;
		MP_TRY(find_probe_stack(callers, facts.call_probe, &stack, &is_cut));
		MP_TRY(MP_APPEND(&callers->outer, stack.frames, stack.depth));
	}
	return NULL;
}

struct mp_error *mp_find_probe_callers(struct mp_probe_callers *callers, mp_stack_id context,
									   const struct mp_pseudo_probe *probe, uint32_t function, mp_u32_vec *frames)
{
	struct mp_stack own;
	bool is_cut;
	MP_TRY(find_outer_frames(callers, context, function));
	MP_TRY(find_probe_stack(callers, probe, &own, &is_cut));

	MP_TRY(MP_RESERVE(frames, callers->outer.count + own.depth));
	size_t depth = 0;
	for (size_t i = is_cut ? 0 : callers->outer.count; i-- > 0;)
		frames->items[depth++] = callers->outer.items[i];
	for (size_t i = own.depth; i-- > 1;)
		frames->items[depth++] = own.frames[i];
	const struct mp_generator_options *options = callers->input->options;
	frames->count = mp_shorten_context(frames->items, depth, options->max_recursion_width, options->max_context_depth);
	return NULL;
}
