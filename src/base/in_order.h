// Work that threads prepare side by side and then finish in order, such as the pieces of an output.
#ifndef MP_BASE_IN_ORDER_H
#define MP_BASE_IN_ORDER_H

#include "base/buffer.h"
#include "base/parallel.h"

/** One thread finishes at a time, and more than these would only wait for it. */
enum { MP_MOST_THREADS_IN_ORDER = 8 };

/** As mp_parallel_for. The worker that prepared an item finishes it, once all before it are finished. */
MP_MUST_USE struct mp_error *mp_parallel_in_order(size_t items, unsigned threads, mp_task *prepare, mp_task *finish,
												  void *context);

/** Appends one piece. `out` may hold earlier ones. */
typedef void mp_renderer(const void *context, size_t piece, struct mp_buffer *out);

/** Each thread holds one piece at a time. Pieces of this size or more go to a file without being copied. */
enum { MP_GOOD_PIECE_BYTES = 256 << 10 };

/** `threads` is as for mp_thread_count. Stops at the first failure of `out`. */
MP_MUST_USE struct mp_error *mp_put_in_order(struct mp_buffer *out, size_t count, uint64_t threads, mp_renderer *render,
											 const void *context);

#endif
