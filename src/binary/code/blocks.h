// The basic blocks of some of a binary's code, and the ways from one to another that its instructions show.
#ifndef MP_BINARY_CODE_BLOCKS_H
#define MP_BINARY_CODE_BLOCKS_H

#include "binary/code/code.h"

/** Instructions that run together. A call does not end a block. */
struct mp_block {
	uint64_t first, last;
	uint32_t instructions;
	bool starts_symbol;
};

enum mp_way_kind { MP_FALLS_THROUGH, MP_JUMPS, MP_CALLS };

/** Every block has a way out other than a call. */
struct mp_way {
	uint64_t address;  // of the instruction that takes it
	uint32_t from, to; // blocks; `to` is MP_NO_ID for a return, an indirect jump, or code that is in no block
	enum mp_way_kind kind;
};

/** Tables of jumps are not read. So the case of a switch starts a block only where the code before it cannot run on
 * into it, and no way leads there. The padding between blocks is in none. */
struct mp_blocks {
	MP_VEC(struct mp_block) list; // by address
	MP_VEC(struct mp_way) ways;   // by address; calls only if they lead to a block
};

/** Fills empty blocks. They cover each symbol's code that has one of the rising `addresses` in it, and each that such
 * code calls or jumps to. */
MP_MUST_USE struct mp_error *mp_find_blocks(struct mp_blocks *blocks, const struct mp_code *code,
											const mp_u64_vec *addresses);
/** The block that has the instruction at `address`, or MP_NO_ID. */
uint32_t mp_block_at(const struct mp_blocks *blocks, uint64_t address);
void mp_blocks_deinit(struct mp_blocks *blocks);

#endif
