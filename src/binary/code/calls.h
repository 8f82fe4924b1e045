// The calls among instructions, and where they lead. A jump that leaves its function is a call too.
#ifndef MP_BINARY_CODE_CALLS_H
#define MP_BINARY_CODE_CALLS_H

#include "binary/code/instruction.h"
#include "binary/ranges.h"

struct mp_call_finder {
	const struct mp_image *image;
	struct mp_decoder *decoder; // NULL if the code cannot be read, as in a debug file or for an unknown machine
	struct mp_span body;        // for mp_next_call: the function that the code lies in
	uint64_t slots[16];         // by x86 register: the slot that it was last loaded from, or 0
	uint32_t sums;              // a bit for each register that was added to since the last branch
};

enum mp_target_kind { MP_TO_ADDRESS, MP_THROUGH_SLOT, MP_THROUGH_POINTER };

struct mp_call_instruction {
	enum mp_flow flow;
	enum mp_target_kind kind;
	uint64_t target; // the address, or the slot that holds it
};

MP_MUST_USE struct mp_error *mp_call_finder_open(struct mp_call_finder *finder, const struct mp_image *image);
/** Finds the next call in `*code`, which starts at an instruction, and moves the start past it. It needs a decoder. */
bool mp_next_call(struct mp_call_finder *finder, struct mp_span *code, struct mp_call_instruction *call);
/** The slot through which a stub of the procedure linkage table jumps; 0 if `address` is no such stub. */
uint64_t mp_slot_of_stub(struct mp_call_finder *finder, uint64_t address);
/** Whether `address` can be where a profiler's runtime puts a caller: in the last byte of a call on x86-64, and at the
 * call on AArch64. True in any doubt, and for a finder that is not open. */
bool mp_may_end_call(struct mp_call_finder *finder, uint64_t address);
void mp_call_finder_deinit(struct mp_call_finder *finder);

#endif
