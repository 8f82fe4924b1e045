// The stream of records in a perf.data file: where each ends, and those that are packed inside others.
#include "formats/perf/data.h"

static size_t declared_size(struct mp_str bytes)
{
	return mp_load(bytes.data + 6, 2);
}

static struct mp_error *refuse_size(size_t size)
{
	return mp_fail(MP_NOWHERE, "a record cannot have %zu bytes; the file is damaged, so copy or record it again", size);
}

static struct mp_error *read_whole(struct mp_perf_data *data, struct mp_perf_record *record)
{
	const struct mp_input *input = data->recording->input;
	struct mp_error *error = mp_perf_read_record(data, record);
	if (!error)
		return NULL;
	return mp_tolerate(data->recording->log, MP_RULE_DAMAGED_RECORD,
					   mp_error_locate(error, MP_BYTE(input->path, input->offset)));
}

static struct mp_error *read_inflated(struct mp_perf_data *data)
{
	struct mp_str rest = mp_buffer_str(&data->inflated);
	while (rest.size >= MP_RECORD_HEADER_BYTES && rest.size >= declared_size(rest)) {
		size_t size = declared_size(rest);
		if (size < MP_RECORD_HEADER_BYTES)
			return refuse_size(size);
		struct mp_perf_record record = mp_perf_record_of((struct mp_str){rest.data, size});
		MP_TRY(read_whole(data, &record));
		rest = mp_str_after(rest, size);
	}
	memmove(data->inflated.data, rest.data, rest.size);
	data->inflated.size = rest.size;
	return NULL;
}

// All compressed records together are one zstd stream, which perf never finishes. One record can stand for gigabytes,
// so this takes one step, and samples are handed out in between.
static struct mp_error *read_compressed(struct mp_perf_data *data, struct mp_perf_record *record, bool *is_done)
{
	uint64_t size = record->type == MP_RECORD_COMPRESSED2 ? mp_take_u64(&record->body) : UINT64_MAX;
	struct mp_str packed = mp_take_str(&record->body, MP_MIN(size, mp_cursor_left(&record->body)));
	struct mp_str rest = mp_str_after(packed, data->packed_bytes_used);
	if (!data->inflater)
		MP_TRY(mp_inflater_create(MP_ZSTD, &data->inflater));
	char *room = mp_buffer_room(&data->inflated, MP_INPUT_STEP);
	if (!room)
		return mp_out_of_memory();
	size_t produced;
	MP_TRY(mp_inflater_run(data->inflater, &rest, room, MP_INPUT_STEP, &produced));
	data->inflated.size += produced;
	*is_done = !rest.size && produced < MP_INPUT_STEP;
	data->packed_bytes_used = *is_done ? 0 : packed.size - rest.size;
	return read_inflated(data);
}

// Two kinds of record are followed by bytes that their size does not cover.
static uint64_t payload_size(struct mp_perf_record record)
{
	if (record.type == MP_RECORD_TRACING_DATA)
		return ((uint64_t)mp_take_u32(&record.body) + 7) / 8 * 8;
	return record.type == MP_RECORD_AUXTRACE ? mp_take_u64(&record.body) : 0;
}

static struct mp_error *finish(struct mp_perf_data *data)
{
	struct mp_recording *recording = data->recording;
	struct mp_input *input = recording->input;
	bool is_whole = data->records_end == UINT64_MAX ? !input->window.size : input->offset == data->records_end;
	data->at_end = true;
	// Newer versions of perf report at the end, for each event, the losses that the kernel reported on the way.
	recording->totals.lost_samples = MP_MAX(data->lost_in_buffer, data->lost_by_event);
	if (!is_whole || data->is_unfinished || data->inflated.size)
		MP_TRY(mp_warn(recording->log, MP_RULE_RECORDING_CUT_SHORT, MP_BYTE(input->path, input->offset),
					   "the recording stops early, as when perf is killed or the disk is full; the samples up to here "
					   "are used"));
	else if (data->features)
		MP_TRY(mp_perf_read_features(data, input));
	MP_TRY(mp_perf_confirm_choice(data));
	return mp_timeline_finish(&data->timeline);
}

