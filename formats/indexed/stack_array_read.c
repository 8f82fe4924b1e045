// Reads the radix tree in which V3 and later store call stacks.
#include "formats/indexed/damage.h"
#include "formats/indexed/stack_array.h"
#include "model/heap/ids.h"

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
	MP_EACH(id, &array->frames) {
		struct mp_frame frame = mp_take_stored_frame(&frames);
		MP_TRY(mp_add_frame(stacks, &frame, id));
	}
	return MP_ALLOCATE(&array->references_plus_one, word_count(array));
}

void mp_prefetch_stack_reference(const struct mp_stack_array *array, const struct mp_cursor *site, size_t distance)
{
	uint32_t start = distance + 4 <= mp_cursor_left(site) ? mp_load_u32(site->at + distance) : UINT32_MAX;
	if (start < word_count(array)) {
		__builtin_prefetch(&array->references_plus_one[start]);
		__builtin_prefetch(array->words.at + (size_t)4 * start);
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
	if (!array->references_plus_one[start]) {
		array->total_frames += word_at(array, start);
		MP_TRY(mp_error_locate(mp_check_stack_limits(word_at(array, start), array->total_frames), place));
		MP_TRY(MP_PUSH(&array->stacks, MP_NO_ID));
		MP_TRY(MP_PUSH(&array->starts, start));
		array->references_plus_one[start] = (uint32_t)array->starts.count;
	}
	*reference = array->references_plus_one[start] - 1;
	return NULL;
}

// On failure `at` is the word to blame.
static bool follow_links(const struct mp_stack_array *array, size_t *at, mp_u32_vec *frames)
{
	size_t words = word_count(array), next = *at + 1;
	for (size_t i = 0; i < frames->count; i++, next++) {
		if (next < words && word_at(array, next) > INT32_MAX) {
			*at = next;
			next += 0U - word_at(array, next);
		}
		if (next >= words)
			return false;
		*at = next;
		uint32_t stored = word_at(array, next);
		if (stored >= array->frames.count)
			return false;
		frames->items[i] = array->frames.items[stored];
	}
	return true;
}

struct mp_error *mp_decode_stacks(struct mp_stack_array *array, struct mp_stacks *stacks, struct mp_log *log)
{
	enum { LOOK_AHEAD = 4 };
	MP_AUTO_FREE mp_u32_vec frames = {0};
	for (size_t reference = 0; reference < array->starts.count; reference++) {
		size_t at = array->starts.items[reference];
		if (reference + LOOK_AHEAD < array->starts.count)
			__builtin_prefetch(array->words.at + (size_t)4 * array->starts.items[reference + LOOK_AHEAD]);
		MP_TRY(MP_RESERVE(&frames, word_at(array, at)));
		frames.count = word_at(array, at);
		if (follow_links(array, &at, &frames))
			MP_TRY(mp_add_stack(stacks, frames.items, frames.count, &array->stacks.items[reference]));
		else
			MP_TRY(mp_report_damage(log, MP_RULE_STACK_ARRAY,
									MP_BYTE(array->words.path, mp_cursor_offset(&array->words) + 4 * at),
									"a call stack leads outside the stack array or the frame array"));
	}
	return NULL;
}

void mp_stack_array_deinit(struct mp_stack_array *array)
{
	MP_VEC_FREE(&array->frames);
	free(array->references_plus_one);
	MP_VEC_FREE(&array->starts);
	MP_VEC_FREE(&array->stacks);
}
