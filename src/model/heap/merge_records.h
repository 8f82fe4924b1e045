// The part of a merger that adds up records, with their sites, stacks and counters.
#ifndef MP_MODEL_HEAP_MERGE_RECORDS_H
#define MP_MODEL_HEAP_MERGE_RECORDS_H

#include "model/heap/merge.h"

/** Leaves the sum clang's four metrics, and those others that every profile with an allocation site has. */
MP_MUST_USE struct mp_error *mp_meet_schema(struct mp_heap_merger *merger, const struct mp_heap *added);
/** `spent` is the same profile if its stacks and counters are to be moved into an empty sum, and otherwise NULL. */
MP_MUST_USE struct mp_error *mp_merge_records(struct mp_heap_merger *merger, const struct mp_profile *profile,
											  uint64_t weight, struct mp_profile *spent);
/** Gives the sites their copies and their callees. Nothing can be added afterwards. */
MP_MUST_USE struct mp_error *mp_settle_records(struct mp_heap_merger *merger);

#endif
