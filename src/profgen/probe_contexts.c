// Context profiles by probes.
#include "profgen/booking.h"
#include "profgen/context_builder.h"
#include "profgen/probe_callers.h"

enum { CONTEXTS_AT_A_TIME = 256, REMEMBERED_PLACEMENTS = 1024, MANY_PROBES = 256 };

/** Where the probes of one record go while one address context is counted. */
struct placement {
	mp_stack_id context_plus_one;
	uint32_t record;
	uint32_t function; // folded code puts one record into several, with different tail calls leading there
	bool has_all_probes;
	struct mp_context *node;
};

struct generator {
	struct mp_context_builder *builder;
	const struct mp_program *program;
	struct mp_probe_callers callers;
	mp_stack_id context;
	struct mp_coverage coverage;
	mp_u32_vec frames;
	struct placement placements[REMEMBERED_PLACEMENTS]; // by record; a newcomer evicts
	struct mp_keys listed;                              // the placements of this context that have listed many probes
};

static void generator_deinit(struct generator *generator)
{
	mp_probe_callers_deinit(&generator->callers);
	mp_coverage_deinit(&generator->coverage);
	MP_VEC_FREE(&generator->frames);
	mp_keys_deinit(&generator->listed);
}

static struct mp_sample_location location_of(const struct mp_pseudo_probe *probe)
{
	return (struct mp_sample_location){probe->index, probe->discriminator};
}

static struct mp_error *place(struct generator *generator, const struct mp_pseudo_probe *probe,
							  struct placement **placement)
{
	const struct mp_function_range *range = mp_range_at(&generator->program->regions, probe->address);
	struct placement wanted = {generator->context + 1, probe->record, range ? range->function : MP_NO_ID};
	struct placement *known = *placement = &generator->placements[probe->record % REMEMBERED_PLACEMENTS];
	if (known->context_plus_one == wanted.context_plus_one && known->record == wanted.record &&
		known->function == wanted.function)
		return NULL;

	MP_TRY(mp_find_probe_callers(&generator->callers, generator->context, probe->record, wanted.function,
								 &generator->frames));
	MP_TRY(mp_builder_find(generator->builder, &generator->callers.code->pool, &generator->frames,
						   generator->program->probes.records.items[probe->record].guid, &wanted.node));
	*known = wanted;
	return NULL;
}

// The context is locked.
static struct mp_error *add_to_total(struct generator *generator, struct mp_context *context,
									 const struct mp_probe_record *record, uint64_t count)
{
	MP_TRY(mp_context_give_samples(&generator->builder->samples, context));
	context->samples->checksum = record->checksum;
	if (record->parent != MP_NO_ID)
		context->samples->attributes |= MP_WAS_INLINED;
	context->samples->total = mp_saturating_add(context->samples->total, count);
	return NULL;
}

// In a copy of a function that ran, the probes that get no count are known not to have run.
static struct mp_error *list_all_probes(struct mp_samples *samples, struct mp_sample_node *node,
										const struct mp_pseudo_probe *probes, size_t count)
{
	uint32_t highest_index = 0;
	for (size_t i = 0; i < count; i++)
		highest_index = MP_MAX(highest_index, probes[i].index);
	MP_TRY(mp_sample_table_reserve(&samples->pool, &node->records, MP_MIN(count, highest_index)));
	for (size_t i = 0; i < count; i++)
		MP_TRY(mp_sample_add_count(samples, node, location_of(&probes[i]), 0));
	return NULL;
}

// The inlinees of a huge function evict its placement again and again. Listing its probes each time would be quadratic.
static struct mp_error *recall_listing(struct generator *generator, struct placement *placement)
{
	size_t known = generator->listed.list.count;
	uint32_t id;
	MP_TRY(mp_keys_add(&generator->listed, (uint64_t)placement->record << 32 | placement->function, &id));
	placement->has_all_probes = id < known;
	return NULL;
}

