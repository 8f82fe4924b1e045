#include "model/stacks.h"

#include "base/hash.h"
#include "model/limits.h"

#include <string.h>

static uint64_t hash_frame(const struct mp_frame *frame)
{
	uint64_t position = (uint64_t)frame->line_offset << 32 | frame->column;
	return mp_hash_u64(frame->function + position * 0x9e3779b97f4a7c15 + frame->is_inline * 0x632be59bd9b4e019);
}

static inline mp_frame_id find_hashed_frame(const struct mp_stacks *stacks, const struct mp_frame *frame, uint64_t hash)
{
	for (struct mp_probe probe = mp_probe(hash); mp_index_next(&stacks->frame_index, &probe);) {
		const struct mp_frame *known = &stacks->frames.items[probe.id];
		if (known->function == frame->function && known->line_offset == frame->line_offset &&
			known->column == frame->column && known->is_inline == frame->is_inline)
			return probe.id;
	}
	return MP_NO_ID;
}

mp_frame_id mp_find_frame(const struct mp_stacks *stacks, const struct mp_frame *frame)
{
	return find_hashed_frame(stacks, frame, hash_frame(frame));
}

struct mp_error *mp_add_frame(struct mp_stacks *stacks, const struct mp_frame *frame, mp_frame_id *id)
{
	uint64_t hash = hash_frame(frame);
	*id = find_hashed_frame(stacks, frame, hash);
	if (*id != MP_NO_ID)
		return NULL;
	struct mp_frame added = *frame;
	MP_TRY(MP_RESERVE(&stacks->frames, stacks->frames.count + 1));
	MP_TRY(mp_index_add(&stacks->frame_index, hash, stacks->frames.count));
	*id = (mp_frame_id)stacks->frames.count++;
	stacks->frames.items[*id] = added;
	return NULL;
}

struct mp_error *mp_check_stack_limits(uint64_t depth, uint64_t total_frames)
{
	if (depth > MP_MAX_STACK_DEPTH)
		return mp_fail_as(MP_OVER_LIMIT, MP_NOWHERE,
						  "a call stack has more than the limit of %d frames; cut it to its innermost ones",
						  MP_MAX_STACK_DEPTH);
	if (total_frames > MP_MAX_TOTAL_FRAMES)
		return mp_fail_as(MP_OVER_LIMIT, MP_NOWHERE,
						  "the distinct call stacks have more than the limit of %d frames in all; profile with "
						  "shallower stacks, or split the profile",
						  MP_MAX_TOTAL_FRAMES);
	return NULL;
}

uint32_t mp_hash_stack(struct mp_stack stack)
{
	return (uint32_t)mp_hash_bytes(stack.frames, stack.depth * sizeof(*stack.frames));
}

bool mp_same_stack(struct mp_stack a, struct mp_stack b)
{
	return a.depth == b.depth && (!a.depth || memcmp(a.frames, b.frames, a.depth * sizeof(*a.frames)) == 0);
}

static inline struct mp_error *make_room(struct mp_stacks *stacks, size_t depth)
{
	MP_TRY(mp_check_stack_limits(depth, stacks->members.count + depth));
	MP_TRY(MP_RESERVE(&stacks->members, stacks->members.count + depth + 1)); // never NULL, even for an empty stack
	return MP_RESERVE(&stacks->ends, stacks->ends.count + 1);
}

static inline mp_stack_id append(struct mp_stacks *stacks, struct mp_stack stack)
{
	if (stack.depth)
		memcpy(stacks->members.items + stacks->members.count, stack.frames, stack.depth * sizeof(*stack.frames));
	stacks->members.count += stack.depth;
	stacks->ends.items[stacks->ends.count] = (uint32_t)stacks->members.count;
	return (mp_stack_id)stacks->ends.count++;
}

struct mp_error *mp_add_hashed_stack(struct mp_stacks *stacks, struct mp_stack stack, uint32_t hash, mp_stack_id *id)
{
	for (struct mp_probe probe = mp_probe(hash); mp_index_next(&stacks->stack_index, &probe);) {
		if (mp_same_stack(mp_stack_of(stacks, probe.id), stack)) {
			*id = probe.id;
			return NULL;
		}
	}
	MP_TRY(make_room(stacks, stack.depth));
	MP_TRY(mp_index_add(&stacks->stack_index, hash, stacks->ends.count));
	*id = append(stacks, stack);
	return NULL;
}

