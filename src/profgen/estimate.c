#include "profgen/estimate.h"

#include "model/sample/counts.h"
#include "profgen/flow.h"

// The count of a block with one sample on each instruction. A sample then adds about as much to a profile as one with a
// branch stack does, so the same density is enough.
static const double COUNTS_PER_SAMPLE = 100;

struct estimator {
	struct mp_counters *counters;
	const struct mp_code *code;
	struct mp_blocks blocks;
	struct mp_block_flow *of_blocks;
	double *of_ways;
};

static void estimator_deinit(struct estimator *estimator)
{
	mp_blocks_deinit(&estimator->blocks);
	free(estimator->of_blocks);
	free(estimator->of_ways);
}

static struct mp_error *add_count(struct mp_count_table *table, uint64_t from, uint64_t to, double flow)
{
	double count = flow * COUNTS_PER_SAMPLE + 0.5;
	if (count >= 0x1p64)
		return mp_too_many_samples();
	return count < 1 ? NULL : mp_count_table_add(table, (struct mp_count){from, to, (uint64_t)count});
}

// What was seen has run, however little that fits its neighbours.
static double count_of(const struct mp_block_flow *flow)
{
	return flow->samples > 0 ? MP_MAX(flow->count, 1 / COUNTS_PER_SAMPLE) : flow->count;
}

static struct mp_error *level(struct estimator *estimator, const struct mp_counters *sampled)
{
	struct mp_counts samples = {sampled->ranges.list.items, sampled->ranges.list.count};
	struct mp_counts pointer_calls = {sampled->branches.list.items, sampled->branches.list.count};
	MP_TRY(mp_find_blocks(&estimator->blocks, estimator->code, samples, pointer_calls));
	MP_TRY(MP_ALLOCATE(&estimator->of_blocks, estimator->blocks.list.count));
	MP_TRY(MP_ALLOCATE(&estimator->of_ways, estimator->blocks.ways.count));
	MP_EACH(sample, &samples) {
		uint32_t block = mp_block_at(&estimator->blocks, sample->from);
		if (block != MP_NO_ID)
			estimator->of_blocks[block].samples += (double)sample->count;
		else // it looks like padding, and yet it ran
			MP_TRY(add_count(&estimator->counters->ranges, sample->from, sample->to, (double)sample->count));
	}
	return mp_level_flow(&estimator->blocks, estimator->of_blocks, estimator->of_ways);
}

static struct mp_error *add_blocks(struct estimator *estimator)
{
	struct mp_counters *counters = estimator->counters;
	for (size_t i = 0; i < estimator->blocks.list.count; i++) {
		const struct mp_basic_block *block = &estimator->blocks.list.items[i];
		MP_TRY(add_count(&counters->ranges, block->first, block->last, count_of(&estimator->of_blocks[i])));
		if (block->starts_symbol)
			MP_TRY(add_count(&counters->branches, MP_EXTERNAL, block->first, estimator->of_blocks[i].unexplained));
	}
	return NULL;
}

static struct mp_error *add_ways(struct estimator *estimator, bool wants_every_way)
{
	struct mp_counters *counters = estimator->counters;
	for (size_t i = 0; i < estimator->blocks.ways.count; i++) {
		const struct mp_way *way = &estimator->blocks.ways.items[i];
		const struct mp_basic_block *to = way->to == MP_NO_ID ? NULL : &estimator->blocks.list.items[way->to];
		if (!to || !(to->starts_symbol || wants_every_way))
			continue;
		bool is_certain = way->kind == MP_CALLS && mp_code_target(estimator->code, way->address);
		MP_TRY(add_count(way->kind == MP_FALLS_THROUGH ? &counters->ranges : &counters->branches, way->address,
						 to->first, is_certain ? count_of(&estimator->of_blocks[way->from]) : estimator->of_ways[i]));
	}
	return NULL;
}

struct mp_error *mp_estimate_counters(struct mp_counters *counters, const struct mp_code *code,
									  const struct mp_counters *sampled, bool wants_every_way)
{
	MP_AUTO(estimator) estimator = {counters, code};
	mp_stack_id context;
	MP_TRY(mp_counters_add_context(counters, NULL, 0, false, &context));
	MP_TRY(level(&estimator, sampled));
	MP_TRY(add_blocks(&estimator));
	MP_TRY(add_ways(&estimator, wants_every_way));
	return mp_counters_finish(counters);
}
