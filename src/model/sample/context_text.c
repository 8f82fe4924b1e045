#include "model/sample/context_text.h"

#include "model/limits.h"
#include "model/sample/order.h"

#include <inttypes.h>

static bool parse_u32(struct mp_str word, uint32_t *value)
{
	uint64_t wide;
	bool fits = mp_parse_u64(word, 10, &wide) == MP_NUMBER_OK && wide <= UINT32_MAX;
	*value = fits ? (uint32_t)wide : 0;
	return fits;
}

bool mp_parse_sample_location(struct mp_str word, struct mp_sample_location *at)
{
	struct mp_str rest = word;
	struct mp_str offset = mp_str_split(&rest, '.');
	*at = (struct mp_sample_location){0};
	return parse_u32(offset, &at->offset) && (offset.size == word.size || parse_u32(rest, &at->discriminator));
}

struct mp_error *mp_check_sample_offset(struct mp_sample_location at)
{
	if (at.offset <= MP_MAX_SAMPLE_OFFSET)
		return NULL;
	return mp_fail(MP_NOWHERE, "the offset %" PRIu32 " is above %d; count lines from the function's first one",
				   at.offset, MP_MAX_SAMPLE_OFFSET);
}

static bool parse_guid(struct mp_str name, uint64_t *guid)
{
	return mp_is_digit(name.data[0]) && mp_parse_u64(name, 10, guid) == MP_NUMBER_OK;
}

// Takes ":LOCATION" off the end of a frame, if it is there.
static bool cut_location(struct mp_str *frame, struct mp_sample_location *at)
{
	const char *colon = frame->size ? memrchr(frame->data, ':', frame->size) : NULL;
	if (!colon || !mp_parse_sample_location(mp_str_after(*frame, (size_t)(colon + 1 - frame->data)), at))
		return false;
	frame->size = (size_t)(colon - frame->data);
	return true;
}

struct mp_error *mp_read_sample_name(struct mp_names *names, struct mp_str name, uint64_t *guid)
{
	if (!name.size)
		return mp_fail(MP_NOWHERE, "a function has no name; put one before the colon");
	if (parse_guid(name, guid))
		return NULL;
	if (memchr(name.data, 0, name.size))
		return mp_fail(MP_NOWHERE, "a name holds a NUL byte; the file is damaged, so copy or make it again");
	return mp_sample_guid(names, name, guid);
}

static struct mp_error *read_frame(struct mp_context_reader *reader, struct mp_str text, bool is_leaf, mp_frame_id *id)
{
	struct mp_sample_location at = {0};
	if (!cut_location(&text, &at) && !is_leaf)
		return mp_fail(MP_NOWHERE, "the caller '%.*s' has no location; write a context as [main:3 @ work:2.1 @ leaf]",
					   MP_SHOW(text));
	MP_TRY(mp_check_sample_offset(at));
	struct mp_frame frame = {0};
	if (!is_leaf)
		frame = mp_sample_frame(0, at);
	MP_TRY(mp_read_sample_name(reader->names, text, &frame.function));
	return mp_add_frame(reader->stacks, &frame, id);
}

// The same few frames make up most contexts, so each is parsed and hashed once as a caller and once as a leaf.
static struct mp_error *read_frame_cached(struct mp_context_reader *reader, struct mp_str text, bool is_leaf,
										  mp_frame_id *frame)
{
	mp_string_id id;
	MP_TRY(mp_strings_add(&reader->frame_texts, text, &id));
	MP_TRY(MP_RESIZE(&reader->frame_of_text, 2 * (reader->frame_texts.list.count + 1)));
	uint32_t *frame_plus_one = &reader->frame_of_text.items[2 * (size_t)id + is_leaf];
	if (!*frame_plus_one) {
		MP_TRY(read_frame(reader, text, is_leaf, frame));
		*frame_plus_one = *frame + 1;
	}
	*frame = *frame_plus_one - 1;
	return NULL;
}

struct mp_str mp_cut_last_frame(struct mp_str *context)
{
	struct mp_str whole = *context;
	for (const char *at = whole.data + whole.size; (at = memrchr(whole.data, '@', (size_t)(at - whole.data)));) {
		size_t position = (size_t)(at - whole.data);
		if (position > 1 && position + 1 < whole.size && at[-1] == ' ' && at[1] == ' ') {
			context->size = position - 1;
			return mp_str_after(whole, position + 2);
		}
	}
	context->size = 0;
	return whole;
}

struct mp_error *mp_read_context(struct mp_context_reader *reader, struct mp_str text)
{
	for (reader->frames.count = 0; text.size;) {
		mp_frame_id frame;
		MP_TRY(read_frame_cached(reader, mp_cut_last_frame(&text), !reader->frames.count, &frame));
		MP_TRY(MP_PUSH(&reader->frames, frame));
	}
	return NULL;
}

void mp_context_reader_deinit(struct mp_context_reader *reader)
{
	mp_strings_deinit(&reader->frame_texts);
	MP_VEC_FREE(&reader->frame_of_text);
	MP_VEC_FREE(&reader->frames);
}

void mp_put_sample_location(struct mp_buffer *out, struct mp_sample_location at)
{
	mp_put_decimal(out, at.offset);
	if (at.discriminator) {
		mp_put_char(out, '.');
		mp_put_decimal(out, at.discriminator);
	}
}

bool mp_name_fits_text(struct mp_str name)
{
	uint64_t guid;
	return mp_str_trim(name).data == name.data && mp_line_length(name) == name.size && !parse_guid(name, &guid);
}

bool mp_name_fits_caller(struct mp_str name)
{
	return !mp_str_find(name, MP_FRAME_SEPARATOR) && !mp_str_starts(name, "@ ");
}

bool mp_name_fits_leaf(struct mp_str name)
{
	struct mp_sample_location at;
	return mp_name_fits_caller(name) && !cut_location(&name, &at);
}

// The text of a name in `mp_names` ends in a NUL.
bool mp_name_fits_anywhere(struct mp_str name)
{
	return !name.size ||
		   ((name.data[0] == '_' || mp_is_letter(name.data[0])) && strcspn(name.data, " :\r\n") == name.size);
}

bool mp_names_fit_anywhere(const struct mp_names *names)
{
	MP_EACH(function, &names->functions)
		if (!mp_name_fits_anywhere(function->name))
			return false;
	return true;
}

void mp_put_context_frame(struct mp_buffer *out, const struct mp_names *names, const struct mp_frame *frame,
						  bool is_leaf)
{
	mp_put_sample_name(out, names, frame->function);
	if (is_leaf)
		return;
	mp_put_char(out, ':');
	mp_put_sample_location(out, mp_frame_location(frame));
	mp_put_text(out, MP_FRAME_SEPARATOR);
}
