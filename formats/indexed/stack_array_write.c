// Builds the radix tree in which V3 and later store call stacks.
#include "formats/indexed/stack_array.h"
#include "model/heap/ids.h"

struct frame_use {
	uint64_t key, count, position_sum;
	mp_frame_id id;
};

struct frame_places {
	uint32_t *linear_id; // by frame: its place in the frame array
	uint32_t *rank;      // by frame: its place in the order that sorts the stacks
	const struct mp_stacks *stacks;
};

static void frame_places_deinit(struct frame_places *places)
{
	free(places->linear_id);
	free(places->rank);
}

static int compare_keys(const struct frame_use *a, const struct frame_use *b)
{
	return MP_ORDER(a->key, b->key);
}

static int by_popularity(const void *left, const void *right)
{
	const struct frame_use *a = left, *b = right;
	if (a->count != b->count)
		return MP_ORDER(b->count, a->count);
	return a->position_sum != b->position_sum ? MP_ORDER(a->position_sum, b->position_sum) : compare_keys(a, b);
}

static int by_rarity(const void *left, const void *right)
{
	const struct frame_use *a = left, *b = right;
	return a->count != b->count ? MP_ORDER(a->count, b->count) : compare_keys(a, b);
}

static struct mp_error *put_frames(struct mp_buffer *out, const struct mp_stack_usage *usage,
								   const uint64_t *frame_keys, struct frame_places *places)
{
	const struct mp_stacks *stacks = places->stacks;
	MP_AUTO_FREE MP_VEC(struct frame_use) uses = {0};
	MP_TRY(MP_RESIZE(&uses, usage->frames.count));
	MP_TRY(MP_ALLOCATE(&places->linear_id, stacks->frames.count));
	MP_TRY(MP_ALLOCATE(&places->rank, stacks->frames.count));

	uint32_t *use_of_frame = places->rank; // until the ranks are known
	for (uint32_t i = 0; i < uses.count; i++) {
		mp_frame_id id = usage->frames.items[i];
		uses.items[i] = (struct frame_use){.key = frame_keys[id], .id = id};
		use_of_frame[id] = i;
	}
	MP_EACH(id, &usage->stacks) {
		struct mp_stack stack = mp_stack_of(stacks, *id);
		for (size_t position = 0; position < stack.depth; position++) {
			struct frame_use *use = &uses.items[use_of_frame[stack.frames[position]]];
			use->count++;
			use->position_sum += position;
		}
	}

	MP_SORT(&uses, by_popularity);
	for (uint32_t i = 0; i < uses.count; i++) {
		places->linear_id[uses.items[i].id] = i;
		mp_put_stored_frame(out, mp_frame_of(stacks, uses.items[i].id));
	}
	MP_SORT(&uses, by_rarity);
	for (uint32_t i = 0; i < uses.count; i++)
		places->rank[uses.items[i].id] = i;
	return NULL;
}

static mp_frame_id from_root(struct mp_stack stack, size_t depth)
{
	return stack.frames[stack.depth - 1 - depth];
}

static size_t shared_depth(struct mp_stack a, struct mp_stack b)
{
	size_t depth = 0, most = MP_MIN(a.depth, b.depth);
	while (depth < most && from_root(a, depth) == from_root(b, depth))
		depth++;
	return depth;
}

// Falling dictionary order from the root.
static int compare_stacks(const void *left, const void *right, void *context)
{
	const struct frame_places *places = context;
	struct mp_stack a = mp_stack_of(places->stacks, *(const mp_stack_id *)left);
	struct mp_stack b = mp_stack_of(places->stacks, *(const mp_stack_id *)right);
	size_t depth = shared_depth(a, b);
	if (depth == a.depth || depth == b.depth)
		return MP_ORDER(b.depth, a.depth);
	return MP_ORDER(places->rank[from_root(b, depth)], places->rank[from_root(a, depth)]);
}

// Builds the array backwards. `starts` receives where each stack's length was put.
static struct mp_error *encode_stacks(const mp_u32_vec *sorted, const struct frame_places *places, mp_u32_vec *words,
									  uint64_t *starts)
{
	MP_AUTO_FREE mp_u32_vec word_of_depth = {0};
	struct mp_stack previous = {0};
	MP_EACH(id, sorted) {
		struct mp_stack stack = mp_stack_of(places->stacks, *id);
		size_t depth = shared_depth(stack, previous);
		MP_TRY(MP_RESERVE(&word_of_depth, stack.depth));
		MP_TRY(MP_RESERVE(words, words->count + stack.depth + 2));
		if (depth) {
			words->items[words->count] = word_of_depth.items[depth - 1] - (uint32_t)words->count;
			words->count++;
		}
		for (; depth < stack.depth; depth++) {
			word_of_depth.items[depth] = (uint32_t)words->count;
			words->items[words->count++] = places->linear_id[from_root(stack, depth)];
		}
		starts[*id] = words->count;
		words->items[words->count++] = (uint32_t)stack.depth;
		previous = stack;
	}
	return NULL;
}

struct mp_error *mp_write_stack_array(struct mp_buffer *out, const struct mp_stacks *stacks,
									  const struct mp_stack_usage *usage, const uint64_t *frame_keys, uint64_t *starts,
									  uint64_t *array_offset)
{
	MP_AUTO(frame_places) places = {.stacks = stacks};
	MP_AUTO_FREE mp_u32_vec sorted = {0};
	MP_AUTO_FREE mp_u32_vec words = {0};
	MP_TRY(put_frames(out, usage, frame_keys, &places));
	MP_TRY(MP_APPEND(&sorted, usage->stacks.items, usage->stacks.count));
	MP_SORT_WITH(&sorted, compare_stacks, &places);
	MP_TRY(encode_stacks(&sorted, &places, &words, starts));

	*array_offset = out->size;
	for (size_t i = words.count; i-- > 0;)
		mp_put_u32(out, words.items[i]);
	MP_EACH(id, &sorted)
		starts[*id] = words.count - 1 - starts[*id];
	return NULL;
}
