// What surrounds the records of a perf.data file: the header and the events before them, and the features after them.
#include "formats/perf/data.h"

#include <inttypes.h>

enum { PIPE_HEADER_BYTES = 16, FILE_HEADER_BYTES = 104, SECTION_BYTES = 16, SMALLEST_ATTRIBUTE_BYTES = 64 };
enum { FEATURE_BUILD_IDS = 2, FEATURE_EVENT_NAMES = 12, FEATURE_DIRECTORY = 24 };
enum { MISC_ID_HAS_SIZE = 1 << 15 };
// Of the part before the records, and of one feature. Real ones have kilobytes.
enum { LARGEST_PART_BYTES = 256 << 20 };

struct section {
	uint64_t offset, size;
};

bool mp_perf_data_recognise(struct mp_str start)
{
	return mp_str_starts(start, "PERFILE2") || mp_str_starts(start, "2ELIFREP");
}

static struct section take_section(struct mp_cursor *cursor)
{
	struct section section;
	section.offset = mp_take_u64(cursor);
	section.size = mp_take_u64(cursor);
	return section;
}

struct mp_error *mp_perf_read_build_id(struct mp_perf_data *data, struct mp_perf_record *record)
{
	struct mp_cursor *body = &record->body;
	mp_take_u32(body); // the pid of a virtual machine
	struct mp_str id = mp_take_str(body, MP_BUILD_ID_BYTES);
	size_t size = mp_take_u32(body) & 0xff;
	struct mp_str padded = mp_take_str(body, mp_cursor_left(body));
	if (record->misc & MISC_ID_HAS_SIZE)
		id.size = MP_MIN(id.size, size);
	if (!mp_cursor_ok(body))
		return NULL;
	return mp_processes_list_build_id(&data->recording->processes, mp_str_split(&padded, '\0'), id);
}

static struct mp_error *read_build_ids(struct mp_perf_data *data, struct mp_cursor *list)
{
	while (mp_cursor_left(list) && mp_cursor_ok(list)) {
		struct mp_perf_record entry;
		entry.type = mp_take_u32(list);
		entry.misc = mp_take_u16(list);
		entry.body = mp_take_part(list, (uint64_t)mp_take_u16(list) - MP_RECORD_HEADER_BYTES);
		MP_TRY(mp_perf_read_build_id(data, &entry));
	}
	return NULL;
}

struct mp_error *mp_perf_read_feature(struct mp_perf_data *data, uint64_t feature, struct mp_cursor *body)
{
	if (feature == FEATURE_BUILD_IDS)
		return read_build_ids(data, body);
	return feature == FEATURE_EVENT_NAMES ? mp_perf_read_event_names(data, body) : NULL;
}

// The cursor is empty if the section is not there, or lies behind us.
static struct mp_error *fetch(struct mp_input *input, struct section section, struct mp_cursor *cursor)
{
	*cursor = mp_cursor_over("", 0, input->path);
	if (section.offset < input->offset || section.size > LARGEST_PART_BYTES)
		return NULL;
	MP_TRY(mp_input_skip(input, section.offset - input->offset));
	MP_TRY(mp_input_fill(input, section.size));
	if (section.size && input->window.size >= section.size)
		*cursor = mp_cursor_over(input->window.data, section.size, input->path);
	return NULL;
}

struct mp_error *mp_perf_refuse_second_header(const struct mp_input *input)
{
	if (!mp_str_starts(input->window, "PERFILE2"))
		return NULL;
	return mp_fail(MP_BYTE(input->path, input->offset),
				   "a second recording starts here; recordings are not joined by cat, so give them as separate files");
}

struct mp_error *mp_perf_read_features(struct mp_perf_data *data, struct mp_input *input)
{
	struct section sections[FEATURE_EVENT_NAMES + 1] = {0};
	uint64_t features = data->features, end = 0;
	data->features = 0;

	struct mp_cursor cursor;
	MP_TRY(fetch(input, (struct section){data->records_end, (uint64_t)__builtin_popcountll(features) * SECTION_BYTES},
				 &cursor));
	for (size_t feature = 0; feature < 64; feature++) {
		struct section section = features >> feature & 1 ? take_section(&cursor) : (struct section){0};
		end = MP_MAX(end, mp_saturating_add(section.offset, section.size));
		if (feature < MP_COUNT(sections))
			sections[feature] = section;
	}
	bool is_whole = mp_cursor_ok(&cursor);

	static const unsigned used[] = {FEATURE_BUILD_IDS, FEATURE_EVENT_NAMES};
	for (size_t i = 0; i < MP_COUNT(used); i++) {
		if (!sections[used[i]].size)
			continue;
		MP_TRY(fetch(input, sections[used[i]], &cursor));
		is_whole &= mp_cursor_left(&cursor) > 0;
		MP_TRY(mp_perf_read_feature(data, used[i], &cursor));
		is_whole &= mp_cursor_ok(&cursor);
	}
	MP_TRY(mp_input_skip(input, end - MP_MIN(end, input->offset)));
	MP_TRY(mp_input_fill(input, PIPE_HEADER_BYTES));
	MP_TRY(mp_perf_refuse_second_header(input));
	if (is_whole)
		return NULL;
	return mp_warn(data->recording->log, MP_RULE_RECORDING_FEATURES, MP_BYTE(input->path, data->records_end),
				   "the build ids and event names after the records are missing or damaged; binaries are matched by "
				   "file name");
}

