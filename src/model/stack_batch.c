#include "model/stack_batch.h"

static struct mp_stack waiting_stack(const struct mp_stack_batch *batch, size_t number)
{
	size_t start = number ? batch->ends[number - 1] : 0;
	return (struct mp_stack){batch->members.items + start, batch->ends[number] - start};
}

// A search reads a slot of the index, then where the stack in it ends, and then its frames. Each loop asks for one of
// those, for all stacks.
struct mp_error *mp_batch_flush(struct mp_stack_batch *batch)
{
	struct mp_stacks *stacks = batch->stacks;
	struct mp_probe probes[MP_BATCH_STACKS];
	size_t count = batch->count;
	MP_TRY(MP_RESERVE(&batch->members, 1)); // never NULL, even for empty stacks
	for (size_t i = 0; i < count; i++) {
		probes[i] = mp_probe(mp_hash_stack(waiting_stack(batch, i)));
		mp_index_prefetch(&stacks->stack_index, probes[i].hash);
	}
	for (size_t i = 0; i < count; i++)
		if (mp_index_next(&stacks->stack_index, &probes[i]))
			mp_prefetch(&stacks->ends.items[probes[i].id]);
	for (size_t i = 0; i < count; i++)
		if (probes[i].id != MP_NO_ID)
			mp_prefetch_frames(mp_stack_of(stacks, probes[i].id));
	for (size_t i = 0; i < count; i++)
		MP_TRY(mp_add_hashed_stack(stacks, waiting_stack(batch, i), probes[i].hash, batch->ids[i]));
	batch->count = batch->members.count = 0;
	return NULL;
}

struct mp_error *mp_batch_add_translated(struct mp_stack_batch *batch, struct mp_stack stack,
										 const uint32_t *translation, mp_stack_id *id)
{
	mp_u32_vec *members = &batch->members;
	MP_TRY(MP_RESERVE(members, members->count + stack.depth));
	for (size_t i = 0; i < stack.depth; i++)
		members->items[members->count + i] = translation[stack.frames[i]];
	members->count += stack.depth;
	return mp_batch_end_stack(batch, id);
}

void mp_stack_batch_deinit(struct mp_stack_batch *batch)
{
	MP_VEC_FREE(&batch->members);
}

struct mp_error *mp_copy_all_stacks(struct mp_stacks *to, const struct mp_stacks *from, mp_u32_vec *copies)
{
	MP_AUTO(mp_stack_batch) batch = {to};
	MP_AUTO_FREE mp_frame_id *frames = NULL;
	MP_TRY(MP_ALLOCATE(&frames, from->frames.count));
	for (mp_frame_id id = 0; id < from->frames.count; id++)
		MP_TRY(mp_add_frame(to, mp_frame_of(from, id), &frames[id]));
	MP_TRY(MP_RESIZE(copies, mp_stack_count(from)));
	for (mp_stack_id id = 0; id < copies->count; id++)
		MP_TRY(mp_batch_add_translated(&batch, mp_stack_of(from, id), frames, &copies->items[id]));
	return mp_batch_flush(&batch);
}
