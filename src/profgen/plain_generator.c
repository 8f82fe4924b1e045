// Profiles without contexts: one node for each function, with its inlinees nested in it.
#include "base/parallel.h"
#include "model/sample/discriminator.h"
#include "profgen/booking.h"
#include "profgen/generators.h"

// What is known of a scope, or of a record of probes.
struct copy {
	struct mp_sample_node *node; // NULL until it has a count
	uint64_t total;              // yet to be added to the node and to those around it
	uint32_t caller;             // a lower number, or MP_NO_ID
};

struct generator {
	struct mp_profile *profile;
	struct mp_program *program;
	struct mp_coverage coverage;
	MP_VEC(struct copy) copies;

	// For MP_LLVM_CREDITS_DISCARDED_CODE: llvm-profgen looks its marker for external code up like any address, and
	// finds whichever discarded function the linker left there.
	struct mp_symbolizer *discarded; // NULL if there is no such call
	struct mp_location external;
	struct mp_source_row external_row;
};

static void generator_deinit(struct generator *generator)
{
	mp_coverage_deinit(&generator->coverage);
	MP_VEC_FREE(&generator->copies);
	mp_symbolizer_destroy(generator->discarded);
}

// In a function that ran, what no range covers is known not to have run.
static struct mp_error *fill_with_zeros(struct generator *generator, struct mp_counts ranges, bool fills_all)
{
	const struct mp_functions *functions = &generator->program->functions;
	MP_AUTO_FREE bool *has_run = NULL;
	MP_TRY(MP_ALLOCATE(&has_run, functions->list.count));
	MP_EACH(counted, &ranges) {
		const struct mp_function_range *range = mp_range_at(&generator->program->regions, counted->from);
		if (range)
			has_run[range->function] = true;
	}
	MP_EACH(range, &functions->ranges)
		if (fills_all || has_run[range->function])
			MP_TRY(mp_coverage_add(&generator->coverage, range->start, range->end - 1, 0));
	return NULL;
}

static struct mp_error *add_node(struct generator *generator, struct copy *copy, uint32_t caller,
								 struct mp_sample_location at, uint64_t function)
{
	copy->caller = caller;
	if (caller == MP_NO_ID)
		return mp_sample_function(generator->profile, function, &copy->node);
	return mp_sample_inlinee(&generator->profile->samples, generator->copies.items[caller].node, at, function,
							 &copy->node);
}

// Each of these two gives the copy and its callers their nodes, outermost first.

static struct mp_error *find_copy_of_scope(struct generator *generator, const struct mp_source_scope *scope,
										   struct copy **copy)
{
	struct copy *copies = generator->copies.items;
	for (*copy = &copies[scope->number]; !(*copy)->node;) {
		const struct mp_source_scope *next = scope;
		while (next->caller && !copies[next->caller->number].node)
			next = next->caller;
		MP_TRY(add_node(generator, &copies[next->number], next->caller ? next->caller->number : MP_NO_ID,
						mp_base_location(next->at, generator->program->is_flow_sensitive), next->function));
	}
	return NULL;
}

static struct mp_error *find_copy_of_record(struct generator *generator, uint32_t id, struct copy **copy)
{
	*copy = &generator->copies.items[id];
	if ((*copy)->node)
		return NULL;
	const struct mp_probe_record *record = &generator->program->probes.records.items[id];
	struct copy *caller;
	if (record->site)
		MP_TRY(find_copy_of_record(generator, record->parent, &caller));
	MP_TRY(add_node(generator, *copy, record->site ? record->parent : MP_NO_ID,
					(struct mp_sample_location){record->site}, record->guid));
	(*copy)->node->checksum = record->checksum;
	return NULL;
}

