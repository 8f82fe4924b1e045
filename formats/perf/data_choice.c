// Which events of a perf.data file are used. Unlike events have unlike units, so it is one kind at a time.
#include "formats/perf/data.h"

#include "base/hash.h"

enum { TYPE_HARDWARE = 0, TYPE_SOFTWARE = 1, TYPE_TRACEPOINT = 2, TYPE_CACHE = 3 };
enum { CONFIG_CYCLES = 0, CONFIG_REFERENCE_CYCLES = 9, CONFIG_TASK_CLOCK = 1, CONFIG_DUMMY = 9 };

// "cycles" of "cycles:u" and of "cpu_core/cycles/u", and "cpu-clock" of "cpu-clock/period=1000/".
static struct mp_str bare_name(const struct mp_perf_event *event)
{
	struct mp_str rest = mp_str(event->name);
	struct mp_str inner = event->type == TYPE_TRACEPOINT ? rest : mp_str_split(&rest, ':');
	struct mp_str outer = mp_str_split(&inner, '/');
	inner = mp_str_split(&inner, '/');
	inner = mp_str_split(&inner, ',');
	return inner.size && !mp_str_find(inner, "=") ? inner : outer;
}

// The numbers of the common events are the same everywhere, but for the kind of core in their upper half. The others
// go by their names, unless those are numbers too.
static uint64_t kind_of(const struct mp_perf_event *event)
{
	if (event->type == TYPE_HARDWARE || event->type == TYPE_SOFTWARE || event->type == TYPE_CACHE)
		return mp_hash_pair(event->type, (uint32_t)event->config) | 1;
	struct mp_str name = bare_name(event);
	bool is_number = mp_str_find(mp_str(event->name), "event=") || mp_str_find(mp_str(event->name), "config=");
	return (is_number ? mp_hash_u64(event->config) : mp_hash_bytes(name.data, name.size)) | 1;
}

struct mp_sampled_event mp_recording_event(const struct mp_recording *recording)
{
	struct mp_sampled_event used = {0};
	MP_EACH(event, &recording->events) {
		if (!event->is_chosen || !event->usable_samples || !event->name[0])
			continue;
		uint32_t config = (uint32_t)event->config;
		used.kind = kind_of(event);
		used.measures_time = event->type == TYPE_HARDWARE ? config == CONFIG_CYCLES || config == CONFIG_REFERENCE_CYCLES
														  : event->type == TYPE_SOFTWARE && config <= CONFIG_TASK_CLOCK;
		memcpy(used.name, event->name, sizeof(used.name));
	}
	return used;
}

// As "cycles" and "cycles:u" do, but not "cycles:k" and "cycles:u", nor one event on two kinds of core.
static bool count_the_same(const struct mp_perf_event *a, const struct mp_perf_event *b)
{
	return a->type == b->type && a->config == b->config &&
		   ((a->counts_user && b->counts_user) || (a->counts_kernel && b->counts_kernel));
}

// An event that counts again what an earlier one does is a kind by itself, or it would be counted twice.
static uint64_t kind_in_file(const struct mp_recording *recording, const struct mp_perf_event *event)
{
	enum { MOST_COMPARED = 256 };
	size_t number = (size_t)(event - recording->events.items);
	for (size_t i = 0; i < MP_MIN(number, MOST_COMPARED); i++)
		if (count_the_same(event, &recording->events.items[i]))
			return mp_hash_u64(number) | 1;
	return kind_of(event);
}

static bool is_called(const struct mp_perf_event *event, const char *wanted)
{
	struct mp_str whole = mp_str(event->name);
	return mp_str_is(whole, wanted) || mp_str_is(bare_name(event), wanted) ||
		   mp_str_is(mp_str_split(&whole, ':'), wanted);
}

struct mp_error *mp_perf_choose_events(struct mp_recording *recording)
{
	const char *wanted = recording->filter.event;
	if (!wanted)
		return NULL;
	MP_AUTO(mp_buffer) names = {0};
	bool found = false, is_whole_name = false;
	MP_EACH(event, &recording->events)
		is_whole_name |= strcmp(event->name, wanted) == 0;
	MP_EACH(event, &recording->events) {
		event->is_chosen = is_whole_name ? strcmp(event->name, wanted) == 0 : is_called(event, wanted);
		found |= event->is_chosen;
		mp_printf(&names, "%s%s", names.size ? ", " : "", event->name);
	}
	MP_TRY(mp_buffer_error(&names));
	if (found)
		return NULL;
	return mp_fail(MP_FILE(recording->input->path), "no event is called '%s'; choose one of: %s", wanted,
				   mp_buffer_text(&names));
}

