#include "profgen/collect.h"

#include "base/parallel.h"
#include "formats/registry.h"
#include "formats/unsymbolized/unsymbolized.h"
#include "profgen/outcomes.h"

struct collector {
	struct mp_unwinding unwinding;
	struct mp_log *log;
	MP_VEC(struct mp_code_segment) segments;
	struct mp_wanted_binary binary;
	MP_VEC(struct mp_unwinder *) unwinders; // each allocated by itself, so that no two share a cache line
	const char *first_path;                 // of the input that set the counters' kind
	struct mp_error *first_unusable;
};

static void collector_deinit(struct collector *collector)
{
	MP_EACH(unwinder, &collector->unwinders) {
		mp_unwinder_deinit(*unwinder);
		free(*unwinder);
	}
	MP_VEC_FREE(&collector->unwinders);
	MP_VEC_FREE(&collector->segments);
	mp_error_destroy(collector->first_unusable);
	pthread_mutex_destroy(&collector->unwinding.shared.lock);
	pthread_mutex_destroy(&collector->unwinding.counters_lock);
}

static enum mp_counters_kind context_kind(const struct collector *collector)
{
	return collector->unwinding.shared.program->has_probes ? MP_PROBE_CONTEXTS : MP_LINE_CONTEXTS;
}

static struct mp_error *agree_on_kind(struct collector *collector, enum mp_counters_kind kind, const char *path)
{
	static const char *const contents[] = {
		[MP_PLAIN_COUNTERS] = "branches without call stacks",
		[MP_LINE_CONTEXTS] = "branches with call stacks",
		[MP_PROBE_CONTEXTS] = "branches with call stacks",
		[MP_ADDRESS_SAMPLES] = "samples without branches",
	};
	struct mp_counters *counters = collector->unwinding.shared.counters;
	if (!collector->first_path) {
		collector->first_path = path;
		counters->kind = kind;
	}
	if (kind == counters->kind)
		return NULL;
	bool have_branches = kind != MP_ADDRESS_SAMPLES && counters->kind != MP_ADDRESS_SAMPLES;
	return mp_fail(MP_FILE(path), "it has %s, but %s has %s; give inputs of one kind%s", contents[kind],
				   collector->first_path, contents[counters->kind],
				   have_branches ? ", or recordings with --ignore-stack-samples" : "");
}

static bool is_in_code(const struct collector *collector, uint64_t address)
{
	MP_EACH(segment, &collector->segments)
		if (address - segment->address < segment->size)
			return true;
	return false;
}

// Counters do not name their binary or their base, so this is the only sign of a wrong one.
static struct mp_error *check_ranges(const struct collector *collector, const struct mp_counters *counters,
									 const char *path)
{
	size_t misfits = 0;
	MP_EACH(range, &counters->ranges.list)
		misfits += range->from > range->to || !is_in_code(collector, range->from) || !is_in_code(collector, range->to);
	if (!misfits)
		return NULL;
	return mp_warn(collector->log, MP_RULE_COUNTERS_DO_NOT_FIT, MP_FILE(path),
				   "%zu of %zu ranges run backwards or leave the binary's code; give the binary, --use-offset and "
				   "--use-first-loadable-segment-as-base that the counters were made with",
				   misfits, counters->ranges.list.count);
}

// Counters remember neither processes nor events, and their contexts cannot be taken away without the samples.
static struct mp_error *warn_of_unused_filters(const struct collector *collector, enum mp_counters_kind kind,
											   const char *path)
{
	const struct mp_collect_options *options = collector->unwinding.options;
	if (!options->has_pid && !options->event && !(options->ignores_stacks && mp_kind_has_contexts(kind)))
		return NULL;
	return mp_warn(collector->log, MP_RULE_UNUSED_FILTER, MP_FILE(path),
				   "--pid, --event and --ignore-stack-samples have no effect on unsymbolized counters; give them in "
				   "the run with --skip-symbolization");
}

