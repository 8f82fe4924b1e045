#include "binary/code/blocks.h"

struct cutter {
	const struct mp_code *code;
	struct mp_blocks *blocks;
	bool *is_wanted;          // by symbol
	mp_u64_vec targets;       // of all the jumps and calls
	size_t next_target;       // the first that is not behind the cutting
	mp_u64_vec way_addresses; // beside the ways: where each leads, or 0
};

static void cutter_deinit(struct cutter *cutter)
{
	free(cutter->is_wanted);
	MP_VEC_FREE(&cutter->targets);
	MP_VEC_FREE(&cutter->way_addresses);
}

// Of symbols with one address, the last stands for all.
static size_t symbol_of(const struct mp_code *code, uint64_t instruction)
{
	return mp_first_symbol_from(code->symbols, instruction + 1) - 1;
}

static struct mp_error *list_targets(struct cutter *cutter, size_t symbol)
{
	struct mp_code_reader reader = mp_read_symbol(cutter->code, symbol);
	while (mp_read_instruction(&reader))
		if (reader.target)
			MP_TRY(MP_PUSH(&cutter->targets, reader.target));
	return NULL;
}

static struct mp_error *want(struct cutter *cutter, uint64_t address)
{
	if (!mp_code_at(cutter->code, address).size)
		return NULL;
	size_t symbol = symbol_of(cutter->code, address);
	if (cutter->is_wanted[symbol])
		return NULL;
	cutter->is_wanted[symbol] = true;
	return list_targets(cutter, symbol);
}

static bool is_target(struct cutter *cutter, uint64_t address)
{
	const mp_u64_vec *targets = &cutter->targets;
	while (cutter->next_target < targets->count && targets->items[cutter->next_target] < address)
		cutter->next_target++;
	return cutter->next_target < targets->count && targets->items[cutter->next_target] == address;
}

// From the last instruction so far.
static struct mp_error *add_way(struct cutter *cutter, enum mp_way_kind kind, uint64_t target)
{
	struct mp_blocks *blocks = cutter->blocks;
	uint32_t from = (uint32_t)blocks->list.count - 1;
	MP_TRY(MP_PUSH(&blocks->ways, (struct mp_way){blocks->list.items[from].last, from, MP_NO_ID, kind}));
	return MP_PUSH(&cutter->way_addresses, target);
}

static struct mp_error *cut_symbol(struct cutter *cutter, size_t symbol)
{
	struct mp_blocks *blocks = cutter->blocks;
	struct mp_code_reader reader = mp_read_symbol(cutter->code, symbol);
	uint64_t start = reader.next;
	bool runs_on = false, has_branched = false; // the instruction before
	while (mp_read_instruction(&reader)) {
		bool is_entered = reader.address == start || is_target(cutter, reader.address);
		if (!runs_on && !is_entered && mp_is_at_padding(&reader))
			continue;
		if (!runs_on || has_branched || is_entered) {
			if (runs_on)
				MP_TRY(add_way(cutter, MP_FALLS_THROUGH, reader.address));
			MP_TRY(MP_PUSH(&blocks->list, (struct mp_block){reader.address, .starts_symbol = reader.address == start}));
		}
		struct mp_block *block = &blocks->list.items[blocks->list.count - 1];
		block->last = reader.address;
		block->instructions++;

		// A system call ends a block as a trap does, so that no way leads on from a trap.
		enum mp_flow flow = reader.instruction.flow;
		has_branched = flow != MP_FLOW_STRAIGHT && flow != MP_FLOW_CALL;
		runs_on = !has_branched || flow == MP_FLOW_CONDITIONAL;
		if (has_branched || reader.target)
			MP_TRY(add_way(cutter, has_branched ? MP_JUMPS : MP_CALLS, reader.target));
	}
	// What runs into the next symbol has mostly called a function that does not return.
	return runs_on ? add_way(cutter, MP_FALLS_THROUGH, 0) : NULL;
}

static void link_ways(struct cutter *cutter)
{
	struct mp_blocks *blocks = cutter->blocks;
	size_t kept = 0;
	for (size_t i = 0; i < blocks->ways.count; i++) {
		struct mp_way way = blocks->ways.items[i];
		uint64_t target = cutter->way_addresses.items[i];
		if (target)
			way.to = way.kind == MP_FALLS_THROUGH ? way.from + 1 : mp_block_at(blocks, target);
		if (way.kind != MP_CALLS || way.to != MP_NO_ID)
			blocks->ways.items[kept++] = way;
	}
	blocks->ways.count = kept;
}

struct mp_error *mp_find_blocks(struct mp_blocks *blocks, const struct mp_code *code, const mp_u64_vec *addresses)
{
	MP_AUTO(cutter) cutter = {code, blocks};
	MP_TRY(MP_ALLOCATE(&cutter.is_wanted, code->symbols->count));
	MP_EACH(address, addresses)
		MP_TRY(want(&cutter, *address));
	for (size_t i = 0, reached = cutter.targets.count; i < reached; i++)
		MP_TRY(want(&cutter, cutter.targets.items[i]));

	MP_SORT(&cutter.targets, mp_compare_u64);
	for (size_t symbol = 0; symbol < code->symbols->count; symbol++)
		if (cutter.is_wanted[symbol])
			MP_TRY(cut_symbol(&cutter, symbol));
	link_ways(&cutter);
	return NULL;
}

uint32_t mp_block_at(const struct mp_blocks *blocks, uint64_t address)
{
	size_t before = MP_COUNT_LEADING(block, &blocks->list, block->last < address);
	return before < blocks->list.count && blocks->list.items[before].first <= address ? (uint32_t)before : MP_NO_ID;
}

void mp_blocks_deinit(struct mp_blocks *blocks)
{
	MP_VEC_FREE(&blocks->list);
	MP_VEC_FREE(&blocks->ways);
}