static bool has_several_kinds(const struct mp_recording *recording)
{
	uint64_t first = 0;
	MP_EACH(event, &recording->events) {
		if (!event->is_chosen || (event->type == TYPE_SOFTWARE && event->config == CONFIG_DUMMY))
			continue;
		first = first ? first : kind_in_file(recording, event);
		if (first != kind_in_file(recording, event))
			return true;
	}
	return false;
}

// Of the events that `recording` may use, by the samples in `counted`. `*kind` wins a tie, and otherwise the first.
static struct mp_error *find_fullest_kind(const struct mp_recording *recording, const struct mp_recording *counted,
										  uint64_t *kind)
{
	MP_AUTO(mp_keys) kinds = {0};
	MP_AUTO_FREE mp_u64_vec samples = {0};
	MP_TRY(mp_keys_add(&kinds, *kind, NULL));
	MP_TRY(MP_RESIZE(&samples, recording->events.count + 1));
	for (size_t i = 0; i < MP_MIN(recording->events.count, counted->events.count); i++) {
		const struct mp_perf_event *event = &recording->events.items[i];
		uint32_t number;
		MP_TRY(mp_keys_add(&kinds, kind_in_file(recording, event), &number));
		if (event->is_chosen || event->is_passed_over)
			samples.items[number] += counted->events.items[i].usable_samples;
	}
	size_t fullest = 0;
	for (size_t i = 1; i < kinds.list.count; i++)
		fullest = samples.items[i] > samples.items[fullest] ? i : fullest;
	*kind = kinds.list.items[fullest];
	return NULL;
}

// With no event chosen, samples are only counted.
static struct mp_error *count_samples(struct mp_recording *again, struct mp_input *input,
									  const struct mp_recording *recording, struct mp_log *log)
{
	struct mp_recording_filter filter = {.has_pid = recording->filter.has_pid, .pid = recording->filter.pid};
	MP_AUTO(mp_batch) batch = {0};
	MP_TRY(mp_input_open(input, recording->input->path, NULL));
	MP_TRY(mp_recording_open(again, input, &filter, log));
	MP_EACH(event, &again->events)
		event->is_chosen = false;
	return again->data ? mp_perf_data_next(again->data, &batch) : NULL;
}

struct mp_error *mp_perf_look_ahead(struct mp_perf_data *data)
{
	const struct mp_recording *recording = data->recording;
	if (!recording->input->can_reopen || !has_several_kinds(recording))
		return NULL;
	MP_AUTO(mp_log) log = {.audit = recording->log->audit};
	MP_AUTO(mp_input) input = {0};
	MP_AUTO(mp_recording) again = {0};
	// The scan meets any damage too, and reports it.
	MP_TRY(mp_only_out_of_memory(count_samples(&again, &input, recording, &log)));
	return find_fullest_kind(recording, &again, &data->event_kind);
}

bool mp_perf_uses_event(struct mp_perf_data *data, struct mp_perf_event *event)
{
	if (event->is_chosen && event->usable_samples == 1) {
		const struct mp_recording *recording = data->recording;
		data->event_kind = data->event_kind ? data->event_kind : kind_in_file(recording, event);
		event->is_chosen = kind_in_file(recording, event) == data->event_kind;
		event->is_passed_over = !event->is_chosen;
	}
	return event->is_chosen;
}

struct mp_error *mp_perf_confirm_choice(const struct mp_perf_data *data)
{
	const struct mp_recording *recording = data->recording;
	uint64_t fullest = data->event_kind;
	MP_TRY(find_fullest_kind(recording, recording, &fullest));
	MP_EACH(event, &recording->events)
		if (fullest != data->event_kind && kind_in_file(recording, event) == fullest && !recording->log->audit)
			return mp_fail_as(
				MP_BAD_REQUEST, MP_FILE(recording->input->path),
				"it has several events, and a pipe shows too late that %s has most samples; choose one with --event",
				event->name);
	return NULL;
}
