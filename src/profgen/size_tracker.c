#include "profgen/size_tracker.h"

#include "model/sample/discriminator.h"
#include "profgen/program.h"

static struct mp_error *step_out(struct mp_size_tracker *tracker, struct mp_context **node,
								 struct mp_sample_location at, uint64_t function)
{
	return mp_context_child(&tracker->tree.pool, *node, at, function, node);
}

static void add_size(struct mp_context *node, uint64_t size)
{
	node->size_plus_one = MP_MAX(node->size_plus_one, 1) + size;
}

static struct mp_error *find_scope(struct mp_size_tracker *tracker, const struct mp_program *program,
								   const struct mp_source_scope *scope, struct mp_context **node)
{
	*node = &tracker->tree.root;
	for (struct mp_sample_location at = {0}; scope; scope = scope->caller) {
		MP_TRY(step_out(tracker, node, at, scope->function));
		at = scope->at;
		if (program->has_probes)
			at = (struct mp_sample_location){mp_discriminator_probe_index(at.discriminator)};
		else if (!tracker->is_like_llvm)
			at = mp_base_location(at, program->is_flow_sensitive);
	}
	return NULL;
}

static struct mp_error *measure_range(struct mp_size_tracker *tracker, const struct mp_program *program,
									  const struct mp_function_range *range, struct mp_context **node_of_scope)
{
	const struct mp_source_row *row = NULL;
	for (struct mp_code_walk walk = {range->start, range->end - 1}; mp_code_walk_on(&program->code, &walk);) {
		row = mp_source_at(&program->regions, walk.address, row);
		struct mp_context *root = &tracker->tree.root, **node = row->scope ? &node_of_scope[row->scope->number] : &root;
		if (!*node)
			MP_TRY(find_scope(tracker, program, row->scope, node));
		// Code with probes may have no debug information.
		if (!row->scope && !tracker->is_like_llvm)
			MP_TRY(step_out(tracker, node, (struct mp_sample_location){0},
							program->functions.list.items[range->function].callee_guid));
		add_size(*node, mp_code_walk_to(&program->code, &walk, row->end).bytes);
	}
	return NULL;
}

// An inlinee that has probes and no code was optimised away, so its size is known, and is 0.
static struct mp_error *note_inlinees(struct mp_size_tracker *tracker, const struct mp_program *program)
{
	const struct mp_pseudo_probes *probes = &program->probes;
	const struct mp_probe_record *records = probes->records.items;
	bool is_overlooked = false;
	for (uint32_t inlinee = 0; inlinee < probes->records.count; inlinee++) {
		// llvm-profgen finds a function's probes only if DWARF gives it the same name.
		if (tracker->is_like_llvm && records[inlinee].parent == MP_NO_ID)
			is_overlooked = mp_strings_find(&program->functions.names,
											mp_probe_descriptor_of(probes, records[inlinee].guid)->name) == MP_NO_ID;
		if (is_overlooked || !records[inlinee].probe_count)
			continue;
		struct mp_context *node = &tracker->tree.root;
		for (uint32_t id = inlinee, site = 0; id != MP_NO_ID; site = records[id].site, id = records[id].parent)
			MP_TRY(step_out(tracker, &node, (struct mp_sample_location){site}, records[id].guid));
		add_size(node, 0);
	}
	return NULL;
}

struct mp_error *mp_size_tracker_prepare(struct mp_program *program, unsigned threads)
{
	MP_TRY(mp_program_name_sampled(program));
	MP_EACH(function, &program->functions.list)
		if (function->is_sampled)
			MP_EACH_RANGE(range, &program->functions, function)
				MP_TRY(mp_want_sources(program, range->start, range->end - 1));
	return mp_describe_wanted(program, threads);
}

struct mp_error *mp_size_tracker_fill(struct mp_size_tracker *tracker, struct mp_program *program)
{
	tracker->is_like_llvm = program->habits & MP_LLVM_MISJUDGES_SIZES;
	MP_TRY(note_inlinees(tracker, program));
	mp_pseudo_probes_deinit(&program->probes);
	MP_AUTO_FREE struct mp_context **node_of_scope = NULL;
	MP_TRY(MP_ALLOCATE(&node_of_scope, program->sources.scope_limit));
	MP_EACH(function, &program->functions.list)
		if (function->is_sampled)
			MP_EACH_RANGE(range, &program->functions, function)
				MP_TRY(measure_range(tracker, program, range, node_of_scope));
	return NULL;
}

uint64_t mp_size_in_context(struct mp_size_tracker *tracker, const struct mp_context *context)
{
	struct mp_context *node = &tracker->tree.root;
	uint64_t size_plus_one = 0;
	for (struct mp_sample_location at = {0}; context->parent; context = context->parent) {
		struct mp_context *caller = mp_context_find_child(node, at, context->function);
		if (!caller)
			break;
		node = caller;
		size_plus_one = node->size_plus_one ? node->size_plus_one : size_plus_one;
		at = context->at;
	}
	// For a function that was never seen, going on from the root arrives at the size of an unrelated one.
	if (node == &tracker->tree.root && !tracker->is_like_llvm)
		return 0;
	while (!size_plus_one && (node = mp_context_next_child(node, NULL)))
		size_plus_one = node->size_plus_one;
	return size_plus_one ? size_plus_one - 1 : 0;
}

void mp_size_tracker_deinit(struct mp_size_tracker *tracker)
{
	mp_context_tree_deinit(&tracker->tree);
}
