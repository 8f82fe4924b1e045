#include "profgen/estimate.h"

#include "model/sample/counts.h"
#include "profgen/flow.h"

// The count of a block with one sample on each instruction. A sample then adds about as much to a profile as one with
// a branch stack does, so the same density is enough.
enum { COUNTS_PER_SAMPLE = 100 };

static struct mp_error *add_count(struct mp_count_table *table, uint64_t from, uint64_t to, double flow)
{
	double count = flow * COUNTS_PER_SAMPLE + 0.5;
	if (count >= 0x1p64)
		return mp_too_many_samples();
	return count < 1 ? NULL : MP_PUSH(&table->list, (struct mp_count){from, to, (uint64_t)count});
}

// What was seen has run, however little that fits its neighbours.
static double count_of(const struct mp_block_flow *flow)
{
	return flow->samples > 0 ? MP_MAX(flow->count, 1.0 / COUNTS_PER_SAMPLE) : flow->count;
}

static struct mp_error *find_blocks(struct mp_blocks *blocks, const struct mp_code *code, struct mp_counts samples)
{
	MP_AUTO_FREE mp_u64_vec addresses = {0};
	MP_EACH(sample, &samples)
		MP_TRY(MP_PUSH(&addresses, sample->from));
	return mp_find_blocks(blocks, code, &addresses);
}

struct mp_error *mp_estimate_counters(struct mp_counters *counters, const struct mp_code *code,
									  struct mp_counts samples, bool wants_every_way)
{
	MP_AUTO(mp_blocks) blocks = {0};
	MP_AUTO_FREE struct mp_block_flow *of_blocks = NULL;
	MP_AUTO_FREE double *of_ways = NULL;
	MP_TRY(find_blocks(&blocks, code, samples));
	MP_TRY(MP_ALLOCATE(&of_blocks, blocks.list.count));
	MP_TRY(MP_ALLOCATE(&of_ways, blocks.ways.count));
	MP_EACH(sample, &samples) {
		uint32_t block = mp_block_at(&blocks, sample->from);
		if (block == MP_NO_ID) // it looks like padding, and yet it ran
			MP_TRY(add_count(&counters->ranges, sample->from, sample->to, (double)sample->count));
		else
			of_blocks[block].samples += (double)sample->count;
	}
	MP_TRY(mp_level_flow(&blocks, of_blocks, of_ways));

	for (size_t i = 0; i < blocks.list.count; i++) {
		const struct mp_block *block = &blocks.list.items[i];
		MP_TRY(add_count(&counters->ranges, block->first, block->last, count_of(&of_blocks[i])));
		if (block->starts_symbol)
			MP_TRY(add_count(&counters->branches, MP_EXTERNAL, block->first, of_blocks[i].unexplained));
	}
	for (size_t i = 0; i < blocks.ways.count; i++) {
		const struct mp_way *way = &blocks.ways.items[i];
		if (way->to == MP_NO_ID || !(blocks.list.items[way->to].starts_symbol || wants_every_way))
			continue;
		bool is_range = wants_every_way && way->kind == MP_FALLS_THROUGH;
		double most = count_of(&of_blocks[way->from]);
		MP_TRY(add_count(is_range ? &counters->ranges : &counters->branches, way->address,
						 blocks.list.items[way->to].first, way->kind == MP_CALLS ? most : MP_MIN(of_ways[i], most)));
	}
	mp_stack_id context;
	MP_TRY(mp_counters_add_context(counters, NULL, 0, false, &context));
	return mp_counters_finish(counters);
}
