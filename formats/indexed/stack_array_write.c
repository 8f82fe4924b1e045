// Builds the radix tree in which V3 and later store call stacks.
#include "base/keyed.h"
#include "formats/indexed/stack_array.h"
#include "model/heap/ids.h"
#include "model/stack_order.h"

// By frame.
struct frame_places {
	uint32_t *linear_id; // its place in the frame array
	uint32_t *rank;      // its place in the order that sorts the stacks
};

static void frame_places_deinit(struct frame_places *places)
{
	free(places->linear_id);
	free(places->rank);
}

// The array has the commonest frames first, and of those the ones nearest the leaves. Ranks start with the rarest.
// LLVM's ids break the ties of both.
static struct mp_error *put_frames(struct mp_buffer *out, const struct mp_stack_array_writer *writer,
								   struct frame_places *places)
{
	const struct mp_stack_usage *usage = writer->usage;
	size_t count = usage->frames.count;
	MP_AUTO_FREE struct mp_keyed *common = NULL;
	MP_TRY(MP_ALLOCATE(&common, 3 * count));
	MP_TRY(MP_ALLOCATE(&places->linear_id, writer->stacks->frames.count));
	MP_TRY(MP_ALLOCATE(&places->rank, writer->stacks->frames.count));
	struct mp_keyed *rare = common + count, *spare = rare + count;

	for (size_t i = 0; i < count; i++)
		common[i] = (struct mp_keyed){writer->frame_keys[usage->frames.items[i]], usage->frames.items[i]};
	mp_sort_keyed(common, spare, count);
	for (size_t i = 0; i < count; i++) {
		rare[i] = (struct mp_keyed){usage->of_frame[common[i].id].count, common[i].id};
		common[i].key = usage->of_frame[common[i].id].level_sum;
	}
	mp_sort_keyed(rare, spare, count);
	mp_sort_keyed(common, spare, count);
	for (size_t i = 0; i < count; i++)
		common[i].key = ~usage->of_frame[common[i].id].count;
	mp_sort_keyed(common, spare, count);

	for (uint32_t i = 0; i < count; i++) {
		places->linear_id[common[i].id] = places->rank[rare[i].id] = i;
		mp_put_stored_frame(out, mp_frame_of(writer->stacks, common[i].id));
	}
	return NULL;
}

// Builds the array backwards. `starts` receives where each stack's length was put.
static struct mp_error *encode_stacks(const struct mp_stacks *stacks, const mp_u32_vec *sorted,
									  const uint32_t *linear_ids, mp_u32_vec *words, uint64_t *starts)
{
	MP_AUTO_FREE mp_u32_vec word_of_depth = {0};
	struct mp_stack previous = {0};
	for (size_t i = 0; i < sorted->count; i++) {
		struct mp_stack stack = mp_stack_in_turn(stacks, sorted, i);
		size_t depth = i ? mp_shared_from_root(stack, previous, 0) : 0, at = words->count;
		MP_TRY(MP_RESERVE(&word_of_depth, stack.depth));
		MP_TRY(MP_RESERVE(words, at + stack.depth + 2));
		if (depth) {
			words->items[at] = word_of_depth.items[depth - 1] - (uint32_t)at;
			at++;
		}
		for (; depth < stack.depth; depth++) {
			word_of_depth.items[depth] = (uint32_t)at;
			words->items[at++] = linear_ids[stack.frames[stack.depth - 1 - depth]];
		}
		starts[sorted->items[i]] = at;
		words->items[at] = (uint32_t)stack.depth;
		words->count = at + 1;
		previous = stack;
	}
	return NULL;
}

// Falling dictionary order from the root.
static struct mp_error *sort_stacks(const struct mp_stack_array_writer *writer, const uint32_t *ranks,
									mp_u32_vec *sorted)
{
	MP_TRY(MP_APPEND(sorted, writer->usage->stacks.items, writer->usage->stacks.count));
	MP_TRY(
		mp_sort_stacks(&(struct mp_stack_order){writer->stacks, ranks, .is_from_root = true}, sorted, writer->threads));
	for (size_t i = 0; i < sorted->count / 2; i++)
		MP_SWAP(sorted->items[i], sorted->items[sorted->count - 1 - i]);
	return NULL;
}

struct mp_error *mp_write_stack_array(struct mp_buffer *out, const struct mp_stack_array_writer *writer,
									  uint64_t *starts, uint64_t *array_offset)
{
	MP_AUTO(frame_places) places = {0};
	MP_AUTO_FREE mp_u32_vec sorted = {0};
	MP_AUTO_FREE mp_u32_vec words = {0};
	MP_TRY(put_frames(out, writer, &places));
	MP_TRY(sort_stacks(writer, places.rank, &sorted));
	MP_TRY(encode_stacks(writer->stacks, &sorted, places.linear_id, &words, starts));

	*array_offset = out->size;
	char *room = mp_buffer_room(out, 4 * words.count);
	if (!room)
		return mp_buffer_error(out);
	for (size_t i = 0; i < words.count; i++)
		mp_store(room + 4 * i, words.items[words.count - 1 - i], 4);
	out->size += 4 * words.count;
	MP_EACH(id, &sorted)
		starts[*id] = words.count - 1 - starts[*id];
	return NULL;
}
