// Renders the pieces of an output on several threads, and writes them in order.
#ifndef MP_BASE_IN_ORDER_H
#define MP_BASE_IN_ORDER_H

#include "base/buffer.h"

/** Appends one piece. `out` may hold earlier ones. */
typedef void mp_renderer(const void *context, size_t piece, struct mp_buffer *out);

/** Each thread holds one piece at a time. Pieces of this size or more go to a file without being copied. */
enum { MP_GOOD_PIECE_BYTES = 256 << 10 };

/** `threads` is as for mp_thread_count. Stops at the first failure of `out`. */
MP_MUST_USE struct mp_error *mp_put_in_order(struct mp_buffer *out, size_t pieces, uint64_t threads,
											 mp_renderer *render, const void *context);

#endif
