// LLVM's identifiers for frames and stacks.
#ifndef MP_MODEL_HEAP_IDS_H
#define MP_MODEL_HEAP_IDS_H

#include "base/buffer.h"
#include "base/cursor.h"
#include "model/stacks.h"

enum { MP_STORED_FRAME_BYTES = 17 };

void mp_put_stored_frame(struct mp_buffer *out, const struct mp_frame *frame);
struct mp_frame mp_take_stored_frame(struct mp_cursor *cursor);

/** The key of a frame since LLVM 20. */
uint64_t mp_llvm_frame_id(const struct mp_frame *frame);
/** The key of a frame in LLVM 15 to 19. Different frames often share one. */
uint64_t mp_old_llvm_frame_id(const struct mp_frame *frame);
/** What clang calls a context id, or a full stack id. Inline flags play no part. */
MP_MUST_USE struct mp_error *mp_llvm_context_id(const struct mp_stacks *stacks, mp_stack_id stack, uint64_t *id);

#endif
