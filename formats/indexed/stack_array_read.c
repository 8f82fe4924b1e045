// Reads the radix tree in which V3 and later store call stacks.
#include "formats/indexed/damage.h"
#include "formats/indexed/stack_array.h"
#include "model/heap/ids.h"
#include "model/stack_batch.h"

static size_t word_count(const struct mp_stack_array *array)
{
	return mp_cursor_left(&array->words) / 4;
}

static uint32_t word_at(const struct mp_stack_array *array, size_t index)
{
	return mp_load_u32(array->words.at + 4 * index);
}

struct mp_error *mp_open_stack_array(struct mp_stack_array *array, struct mp_cursor *file, uint64_t start, uint64_t end,
									 struct mp_stacks *stacks)
{
	size_t frames_start = mp_cursor_offset(file);
	if (start < frames_start || end < start || (start - frames_start) % MP_STORED_FRAME_BYTES || (end - start) % 4)
		return mp_damaged(mp_cursor_place(file), "the offsets of the frame array and the stack array do not fit");
	struct mp_cursor frames = mp_take_part(file, start - frames_start);
	array->words = mp_take_part(file, end - start);
	MP_TRY(mp_cursor_error(file));

	MP_TRY(MP_RESIZE(&array->frames, mp_cursor_left(&frames) / MP_STORED_FRAME_BYTES));
	MP_TRY(mp_index_reserve(&stacks->frame_index, array->frames.count));
	MP_EACH(id, &array->frames) {
		struct mp_frame frame = mp_take_stored_frame(&frames);
		MP_TRY(mp_add_frame(stacks, &frame, id));
	}
	return MP_RESIZE(&array->references_plus_one, word_count(array));
}

void mp_prefetch_stack_reference(const struct mp_stack_array *array, const struct mp_cursor *site, size_t distance)
{
	uint32_t start = distance + 4 <= mp_cursor_left(site) ? mp_load_u32(site->at + distance) : UINT32_MAX;
	if (start < word_count(array)) {
		mp_prefetch(&array->references_plus_one.items[start]);
		mp_prefetch(array->words.at + (size_t)4 * start);
	}
}

struct mp_error *mp_take_stack_reference(struct mp_stack_array *array, struct mp_cursor *site, struct mp_log *log,
										 uint32_t *reference)
{
	struct mp_place place = mp_cursor_place(site);
	uint32_t start = mp_take_u32(site);
	*reference = MP_NO_ID;
	if (!mp_cursor_ok(site))
		return NULL;
	if (start >= word_count(array) || word_at(array, start) >= word_count(array) - start)
		return mp_report_damage(log, MP_RULE_UNRESOLVED_ID, place, "no call stack starts at word %u of the stack array",
								start);
	if (!array->references_plus_one.items[start]) {
		array->total_frames += word_at(array, start);
		MP_TRY(mp_error_locate(mp_check_stack_limits(word_at(array, start), array->total_frames), place));
		MP_TRY(MP_PUSH(&array->stacks, MP_NO_ID));
		MP_TRY(MP_PUSH(&array->starts, start));
		array->references_plus_one.items[start] = (uint32_t)array->starts.count;
	}
	*reference = array->references_plus_one.items[start] - 1;
	return NULL;
}

// On failure `at` is the word to blame. A link is a word that is no frame's number, so most words take one test.
static bool follow_links(const struct mp_stack_array *array, size_t *at, mp_frame_id *frames, size_t depth)
{
	const uint8_t *words = array->words.at;
	const mp_frame_id *known = array->frames.items;
	size_t end = word_count(array), known_count = array->frames.count, next = *at + 1;
	for (size_t i = 0; i < depth; i++, next++) {
		*at = next - 1;
		if (next >= end)
			return false;
		uint32_t word = mp_load_u32(words + 4 * next);
		if (word >= known_count) {
			*at = next;
			if (word <= INT32_MAX || (next += 0U - word) >= end)
				return false;
			*at = next;
			word = mp_load_u32(words + 4 * next);
			if (word >= known_count)
				return false;
		}
		frames[i] = known[word];
	}
	return true;
}

struct mp_error *mp_decode_stacks(struct mp_stack_array *array, struct mp_stacks *stacks, struct mp_log *log)
{
	enum { LOOK_AHEAD = 4 };
	MP_AUTO(mp_stack_batch) batch = {stacks};
	mp_u32_vec *members = &batch.members;
	MP_VEC_FREE(&array->references_plus_one);
	MP_TRY(mp_reserve_stacks(stacks, array->starts.count, array->total_frames));
	for (size_t reference = 0; reference < array->starts.count; reference++) {
		size_t at = array->starts.items[reference], depth = word_at(array, at);
		if (reference + LOOK_AHEAD < array->starts.count)
			mp_prefetch(array->words.at + (size_t)4 * array->starts.items[reference + LOOK_AHEAD]);
		MP_TRY(MP_RESERVE(members, members->count + depth + 1));
		if (follow_links(array, &at, members->items + members->count, depth)) {
			members->count += depth;
			MP_TRY(mp_batch_end_stack(&batch, &array->stacks.items[reference]));
		} else {
			MP_TRY(mp_report_damage(log, MP_RULE_STACK_ARRAY,
									MP_BYTE(array->words.path, mp_cursor_offset(&array->words) + 4 * at),
									"a call stack leads outside the stack array or the frame array"));
		}
	}
	return mp_batch_flush(&batch);
}

void mp_stack_array_deinit(struct mp_stack_array *array)
{
	MP_VEC_FREE(&array->frames);
	MP_VEC_FREE(&array->references_plus_one);
	MP_VEC_FREE(&array->starts);
	MP_VEC_FREE(&array->stacks);
}
