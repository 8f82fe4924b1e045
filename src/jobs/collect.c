#include "jobs/collect.h"

#include "jobs/source.h"
#include "profgen/routing.h"

// What was not recognised may be perf script's text with its first sample far down.
static struct mp_error *expect_recording(const struct mp_source *source, const char *remedy_for_samples)
{
	enum mp_content content = mp_formats[source->format].content;
	if (!content || content == MP_HOLDS_RECORDING)
		return NULL;
	return mp_fail_as(MP_MISMATCH, MP_FILE(source->input.path),
					  "this is a profile (%s), not a recording; give what 'perf record' wrote%s",
					  mp_formats[source->format].name, content == MP_HOLDS_SAMPLES ? remedy_for_samples : "");
}

static struct mp_error *collect_input(struct mp_collector *collector, const struct mp_input_file *file,
									  const struct mp_load_options *load, mp_format_set *formats, struct mp_log *log)
{
	MP_AUTO(mp_source) source = {0};
	MP_TRY(mp_source_open(&source, file->path, log));
	*formats |= MP_ONLY(source.format);
	if (mp_formats[source.format].content == MP_HOLDS_COUNTERS) {
		MP_AUTO(mp_payload) payload = {0};
		MP_TRY(mp_source_read(&source, &payload, load, log));
		return mp_collect_counters(collector, &payload.counters, payload.path, file->weight);
	}
	MP_TRY(expect_recording(&source, ", or use --llvm-sample-profile"));
	return mp_error_locate(mp_collect_recording(collector, &source.input, load, file->weight),
						   MP_FILE(source.input.path));
}

struct mp_error *mp_collect_inputs(struct mp_counters *counters, struct mp_program *program,
								   const struct mp_inputs *inputs, const struct mp_load_options *load,
								   const struct mp_collect_options *options, mp_format_set *formats, struct mp_log *log)
{
	struct mp_collector *collector;
	struct mp_error *error = mp_collector_create(counters, program, options, log, &collector);
	for (size_t i = 0; i < inputs->files.count && !error; i++)
		error = collect_input(collector, &inputs->files.items[i], load, formats, log);
	error = error ? error : mp_collector_finish(collector);
	mp_collector_destroy(collector);
	return error ? error : mp_counters_finish(counters);
}

static struct mp_error *route_input(struct mp_roster *roster, const struct mp_input_file *file, mp_format_set *formats,
									struct mp_log *log)
{
	MP_AUTO(mp_source) source = {0};
	MP_TRY(mp_source_open(&source, file->path, log));
	*formats |= MP_ONLY(source.format);
	if (mp_formats[source.format].content == MP_HOLDS_COUNTERS)
		return mp_fail_as(MP_BAD_REQUEST, MP_FILE(source.input.path),
						  "--all-binaries cannot apply to counters, which are of one binary; leave it out, and name "
						  "that binary with --binary");
	MP_TRY(expect_recording(&source, ""));
	return mp_error_locate(mp_route_recording(roster, &source.input, file->weight, log), MP_FILE(source.input.path));
}

static struct mp_error *route_inputs(struct mp_roster *roster, const struct mp_inputs *inputs, mp_format_set *formats,
									 struct mp_log *log)
{
	MP_TRY(mp_roster_gather(roster));
	MP_EACH(file, &inputs->files)
		MP_TRY(route_input(roster, file, formats, log));
	return NULL;
}

// One build may have run from two paths, of which the first is gone. Only then is there reason to read again.
static bool can_gain_by_rereading(const struct mp_roster *roster, const struct mp_inputs *inputs)
{
	MP_EACH(file, &inputs->files)
		if (!file->is_regular || strcmp(file->path, "-") == 0)
			return false;
	MP_EACH(stray, &roster->strays.list)
		if (mp_is_found_too_late(roster, stray))
			return true;
	return false;
}

struct mp_error *mp_collect_for_all(struct mp_roster *roster, const struct mp_inputs *inputs, mp_format_set *formats,
									struct mp_log *log)
{
	MP_TRY(route_inputs(roster, inputs, formats, log));
	if (can_gain_by_rereading(roster, inputs)) {
		MP_AUTO(mp_log) repeats = {.progress = log->progress, .progress_context = log->progress_context};
		mp_roster_deinit(roster);
		MP_TRY(route_inputs(roster, inputs, formats, &repeats));
	}
	return mp_roster_finish(roster);
}
