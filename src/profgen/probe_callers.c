#include "profgen/probe_callers.h"

#include "profgen/recent_counts.h"
#include "profgen/recursion.h"

static struct mp_error *add_edge(struct mp_tail_calls *graph, const struct mp_program *program,
								 const struct mp_count *branch)
{
	enum mp_flow flow = mp_code_at(&program->code, branch->from).flow;
	if (flow <= MP_FLOW_CONDITIONAL || flow == MP_FLOW_RETURN)
		return NULL;
	const struct mp_function_range *from = mp_range_at(&program->regions, branch->from);
	const struct mp_function_range *to = mp_range_at(&program->regions, branch->to);
	if (!from || !to)
		return NULL;
	if (flow == MP_FLOW_CALL)
		return MP_PUSH(&graph->calls, (struct mp_call_edge){branch->from, branch->from, to->function});
	if (from->function == to->function)
		return NULL;
	return MP_PUSH(&graph->jumps, (struct mp_call_edge){from->function, branch->from, to->function});
}

static struct mp_error *find_tail_calls(struct mp_tail_calls *graph, const struct mp_generator_input *input)
{
	MP_AUTO_FREE struct mp_recent_counts *recent = NULL;
	MP_TRY(MP_ALLOCATE(&recent, 1));
	if (input->options->infers_missing_frames)
		MP_EACH(branch, &input->counters->branches.list)
			if (!mp_is_recent(recent, branch))
				MP_TRY(add_edge(graph, input->program, branch));
	return mp_tail_calls_prepare(graph, input->program->functions.list.count, input->options->max_tail_calls);
}

// The call has no id for its frame yet; `frame` is what to look up.
static struct mp_probed_call describe_call(const struct mp_program *program, uint64_t address, struct mp_frame *frame)
{
	const struct mp_function_range *range = mp_range_at(&program->regions, address);
	const struct mp_pseudo_probe *probe = mp_call_probe_at(&program->probes, address);
	*frame = probe ? (struct mp_frame){program->probes.records.items[probe->record].guid, probe->index}
				   : (struct mp_frame){0};
	return (struct mp_probed_call){address, range ? range->function : MP_NO_ID, probe ? probe->record : MP_NO_ID};
}

struct mp_error *mp_probed_code_init(struct mp_probed_code *code, const struct mp_generator_input *input)
{
	const struct mp_pseudo_probes *probes = &input->program->probes;
	struct mp_frame frame;
	code->input = input;
	MP_TRY(find_tail_calls(&code->tail_calls, input));
	MP_EACH(jump, &code->tail_calls.jumps) {
		struct mp_probed_call call = describe_call(input->program, jump->address, &frame);
		MP_TRY(mp_add_frame(&code->pool, &frame, &call.frame));
	}
	MP_EACH(address, &input->counters->contexts.frames) {
		struct mp_probed_call call = describe_call(input->program, mp_call_address(address), &frame);
		MP_TRY(mp_add_frame(&code->pool, &frame, &call.frame));
		MP_TRY(MP_PUSH(&code->calls, call));
	}
	MP_TRY(MP_RESERVE(&code->sites, probes->records.count));
	MP_EACH(record, &probes->records) {
		struct mp_probed_site site = {record->parent, MP_NO_ID};
		if (record->site)
			MP_TRY(mp_add_frame(&code->pool,
								&(struct mp_frame){probes->records.items[record->parent].guid, record->site},
								&site.frame));
		MP_TRY(MP_PUSH(&code->sites, site));
	}
	return NULL;
}

void mp_probed_code_deinit(struct mp_probed_code *code)
{
	mp_tail_calls_deinit(&code->tail_calls);
	mp_stacks_deinit(&code->pool);
	MP_VEC_FREE(&code->sites);
	MP_VEC_FREE(&code->calls);
}

void mp_probe_callers_deinit(struct mp_probe_callers *callers)
{
	mp_tail_search_deinit(&callers->search);
	MP_VEC_FREE(&callers->outer);
	MP_VEC_FREE(&callers->inner);
	MP_VEC_FREE(&callers->jumps);
}

// Appends a record's inlining sites to `inner`. An unknown one hides whatever called them.
static struct mp_error *append_sites(struct mp_probe_callers *callers, uint32_t record, bool *is_cut)
{
	const struct mp_probed_site *sites = callers->code->sites.items;
	for (; sites[record].frame != MP_NO_ID; record = sites[record].parent)
		MP_TRY(MP_PUSH(&callers->inner, sites[record].frame));
	*is_cut = sites[record].parent != MP_NO_ID;
	return NULL;
}

static struct mp_error *append_call(struct mp_probe_callers *callers, const struct mp_probed_call *call, bool *is_cut)
{
	*is_cut |= call->record == MP_NO_ID;
	if (*is_cut)
		return NULL;
	MP_TRY(MP_PUSH(&callers->inner, call->frame));
	return append_sites(callers, call->record, is_cut);
}

static struct mp_error *append_tail_calls(struct mp_probe_callers *callers, uint64_t call, uint32_t function,
										  bool *is_cut)
{
	callers->jumps.count = 0;
	MP_TRY(mp_append_missing_frames(&callers->search, call, function, &callers->jumps));
	MP_EACH(address, &callers->jumps) {
		struct mp_frame frame;
		struct mp_probed_call jump = describe_call(callers->code->input->program, *address, &frame);
		jump.frame = mp_find_frame(&callers->code->pool, &frame);
		MP_TRY(append_call(callers, &jump, is_cut));
	}
	return NULL;
}

static struct mp_error *append_reversed(mp_u32_vec *frames, const mp_u32_vec *added)
{
	MP_TRY(MP_RESERVE(frames, frames->count + added->count + 1));
	uint32_t *end = frames->items + frames->count;
	for (size_t i = added->count; i-- > 0;)
		*end++ = added->items[i];
	frames->count += added->count;
	return NULL;
}

static struct mp_error *find_outer_frames(struct mp_probe_callers *callers, mp_stack_id context, uint32_t function)
{
	if (callers->context == context && callers->function == function)
		return NULL;
	callers->context = context;
	callers->function = function;
	callers->outer.count = callers->inner.count = 0;
	const struct mp_probed_code *code = callers->code;
	struct mp_stack stack = mp_stack_of(&code->input->counters->contexts, context);
	bool is_cut = false;
	for (size_t i = 0; i < stack.depth && !is_cut; i++) {
		const struct mp_probed_call *call = &code->calls.items[stack.frames[i]];
		if (function != MP_NO_ID && code->tail_calls.is_jumped_to.items[function])
			MP_TRY(append_tail_calls(callers, call->address, function, &is_cut));
		MP_TRY(append_call(callers, call, &is_cut));
		function = call->function;
	}
	return append_reversed(&callers->outer, &callers->inner);
}

struct mp_error *mp_find_probe_callers(struct mp_probe_callers *callers, mp_stack_id context, uint32_t record,
									   uint32_t function, mp_u32_vec *frames)
{
	bool is_cut;
	MP_TRY(find_outer_frames(callers, context, function));
	callers->inner.count = frames->count = 0;
	MP_TRY(append_sites(callers, record, &is_cut));
	MP_TRY(MP_APPEND(frames, callers->outer.items, is_cut ? 0 : callers->outer.count));
	MP_TRY(append_reversed(frames, &callers->inner));
	const struct mp_generator_options *options = callers->code->input->options;
	frames->count =
		mp_shorten_context(frames->items, frames->count, options->max_recursion_width, options->max_context_depth);
	return NULL;
}
