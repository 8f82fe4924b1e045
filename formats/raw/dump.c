#include "formats/raw/dump.h"

#include "formats/raw/raw.h"

enum { HEADER_BYTES = 48, VERSION_OFFSET = 8, SIZE_OFFSET = 16, COUNT_BYTES = 8, NEWEST_VERSION = 5 };

static const char *const section_names[MP_RAW_SECTIONS] = {"segments", "blocks", "stacks"};

#define CUT_SHORT "the file is cut short (a killed process, a full disk?), so copy it again or repeat the run"

static struct mp_error *cut_short(const struct mp_raw_dump *dump)
{
	const struct mp_input *input = dump->input;
	return mp_fail(MP_BYTE(input->path, input->offset + input->window.size),
				   "the data ends here, but its header says that it runs to byte %" PRIu64 "; " CUT_SHORT,
				   dump->bounds[MP_RAW_SECTIONS]);
}

static struct mp_error *check_bounds(const struct mp_raw_dump *dump)
{
	uint64_t earliest = dump->start + HEADER_BYTES;
	for (size_t i = 0; i <= MP_RAW_SECTIONS; i++) {
		if (dump->bounds[i] < earliest || dump->bounds[i] > INT64_MAX)
			return mp_raw_damaged(MP_BYTE(dump->input->path, dump->start + SIZE_OFFSET),
								  "the header's size and section offsets contradict each other");
		earliest = dump->bounds[i] + COUNT_BYTES;
	}
	return NULL;
}

struct mp_error *mp_raw_open_dump(struct mp_raw_dump *dump, struct mp_input *input)
{
	*dump = (struct mp_raw_dump){.input = input, .start = input->offset};
	MP_TRY(mp_input_fill(input, HEADER_BYTES));
	if (memcmp(input->window.data, MP_RAW_MAGIC, MP_MIN(input->window.size, strlen(MP_RAW_MAGIC))) != 0)
		return mp_fail(mp_raw_place(dump), "what follows the last dump is not another one; only raw heap profiles can "
										   "be joined by cat, so give other files to 'mpconv merge' separately");
	if (input->window.size < HEADER_BYTES)
		return mp_fail(mp_raw_place(dump), "a header takes %d bytes, but only %zu remain; " CUT_SHORT, HEADER_BYTES,
					   input->window.size);

	struct mp_cursor header = mp_cursor_over(input->window.data, HEADER_BYTES, input->path);
	mp_take_bytes(&header, VERSION_OFFSET);
	uint64_t version = mp_take_u64(&header);
	if (!version || version > NEWEST_VERSION)
		return mp_fail_as(MP_UNSUPPORTED, MP_BYTE(input->path, dump->start + VERSION_OFFSET),
						  "this is raw version %" PRIu64 ", and this mpconv knows 1 to %d; upgrade mpconv", version,
						  NEWEST_VERSION);
	dump->version = (uint32_t)version;
	dump->bounds[MP_RAW_SECTIONS] = mp_saturating_add(dump->start, mp_take_u64(&header));
	for (size_t i = 0; i < MP_RAW_SECTIONS; i++)
		dump->bounds[i] = mp_saturating_add(dump->start, mp_take_u64(&header));
	return check_bounds(dump);
}

static struct mp_error *move_to(struct mp_raw_dump *dump, uint64_t offset)
{
	struct mp_input *input = dump->input;
	while (input->offset < offset) {
		MP_TRY(mp_input_fill(input, 1));
		if (!input->window.size)
			return cut_short(dump);
		mp_input_consume(input, MP_MIN(input->window.size, offset - input->offset));
	}
	return NULL;
}

static struct mp_error *check_room(const struct mp_raw_dump *dump, uint64_t size)
{
	if (size <= mp_raw_left_in_section(dump))
		return NULL;
	return mp_raw_damaged(mp_raw_place(dump), "%" PRIu64 " bytes are needed here, but the %s end after %" PRIu64, size,
						  section_names[dump->section], mp_raw_left_in_section(dump));
}

struct mp_error *mp_raw_fill(struct mp_raw_dump *dump, uint64_t size)
{
	MP_TRY(check_room(dump, size));
	MP_TRY(mp_input_fill(dump->input, size));
	return size <= dump->input->window.size ? NULL : cut_short(dump);
}

struct mp_error *mp_raw_skip(struct mp_raw_dump *dump, uint64_t size)
{
	MP_TRY(check_room(dump, size));
	return move_to(dump, dump->input->offset + size);
}

struct mp_error *mp_raw_open_section(struct mp_raw_dump *dump, enum mp_raw_section section, size_t entry_bytes,
									 uint64_t *count)
{
	const char *bytes;
	MP_TRY(move_to(dump, dump->bounds[section]));
	dump->section = section;
	struct mp_place place = mp_raw_place(dump);
	MP_TRY(mp_raw_take(dump, COUNT_BYTES, &bytes));
	*count = mp_load_u64(bytes);
	if (*count > mp_raw_left_in_section(dump) / entry_bytes)
		return mp_raw_damaged(place, "%" PRIu64 " %s are declared, but their section has only %" PRIu64 " bytes",
							  *count, section_names[section], mp_raw_left_in_section(dump));
	return NULL;
}

struct mp_error *mp_raw_close_dump(struct mp_raw_dump *dump)
{
	return move_to(dump, dump->bounds[MP_RAW_SECTIONS]);
}
