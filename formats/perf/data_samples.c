// The records whose layout depends on their event: samples, and the trailers of the others.
#include "formats/perf/data.h"

enum { WORD = sizeof(uint64_t), BRANCH_BYTES = 3 * WORD };
enum { READ_TIMES = 1 << 0 | 1 << 1, READ_ID = 1 << 2, READ_GROUP = 1 << 3, READ_LOST = 1 << 4 };

// Values from here up are not frames: they say whose frames follow.
#define FIRST_MARKER ((uint64_t)-4095)
#define USER_MARKER ((uint64_t)-512)

struct sample_fields {
	uint64_t address, time, period;
	uint32_t pid;
	const uint8_t *chain, *branches;
	size_t chain_length, branch_count;
};

// The size of those of `wanted` that `present` has, each being one word.
static size_t size_of(uint64_t present, uint64_t wanted)
{
	size_t size = 0;
	for (uint64_t bits = present & wanted; bits; bits &= bits - 1)
		size += WORD;
	return size;
}

// perf keeps the id at one place in the records of all events. Those that it makes up itself have the id 0.
static uint32_t event_with_id_at(const struct mp_perf_data *data, const struct mp_cursor *body, size_t offset)
{
	bool has_id = data->layouts.items[0].fields & (MP_FIELD_IDENTIFIER | MP_FIELD_ID);
	size_t size = mp_cursor_left(body);
	if (data->layouts.count == 1 || !has_id || offset > size || size - offset < WORD)
		return 0;
	uint64_t id = mp_load_u64(body->at + offset);
	uint32_t known = mp_keys_find(&data->ids, id);
	if (known != MP_NO_ID)
		return data->event_of_id.items[known];
	return id ? MP_NO_ID : 0;
}

uint64_t mp_perf_trailer_time(const struct mp_perf_data *data, const struct mp_cursor *body)
{
	if (!data->has_times)
		return 0;
	size_t size = mp_cursor_left(body);
	uint64_t fields = data->layouts.items[0].fields;
	size_t after_id = fields & MP_FIELD_IDENTIFIER ? 0 : size_of(fields, MP_FIELD_STREAM_ID | MP_FIELD_CPU);
	uint32_t event = event_with_id_at(data, body, size - after_id - WORD);
	if (event != MP_NO_ID)
		fields = data->layouts.items[event].fields;
	size_t from_time =
		size_of(fields, MP_FIELD_TIME | MP_FIELD_ID | MP_FIELD_STREAM_ID | MP_FIELD_CPU | MP_FIELD_IDENTIFIER);
	return from_time <= size ? mp_load_u64(body->end - from_time) : 0;
}

int32_t mp_perf_process(const struct mp_perf_data *data, uint32_t pid)
{
	bool has_pids = !data->layouts.count || (data->layouts.items[0].fields & MP_FIELD_TID);
	return has_pids || (int32_t)pid == MP_KERNEL_PID ? (int32_t)pid : 0;
}

static void skip_counter_values(struct mp_cursor *body, uint64_t format)
{
	uint64_t members = format & READ_GROUP ? mp_take_u64(body) : 1;
	mp_take_bytes(body, size_of(format, READ_TIMES));
	mp_take_bytes(body, mp_saturating_multiply(members, WORD + size_of(format, READ_ID | READ_LOST)));
}

static struct sample_fields take_fields(struct mp_cursor *body, const struct mp_event_layout *layout)
{
	struct sample_fields sample = {0};
	uint64_t fields = layout->fields;
	mp_take_bytes(body, size_of(fields, MP_FIELD_IDENTIFIER));
	if (fields & MP_FIELD_IP)
		sample.address = mp_take_u64(body);
	if (fields & MP_FIELD_TID)
		sample.pid = (uint32_t)mp_take_u64(body);
	if (fields & MP_FIELD_TIME)
		sample.time = mp_take_u64(body);
	mp_take_bytes(body, size_of(fields, MP_FIELD_ADDR | MP_FIELD_ID | MP_FIELD_STREAM_ID | MP_FIELD_CPU));
	sample.period = fields & MP_FIELD_PERIOD ? mp_take_u64(body) : 1;
	if (fields & MP_FIELD_READ)
		skip_counter_values(body, layout->read_format);
	if (fields & MP_FIELD_CALLCHAIN) {
		sample.chain_length = mp_take_count(body, WORD, "frames");
		sample.chain = mp_take_bytes(body, sample.chain_length * WORD);
	}
	if (fields & MP_FIELD_RAW)
		mp_take_bytes(body, mp_take_u32(body));
	if (fields & MP_FIELD_BRANCH_STACK) {
		sample.branch_count = mp_take_count(body, BRANCH_BYTES, "branches");
		mp_take_bytes(body, layout->has_hardware_index ? WORD : 0);
		sample.branches = mp_take_bytes(body, sample.branch_count * BRANCH_BYTES);
	}
	return sample;
}

static struct mp_error *store_sample(struct mp_perf_data *data, const struct sample_fields *fields)
{
	struct mp_perf_sample *sample;
	uint64_t *words;
	MP_TRY(mp_timeline_add_sample(&data->timeline, data->has_times ? fields->time : 0,
								  mp_perf_process(data, fields->pid), fields->chain_length + 2 * fields->branch_count,
								  &sample, &words));
	size_t depth = 0;
	for (size_t i = 0; i < fields->chain_length; i++) {
		uint64_t frame = mp_load_u64(fields->chain + i * WORD);
		if (frame < FIRST_MARKER)
			words[depth++] = frame;
		else if (frame == USER_MARKER)
			sample->kernel_depth = depth;
	}
	struct mp_branch *branches = (struct mp_branch *)(words + depth);
	const uint8_t *entry = fields->branches;
	for (size_t i = fields->branch_count; i > 0; i--, entry += BRANCH_BYTES)
		*branches++ = (struct mp_branch){mp_load_u64(entry), mp_load_u64(entry + WORD)};

	sample->period = MP_MAX(fields->period, 1);
	sample->address = fields->address;
	sample->frames = words;
	sample->depth = depth;
	sample->branches = (struct mp_branch *)(words + depth);
	sample->branch_count = fields->branch_count;
	return NULL;
}

struct mp_error *mp_perf_read_sample(struct mp_perf_data *data, struct mp_cursor *body)
{
	struct mp_recording *recording = data->recording;
	if (!data->layouts.count)
		return mp_fail(MP_NOWHERE, "a sample comes before any event is described; the start of the recording is "
								   "missing or damaged, so copy or record it again");
	uint64_t shared = data->layouts.items[0].fields;
	size_t before_id =
		shared & MP_FIELD_IDENTIFIER ? 0 : size_of(shared, MP_FIELD_IP | MP_FIELD_TID | MP_FIELD_TIME | MP_FIELD_ADDR);
	uint32_t event = event_with_id_at(data, body, before_id);
	if (event == MP_NO_ID)
		return mp_warn(recording->log, MP_RULE_UNKNOWN_EVENT, MP_BYTE(recording->input->path, recording->input->offset),
					   "a sample belongs to none of the recorded events, and is left out");

	struct sample_fields fields = take_fields(body, &data->layouts.items[event]);
	if (!mp_cursor_ok(body))
		return NULL;
	recording->events.items[event].samples++;
	if (!recording->events.items[event].is_chosen)
		recording->totals.samples_of_other_events++;
	else if (recording->filter.has_pid && (int32_t)fields.pid != recording->filter.pid)
		recording->totals.samples_of_other_processes++;
	else
		return store_sample(data, &fields);
	return NULL;
}