static struct mp_error *add_unsymbolized(struct collector *collector, struct mp_input *input)
{
	struct mp_shared_program *shared = &collector->unwinding.shared;
	MP_AUTO(mp_counters) read = {0};
	MP_TRY(mp_unsymbolized_read(&read, input, collector->unwinding.options->unsymbolized_base));
	if (mp_kind_has_contexts(read.kind) && !read.contexts.frames.count)
		read.kind = context_kind(collector);
	if (mp_kind_has_contexts(read.kind) && read.kind != context_kind(collector))
		return mp_fail(MP_FILE(input->path),
					   "its contexts were made %s pseudo-probes, unlike this profile; give the binary and the "
					   "--use-dwarf-correlation setting that it was made with",
					   read.kind == MP_PROBE_CONTEXTS ? "with" : "without");
	MP_TRY(agree_on_kind(collector, read.kind, input->path));
	MP_TRY(warn_of_unused_filters(collector, read.kind, input->path));
	MP_TRY(check_ranges(collector, &read, input->path));
	return mp_counters_add_all(shared->counters, &read, 1);
}

// The richest events are used: branch stacks before plain samples, and among those, call stacks before none.
static unsigned richness(const struct mp_perf_event *event)
{
	if (!event->has_branches)
		return 0;
	return event->omits_branches ? 1 : 2 + event->has_stacks;
}

static struct mp_error *choose_events(struct collector *collector, struct mp_recording *recording)
{
	bool ignores_stacks = collector->unwinding.options->ignores_stacks;
	const struct mp_perf_event *best = NULL;
	MP_EACH(event, &recording->events)
		if (event->is_chosen && (!best || richness(event) > richness(best)))
			best = event;
	if (best->omits_branches && best->has_branches)
		return mp_fail(MP_FILE(recording->input->path),
					   "its branch stacks hold only some kinds of branch, so the code between them is unknown; record "
					   "with -b or '-j any,u', and not with '--call-graph lbr'");
	bool has_stacks = best->has_branches && best->has_stacks;
	MP_EACH(event, &recording->events)
		event->is_chosen &= richness(event) == richness(best);
	// From text, LLVM drops samples for their call stacks even when it ignores those. From perf.data it keeps them.
	collector->unwinding.has_stacks = has_stacks && (recording->script || !ignores_stacks);
	enum mp_counters_kind kind = has_stacks && !ignores_stacks ? context_kind(collector) : MP_PLAIN_COUNTERS;
	return agree_on_kind(collector, best->has_branches ? kind : MP_ADDRESS_SAMPLES, recording->input->path);
}

static struct mp_error *add_unwinders(struct collector *collector, unsigned threads)
{
	MP_TRY(MP_RESERVE(&collector->unwinders, threads));
	while (collector->unwinders.count < threads) {
		struct mp_unwinder **unwinder = &collector->unwinders.items[collector->unwinders.count];
		MP_TRY(MP_ALLOCATE(unwinder, 1));
		collector->unwinders.count++;
		MP_TRY(mp_unwinder_init(*unwinder, &collector->unwinding));
	}
	return NULL;
}

static struct mp_error *unwind_sample(void *context, const struct mp_perf_sample *sample, unsigned worker)
{
	struct collector *collector = context;
	return mp_unwind(collector->unwinders.items[worker], sample);
}

static struct mp_error *flush_unwinder(void *context, size_t item, MP_UNUSED unsigned worker)
{
	struct collector *collector = context;
	return mp_unwinder_flush(collector->unwinders.items[item]);
}

// One useless recording among several only earns a warning.
static struct mp_error *set_aside(struct collector *collector, struct mp_error *reason)
{
	if (mp_error_is_out_of_memory(reason))
		return reason;
	if (!collector->first_unusable) {
		collector->first_unusable = reason;
		return NULL;
	}
	struct mp_error *error = mp_warn(collector->log, MP_RULE_NO_USABLE_SAMPLES, reason->place, "%s", reason->cause);
	mp_error_destroy(reason);
	return error;
}

