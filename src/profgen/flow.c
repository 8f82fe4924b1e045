#include "profgen/flow.h"

// The figures are those that came nearest to branch traces of five programs. None is critical.
enum { ROUNDS = 50 };
static const double TRUST = 0.015;        // in the samples of one instruction, beside 1 for a way in or out
static const double FIRST_SAMPLES = 0.1;  // that each block is lent at the start, since nothing cannot be scaled
static const double FIRST_UNKNOWN = 0.05; // the share of ways that the code does not show, where it shows some
static const double NEXT_TO_NOTHING = 1e-9;

struct leveller {
	const struct mp_blocks *blocks;
	struct mp_block_flow *of_blocks;
	double *of_ways;
	uint32_t *ways_in;                // by the block that they lead to
	uint32_t *in_starts, *out_starts; // by block, and one more: in `ways_in`, and among the ways
};

static void leveller_deinit(struct leveller *leveller)
{
	free(leveller->ways_in);
	free(leveller->in_starts);
	free(leveller->out_starts);
}

static struct mp_error *index_ways(struct leveller *leveller)
{
	const struct mp_blocks *blocks = leveller->blocks;
	MP_TRY(MP_ALLOCATE(&leveller->ways_in, blocks->ways.count));
	MP_TRY(MP_ALLOCATE(&leveller->in_starts, blocks->list.count + 1));
	MP_TRY(MP_ALLOCATE(&leveller->out_starts, blocks->list.count + 1));
	MP_EACH(way, &blocks->ways) {
		leveller->out_starts[way->from + 1]++;
		if (way->to != MP_NO_ID)
			leveller->in_starts[way->to]++;
	}
	for (size_t i = 0; i < blocks->list.count; i++) {
		leveller->out_starts[i + 1] += leveller->out_starts[i];
		leveller->in_starts[i + 1] += leveller->in_starts[i];
	}
	for (uint32_t i = (uint32_t)blocks->ways.count; i-- > 0;)
		if (blocks->ways.items[i].to != MP_NO_ID)
			leveller->ways_in[--leveller->in_starts[blocks->ways.items[i].to]] = i;
	return NULL;
}

static void guess(struct leveller *leveller)
{
	const struct mp_blocks *blocks = leveller->blocks;
	for (size_t i = 0; i < blocks->list.count; i++) {
		struct mp_block_flow *flow = &leveller->of_blocks[i];
		flow->count = (flow->samples + FIRST_SAMPLES) / blocks->list.items[i].instructions;
		// A function may be called through a pointer, and what no way leads to is a case of a switch or a handler.
		bool has_ways = leveller->in_starts[i] < leveller->in_starts[i + 1];
		if (blocks->list.items[i].starts_symbol || !has_ways)
			flow->unexplained = flow->count * (has_ways ? FIRST_UNKNOWN : 0.5);
	}
	for (size_t i = 0; i < blocks->ways.count; i++) {
		const struct mp_way *way = &blocks->ways.items[i];
		double from = leveller->of_blocks[way->from].count;
		double to = way->to == MP_NO_ID ? from : leveller->of_blocks[way->to].count;
		leveller->of_ways[i] = from * to / (from + to);
	}
}

static void level_block(struct leveller *leveller, uint32_t block)
{
	const struct mp_way *ways = leveller->blocks->ways.items;
	struct mp_block_flow *flow = &leveller->of_blocks[block];
	double *of_ways = leveller->of_ways;
	const uint32_t *first_in = leveller->ways_in + leveller->in_starts[block];
	const uint32_t *end_in = leveller->ways_in + leveller->in_starts[block + 1];
	uint32_t first_out = leveller->out_starts[block], end_out = leveller->out_starts[block + 1];

	double in = flow->unexplained, out = 0, witnesses = 2, inverses = 0;
	for (const uint32_t *way = first_in; way < end_in; way++)
		in += of_ways[*way];
	for (uint32_t way = first_out; way < end_out; way++) {
		if (ways[way].kind == MP_CALLS) {
			witnesses++;
			inverses += 1 / of_ways[way];
		} else {
			out += of_ways[way];
		}
	}
	// The mean is harmonic, since time overstates a count far more than it understates one.
	double witnessed = witnesses / (inverses + 1 / in + 1 / out);
	flow->count = (TRUST * flow->samples + witnesses * witnessed) /
					  (TRUST * leveller->blocks->list.items[block].instructions + witnesses) +
				  NEXT_TO_NOTHING;

	double in_scale = flow->count / in, out_scale = flow->count / out;
	flow->unexplained *= in_scale;
	for (const uint32_t *way = first_in; way < end_in; way++)
		of_ways[*way] = of_ways[*way] * in_scale + NEXT_TO_NOTHING;
	for (uint32_t way = first_out; way < end_out; way++) {
		if (ways[way].kind == MP_CALLS)
			of_ways[way] = flow->count;
		else if (ways[way].to != block)
			of_ways[way] = of_ways[way] * out_scale + NEXT_TO_NOTHING;
	}
}

struct mp_error *mp_level_flow(const struct mp_blocks *blocks, struct mp_block_flow *of_blocks, double *of_ways)
{
	MP_AUTO(leveller) leveller = {blocks, of_blocks, of_ways};
	MP_TRY(index_ways(&leveller));
	guess(&leveller);
	// Forwards and backwards by turns, so that what a block learns travels both ways.
	uint32_t count = (uint32_t)blocks->list.count;
	for (unsigned round = 0; round < ROUNDS; round++)
		for (uint32_t i = 0; i < count; i++)
			level_block(&leveller, round % 2 ? count - 1 - i : i);
	return NULL;
}
