// Interned frames and call stacks, shared by heap and CPU profiles. Ids count from 0 in order of arrival.
#ifndef MP_MODEL_STACKS_H
#define MP_MODEL_STACKS_H

#include "base/index.h"

typedef uint32_t mp_frame_id;
/** The CSId. */
typedef uint32_t mp_stack_id;

struct mp_frame {
	uint64_t function;    // its GUID
	uint32_t line_offset; // from the function's first line; or a probe index
	uint32_t column;      // or a discriminator
	bool is_inline;       // inlined into the next frame outwards
};

/** Frames, leaf first. Valid until the next stack is added. */
struct mp_stack {
	const mp_frame_id *frames;
	size_t depth;
};

struct mp_stacks {
	MP_VEC(struct mp_frame) frames;
	struct mp_index frame_index;
	mp_u32_vec members; // the frame ids of every stack, end to end
	mp_u32_vec ends;    // where each stack ends in `members`
	struct mp_index stack_index;
};

/** MP_NO_ID if it is not there. */
mp_frame_id mp_find_frame(const struct mp_stacks *stacks, const struct mp_frame *frame);
MP_MUST_USE struct mp_error *mp_add_frame(struct mp_stacks *stacks, const struct mp_frame *frame, mp_frame_id *id);
/** `frames`, leaf first, must not point into `stacks`. An error about a limit has no place. */
MP_MUST_USE struct mp_error *mp_add_stack(struct mp_stacks *stacks, const mp_frame_id *frames, size_t depth,
										  mp_stack_id *id);
/** The same in two steps, between which the cache can be readied. */
uint32_t mp_hash_stack(struct mp_stack stack);
MP_MUST_USE struct mp_error *mp_add_hashed_stack(struct mp_stacks *stacks, struct mp_stack stack, uint32_t hash,
												 mp_stack_id *id);
/** Adds a stack that is never searched for, so the pool may then hold it twice. A profile's pool must not. */
MP_MUST_USE struct mp_error *mp_append_stack(struct mp_stacks *stacks, struct mp_stack stack, mp_stack_id *id);
/** Makes room for more stacks, which saves growing step by step. */
MP_MUST_USE struct mp_error *mp_reserve_stacks(struct mp_stacks *stacks, size_t added, size_t added_frames);
/** Of two stacks of one pool. */
bool mp_same_stack(struct mp_stack a, struct mp_stack b);
/** Fails, with no place, if one stack or all stacks together would pass their limit. */
MP_MUST_USE struct mp_error *mp_check_stack_limits(uint64_t depth, uint64_t total_frames);
/** By function, line offset, column and inline flag. */
int mp_compare_frames(const struct mp_frame *a, const struct mp_frame *b);
/** By their frames from the leaf outwards, a shorter one first. */
int mp_compare_stacks(const struct mp_stacks *a_pool, struct mp_stack a, const struct mp_stacks *b_pool,
					  struct mp_stack b);
void mp_stacks_deinit(struct mp_stacks *stacks);

static inline const struct mp_frame *mp_frame_of(const struct mp_stacks *stacks, mp_frame_id id)
{
	return &stacks->frames.items[id];
}

static inline size_t mp_stack_count(const struct mp_stacks *stacks)
{
	return stacks->ends.count;
}

static inline struct mp_stack mp_stack_of(const struct mp_stacks *stacks, mp_stack_id id)
{
	size_t start = id ? stacks->ends.items[id - 1] : 0;
	return (struct mp_stack){stacks->members.items + start, stacks->ends.items[id] - start};
}

/** The frame ids in a line of the processor's cache. */
enum { MP_FRAMES_A_LINE = 16 };

static inline void mp_prefetch_frames(struct mp_stack stack)
{
	for (size_t level = 0; level < stack.depth; level += MP_FRAMES_A_LINE)
		mp_prefetch(stack.frames + level);
	mp_prefetch(stack.frames + stack.depth);
}

/** The stack of `ids->items[i]`, for a loop that goes on to the later ids. Starts to load their stacks. */
static inline struct mp_stack mp_stack_in_turn(const struct mp_stacks *stacks, const mp_u32_vec *ids, size_t i)
{
	enum { FRAMES_AHEAD = 6, ENDS_AHEAD = 12 };
	if (i + ENDS_AHEAD < ids->count) {
		mp_prefetch(&stacks->ends.items[ids->items[i + ENDS_AHEAD]]);
		mp_prefetch_frames(mp_stack_of(stacks, ids->items[i + FRAMES_AHEAD]));
	}
	return mp_stack_of(stacks, ids->items[i]);
}

static inline int mp_compare_stack_ids(const struct mp_stacks *stacks, mp_stack_id a, mp_stack_id b)
{
	return mp_compare_stacks(stacks, mp_stack_of(stacks, a), stacks, mp_stack_of(stacks, b));
}

/** Copies stacks from one pool to another, each frame and stack once. Set the first three fields. */
struct mp_stack_copier {
	const struct mp_stacks *from;
	struct mp_stacks *to;
	bool drops_inline_flags; // which makes a stack a context, as clang compares them
	mp_u32_vec frames_plus_one, stacks_plus_one, scratch;
};

MP_MUST_USE struct mp_error *mp_copy_stack(struct mp_stack_copier *copier, mp_stack_id stack, mp_stack_id *copy);
void mp_stack_copier_deinit(struct mp_stack_copier *copier);

#endif
