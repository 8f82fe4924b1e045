// Profiles without contexts: one node for each function, with its inlinees nested in it.
#include "base/parallel.h"
#include "profgen/booking.h"
#include "profgen/discriminator.h"
#include "profgen/generators.h"

struct generator {
	struct mp_profile *profile;
	struct mp_program *program;
	struct mp_coverage coverage;
	mp_frame_vec frames;             // of the instruction or probe at hand, innermost first, with base discriminators
	mp_sample_nodes owner_of_record; // by probe record, once its node and those around it have been found

	// For MP_LLVM_CREDITS_DISCARDED_CODE: llvm-profgen looks its marker for external code up like any address, and
	// finds whichever discarded function the linker left there.
	struct mp_symbolizer *discarded; // NULL if there is no such call
	struct mp_location external;
};

static void generator_deinit(struct generator *generator)
{
	mp_coverage_deinit(&generator->coverage);
	MP_VEC_FREE(&generator->frames);
	MP_VEC_FREE(&generator->owner_of_record);
	mp_symbolizer_destroy(generator->discarded);
}

// In a function that ran, what no range covers is known not to have run.
static struct mp_error *fill_with_zeros(struct generator *generator, struct mp_counts ranges, bool fills_all)
{
	const struct mp_functions *functions = &generator->program->functions;
	MP_AUTO_FREE bool *has_run = NULL;
	MP_TRY(MP_ALLOCATE(&has_run, functions->list.count));
	MP_EACH(counted, &ranges) {
		const struct mp_function_range *range = mp_function_range_at(functions, counted->from);
		if (range)
			has_run[range->function] = true;
	}
	MP_EACH(range, &functions->ranges)
		if (fills_all || has_run[range->function])
			MP_TRY(mp_coverage_add(&generator->coverage, range->start, range->end - 1, 0));
	return NULL;
}

// Finds the node of the innermost of the frames at hand, and adds to the total of every node on the way there.
static struct mp_error *find_owner(struct generator *generator, uint64_t added_total, struct mp_sample_node **owner)
{
	const struct mp_frame *frames = generator->frames.items;
	size_t outermost = generator->frames.count - 1;
	MP_TRY(mp_sample_function(generator->profile, frames[outermost].function, owner));
	for (size_t i = outermost + 1; i-- > 0;) {
		if (i < outermost)
			MP_TRY(mp_sample_inlinee(&generator->profile->samples, *owner, mp_frame_location(&frames[i + 1]),
									 frames[i].function, owner));
		(*owner)->total = mp_saturating_add((*owner)->total, added_total);
		if (generator->program->has_probes && !(*owner)->checksum)
			(*owner)->checksum = mp_probe_descriptor_of(&generator->program->probes, frames[i].function)->checksum;
	}
	return NULL;
}

// Returns the duplication factor of the innermost frame.
static uint32_t keep_base_discriminators(struct generator *generator)
{
	struct mp_discriminator decoded = {0};
	for (size_t i = generator->frames.count; i-- > 0;) {
		struct mp_frame *frame = &generator->frames.items[i];
		decoded = mp_keep_base_discriminator(frame, generator->program->is_flow_sensitive);
	}
	return decoded.factor;
}

static struct mp_error *count_lines(struct generator *generator, const struct mp_stretch *stretch)
{
	const struct mp_code *code = &generator->program->code;
	struct mp_code_walk walk = {stretch->first, stretch->last};
	bool has_source = false;
	while (mp_code_walk_on(code, &walk)) {
		uint64_t end;
		MP_TRY(mp_program_frames(generator->program, walk.address, &generator->frames, &end));
		has_source |= walk.address == stretch->first && generator->frames.count;
		uint32_t factor = keep_base_discriminators(generator);
		uint64_t bytes = mp_code_walk_to(code, &walk, end).bytes;
		if (!generator->frames.count)
			continue;

		struct mp_sample_node *owner;
		MP_TRY(find_owner(generator, mp_saturating_multiply(stretch->count, bytes), &owner));
		MP_TRY(mp_sample_raise_count(owner, mp_frame_location(&generator->frames.items[0]),
									 mp_saturating_multiply(stretch->count, factor)));
	}
	mp_book_lines(generator->program, stretch, has_source);
	return NULL;
}

