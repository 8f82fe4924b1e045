// The basic blocks of some of a binary's code, and the ways from one to another.
#ifndef MP_BINARY_CODE_BLOCKS_H
#define MP_BINARY_CODE_BLOCKS_H

#include "binary/code/code.h"
#include "model/sample/counters.h"

/** Instructions that run together. A call does not end a block. */
struct mp_basic_block {
	uint64_t first, last;
	uint32_t instructions;
	bool starts_symbol;
};

enum mp_way_kind { MP_FALLS_THROUGH, MP_JUMPS, MP_CALLS };

/** Every block has a way out other than a call. An indirect jump, and an indirect call with known callees, also have a
 * way to no block, for the targets that are unknown. */
struct mp_way {
	uint64_t address;  // of the instruction that takes it
	uint32_t from, to; // blocks; `to` is MP_NO_ID for a return, and for code that is in no block
	enum mp_way_kind kind;
	float share; // of its instruction's runs, as far as anything speaks for or against it; otherwise 1
};

/** The padding between blocks is in none. */
struct mp_blocks {
	MP_VEC(struct mp_basic_block) list; // by address
	MP_VEC(struct mp_way) ways;         // by address, and of one instruction the calls first
};

/** The share of targets or callers that are unknown, where some are known. */
#define MP_UNKNOWN_SHARE 0.05F

/** Fills empty blocks. They cover the code of each symbol that has a sample or an end of one of the `pointer_calls`,
 * and of each that such code calls or jumps to. */
MP_MUST_USE struct mp_error *mp_find_blocks(struct mp_blocks *blocks, const struct mp_code *code,
											struct mp_counts samples, struct mp_counts pointer_calls);
/** The block that has the instruction at `address`, or MP_NO_ID. */
uint32_t mp_block_at(const struct mp_blocks *blocks, uint64_t address);
void mp_blocks_deinit(struct mp_blocks *blocks);

#endif
