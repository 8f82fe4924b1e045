// The records whose layout depends on their event: samples, and the trailers of the others.
#include "formats/perf/data.h"

enum { WORD = sizeof(uint64_t), BRANCH_BYTES = 3 * WORD };

// Values from here up are not frames: they say whose frames follow.
#define FIRST_MARKER ((uint64_t)-4095)
#define USER_MARKER ((uint64_t)-512)
#define DEFERRED_MARKER ((uint64_t)-640) // followed by a cookie, which the record with the user's frames repeats

struct sample_fields {
	uint64_t address, time, period;
	uint32_t pid, thread;
	unsigned mode;
	const uint8_t *counters, *chain, *branches;
	size_t counter_count, counter_bytes, id_offset, chain_length, branch_count;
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

static void take_counters(struct mp_cursor *body, uint64_t format, struct sample_fields *sample)
{
	size_t times = size_of(format, MP_READ_TIMES), own_times = format & MP_READ_GROUP ? 0 : times;
	sample->id_offset = WORD + own_times;
	sample->counter_bytes = sample->id_offset + size_of(format, MP_READ_ID | MP_READ_LOST);
	size_t count = format & MP_READ_GROUP ? mp_take_count(body, sample->counter_bytes, "counters") : 1;
	mp_take_bytes(body, times - own_times);
	sample->counters = mp_take_bytes(body, count * sample->counter_bytes);
	sample->counter_count = format & MP_READ_ID ? count : 0;
}

static struct sample_fields take_fields(struct mp_cursor *body, const struct mp_event_layout *layout)
{
	struct sample_fields sample = {0};
	uint64_t fields = layout->fields;
	mp_take_bytes(body, size_of(fields, MP_FIELD_IDENTIFIER));
	if (fields & MP_FIELD_IP)
		sample.address = mp_take_u64(body);
	if (fields & MP_FIELD_TID) {
		sample.pid = mp_take_u32(body);
		sample.thread = mp_take_u32(body);
	}
	if (fields & MP_FIELD_TIME)
		sample.time = mp_take_u64(body);
	mp_take_bytes(body, size_of(fields, MP_FIELD_ADDR | MP_FIELD_ID | MP_FIELD_STREAM_ID | MP_FIELD_CPU));
	sample.period = fields & MP_FIELD_PERIOD ? mp_take_u64(body) : layout->period;
	if (fields & MP_FIELD_READ)
		take_counters(body, layout->read_format, &sample);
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

// Returns how many there are. `frames` may be NULL.
static size_t copy_frames(const struct sample_fields *fields, uint64_t *frames, struct mp_perf_sample *sample)
{
	size_t depth = 0;
	for (size_t i = 0; i < fields->chain_length; i++) {
		uint64_t frame = mp_load_u64(fields->chain + i * WORD);
		if (frame < FIRST_MARKER) {
			if (frames)
				frames[depth] = frame;
			depth++;
		} else if (frame == USER_MARKER || frame == DEFERRED_MARKER) {
			sample->kernel_depth = depth;
			sample->lacks_leaf = !depth && fields->mode != MP_MODE_USER && fields->address >> 63;
			i += frame == DEFERRED_MARKER;
		}
	}
	return depth;
}

static bool is_deferred(const struct sample_fields *fields)
{
	return fields->chain_length >= 2 &&
		   mp_load_u64(fields->chain + (fields->chain_length - 2) * WORD) == DEFERRED_MARKER;
}

// The lowest bit of an entry's third word says so.
static void mark_mispredictions(struct mp_branch *branches, const struct sample_fields *fields)
{
	for (size_t i = 0; i < fields->branch_count; i++)
		if (fields->branches[i * BRANCH_BYTES + BRANCH_BYTES - WORD] & 1)
			branches[i].to ^= MP_MISPREDICTION_MARK;
}

static struct mp_error *store_sample(struct mp_perf_data *data, const struct sample_fields *fields)
{
	struct mp_moment moment = {data->has_times ? fields->time : 0, .pid = mp_perf_process(data, fields->pid)};
	size_t word_count = fields->chain_length + 2 * fields->branch_count;
	struct mp_perf_sample *sample;
	uint64_t *words;
	if (is_deferred(fields)) {
		MP_TRY(mp_half_create(fields->thread, mp_load_u64(fields->chain + (fields->chain_length - 1) * WORD),
							  word_count, &moment.half));
		moment.kind = MP_MOMENT_SAMPLE_HALF;
		sample = &moment.half->sample;
		words = moment.half->words;
	} else {
		MP_TRY(mp_timeline_add_sample(&data->timeline, moment.time, moment.pid, word_count, &sample, &words));
	}
	sample->depth = copy_frames(fields, words, sample);
	struct mp_branch *branches = (struct mp_branch *)(words + sample->depth);
	sample->period = MP_MAX(fields->period, 1);
	sample->address = fields->address;
	sample->frames = words;
	sample->branches = branches;
	sample->branch_count = fields->branch_count;
	const uint8_t *entry = fields->branches;
	for (size_t i = fields->branch_count; i > 0; i--, entry += BRANCH_BYTES)
		*branches++ = (struct mp_branch){mp_load_u64(entry), mp_load_u64(entry + WORD)};
	if (data->recording->filter.marks_mispredictions)
		mark_mispredictions(branches - fields->branch_count, fields);
	return moment.kind == MP_MOMENT_SAMPLE_HALF ? mp_timeline_add_change(&data->timeline, moment) : NULL;
}

static struct mp_error *take_sample(struct mp_perf_data *data, uint32_t number, const struct sample_fields *fields)
{
	const struct mp_recording_filter *filter = &data->recording->filter;
	struct mp_recording_totals *totals = &data->recording->totals;
	struct mp_perf_event *event = &data->recording->events.items[number];
	bool is_of_guest = fields->mode >= MP_MODE_GUEST_KERNEL;
	bool is_of_other_process = filter->has_pid && (int32_t)fields->pid != filter->pid;
	event->samples++;
	event->usable_samples += !is_of_guest && !is_of_other_process;
	if (is_of_other_process)
		totals->samples_of_other_processes++;
	else if (is_of_guest)
		totals->samples_of_guests++;
	else if (mp_perf_uses_event(data, event))
		return store_sample(data, fields);
	else
		totals->samples_of_other_events++;

