#include "profgen/collect.h"

#include "base/parallel.h"
#include "profgen/outcomes.h"

struct mp_collector {
	struct mp_unwinding unwinding;
	struct mp_log *log;
	MP_VEC(struct mp_code_segment) segments;
	struct mp_wanted_binary binary;
	MP_VEC(struct mp_unwinder *) unwinders; // each allocated by itself, so that no two share a cache line
	struct mp_common_kind kind;
	struct mp_error *first_unusable;
};

void mp_collector_destroy(struct mp_collector *collector)
{
	if (!collector)
		return;
	MP_EACH(unwinder, &collector->unwinders) {
		mp_unwinder_deinit(*unwinder);
		free(*unwinder);
	}
	MP_VEC_FREE(&collector->unwinders);
	MP_VEC_FREE(&collector->segments);
	mp_error_destroy(collector->first_unusable);
	pthread_mutex_destroy(&collector->unwinding.shared.lock);
	pthread_mutex_destroy(&collector->unwinding.counters_lock);
	free(collector);
}

static enum mp_counters_kind context_kind(const struct mp_collector *collector)
{
	return collector->unwinding.shared.program->has_probes ? MP_PROBE_CONTEXTS : MP_LINE_CONTEXTS;
}

static struct mp_error *agree_on_kind(struct mp_collector *collector, enum mp_counters_kind kind, const char *path)
{
	struct mp_kind described = {MP_HOLDS_COUNTERS,
								{[MP_BRANCHES] = mp_presence(kind != MP_ADDRESS_SAMPLES),
								 [MP_CONTEXTS] = mp_presence(mp_kind_has_contexts(kind))}};
	collector->unwinding.shared.counters->kind = kind;
	return mp_agree_on_kind(&collector->kind, described, path);
}

static bool is_in_code(const struct mp_collector *collector, uint64_t address)
{
	MP_EACH(segment, &collector->segments)
		if (address - segment->address < segment->size)
			return true;
	return false;
}

// Counters do not name their binary or their base, so this is the only sign of a wrong one.
static struct mp_error *check_ranges(const struct mp_collector *collector, const struct mp_counters *counters,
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

struct mp_error *mp_collect_counters(struct mp_collector *collector, const struct mp_counters *counters,
									 const char *path, uint64_t weight)
{
	bool has_contexts = mp_kind_has_contexts(counters->kind);
	if (has_contexts && counters->contexts.frames.count && counters->kind != context_kind(collector))
		return mp_fail_as(MP_MISMATCH, MP_FILE(path),
						  "its contexts were made %s pseudo-probes, unlike this profile; give the binary and the "
						  "--use-dwarf-correlation setting that it was made with",
						  counters->kind == MP_PROBE_CONTEXTS ? "with" : "without");
	// Contexts cannot be taken away without the samples.
	if (has_contexts && collector->unwinding.options->ignores_stacks)
		return mp_fail_as(MP_BAD_REQUEST, MP_FILE(path),
						  "--ignore-stack-samples cannot apply to counters that have contexts; give it in the run with "
						  "--skip-symbolization");
	MP_TRY(agree_on_kind(collector, has_contexts ? context_kind(collector) : counters->kind, path));
	MP_TRY(check_ranges(collector, counters, path));
	return mp_counters_add_all(collector->unwinding.shared.counters, counters, weight);
}

// The richest events are used: branch stacks before plain samples, and among those, call stacks before none.
static unsigned richness(const struct mp_perf_event *event)
{
	if (!event->has_branches)
		return 0;
	return event->omits_branches ? 1 : 2 + event->has_stacks;
}

static struct mp_error *choose_events(struct mp_collector *collector, struct mp_recording *recording)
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

static struct mp_error *add_unwinders(struct mp_collector *collector, unsigned threads)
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
	struct mp_collector *collector = context;
	return mp_unwind(collector->unwinders.items[worker], sample);
}

static struct mp_error *flush_unwinder(void *context, size_t item, MP_UNUSED unsigned worker)
{
	struct mp_collector *collector = context;
	return mp_unwinder_flush(collector->unwinders.items[item]);
}

// One useless recording among several only earns a warning.
static struct mp_error *set_aside(struct mp_collector *collector, struct mp_error *reason)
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

struct mp_error *mp_collect_recording(struct mp_collector *collector, struct mp_input *input,
									  const struct mp_load_options *options, uint64_t weight)
{
	struct mp_recording_filter filter = {&collector->binary, 1,
										 options->event,     options->has_pid,
										 options->pid,       collector->unwinding.options->shows_mappings,
										 .weight = weight};
	MP_AUTO(mp_recording) recording = {0};
	MP_TRY(mp_recording_open(&recording, input, &filter, collector->log));
	MP_TRY(choose_events(collector, &recording));
	unsigned threads = mp_recording_threads(&recording, collector->unwinding.options->threads);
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

struct mp_error *mp_collector_create(struct mp_counters *counters, struct mp_program *program,
									 const struct mp_collect_options *options, struct mp_log *log,
									 struct mp_collector **made)
{
	MP_TRY(MP_ALLOCATE(made, 1));
	struct mp_collector *collector = *made;
	*collector = (struct mp_collector){
		.unwinding = {{program, counters, PTHREAD_MUTEX_INITIALIZER},
					  options,
					  .counters_lock = PTHREAD_MUTEX_INITIALIZER},
		.log = log,
	};
	MP_EACH(segment, &program->segments)
		MP_TRY(
			MP_PUSH(&collector->segments, (struct mp_code_segment){segment->address, segment->offset, segment->size}));
	collector->binary =
		(struct mp_wanted_binary){mp_base_name(mp_str(program->path)), program->build_id, collector->segments.items,
								  collector->segments.count, options->is_kernel};
	return NULL;
}

struct mp_error *mp_collector_finish(struct mp_collector *collector)
{
	struct mp_error *unusable = collector->first_unusable;
	if (!unusable)
		return NULL;
	if (mp_stack_count(&collector->unwinding.shared.counters->contexts))
		return mp_warn(collector->log, MP_RULE_NO_USABLE_SAMPLES, unusable->place, "%s", unusable->cause);
	collector->first_unusable = NULL;
	return unusable;
}