// Yields the next record without consuming it, or no bytes at the end of what is whole.
static struct mp_error *peek(struct mp_perf_data *data, struct mp_str *bytes)
{
	struct mp_input *input = data->recording->input;
	*bytes = (struct mp_str){0};
	if (input->window.size < MP_RECORD_HEADER_BYTES)
		MP_TRY(mp_input_fill(input, MP_RECORD_HEADER_BYTES));
	MP_TRY(mp_perf_refuse_second_header(input));
	if (input->offset >= data->records_end || input->window.size < MP_RECORD_HEADER_BYTES)
		return NULL;
	size_t size = declared_size(input->window);
	// After a crash, a file may end in zeros.
	if (!size && data->is_unfinished)
		return NULL;
	if (size < MP_RECORD_HEADER_BYTES || size > data->records_end - input->offset)
		return mp_error_locate(refuse_size(size), MP_BYTE(input->path, input->offset));
	if (input->window.size < size)
		MP_TRY(mp_input_fill(input, size));
	if (input->window.size >= size)
		*bytes = (struct mp_str){input->window.data, size};
	return NULL;
}

static struct mp_error *read_next(struct mp_perf_data *data, struct mp_str bytes)
{
	struct mp_input *input = data->recording->input;
	struct mp_perf_record record = mp_perf_record_of(bytes);
	uint64_t payload = payload_size(record);
	bool is_done = true;
	if (record.type == MP_RECORD_COMPRESSED || record.type == MP_RECORD_COMPRESSED2)
		MP_TRY(mp_error_locate(read_compressed(data, &record, &is_done), MP_BYTE(input->path, input->offset)));
	else
		MP_TRY(read_whole(data, &record));
	if (is_done)
		mp_input_consume(input, bytes.size);
	if (payload)
		MP_TRY(mp_input_skip(input, payload));
	return data->has_times ? NULL : mp_timeline_settle(&data->timeline);
}

struct mp_error *mp_perf_data_open(struct mp_perf_data *data)
{
	data->timeline.processes = &data->recording->processes;
	MP_TRY(mp_perf_read_header(data));
	// In pipe mode the events and their names arrive as records.
	for (;;) {
		struct mp_str bytes;
		MP_TRY(peek(data, &bytes));
		uint32_t type = bytes.size ? mp_load_u32(bytes.data) : MP_RECORD_SAMPLE;
		if (type == MP_RECORD_SAMPLE || type == MP_RECORD_COMPRESSED || type == MP_RECORD_COMPRESSED2)
			break;
		MP_TRY(read_next(data, bytes));
	}
	if (!data->layouts.count)
		return mp_fail(MP_FILE(data->recording->input->path),
					   "the recording describes no event; it is cut short or damaged, so copy or record it again");
	return mp_perf_choose_events(data->recording);
}

struct mp_error *mp_perf_data_next(struct mp_perf_data *data, struct mp_batch *batch)
{
	batch->samples.count = 0;
	while (!mp_timeline_take(&data->timeline, batch, data->at_end) && !data->at_end) {
		struct mp_str bytes;
		MP_TRY(peek(data, &bytes));
		MP_TRY(bytes.size ? read_next(data, bytes) : finish(data));
	}
	return NULL;
}

void mp_perf_data_deinit(struct mp_perf_data *data)
{
	MP_VEC_FREE(&data->layouts);
	mp_keys_deinit(&data->ids);
	mp_keys_deinit(&data->counters);
	MP_VEC_FREE(&data->counter_values);
	MP_VEC_FREE(&data->event_of_id);
	mp_inflater_destroy(data->inflater);
	mp_buffer_deinit(&data->inflated);
	mp_timeline_deinit(&data->timeline);
}
