// Stacks have long runs of frames in common, which a comparison of two would walk again and again. So each stack of a
// group is held against one pivot, and gets a key that says where it parts from the pivot and with which frames. Those
// with equal keys are a new group, in which nothing before that place is looked at again.
#include "model/stack_order.h"

#include "base/keyed.h"
#include "base/parallel.h"
#include "model/limits.h"

enum { PARTING_BITS = 18, FRAME_BITS = 64 - PARTING_BITS, LOOK_AHEAD = 8 };
enum { LEAST_A_THREAD = 4096, LEAST_GROUPS = 4 };
_Static_assert(2 * MP_MAX_STACK_DEPTH + 1 < 1 << PARTING_BITS, "a key holds a level before or after the pivot");

// Neighbours among the items, whose stacks agree in their first `level` frames.
struct group {
	uint32_t first, count, level;
};

typedef MP_VEC(struct group) group_list;

struct sorter {
	struct mp_stack_order order;
	unsigned rank_bits, frames_a_key;
	struct mp_keyed *items, *spare;
	group_list shared_out;
};

static void sorter_deinit(struct sorter *sorter)
{
	free(sorter->items);
	free(sorter->spare);
	MP_VEC_FREE(&sorter->shared_out);
}

static inline struct mp_stack stack_of(const struct sorter *sorter, const struct mp_keyed *item)
{
	return mp_stack_of(sorter->order.stacks, item->id);
}

static inline const mp_frame_id *frame_at(const struct sorter *sorter, struct mp_stack stack, size_t level)
{
	return &stack.frames[sorter->order.is_from_root ? stack.depth - 1 - level : level];
}

// Past the end of the stack this is 0, which comes before every frame.
static inline uint64_t rank_at(const struct sorter *sorter, struct mp_stack stack, size_t level)
{
	return level < stack.depth ? sorter->order.rank_of_frame[*frame_at(sorter, stack, level)] + 1 : 0;
}

static inline size_t shared_from_leaf(struct mp_stack a, struct mp_stack b, size_t known)
{
	size_t shared = known, most = MP_MIN(a.depth, b.depth);
	while (shared < most && a.frames[shared] == b.frames[shared])
		shared++;
	return shared;
}

// Before the pivot, the stacks that part from it earliest come first. After it they come last.
static inline size_t mirror(size_t parting, struct mp_stack pivot)
{
	return 2 * pivot.depth + 1 - parting;
}

static inline uint64_t key_of(const struct sorter *sorter, struct mp_stack stack, struct mp_stack pivot, size_t level)
{
	size_t shared =
		sorter->order.is_from_root ? mp_shared_from_root(stack, pivot, level) : shared_from_leaf(stack, pivot, level);
	uint64_t rank = rank_at(sorter, stack, shared);
	uint64_t key = (rank > rank_at(sorter, pivot, shared) ? mirror(shared, pivot) : shared) << sorter->rank_bits | rank;
	for (size_t i = 1; i < sorter->frames_a_key; i++)
		key = key << sorter->rank_bits | rank_at(sorter, stack, shared + i);
	return key;
}

static size_t level_after(const struct sorter *sorter, uint64_t key, struct mp_stack pivot)
{
	size_t parting = key >> sorter->frames_a_key * sorter->rank_bits;
	return (parting > pivot.depth ? mirror(parting, pivot) : parting) + sorter->frames_a_key;
}

static void give_keys(const struct sorter *sorter, struct group group, struct mp_stack pivot)
{
	struct mp_keyed *items = sorter->items + group.first;
	for (size_t i = 0; i < group.count; i++) {
		if (i + LOOK_AHEAD < group.count) {
			struct mp_stack later = stack_of(sorter, &items[i + LOOK_AHEAD]);
			if (group.level < later.depth) {
				mp_prefetch(frame_at(sorter, later, group.level));
				mp_prefetch(frame_at(sorter, later, MP_MIN(group.level + MP_FRAMES_A_LINE, later.depth - 1)));
			}
		}
		items[i].key = key_of(sorter, stack_of(sorter, &items[i]), pivot, group.level);
	}
}