static struct mp_error *add_recording(struct collector *collector, struct mp_input *input)
{
	const struct mp_collect_options *options = collector->unwinding.options;
	struct mp_recording_filter filter = {&collector->binary,     1, options->event, options->has_pid, options->pid,
										 options->shows_mappings};
	MP_AUTO(mp_recording) recording = {0};
	MP_TRY(mp_recording_open(&recording, input, &filter, collector->log));
	MP_TRY(choose_events(collector, &recording));
	unsigned threads = mp_recording_threads(&recording, options->threads);
	MP_TRY(add_unwinders(collector, threads));
	MP_TRY(mp_recording_scan(&recording, threads, unwind_sample, collector));
	MP_TRY(mp_parallel_for(threads, threads, flush_unwinder, collector));

	uint64_t outcomes[MP_OUTCOME_COUNT] = {0};
	MP_EACH(unwinder, &collector->unwinders) {
		for (size_t i = 0; i < MP_OUTCOME_COUNT; i++)
			outcomes[i] = mp_saturating_add(outcomes[i], (*unwinder)->outcomes[i]);
		memset((*unwinder)->outcomes, 0, sizeof(outcomes));
	}
	MP_TRY(mp_report_outcomes(&recording, outcomes, &collector->unwinding));
	return outcomes[MP_SAMPLE_USED] ? NULL : set_aside(collector, mp_explain_no_samples(&recording, outcomes));
}

static struct mp_error *add_input(struct collector *collector, const char *path)
{
	MP_AUTO(mp_input) input = {0};
	enum mp_format format;
	MP_TRY(mp_input_open(&input, path, collector->log));
	MP_TRY(mp_detect_format(&input, &format));
	if (format == MP_FORMAT_UNSYMBOLIZED)
		return add_unsymbolized(collector, &input);
	if (format == MP_FORMAT_UNKNOWN)
		MP_TRY(mp_refuse_foreign_input(&input));
	else if (format != MP_FORMAT_PERF_DATA && format != MP_FORMAT_PERF_SCRIPT)
		return mp_fail(MP_FILE(input.path), "this is a profile (%s), not a recording; give what 'perf record' wrote%s",
					   mp_formats[format].name,
					   mp_formats[format].content == MP_HOLDS_SAMPLES ? ", or use --llvm-sample-profile" : "");
	return mp_error_locate(add_recording(collector, &input), MP_FILE(input.path));
}

static struct mp_error *add_inputs(struct mp_counters *counters, struct mp_program *program,
								   const struct mp_collect_options *options, struct mp_log *log)
{
	MP_AUTO(collector) collector = {
		.unwinding = {{program, counters, PTHREAD_MUTEX_INITIALIZER},
					  options,
					  .counters_lock = PTHREAD_MUTEX_INITIALIZER},
		.log = log,
	};
	MP_EACH(segment, &program->segments)
		MP_TRY(
			MP_PUSH(&collector.segments, (struct mp_code_segment){segment->address, segment->offset, segment->size}));
	collector.binary =
		(struct mp_wanted_binary){mp_base_name(mp_str(program->path)), program->build_id, collector.segments.items,
								  collector.segments.count, options->is_kernel};
	for (size_t i = 0; i < options->path_count; i++)
		MP_TRY(add_input(&collector, options->paths[i]));

	struct mp_error *unusable = collector.first_unusable;
	if (!unusable)
		return NULL;
	if (mp_stack_count(&counters->contexts))
		return mp_warn(log, MP_RULE_NO_USABLE_SAMPLES, unusable->place, "%s", unusable->cause);
	collector.first_unusable = NULL;
	return unusable;
}

struct mp_error *mp_collect(struct mp_counters *counters, struct mp_program *program,
							const struct mp_collect_options *options, struct mp_log *log)
{
	MP_TRY(add_inputs(counters, program, options, log));
	return mp_counters_finish(counters);
}