static void hand_up_totals(struct generator *generator)
{
	struct copy *copies = generator->copies.items;
	for (size_t i = generator->copies.count; i-- > 0;) {
		if (!copies[i].total)
			continue;
		copies[i].node->total = mp_saturating_add(copies[i].node->total, copies[i].total);
		if (copies[i].caller != MP_NO_ID)
			copies[copies[i].caller].total = mp_saturating_add(copies[copies[i].caller].total, copies[i].total);
	}
}

static struct mp_error *count_lines(struct generator *generator, const struct mp_stretch *stretch,
									const struct mp_source_row **row)
{
	struct mp_program *program = generator->program;
	bool has_source = false;
	for (struct mp_code_walk walk = {stretch->first, stretch->last}; mp_code_walk_on(&program->code, &walk);) {
		const struct mp_source_row *line = *row = mp_source_at(&program->regions, walk.address, *row);
		has_source |= walk.address == stretch->first && line->scope;
		uint64_t bytes = mp_code_walk_to(&program->code, &walk, line->end).bytes;
		if (!line->scope)
			continue;

		struct copy *copy;
		MP_TRY(find_copy_of_scope(generator, line->scope, &copy));
		copy->total = mp_saturating_add(copy->total, mp_saturating_multiply(stretch->count, bytes));
		struct mp_discriminator decoded = mp_decode_discriminator(line->at.discriminator, program->is_flow_sensitive);
		MP_TRY(mp_sample_raise_count(&generator->profile->samples, copy->node,
									 (struct mp_sample_location){line->at.offset, decoded.base},
									 mp_saturating_multiply(stretch->count, decoded.factor)));
	}
	mp_book_lines(&program->books, stretch, has_source);
	return NULL;
}

static struct mp_error *count_probes(struct generator *generator, const struct mp_stretch *stretch)
{
	struct mp_program *program = generator->program;
	struct mp_probe_run run = mp_probes_between(&program->probes, stretch->first, stretch->last);
	mp_book_probes(&program->books, program, stretch, run);
	MP_EACH(id, &run) {
		const struct mp_pseudo_probe *probe = &program->probes.probes.items[*id];
		if (!mp_code_at(&program->code, probe->address).size)
			continue;
		struct copy *copy;
		MP_TRY(find_copy_of_record(generator, probe->record, &copy));
		copy->total = mp_saturating_add(copy->total, stretch->count);
		MP_TRY(mp_sample_add_count(&generator->profile->samples, copy->node,
								   (struct mp_sample_location){probe->index, probe->discriminator}, stretch->count));
		if (probe->index == MP_ENTRY_PROBE)
			copy->node->head = mp_saturating_add(copy->node->head, stretch->count);
	}
	return NULL;
}

static struct mp_error *prepare_external_calls(struct generator *generator, const struct mp_counters *counters)
{
	struct mp_program *program = generator->program;
	if (!(program->habits & MP_LLVM_CREDITS_DISCARDED_CODE))
		return NULL;
	uint64_t callee = 0;
	MP_EACH(branch, &counters->branches.list)
		if (branch->from == MP_EXTERNAL && !callee)
			callee = mp_program_callee(program, branch->to);
	if (!callee || program->has_probes || !program->symbolizer)
		return NULL;
	return mp_symbolizer_create_for_discarded(program->symbolizer, &generator->discarded);
}

// The one look-up among discarded functions reads a whole unit, so it runs beside the counting.
static struct mp_error *count_ranges_or_find_external(void *context, size_t item, MP_UNUSED unsigned worker)
{
	struct generator *generator = context;
	if (item == 1)
		return mp_symbolize(generator->discarded, MP_EXTERNAL, &generator->external);
	const struct mp_source_row *row = NULL;
	MP_EACH(stretch, &generator->coverage.stretches)
		MP_TRY(generator->program->has_probes ? count_probes(generator, stretch)
											  : count_lines(generator, stretch, &row));
	hand_up_totals(generator);
	return NULL;
}

