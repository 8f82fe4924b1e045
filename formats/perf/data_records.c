// What each kind of record in a perf.data file means.
#include "formats/perf/data.h"

#include <inttypes.h>

enum {
	MISC_NOT_CODE = 1 << 13,        // in an mmap record
	MISC_HAS_BUILD_ID = 1 << 14,    // in an mmap record
	MISC_EXEC = 1 << 13,            // in a comm record
	MISC_ALREADY_RUNNING = 1 << 13, // in a fork record, which perf made up at its start
};

struct mp_perf_record mp_perf_record_of(struct mp_str bytes)
{
	struct mp_perf_record record = {mp_load_u32(bytes.data), (uint16_t)mp_load(bytes.data + 4, 2),
									mp_cursor_over(bytes.data, bytes.size, NULL)};
	mp_take_bytes(&record.body, MP_RECORD_HEADER_BYTES);
	return record;
}

static struct mp_error *read_mmap(struct mp_perf_data *data, struct mp_perf_record *record)
{
	struct mp_cursor *body = &record->body;
	struct mp_moment change = {mp_perf_trailer_time(data, body), .kind = MP_MOMENT_MMAP};
	struct mp_str build_id = {0};
	change.mmap.pid = mp_perf_process(data, (uint32_t)mp_take_u64(body));
	change.mmap.start = mp_take_u64(body);
	change.mmap.size = mp_take_u64(body);
	change.mmap.offset = mp_take_u64(body);
	if (record->type == MP_RECORD_MMAP2) {
		size_t id_size = mp_take_u32(body) & 0xff;
		build_id = mp_take_str(body, MP_BUILD_ID_BYTES);
		build_id.size = record->misc & MISC_HAS_BUILD_ID ? MP_MIN(build_id.size, id_size) : 0;
		mp_take_u64(body); // protection and flags
	}
	struct mp_str path = mp_take_c_string(body);
	if (!mp_cursor_ok(body) || (record->misc & MISC_NOT_CODE) || (record->misc & MP_MODE_BITS) >= MP_MODE_GUEST_KERNEL)
		return NULL;
	MP_TRY(mp_processes_add_file(&data->recording->processes, path, build_id, &change.mmap.file));
	return mp_timeline_add_change(&data->timeline, change);
}

static struct mp_error *read_comm(struct mp_perf_data *data, struct mp_perf_record *record)
{
	struct mp_moment change = {mp_perf_trailer_time(data, &record->body), .kind = MP_MOMENT_EXEC};
	change.pid = mp_perf_process(data, mp_take_u32(&record->body));
	return record->misc & MISC_EXEC ? mp_timeline_add_change(&data->timeline, change) : NULL;
}

static struct mp_error *read_fork(struct mp_perf_data *data, struct mp_perf_record *record)
{
	struct mp_moment change = {mp_perf_trailer_time(data, &record->body), .kind = MP_MOMENT_FORK};
	change.pid = mp_perf_process(data, mp_take_u32(&record->body));
	change.parent = mp_perf_process(data, mp_take_u32(&record->body));
	bool is_thread = change.pid == change.parent;
	return is_thread || (record->misc & MISC_ALREADY_RUNNING) ? NULL : mp_timeline_add_change(&data->timeline, change);
}

static struct mp_error *read_attribute(struct mp_perf_data *data, struct mp_cursor *body)
{
	struct mp_cursor start = *body;
	mp_take_u32(&start); // the type, which the size follows
	struct mp_str attribute = mp_take_str(body, mp_take_u32(&start));
	return mp_perf_add_event(data, attribute, mp_take_str(body, mp_cursor_left(body)));
}

static struct mp_error *read_body(struct mp_perf_data *data, struct mp_perf_record *record)
{
	struct mp_cursor *body = &record->body;
	struct mp_recording *recording = data->recording;
	switch (record->type) {
	case MP_RECORD_SAMPLE:
		return mp_perf_read_sample(data, record);
	case MP_RECORD_USER_FRAMES:
		return mp_perf_read_user_frames(data, body);
	case MP_RECORD_MMAP:
	case MP_RECORD_MMAP2:
		return read_mmap(data, record);
	case MP_RECORD_COMM:
		return read_comm(data, record);
	case MP_RECORD_FORK:
		return read_fork(data, record);
	case MP_RECORD_FINISHED_ROUND:
		return mp_timeline_end_round(&data->timeline);
	case MP_RECORD_LOST:
		mp_take_u64(body); // the event's id
		data->lost_in_buffer = mp_saturating_add(data->lost_in_buffer, mp_take_u64(body));
		return NULL;
	case MP_RECORD_LOST_SAMPLES:
		data->lost_by_event = mp_saturating_add(data->lost_by_event, mp_take_u64(body));
		return NULL;
	case MP_RECORD_ATTR:
		return read_attribute(data, body);
	case MP_RECORD_BUILD_ID:
		return mp_perf_read_build_id(data, record);
	case MP_RECORD_FEATURE:
		return mp_perf_read_feature(data, mp_take_u64(body), body);
	case MP_RECORD_AUXTRACE:
		return mp_warn(recording->log, MP_RULE_HARDWARE_TRACE, MP_FILE(recording->input->path),
					   "the recording holds a hardware trace, which is not decoded; turn it into samples with 'perf "
					   "inject --itrace=i100usle --strip'");
	default:
		if (record->type <= (record->type < MP_RECORD_ATTR ? MP_RECORD_USER_FRAMES : MP_LAST_KNOWN_RECORD))
			return NULL;
		return mp_fail_as(MP_UNSUPPORTED, MP_NOWHERE,
						  "a record has the type %" PRIu32 ", which this mpconv does not know and "
						  "which may bear on the samples; upgrade mpconv, or give the text of 'perf script "
						  "--show-mmap-events -F ip,brstack'",
						  record->type);
	}
}

struct mp_error *mp_perf_read_record(struct mp_perf_data *data, struct mp_perf_record *record)
{
	MP_TRY(read_body(data, record));
	if (mp_cursor_ok(&record->body))
		return NULL;
	return mp_fail(MP_NOWHERE,
				   "a record of type %" PRIu32 " is too short for what it declares; the file is damaged, so copy or "
				   "record it again",
				   record->type);
}