// The build ids come last but are needed first, so a file is opened a second time. A pipe has them only at its end.
static struct mp_error *read_features_early(struct mp_perf_data *data)
{
	const struct mp_input *input = data->recording->input;
	if (!data->features || !input->can_reopen)
		return NULL;
	MP_AUTO(mp_input) again = {0};
	MP_TRY(mp_input_open(&again, input->path, NULL));
	return mp_perf_read_features(data, &again);
}

// The bytes before the records, and those after them if the list of events is there.
struct surroundings {
	struct mp_cursor head, tail;
	uint64_t tail_offset;
};

static struct mp_cursor part_at(struct surroundings *file, struct section section, const char *what)
{
	bool is_late = section.size && section.offset >= file->tail_offset;
	struct mp_cursor *cursor = is_late ? &file->tail : &file->head;
	mp_cursor_seek(cursor, is_late ? section.offset - file->tail_offset : section.size ? section.offset : 0, what);
	return mp_take_part(cursor, section.size);
}

static struct mp_error *read_events(struct mp_perf_data *data, struct surroundings *file, struct section events,
									uint64_t entry_size)
{
	size_t room = mp_cursor_left(&file->head) + mp_cursor_left(&file->tail), id_bytes = 0;
	struct mp_cursor list = part_at(file, events, "the list of events");
	while (mp_cursor_ok(&file->head) && mp_cursor_ok(&file->tail) && mp_cursor_left(&list) >= entry_size) {
		struct mp_str attribute = mp_take_str(&list, entry_size - SECTION_BYTES);
		struct section ids = take_section(&list);
		id_bytes = mp_saturating_add(id_bytes, ids.size);
		if (id_bytes > room)
			return mp_fail(mp_cursor_place(&list), "the events have more ids than fit in the header; the file is "
												   "damaged, so copy or record it again");
		struct mp_cursor id_list = part_at(file, ids, "an event's ids");
		MP_TRY(mp_perf_add_event(data, attribute, mp_take_str(&id_list, mp_cursor_left(&id_list))));
	}
	MP_TRY(mp_cursor_error(&file->head));
	return mp_cursor_error(&file->tail);
}

// perf inject, reading from a pipe, knows its events only at the end.
static struct mp_error *fetch_tail(const struct mp_perf_data *data, struct mp_input *again, struct section events,
								   struct surroundings *file)
{
	const struct mp_input *input = data->recording->input;
	if (!input->can_reopen)
		return mp_fail_as(
			MP_UNSUPPORTED, MP_FILE(input->path),
			"its list of events follows the samples, so it cannot be read from a pipe; give the file's name");
	file->tail_offset = data->records_end;
	MP_TRY(mp_input_open(again, input->path, NULL));
	MP_TRY(fetch(again,
				 (struct section){data->records_end, mp_saturating_add(events.offset, events.size) - data->records_end},
				 &file->tail));
	if (!mp_cursor_left(&file->tail))
		return mp_fail(
			MP_BYTE(input->path, events.offset),
			"the list of events should be here; the file is cut short or damaged, so copy or record it again");
	return NULL;
}

static struct mp_error *read_file_header(struct mp_perf_data *data, struct mp_cursor *header)
{
	struct mp_input *input = data->recording->input;
	uint64_t entry_size = mp_take_u64(header);
	struct section events = take_section(header);
	struct section records = take_section(header);
	take_section(header); // no longer used
	data->features = mp_take_u64(header);
	MP_TRY(mp_cursor_error(header));

	if (entry_size < SMALLEST_ATTRIBUTE_BYTES + SECTION_BYTES || records.offset < FILE_HEADER_BYTES ||
		records.offset > LARGEST_PART_BYTES)
		return mp_fail(MP_BYTE(input->path, PIPE_HEADER_BYTES),
					   "the header is damaged (events of %" PRIu64 " bytes, records at byte %" PRIu64
					   "); copy or record the file again",
					   entry_size, records.offset);
	if (data->features >> FEATURE_DIRECTORY & 1)
		return mp_fail_as(MP_UNSUPPORTED, MP_FILE(input->path),
						  "this is one part of a recording made with 'perf record --threads'; "
						  "record without that option");
	data->is_unfinished = !records.size;
	if (data->is_unfinished)
		data->features = 0;
	else
		data->records_end = mp_saturating_add(records.offset, records.size);

	MP_TRY(mp_input_fill(input, records.offset));
	MP_AUTO(mp_input) again = {0};
	struct surroundings file = {mp_cursor_over(input->window.data, input->window.size, input->path),
								mp_cursor_over("", 0, input->path), UINT64_MAX};
	if (events.offset >= data->records_end && mp_saturating_add(events.offset, events.size) > input->window.size)
		MP_TRY(fetch_tail(data, &again, events, &file));
	MP_TRY(read_events(data, &file, events, entry_size));
	MP_TRY(mp_input_skip(input, records.offset));
	return read_features_early(data);
}

struct mp_error *mp_perf_read_header(struct mp_perf_data *data)
{
	struct mp_input *input = data->recording->input;
	MP_TRY(mp_input_fill(input, FILE_HEADER_BYTES));
	struct mp_cursor header = mp_cursor_over(input->window.data, input->window.size, input->path);
	if (!mp_str_is(mp_take_str(&header, sizeof(uint64_t)), "PERFILE2"))
		return mp_fail_as(MP_UNSUPPORTED, MP_FILE(input->path),
						  "this recording is from a big-endian machine, which is not supported; "
						  "give the text of 'perf script --show-mmap-events -F ip,brstack'");
	data->records_end = UINT64_MAX;
	if (mp_take_u64(&header) != PIPE_HEADER_BYTES)
		return read_file_header(data, &header);
	mp_input_consume(input, PIPE_HEADER_BYTES);
	return NULL;
}