// Leaves `*copy` alone if the instruction has no frames.
static struct mp_error *find_call(struct generator *generator, uint64_t address, struct copy **copy,
								  struct mp_sample_location *at)
{
	const struct mp_program *program = generator->program;
	if (program->has_probes) {
		const struct mp_pseudo_probe *probe = mp_call_probe_at(&program->probes, address);
		*at = (struct mp_sample_location){probe ? probe->index : 0};
		return probe ? find_copy_of_record(generator, probe->record, copy) : NULL;
	}
	const struct mp_source_row *row =
		address == MP_EXTERNAL ? &generator->external_row : mp_source_at(&program->regions, address, NULL);
	*at = mp_base_location(row->at, program->is_flow_sensitive);
	return row->scope ? find_copy_of_scope(generator, row->scope, copy) : NULL;
}

static struct mp_error *count_call(struct generator *generator, const struct mp_count *branch)
{
	struct mp_program *program = generator->program;
	uint64_t callee = mp_program_callee(program, branch->to);
	struct copy *caller = NULL;
	struct mp_sample_location at;
	if (callee)
		MP_TRY(find_call(generator, branch->from, &caller, &at));
	mp_book_branch(&program->books, program, branch, callee && (caller || !program->has_probes));
	if (caller)
		MP_TRY(mp_sample_add_target(&generator->profile->samples, caller->node, at, callee, branch->count));
	if (!callee || program->has_probes)
		return NULL; // the entry probe gave the head
	struct mp_sample_node *node;
	MP_TRY(mp_sample_function(generator->profile, callee, &node));
	node->head = mp_saturating_add(node->head, branch->count);
	return NULL;
}

static struct mp_error *count_ranges(struct generator *generator, const struct mp_generator_input *input)
{
	struct mp_program *program = input->program;
	if (!program->has_probes)
		MP_EACH(stretch, &generator->coverage.stretches)
			MP_TRY(mp_want_sources(program, stretch->first, stretch->last));
	MP_TRY(mp_describe_wanted(program, input->options->threads));
	MP_TRY(MP_RESIZE(&generator->copies,
					 program->has_probes ? program->probes.records.count : program->sources.scope_limit));
	MP_TRY(prepare_external_calls(generator, input->counters));
	size_t tasks = generator->discarded ? 2 : 1;
	MP_TRY(mp_parallel_for(tasks, mp_thread_count(input->options->threads, tasks), count_ranges_or_find_external,
						   generator));
	if (!generator->discarded)
		return NULL;
	MP_TRY(mp_describe_location(program, &generator->external, &generator->external_row));
	return MP_RESIZE(&generator->copies, program->sources.scope_limit);
}

// A line ran at least as often as it made calls.
static void raise_to_targets(struct mp_sample_node *node, mp_llvm_habits habits)
{
	mp_sample_raise_to_targets(node);
	if (!(habits & MP_LLVM_UNDERCOUNTS_CALLS))
		MP_EACH(site, &node->inlinees)
			raise_to_targets(site->inlinee, habits);
}

struct mp_error *mp_generate_plain(struct mp_profile *profile, const struct mp_generator_input *input)
{
	MP_AUTO(generator) generator = {.profile = profile, .program = input->program};
	const struct mp_counters *counters = input->counters;
	struct mp_counts ranges = {counters->ranges.list.items, counters->ranges.list.count};
	MP_TRY(fill_with_zeros(&generator, ranges, input->options->fills_all_functions));
	MP_TRY(mp_coverage_flatten(&generator.coverage, ranges));
	if (input->samples.count)
		mp_coverage_count_starts(&generator.coverage, input->samples);
	MP_TRY(count_ranges(&generator, input));
	MP_EACH(branch, &counters->branches.list)
		MP_TRY(count_call(&generator, branch));

	MP_EACH(root, &profile->samples.roots) {
		raise_to_targets(*root, input->program->habits);
		if (input->options->updates_totals)
			mp_sample_recompute_total(*root);
	}
	return NULL;
}