// The same as find_owner, with each record's node looked up once.
static struct mp_error *find_probe_owner(struct generator *generator, uint32_t id, uint64_t added_total,
										 struct mp_sample_node **owner)
{
	const struct mp_probe_record *record = &generator->program->probes.records.items[id];
	struct mp_sample_node **known = &generator->owner_of_record.items[id], *caller = NULL;
	if (record->site)
		MP_TRY(find_probe_owner(generator, record->parent, added_total, &caller));
	if (!*known) {
		struct mp_sample_location at = {record->site};
		MP_TRY(caller ? mp_sample_inlinee(&generator->profile->samples, caller, at, record->guid, known)
					  : mp_sample_function(generator->profile, record->guid, known));
		(*known)->checksum = record->checksum;
	}
	*owner = *known;
	(*owner)->total = mp_saturating_add((*owner)->total, added_total);
	return NULL;
}

static struct mp_error *count_probes(struct generator *generator, const struct mp_stretch *stretch)
{
	const struct mp_program *program = generator->program;
	struct mp_probe_run run = mp_probes_between(&program->probes, stretch->first, stretch->last);
	mp_book_probes(generator->program, stretch, run);
	MP_EACH(id, &run) {
		const struct mp_pseudo_probe *probe = &program->probes.probes.items[*id];
		if (!mp_code_at(&program->code, probe->address).size)
			continue;
		struct mp_sample_node *owner;
		MP_TRY(find_probe_owner(generator, probe->record, stretch->count, &owner));
		MP_TRY(mp_sample_add_count(owner, (struct mp_sample_location){probe->index, probe->discriminator},
								   stretch->count));
		if (probe->index == MP_ENTRY_PROBE)
			owner->head = mp_saturating_add(owner->head, stretch->count);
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
			MP_TRY(mp_program_callee(program, branch->to, &callee));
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
	MP_EACH(stretch, &generator->coverage.stretches)
		MP_TRY(generator->program->has_probes ? count_probes(generator, stretch) : count_lines(generator, stretch));
	return NULL;
}

static struct mp_error *take_call_frames(struct generator *generator, uint64_t address)
{
	struct mp_program *program = generator->program;
	generator->frames.count = 0;
	if (program->has_probes) {
		const struct mp_pseudo_probe *probe = mp_call_probe_at(&program->probes, address);
		return probe ? mp_probe_frames(&program->probes, probe, &generator->frames) : NULL;
	}
	uint64_t end;
	if (address == MP_EXTERNAL)
		MP_TRY(mp_program_frames_of(program, &generator->external, &generator->frames));
	else
		MP_TRY(mp_program_frames(program, address, &generator->frames, &end));
	keep_base_discriminators(generator);
	return NULL;
}

static struct mp_error *count_call(struct generator *generator, const struct mp_count *branch)
{
	uint64_t callee;
	MP_TRY(mp_program_callee(generator->program, branch->to, &callee));
	if (callee)
		MP_TRY(take_call_frames(generator, branch->from));
	mp_book_branch(generator->program, branch, callee && (generator->frames.count || !generator->program->has_probes));
	if (!callee)
		return NULL;
	struct mp_sample_node *node;
	if (generator->frames.count) {
		MP_TRY(find_owner(generator, 0, &node));
		MP_TRY(mp_sample_add_target(node, mp_frame_location(&generator->frames.items[0]), callee, branch->count));
	}
	if (generator->program->has_probes)
		return NULL; // the entry probe gave the head
	MP_TRY(mp_sample_function(generator->profile, callee, &node));
	node->head = mp_saturating_add(node->head, branch->count);
	return NULL;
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
	// An instruction that no timer interrupt hit may well have run.
	if (counters->kind != MP_ADDRESS_SAMPLES || input->options->fills_all_functions)
		MP_TRY(fill_with_zeros(&generator, ranges, input->options->fills_all_functions));
	MP_TRY(mp_coverage_flatten(&generator.coverage, ranges));
	MP_TRY(MP_RESIZE(&generator.owner_of_record, input->program->probes.records.count));
	MP_TRY(prepare_external_calls(&generator, counters));
	size_t tasks = generator.discarded ? 2 : 1;
	MP_TRY(mp_parallel_for(tasks, mp_thread_count(input->options->threads, tasks), count_ranges_or_find_external,
						   &generator));
	MP_EACH(branch, &counters->branches.list)
		MP_TRY(count_call(&generator, branch));

	MP_EACH(root, &profile->samples.roots) {
		raise_to_targets(*root, input->program->habits);
		if (input->options->updates_totals)
			mp_sample_recompute_total(*root);
	}
	return NULL;
}
