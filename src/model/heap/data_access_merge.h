// Merging the data-access parts of heap profiles.
#ifndef MP_MODEL_HEAP_DATA_ACCESS_MERGE_H
#define MP_MODEL_HEAP_DATA_ACCESS_MERGE_H

#include "model/heap/data_access.h"

/** Adds up the counts, with those of `part` taken `weight` times, and unites the locations and the cold lists. */
MP_MUST_USE struct mp_error *mp_data_access_add(struct mp_data_access *sum, const struct mp_data_access *part,
												uint64_t weight);
/** Sorts everything by its contents. */
MP_MUST_USE struct mp_error *mp_data_access_sort(struct mp_data_access *data);

#endif