// Adds to `unsorted` the groups that are left within this one.
static struct mp_error *split(const struct sorter *sorter, struct group group, group_list *unsorted)
{
	struct mp_keyed *items = sorter->items + group.first;
	struct mp_stack pivot = stack_of(sorter, &items[group.count / 2]);
	give_keys(sorter, group, pivot);
	mp_sort_keyed(items, sorter->spare + group.first, group.count);
	for (uint32_t first = 0, end = 0; first < group.count; first = end) {
		while (end < group.count && items[end].key == items[first].key)
			end++;
		uint32_t level = (uint32_t)level_after(sorter, items[first].key, pivot);
		if (end - first > 1 && level <= stack_of(sorter, &items[first]).depth)
			MP_TRY(MP_PUSH(unsorted, (struct group){group.first + first, end - first, level}));
	}
	return NULL;
}

// Groups of at most `most_left` stacks go to `left`, unsorted.
static struct mp_error *split_down(const struct sorter *sorter, struct group whole, size_t most_left, group_list *left)
{
	MP_AUTO_FREE group_list unsorted = {0};
	MP_TRY(MP_PUSH(&unsorted, whole));
	while (unsorted.count) {
		struct group group = unsorted.items[--unsorted.count];
		MP_TRY(group.count > most_left ? split(sorter, group, &unsorted) : MP_PUSH(left, group));
	}
	return NULL;
}

static struct mp_error *sort_group(void *context, size_t item, MP_UNUSED unsigned worker)
{
	const struct sorter *sorter = context;
	MP_AUTO_FREE group_list none = {0};
	return split_down(sorter, sorter->shared_out.items[item], 0, &none);
}

struct mp_error *mp_sort_stacks(const struct mp_stack_order *order, mp_u32_vec *ids, unsigned threads)
{
	MP_AUTO(sorter) sorter = {*order, mp_bit_width(order->stacks->frames.count + 1)};
	sorter.frames_a_key = FRAME_BITS / sorter.rank_bits;
	MP_TRY(MP_ALLOCATE(&sorter.items, ids->count));
	MP_TRY(MP_ALLOCATE(&sorter.spare, ids->count));
	for (size_t i = 0; i < ids->count; i++)
		sorter.items[i].id = ids->items[i];

	threads = mp_thread_count(threads, ids->count / LEAST_A_THREAD);
	size_t most_shared = threads > 1 ? ids->count / LEAST_GROUPS : 0;
	if (ids->count)
		MP_TRY(split_down(&sorter, (struct group){0, (uint32_t)ids->count}, most_shared, &sorter.shared_out));
	MP_TRY(mp_parallel_for(sorter.shared_out.count, threads, sort_group, &sorter));
	for (size_t i = 0; i < ids->count; i++)
		ids->items[i] = sorter.items[i].id;
	return NULL;
}

struct mp_error *mp_rank_frames(const struct mp_stacks *stacks, uint32_t **ranks)
{
	size_t count = stacks->frames.count;
	const struct mp_frame *frames = stacks->frames.items;
	MP_AUTO_FREE struct mp_keyed *items = NULL;
	MP_TRY(MP_ALLOCATE(&items, 2 * count));
	MP_TRY(MP_ALLOCATE(ranks, count));
	for (uint32_t id = 0; id < count; id++)
		items[id] = (struct mp_keyed){(uint64_t)frames[id].column << 1 | frames[id].is_inline, id};
	mp_sort_keyed(items, items + count, count);
	for (size_t i = 0; i < count; i++)
		items[i].key = frames[items[i].id].line_offset;
	mp_sort_keyed(items, items + count, count);
	for (size_t i = 0; i < count; i++)
		items[i].key = frames[items[i].id].function;
	mp_sort_keyed(items, items + count, count);
	for (uint32_t rank = 0; rank < count; rank++)
		(*ranks)[items[rank].id] = rank;
	return NULL;
}