struct mp_error *mp_append_stack(struct mp_stacks *stacks, struct mp_stack stack, mp_stack_id *id)
{
	MP_TRY(make_room(stacks, stack.depth));
	*id = append(stacks, stack);
	return NULL;
}

struct mp_error *mp_add_stack(struct mp_stacks *stacks, const mp_frame_id *frames, size_t depth, mp_stack_id *id)
{
	struct mp_stack stack = {frames, depth};
	return mp_add_hashed_stack(stacks, stack, mp_hash_stack(stack), id);
}

struct mp_error *mp_reserve_stacks(struct mp_stacks *stacks, size_t added, size_t added_frames)
{
	MP_TRY(mp_index_reserve(&stacks->stack_index, stacks->ends.count + added));
	MP_TRY(MP_RESERVE(&stacks->ends, stacks->ends.count + added));
	return MP_RESERVE(&stacks->members, stacks->members.count + added_frames + 1);
}

int mp_compare_frames(const struct mp_frame *a, const struct mp_frame *b)
{
	if (a->function != b->function)
		return MP_ORDER(a->function, b->function);
	if (a->line_offset != b->line_offset)
		return MP_ORDER(a->line_offset, b->line_offset);
	if (a->column != b->column)
		return MP_ORDER(a->column, b->column);
	return a->is_inline - b->is_inline;
}

void mp_stacks_deinit(struct mp_stacks *stacks)
{
	MP_VEC_FREE(&stacks->frames);
	mp_index_deinit(&stacks->frame_index);
	MP_VEC_FREE(&stacks->members);
	MP_VEC_FREE(&stacks->ends);
	mp_index_deinit(&stacks->stack_index);
}

static struct mp_error *copy_frames(struct mp_stack_copier *copier, struct mp_stack stack)
{
	MP_TRY(MP_RESIZE(&copier->frames_plus_one, copier->from->frames.count));
	MP_TRY(MP_RESERVE(&copier->scratch, stack.depth));
	for (size_t i = 0; i < stack.depth; i++) {
		uint32_t *known = &copier->frames_plus_one.items[stack.frames[i]];
		if (!*known) {
			struct mp_frame frame = *mp_frame_of(copier->from, stack.frames[i]);
			mp_frame_id copy;
			frame.is_inline &= !copier->drops_inline_flags;
			MP_TRY(mp_add_frame(copier->to, &frame, &copy));
			*known = copy + 1;
		}
		copier->scratch.items[i] = *known - 1;
	}
	return NULL;
}

struct mp_error *mp_copy_stack(struct mp_stack_copier *copier, mp_stack_id stack, mp_stack_id *copy)
{
	MP_TRY(MP_RESIZE(&copier->stacks_plus_one, mp_stack_count(copier->from)));
	if (!copier->stacks_plus_one.items[stack]) {
		struct mp_stack original = mp_stack_of(copier->from, stack);
		MP_TRY(copy_frames(copier, original));
		MP_TRY(mp_add_stack(copier->to, copier->scratch.items, original.depth, copy));
		copier->stacks_plus_one.items[stack] = *copy + 1;
	}
	*copy = copier->stacks_plus_one.items[stack] - 1;
	return NULL;
}

void mp_stack_copier_deinit(struct mp_stack_copier *copier)
{
	MP_VEC_FREE(&copier->frames_plus_one);
	MP_VEC_FREE(&copier->stacks_plus_one);
	MP_VEC_FREE(&copier->scratch);
}

int mp_compare_stacks(const struct mp_stacks *a_pool, struct mp_stack a, const struct mp_stacks *b_pool,
					  struct mp_stack b)
{
	for (size_t level = 0; level < MP_MIN(a.depth, b.depth); level++) {
		if (a_pool == b_pool && a.frames[level] == b.frames[level])
			continue;
		int order = mp_compare_frames(mp_frame_of(a_pool, a.frames[level]), mp_frame_of(b_pool, b.frames[level]));
		if (order)
			return order;
	}
	return MP_ORDER(a.depth, b.depth);
}
