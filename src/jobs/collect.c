#include "jobs/collect.h"

#include "jobs/source.h"

static struct mp_error *collect_input(struct mp_collector *collector, const struct mp_input_file *file,
									  const struct mp_load_options *load, mp_format_set *formats, struct mp_log *log)
{
	MP_AUTO(mp_source) source = {0};
	MP_TRY(mp_source_open(&source, file->path, log));
	*formats |= MP_ONLY(source.format);
	enum mp_content content = mp_formats[source.format].content;
	if (content == MP_HOLDS_COUNTERS) {
		MP_AUTO(mp_payload) payload = {0};
		MP_TRY(mp_source_read(&source, &payload, load, log));
		return mp_collect_counters(collector, &payload.counters, payload.path, file->weight);
	}
	if (content && content != MP_HOLDS_RECORDING)
		return mp_fail_as(MP_MISMATCH, MP_FILE(source.input.path),
						  "this is a profile (%s), not a recording; give what 'perf record' wrote%s",
						  mp_formats[source.format].name,
						  content == MP_HOLDS_SAMPLES ? ", or use --llvm-sample-profile" : "");
	// What was not recognised may be perf script's text with its first sample far down.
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
