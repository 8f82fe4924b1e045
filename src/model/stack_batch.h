// Interns stacks some at a time, so that the cache misses of their searches overlap. They get the ids that
// mp_add_stack would give them one by one.
#ifndef MP_MODEL_STACK_BATCH_H
#define MP_MODEL_STACK_BATCH_H

#include "model/stacks.h"

enum { MP_BATCH_STACKS = 32 };

/** Set `stacks`. Append a stack's frames to `members`, and then end it. Flush after the last. */
struct mp_stack_batch {
	struct mp_stacks *stacks;
	mp_u32_vec members;
	size_t count;
	size_t ends[MP_BATCH_STACKS];
	mp_stack_id *ids[MP_BATCH_STACKS];
};

/** Interns the stacks that wait. An error about a limit has no place. */
MP_MUST_USE struct mp_error *mp_batch_flush(struct mp_stack_batch *batch);
/** Adds a whole stack, with each of its members replaced by its entry in `translation`. */
MP_MUST_USE struct mp_error *mp_batch_add_translated(struct mp_stack_batch *batch, struct mp_stack stack,
													 const uint32_t *translation, mp_stack_id *id);
void mp_stack_batch_deinit(struct mp_stack_batch *batch);

/** Adds every frame and stack of `from`. `copies` receives the ids in `to`, by stack. */
MP_MUST_USE struct mp_error *mp_copy_all_stacks(struct mp_stacks *to, const struct mp_stacks *from, mp_u32_vec *copies);

/** `*id` is set by the next flush at the latest, and must stay where it is until then. */
MP_MUST_USE static inline struct mp_error *mp_batch_end_stack(struct mp_stack_batch *batch, mp_stack_id *id)
{
	batch->ends[batch->count] = batch->members.count;
	batch->ids[batch->count++] = id;
	return batch->count == MP_BATCH_STACKS ? mp_batch_flush(batch) : NULL;
}

#endif
