#include "binary/code/blocks.h"

#include "binary/code/switches.h"

struct cutter {
	const struct mp_code *code;
	struct mp_blocks *blocks;
	struct mp_counts pointer_calls;
	bool *is_wanted;    // by symbol
	mp_u64_vec targets; // of all jumps and calls
	mp_case_vec cases;
	size_t next_target, next_case; // both lists are sorted before the cutting, which meets them in order
	mp_u64_vec way_targets;        // beside the ways; 0 for none
};

static void cutter_deinit(struct cutter *cutter)
{
	free(cutter->is_wanted);
	MP_VEC_FREE(&cutter->targets);
	MP_VEC_FREE(&cutter->cases);
	MP_VEC_FREE(&cutter->way_targets);
}

static struct mp_error *want(struct cutter *cutter, uint64_t address)
{
	if (!mp_code_at(cutter->code, address).size)
		return NULL;
	size_t symbol = mp_symbol_around(cutter->code->symbols, address);
	if (cutter->is_wanted[symbol])
		return NULL;
	cutter->is_wanted[symbol] = true;
	bool may_switch = false;
	for (struct mp_code_reader reader = mp_read_symbol(cutter->code, symbol); mp_read_instruction(&reader);) {
		may_switch |= reader.instruction.flow == MP_FLOW_INDIRECT_JUMP;
		if (reader.target)
			MP_TRY(MP_PUSH(&cutter->targets, reader.target));
	}
	return may_switch ? mp_list_cases(cutter->code, symbol, &cutter->cases) : NULL;
}

static int compare_cases(const void *a, const void *b)
{
	const struct mp_case *first = a, *second = b;
	return first->jump != second->jump ? MP_ORDER(first->jump, second->jump) : MP_ORDER(first->target, second->target);
}

static bool is_target(struct cutter *cutter, uint64_t address)
{
	const mp_u64_vec *targets = &cutter->targets;
	while (cutter->next_target < targets->count && targets->items[cutter->next_target] < address)
		cutter->next_target++;
	return cutter->next_target < targets->count && targets->items[cutter->next_target] == address;
}

// From the last instruction so far.
static struct mp_error *add_way(struct cutter *cutter, enum mp_way_kind kind, uint64_t target, float share)
{
	struct mp_blocks *blocks = cutter->blocks;
	uint32_t from = (uint32_t)blocks->list.count - 1;
	MP_TRY(MP_PUSH(&blocks->ways, (struct mp_way){blocks->list.items[from].last, from, MP_NO_ID, kind, share}));
	return MP_PUSH(&cutter->way_targets, target);
}

static struct mp_error *add_cases(struct cutter *cutter, uint64_t jump)
{
	const mp_case_vec *cases = &cutter->cases;
	uint64_t last = 0;
	for (; cutter->next_case < cases->count && cases->items[cutter->next_case].jump <= jump; cutter->next_case++) {
		uint64_t target = cases->items[cutter->next_case].target;
		if (target != last)
			MP_TRY(add_way(cutter, MP_JUMPS, target, 1));
		last = target;
	}
	return add_way(cutter, MP_JUMPS, 0, last ? MP_UNKNOWN_SHARE : 1);
}

static struct mp_error *add_pointer_calls(struct cutter *cutter, uint64_t call)
{
	const struct mp_counts *seen = &cutter->pointer_calls;
	size_t first = MP_COUNT_LEADING(count, seen, count->from < call), end = first;
	float sum = 0;
	for (; end < seen->count && seen->items[end].from == call; end++)
		sum += (float)seen->items[end].count;
	if (sum == 0)
		return NULL;
	for (size_t i = first; i < end; i++)
		MP_TRY(add_way(cutter, MP_CALLS, seen->items[i].to, (float)seen->items[i].count / sum));
	return add_way(cutter, MP_CALLS, 0, MP_UNKNOWN_SHARE);
}

static struct mp_error *add_branch(struct cutter *cutter, const struct mp_code_reader *reader)
{
	switch (reader->instruction.flow) {
	case MP_FLOW_STRAIGHT:
		return NULL;
	case MP_FLOW_CALL:
		return reader->target ? add_way(cutter, MP_CALLS, reader->target, 1)
							  : add_pointer_calls(cutter, reader->address);
	case MP_FLOW_INDIRECT_JUMP:
		return add_cases(cutter, reader->address);
	default:
		return add_way(cutter, MP_JUMPS, reader->target, 1);
	}
}

static struct mp_error *cut_symbol(struct cutter *cutter, size_t symbol)
{
	struct mp_blocks *blocks = cutter->blocks;
	struct mp_code_reader reader = mp_read_symbol(cutter->code, symbol);
	uint64_t start = reader.next;
	bool runs_on = false, has_branched = false; // the instruction before
	while (mp_read_instruction(&reader)) {
		bool is_entered = reader.address == start || is_target(cutter, reader.address);
		if (!runs_on && !is_entered && mp_is_padding(cutter->code->image->machine, reader.bytes, reader.instruction))
			continue;
		if (!runs_on || has_branched || is_entered) {
			if (runs_on)
				MP_TRY(add_way(cutter, MP_FALLS_THROUGH, reader.address, 1));
			MP_TRY(MP_PUSH(&blocks->list,
						   (struct mp_basic_block){reader.address, .starts_symbol = reader.address == start}));
		}
		struct mp_basic_block *block = &blocks->list.items[blocks->list.count - 1];
		block->last = reader.address;
		block->instructions++;
		MP_TRY(add_branch(cutter, &reader));

		// A system call counts as a trap, from which no way leads on.
		enum mp_flow flow = reader.instruction.flow;
		has_branched = flow != MP_FLOW_STRAIGHT && flow != MP_FLOW_CALL;
		runs_on = !has_branched || flow == MP_FLOW_CONDITIONAL;
	}
	// What runs into the next symbol has mostly called a function that does not return.
	return runs_on ? add_way(cutter, MP_FALLS_THROUGH, 0, 1) : NULL;
}

static void link_ways(struct cutter *cutter)
{
	struct mp_blocks *blocks = cutter->blocks;
	size_t kept = 0;
	for (size_t i = 0; i < blocks->ways.count; i++) {
		struct mp_way way = blocks->ways.items[i];
		uint64_t target = cutter->way_targets.items[i];
		if (target)
			way.to = way.kind == MP_FALLS_THROUGH ? way.from + 1 : mp_block_at(blocks, target);
		// A direct call of another binary says nothing of the caller.
		if (way.kind != MP_CALLS || way.to != MP_NO_ID || !target)
			blocks->ways.items[kept++] = way;
	}
	blocks->ways.count = kept;
}

struct mp_error *mp_find_blocks(struct mp_blocks *blocks, const struct mp_code *code, struct mp_counts samples,
								struct mp_counts pointer_calls)
{
	MP_AUTO(cutter) cutter = {code, blocks, pointer_calls};
	MP_TRY(MP_ALLOCATE(&cutter.is_wanted, code->symbols->count));
	MP_EACH(sample, &samples)
		MP_TRY(want(&cutter, sample->from));
	MP_EACH(call, &pointer_calls) {
		MP_TRY(want(&cutter, call->from));
		MP_TRY(want(&cutter, call->to));
	}
	for (size_t i = 0, reached = cutter.targets.count; i < reached; i++)
		MP_TRY(want(&cutter, cutter.targets.items[i]));

	MP_EACH(known, &cutter.cases)
		MP_TRY(MP_PUSH(&cutter.targets, known->target));
	MP_SORT(&cutter.targets, mp_compare_u64);
	MP_SORT(&cutter.cases, compare_cases);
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
