// A parallel `for`.
#ifndef MP_BASE_PARALLEL_H
#define MP_BASE_PARALLEL_H

#include "base/error.h"

#include <pthread.h>

/** `worker` is below the number of threads, and no two calls with one `worker` overlap. Worker 0 is the caller. */
typedef struct mp_error *mp_task(void *context, size_t item, unsigned worker);

/** The threads to use for `items` items when the user asked for `requested`, 0 meaning all the cores that the
 * process's affinity and CPU quota allow. At least 1. That reads some files, so ask once for many small steps. */
unsigned mp_thread_count(uint64_t requested, size_t items);

/** Starts the items in rising order, and no more after a failure. Returns the error of the lowest item that failed,
 * so the result does not depend on timing. */
MP_MUST_USE struct mp_error *mp_parallel_for(size_t items, unsigned threads, mp_task *task, void *context);

typedef struct mp_error *mp_span_task(void *context, size_t first, size_t end);

/** The same for items that each take under a microsecond or so: a task gets some thousands of them in a row. `threads`
 * is as for mp_thread_count. */
MP_MUST_USE struct mp_error *mp_parallel_spans(size_t items, uint64_t threads, mp_span_task *task, void *context);

/** Takes a lock that is mostly held for less time than a thread needs to fall asleep and wake. */
void mp_lock_briefly(pthread_mutex_t *lock);

#endif
