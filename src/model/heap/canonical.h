// The one form of a merged heap, whatever order its parts arrived in.
#ifndef MP_MODEL_HEAP_CANONICAL_H
#define MP_MODEL_HEAP_CANONICAL_H

#include "model/heap/records.h"

/** Sorts records by GUID, and sites by their frames from the leaf. A record's sites with one stack are equal. */
MP_MUST_USE struct mp_error *mp_heap_sort(struct mp_heap *heap, const struct mp_stacks *stacks, unsigned threads);
/** Refuses a sum that has stopped at 64 bits. The error has no place. */
MP_MUST_USE struct mp_error *mp_heap_check_sums(const struct mp_heap *heap);
/** Splits each site that has a sum too large for a file into even shares, which add up to it exactly and so keep its
 * means. */
MP_MUST_USE struct mp_error *mp_heap_fit_counters(struct mp_heap *heap);

#endif
