#include "profgen/flow.h"

// These came nearest to the branch traces of five programs. Half or twice as much changes little.
enum { ROUNDS = 50 };
static const double TRUST = 0.01; // in the samples of one instruction, where the ways in have 1
// Nothing cannot be scaled, so each block starts with this much more than its samples.
static const double LENT_SAMPLES = 0.1;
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
		flow->count = (flow->samples + LENT_SAMPLES) / blocks->list.items[i].instructions;
		// No known way leads to a handler of exceptions, and any function may be called from unknown places.
		if (leveller->in_starts[i] == leveller->in_starts[i + 1])
			flow->unexplained = flow->count;
		else if (blocks->list.items[i].starts_symbol)
			flow->unexplained = flow->count * MP_UNKNOWN_SHARE;
	}
	for (size_t i = 0; i < blocks->ways.count; i++) {
		const struct mp_way *way = &blocks->ways.items[i];
		double from = leveller->of_blocks[way->from].count;
		double to = way->to == MP_NO_ID ? from : leveller->of_blocks[way->to].count;
		leveller->of_ways[i] = way->share * from * to / (from + to) + NEXT_TO_NOTHING;
	}
}

// Ways of which each run of a block takes one: its ways out, or those of one of its calls.
struct choice {
	uint32_t first, end;
	double sum;
};

static inline bool next_choice(const struct leveller *leveller, uint32_t end, struct choice *choice)
{
	if (choice->end == end)
		return false;
	const struct mp_way *ways = leveller->blocks->ways.items, *first = &ways[choice->end];
	*choice = (struct choice){choice->end, choice->end};
	do
		choice->sum += leveller->of_ways[choice->end++];
	while (choice->end < end && (first->kind != MP_CALLS ||
								 (ways[choice->end].kind == MP_CALLS && ways[choice->end].address == first->address)));
	return true;
}

static void level_block(struct leveller *leveller, uint32_t block)
{
	struct mp_block_flow *flow = &leveller->of_blocks[block];
	double *of_ways = leveller->of_ways;
	const uint32_t *first_in = leveller->ways_in + leveller->in_starts[block];
	const uint32_t *end_in = leveller->ways_in + leveller->in_starts[block + 1];
	uint32_t first_out = leveller->out_starts[block], end_out = leveller->out_starts[block + 1];

	double in = flow->unexplained;
	for (const uint32_t *way = first_in; way < end_in; way++)
		in += of_ways[*way];
	// Their mean is harmonic, since time can overstate a count far more than it can understate one.
	double witnesses = 1, inverses = 1 / in;
	for (struct choice choice = {.end = first_out}; next_choice(leveller, end_out, &choice); witnesses++)
		inverses += 1 / choice.sum;
	double weights = TRUST * leveller->blocks->list.items[block].instructions + witnesses;
	flow->count = (TRUST * flow->samples + witnesses * witnesses / inverses) / weights + NEXT_TO_NOTHING;

	double scale = flow->count / in;
	flow->unexplained *= scale;
	for (const uint32_t *way = first_in; way < end_in; way++)
		of_ways[*way] = of_ways[*way] * scale + NEXT_TO_NOTHING;
	for (struct choice choice = {.end = first_out}; next_choice(leveller, end_out, &choice);) {
		scale = flow->count / choice.sum;
		for (uint32_t way = choice.first; way < choice.end; way++)
			of_ways[way] = of_ways[way] * scale + NEXT_TO_NOTHING;
	}
}

// A block with no sample that ends with no more than it was lent has nothing to speak for it.
static void take_back_loans(struct leveller *leveller)
{
	const struct mp_blocks *blocks = leveller->blocks;
	struct mp_block_flow *of_blocks = leveller->of_blocks;
	for (size_t i = 0; i < blocks->list.count; i++)
		if (of_blocks[i].samples == 0 && of_blocks[i].count * blocks->list.items[i].instructions <= LENT_SAMPLES)
			of_blocks[i].count = of_blocks[i].unexplained = 0;
	for (size_t i = 0; i < blocks->ways.count; i++) {
		const struct mp_way *way = &blocks->ways.items[i];
		bool is_dead_end = way->to != MP_NO_ID && of_blocks[way->to].count == 0;
		leveller->of_ways[i] = is_dead_end ? 0 : MP_MIN(leveller->of_ways[i], of_blocks[way->from].count);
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
	take_back_loans(&leveller);
	return NULL;
}