	if (!is_of_other_process && (!filter->event || event->is_chosen || event->is_passed_over)) {
		totals->unused_samples++;
		totals->unused_branch_entries += fields->branch_count;
		totals->unused_callchain_entries += copy_frames(fields, NULL, &(struct mp_perf_sample){0});
	}
	return NULL;
}

// A sample that reads a group's counters stands for each member, with what that has counted since the last one.
static struct mp_error *take_members(struct mp_perf_data *data, uint32_t leader, struct sample_fields *fields)
{
	bool knows_any = false;
	for (size_t i = 0; i < fields->counter_count; i++) {
		const uint8_t *counter = fields->counters + i * fields->counter_bytes;
		uint32_t id = mp_keys_find(&data->ids, mp_load_u64(counter + fields->id_offset)), number;
		if (id == MP_NO_ID)
			continue;
		knows_any = true;
		uint32_t thread = data->layouts.items[leader].is_inherited ? fields->thread : 0;
		MP_TRY(MP_RESIZE(&data->counter_values, data->counters.list.count + 1));
		MP_TRY(mp_keys_add(&data->counters, (uint64_t)id << 32 | thread, &number));
		uint64_t value = mp_load_u64(counter), *last = &data->counter_values.items[number];
		// A counter that went back is that of a new thread with an old one's id.
		fields->period = value < *last ? value : value - *last;
		*last = value;
		if (fields->period)
			MP_TRY(take_sample(data, data->event_of_id.items[id], fields));
	}
	return knows_any ? NULL : take_sample(data, leader, fields);
}

struct mp_error *mp_perf_read_sample(struct mp_perf_data *data, struct mp_perf_record *record)
{
	struct mp_cursor *body = &record->body;
	struct mp_recording *recording = data->recording;
	if (!data->layouts.count)
		return mp_fail(MP_NOWHERE, "a sample comes before any event is described; the start of the recording is "
								   "missing or damaged, so copy or record it again");
	uint64_t shared = data->layouts.items[0].fields;
	size_t before_id =
		shared & MP_FIELD_IDENTIFIER ? 0 : size_of(shared, MP_FIELD_IP | MP_FIELD_TID | MP_FIELD_TIME | MP_FIELD_ADDR);
	uint32_t event = event_with_id_at(data, body, before_id);
	recording->totals.samples_of_no_event += event == MP_NO_ID;
	if (event == MP_NO_ID)
		return mp_warn(recording->log, MP_RULE_UNKNOWN_EVENT, MP_BYTE(recording->input->path, recording->input->offset),
					   "a sample belongs to none of the recorded events, and is left out");

	struct sample_fields fields = take_fields(body, &data->layouts.items[event]);
	fields.mode = record->misc & MP_MODE_BITS;
	return mp_cursor_ok(body) ? take_members(data, event, &fields) : NULL;
}

struct mp_error *mp_perf_read_user_frames(struct mp_perf_data *data, struct mp_cursor *body)
{
	struct mp_moment moment = {mp_perf_trailer_time(data, body), .kind = MP_MOMENT_USER_HALF};
	struct sample_fields fields = {0};
	uint64_t cookie = mp_take_u64(body);
	fields.chain_length = mp_take_count(body, WORD, "frames");
	fields.chain = mp_take_bytes(body, fields.chain_length * WORD);
	if (data->layouts.count && data->layouts.items[0].has_trailers && (data->layouts.items[0].fields & MP_FIELD_TID))
		fields.thread = (uint32_t)(mp_take_u64(body) >> 32);
	if (!mp_cursor_ok(body))
		return NULL;
	MP_TRY(mp_half_create(fields.thread, cookie, fields.chain_length, &moment.half));
	moment.half->sample.depth = copy_frames(&fields, moment.half->words, &moment.half->sample);
	return mp_timeline_add_change(&data->timeline, moment);
}
