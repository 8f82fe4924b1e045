// Context profiles by probes.
#include "profgen/booking.h"
#include "profgen/context_path.h"
#include "profgen/coverage.h"
#include "profgen/probe_callers.h"

/** Where the probes of one record go while one address context is counted. */
struct placement {
	mp_stack_id context_plus_one;
	uint32_t function; // folded code puts one record into several, with different tail calls leading there
	struct mp_context *node;
	bool has_all_probes;
};

struct generator {
	struct mp_context_tree *tree;
	struct mp_program *program;
	mp_stack_id context;
	struct placement *placements; // by record
	struct mp_probe_callers callers;
	struct mp_context_path path;
	struct mp_coverage coverage;
	mp_u32_vec frames;
};

static void generator_deinit(struct generator *generator)
{
	free(generator->placements);
	mp_probe_callers_deinit(&generator->callers);
	mp_context_path_deinit(&generator->path);
	mp_coverage_deinit(&generator->coverage);
	MP_VEC_FREE(&generator->frames);
}

static struct mp_sample_location location_of(const struct mp_pseudo_probe *probe)
{
	return (struct mp_sample_location){probe->index, probe->discriminator};
}

static struct mp_error *place(struct generator *generator, const struct mp_pseudo_probe *probe,
							  struct placement **placement)
{
	struct mp_probed_address facts;
	MP_TRY(mp_probed_address_cached(&generator->callers, probe->address, &facts));
	*placement = &generator->placements[probe->record];
	if ((*placement)->context_plus_one == generator->context + 1 && (*placement)->function == facts.function)
		return NULL;

	const struct mp_probe_record *record = &generator->program->probes.records.items[probe->record];
	struct mp_context *node;
	MP_TRY(mp_find_probe_callers(&generator->callers, generator->context, probe, facts.function, &generator->frames));
	MP_TRY(mp_context_path_find(&generator->path, &generator->frames, record->guid, &node));
	node->samples->checksum = record->checksum;
	if (record->parent != MP_NO_ID)
		node->samples->attributes |= MP_WAS_INLINED;
	**placement = (struct placement){generator->context + 1, facts.function, node};
	return NULL;
}

// In a copy of a function that ran, the probes that get no count are known not to have run.
static struct mp_error *list_all_probes(struct mp_sample_node *node, const struct mp_pseudo_probe *probes, size_t count)
{
	uint32_t highest_index = 0;
	for (size_t i = 0; i < count; i++)
		highest_index = MP_MAX(highest_index, probes[i].index);
	MP_TRY(mp_sample_table_reserve(&node->records, MP_MIN(count, highest_index)));
	for (size_t i = 0; i < count; i++)
		MP_TRY(mp_sample_add_count(node, location_of(&probes[i]), 0));
	return NULL;
}

static struct mp_error *count_block(struct generator *generator, const struct mp_pseudo_probe *probe, uint64_t count)
{
	const struct mp_pseudo_probes *probes = &generator->program->probes;
	const struct mp_probe_record *record = &probes->records.items[probe->record];
	struct placement *placement;
	MP_TRY(place(generator, probe, &placement));
	struct mp_context *node = placement->node;
	if (!placement->has_all_probes)
		MP_TRY(list_all_probes(node->samples, &probes->probes.items[record->first_probe], record->probe_count));
	placement->has_all_probes = true;

	MP_TRY(mp_sample_add_count(node->samples, location_of(probe), count));
	node->samples->total = mp_saturating_add(node->samples->total, count);
	if (probe->index != MP_ENTRY_PROBE)
		return NULL;
	node->samples->head = mp_saturating_add(node->samples->head, count);
	if (record->parent == MP_NO_ID || mp_context_is_base(node))
		return NULL;
	MP_TRY(mp_context_count_inlined_call(generator->tree, node, count));
	node->parent->samples->checksum = probes->records.items[record->parent].checksum;
	return NULL;
}

static struct mp_error *count_ranges(struct generator *generator, struct mp_counts ranges)
{
	struct mp_program *program = generator->program;
	MP_TRY(mp_coverage_flatten(&generator->coverage, ranges));
	MP_EACH(stretch, &generator->coverage.stretches) {
		struct mp_probe_run run = mp_probes_between(&program->probes, stretch->first, stretch->last);
		mp_book_probes(program, stretch, run);
		MP_EACH(id, &run) {
			const struct mp_pseudo_probe *probe = &program->probes.probes.items[*id];
			if (stretch->count && !probe->is_call && mp_code_at(&program->code, probe->address).size)
				MP_TRY(count_block(generator, probe, stretch->count));
		}
	}
	return NULL;
}

static struct mp_error *count_call(struct generator *generator, const struct mp_count *branch)
{
	struct mp_probed_address facts;
	MP_TRY(mp_probed_address_cached(&generator->callers, branch->from, &facts));
	const struct mp_pseudo_probe *probe = facts.call_probe;
	mp_book_branch(generator->program, branch, probe);
	if (!probe)
		return NULL;
	struct placement *placement;
	MP_TRY(place(generator, probe, &placement));
	struct mp_sample_node *samples = placement->node->samples;
	MP_TRY(mp_sample_add_count(samples, (struct mp_sample_location){probe->index, 0}, branch->count));
	samples->total = mp_saturating_add(samples->total, branch->count);
	uint64_t callee;
	MP_TRY(mp_program_callee(generator->program, branch->to, &callee));
	return callee ? mp_sample_add_target(samples, location_of(probe), callee, branch->count) : NULL;
}

struct mp_error *mp_generate_probe_contexts(struct mp_context_tree *tree, const struct mp_generator_input *input)
{
	const struct mp_counters *counters = input->counters;
	MP_AUTO(generator) generator = {tree, input->program, .path = {tree, &input->program->stacks}};
	MP_TRY(MP_ALLOCATE(&generator.placements, input->program->probes.records.count));
	MP_TRY(mp_probe_callers_init(&generator.callers, input));
	for (; generator.context < mp_stack_count(&counters->contexts); generator.context++) {
		struct mp_counts branches = mp_counts_of(&counters->branches, generator.context);
		MP_TRY(count_ranges(&generator, mp_counts_of(&counters->ranges, generator.context)));
		MP_EACH(branch, &branches)
			MP_TRY(count_call(&generator, branch));
	}
	return NULL;
}
