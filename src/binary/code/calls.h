// Whether a run of instructions may hold a call, which a tail call's jump is too.
#ifndef MP_BINARY_CODE_CALLS_H
#define MP_BINARY_CODE_CALLS_H

#include "binary/elf/image.h"

struct mp_call_finder {
	const struct mp_image *image;
	struct mp_decoder *decoder; // NULL if the code cannot be read
};

MP_MUST_USE struct mp_error *mp_call_finder_open(struct mp_call_finder *finder, const struct mp_image *image);
/** `start` is that of an instruction. True in any doubt: for a debug file or an unknown machine. */
bool mp_may_call(struct mp_call_finder *finder, uint64_t start, uint64_t end);
/** Whether `address` can be where a profiler's runtime puts a caller: in the last byte of a call on x86-64, and at the
 * call on AArch64. True in any doubt, and for a finder that is not open. */
bool mp_may_end_call(struct mp_call_finder *finder, uint64_t address);
void mp_call_finder_deinit(struct mp_call_finder *finder);

#endif