static struct mp_error *count_in_place(struct generator *generator, struct placement *placement,
									   const struct mp_pseudo_probe *probe, uint64_t count)
{
	const struct mp_pseudo_probes *probes = &generator->program->probes;
	const struct mp_probe_record *record = &probes->records.items[probe->record];
	struct mp_samples *samples = &generator->builder->samples;
	MP_LOCK_CONTEXT(placement->node);
	MP_TRY(add_to_total(generator, placement->node, record, count));
	struct mp_sample_node *node = placement->node->samples;
	if (!placement->has_all_probes && record->probe_count >= MANY_PROBES)
		MP_TRY(recall_listing(generator, placement));
	if (!placement->has_all_probes)
		MP_TRY(list_all_probes(samples, node, &probes->probes.items[record->first_probe], record->probe_count));
	placement->has_all_probes = true;
	if (probe->index == MP_ENTRY_PROBE)
		node->head = mp_saturating_add(node->head, count);
	return mp_sample_add_count(samples, node, location_of(probe), count);
}

static struct mp_error *count_block(struct generator *generator, const struct mp_pseudo_probe *probe, uint64_t count)
{
	const struct mp_probe_record *records = generator->program->probes.records.items;
	struct placement *placement;
	MP_TRY(place(generator, probe, &placement));
	MP_TRY(count_in_place(generator, placement, probe, count));
	struct mp_context *node = placement->node;
	if (probe->index != MP_ENTRY_PROBE || records[probe->record].parent == MP_NO_ID || mp_context_is_base(node))
		return NULL;
	MP_LOCK_CONTEXT(node->parent);
	MP_TRY(mp_count_inlined_call(generator->builder, node, count));
	node->parent->samples->checksum = records[records[probe->record].parent].checksum;
	return NULL;
}

static struct mp_error *count_ranges(struct generator *generator, struct mp_counts ranges)
{
	const struct mp_program *program = generator->program;
	MP_TRY(mp_coverage_flatten(&generator->coverage, ranges));
	MP_EACH(stretch, &generator->coverage.stretches) {
		struct mp_probe_run run = mp_probes_between(&program->probes, stretch->first, stretch->last);
		mp_book_probes(&generator->builder->books, program, stretch, run);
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
	const struct mp_program *program = generator->program;
	struct mp_samples *samples = &generator->builder->samples;
	const struct mp_pseudo_probe *probe = mp_call_probe_at(&program->probes, branch->from);
	mp_book_branch(&generator->builder->books, program, branch, probe);
	if (!probe)
		return NULL;
	uint64_t callee = mp_program_callee(program, branch->to);
	struct placement *placement;
	MP_TRY(place(generator, probe, &placement));
	MP_LOCK_CONTEXT(placement->node);
	MP_TRY(add_to_total(generator, placement->node, &program->probes.records.items[probe->record], branch->count));
	struct mp_sample_node *node = placement->node->samples;
	MP_TRY(mp_sample_add_count(samples, node, (struct mp_sample_location){probe->index, 0}, branch->count));
	return callee ? mp_sample_add_target(samples, node, location_of(probe), callee, branch->count) : NULL;
}

static struct mp_error *count_contexts(struct mp_context_builder *builder, const void *argument)
{
	const struct mp_probed_code *code = argument;
	const struct mp_counters *counters = code->input->counters;
	MP_AUTO(generator) generator = {builder, code->input->program, {code, {&code->tail_calls}, MP_NO_ID}};
	for (size_t id; mp_builder_take_item(builder, &id);) {
		generator.context = (mp_stack_id)id;
		mp_keys_clear(&generator.listed);
		struct mp_counts branches = mp_counts_of(&counters->branches, generator.context);
		MP_TRY(count_ranges(&generator, mp_counts_of(&counters->ranges, generator.context)));
		MP_EACH(branch, &branches)
			MP_TRY(count_call(&generator, branch));
	}
	return NULL;
}

struct mp_error *mp_generate_probe_contexts(struct mp_context_tree *tree, const struct mp_generator_input *input)
{
	MP_AUTO(mp_probed_code) code = {0};
	MP_TRY(mp_probed_code_init(&code, input));
	return mp_build_contexts(tree, input, mp_stack_count(&input->counters->contexts), CONTEXTS_AT_A_TIME,
							 count_contexts, &code);
}
