#include "profgen/collect.h"

#include "base/parallel.h"
#include "base/units.h"
#include "model/account.h"
#include "profgen/outcomes.h"
#include "profgen/weighing.h"
#include "symbolize/recording.h"

struct mp_collector {
	struct mp_unwinding unwinding;
	struct mp_log *log;
	MP_VEC(struct mp_code_segment) segments;
	struct mp_wanted_binary binary;
	MP_VEC(struct mp_unwinder *) unwinders; // each allocated by itself, so that no two share a cache line
	struct mp_common_kind kind;
	struct mp_counters earlier; // the ranges and branches of earlier inputs, while a recording is read
	// Of the recordings that have periods. They count in those until the last is read.
	struct mp_counters in_periods;
	struct mp_books books_in_periods;
	struct mp_scale scale;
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
	mp_counters_deinit(&collector->earlier);
	mp_counters_deinit(&collector->in_periods);
	mp_error_destroy(collector->first_unusable);
	mp_error_destroy(collector->unwinding.put_off);
	pthread_mutex_destroy(&collector->unwinding.shared.lock);
	pthread_mutex_destroy(&collector->unwinding.contexts_lock);
	pthread_mutex_destroy(&collector->unwinding.ranges_lock);
	pthread_mutex_destroy(&collector->unwinding.branches_lock);
	free(collector);
}

static enum mp_counters_kind context_kind(const struct mp_collector *collector)
{
	return collector->unwinding.shared.program->has_probes ? MP_PROBE_CONTEXTS : MP_LINE_CONTEXTS;
}

// Counters do not name their binary or their base, so their addresses are the only sign of a wrong one.
static struct mp_error *check_counters(struct mp_program *program, struct mp_counters *counters, const char *path,
									   uint64_t weight)
{
	const struct mp_code *code = &program->code;
	struct mp_fit fit = {0};
	size_t kept = 0;
	MP_EACH(range, &counters->ranges.list) {
		bool fits = mp_code_at(code, range->from).size && mp_code_at(code, range->to).size && range->from <= range->to;
		mp_count_fit(&fit, fits, range->count);
		if (fits)
			counters->ranges.list.items[kept++] = *range;
	}
	counters->ranges.list.count = kept;
	mp_book_settled(&program->books, MP_RANGE_IMPOSSIBLE, mp_saturating_multiply(fit.missed, weight));
	MP_EACH(branch, &counters->branches.list)
		mp_count_fit(&fit, mp_branch_fits(code, branch->from, branch->to), branch->count);
	if (!mp_is_other_code(fit))
		return NULL;
	return mp_fail_as(MP_MISMATCH, MP_FILE(path),
					  "%s of its ranges and branches do not fit the instructions of %s; give the binary, --use-offset "
					  "and --use-first-loadable-segment-as-base that the counters were made with",
					  mp_share(fit.missed, fit.checked).text, program->path);
}

struct mp_error *mp_collect_counters(struct mp_collector *collector, struct mp_counters *counters, const char *path,
									 uint64_t weight)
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
	MP_TRY(mp_agree_on_samples(&collector->kind, counters->kind != MP_ADDRESS_SAMPLES, has_contexts, path));
	collector->unwinding.shared.counters->kind = has_contexts ? context_kind(collector) : counters->kind;
	struct mp_program *program = collector->unwinding.shared.program;
	MP_TRY(check_counters(program, counters, path, weight));
	if (counters->kind == MP_ADDRESS_SAMPLES) {
		mp_book_taken(&program->books, mp_sum_of_counts(&counters->ranges));
		// Their branches come from call stacks.
		if (collector->unwinding.options->ignores_pointer_calls)
			counters->branches.list.count = 0;
	}
	return mp_counters_add_all(collector->unwinding.shared.counters, counters, weight);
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

static void swap_counts(struct mp_counters *a, struct mp_counters *b)
{
	MP_SWAP(a->ranges, b->ranges);
	MP_SWAP(a->branches, b->branches);
	MP_SWAP(a->mispredictions, b->mispredictions);
}

static struct mp_error *add_weighed(struct mp_counters *sum, struct mp_books *books, struct mp_counters *part,
									const struct mp_books *part_books, struct mp_scale scale)
{
	mp_add_weighed_fates(books, part_books, scale);
	MP_TRY(mp_add_weighed_counts(&sum->ranges, &part->ranges, scale));
	MP_TRY(mp_add_weighed_counts(&sum->mispredictions, &part->mispredictions, scale));
	return mp_add_weighed_counts(&sum->branches, &part->branches, scale);
}

// By lines, each flush may have to read much of the debug information again, so the tables grow with the program.
static size_t table_size(const struct mp_unwinding *unwinding, unsigned threads)
{
	enum { LEAST_STEPS = 250000, CODE_BYTES_PER_STEP = 8 };
	size_t code_bytes = 0;
	if (unwinding->shared.counters->kind == MP_LINE_CONTEXTS)
		MP_EACH(section, &unwinding->shared.program->code.sections)
			code_bytes += section->size;
	return MP_MAX(LEAST_STEPS, code_bytes / CODE_BYTES_PER_STEP / threads);
}

struct mp_error *mp_collector_begin(struct mp_collector *collector, const struct mp_pass *pass, uint32_t binary)
{
	struct mp_unwinding *unwinding = &collector->unwinding;
	struct mp_counters *counters = unwinding->shared.counters;
	mp_llvm_habits habits = unwinding->shared.program->habits;
	enum mp_counters_kind kind = mp_pass_has_contexts(pass) ? context_kind(collector) : MP_PLAIN_COUNTERS;
	counters->kind = pass->has_branches ? kind : MP_ADDRESS_SAMPLES;
	unwinding->binary = binary;
	unwinding->drops_prologues = (habits & MP_LLVM_DROPS_PROLOGUES) && pass->has_stacks &&
								 (pass->recording.script || !unwinding->options->ignores_stacks);
	unwinding->ignores_periods = habits & MP_LLVM_IGNORES_PERIODS;
	unwinding->table_size = table_size(unwinding, pass->threads);
	// The recording's counts are kept apart from those of earlier inputs, so that its books can be checked.
	swap_counts(counters, &collector->earlier);
	return add_unwinders(collector, pass->threads);
}

struct mp_unwinder *mp_collector_unwinder(const struct mp_collector *collector, unsigned worker)
{
	return collector->unwinders.items[worker];
}

struct mp_error *mp_collector_end(struct mp_collector *collector, const struct mp_pass *pass, uint64_t samples,
								  struct mp_outcomes *outcomes)
{
	const struct mp_recording *recording = &pass->recording;
	struct mp_counters *counters = collector->unwinding.shared.counters;
	struct mp_books *books = &collector->unwinding.shared.program->books;
	unsigned threads = pass->threads;
	uint64_t weight = pass->weight;
	MP_TRY(mp_look_up_frames(collector->unwinders.items, threads));
	MP_TRY(mp_parallel_for(threads, threads, flush_unwinder, collector));
	MP_EACH(unwinder, &collector->unwinders)
		MP_TRY(mp_take_outcomes(outcomes, &books->outside, *unwinder, recording, weight));

	const uint64_t *fates = outcomes->books.fates;
	mp_book_in(&outcomes->books, MP_OF_SAMPLES, samples);
	mp_book_taken(books, fates[MP_SAMPLE_USED]);
	MP_TRY(mp_books_check(&outcomes->books));
	MP_TRY(mp_check_balance(fates[MP_RANGE_USED], mp_sum_of_counts(&counters->ranges), "unwinding ranges"));
	MP_TRY(mp_check_balance(fates[MP_BRANCH_USED], mp_sum_of_counts(&counters->branches), "unwinding branches"));

	bool has_periods = recording->data && !collector->unwinding.ignores_periods;
	if (outcomes->periods == UINT64_MAX)
		return mp_fail_as(
			MP_OVER_LIMIT, MP_FILE(recording->input->path),
			"its samples or their periods add up to more than 64 bits hold, so it is damaged; record again");
	if (has_periods) {
		MP_TRY(mp_add_exactly(&collector->scale.samples, fates[MP_SAMPLE_USED], weight));
		MP_TRY(mp_add_exactly(&collector->scale.periods, outcomes->periods, weight));
	}
	MP_TRY(add_weighed(has_periods ? &collector->in_periods : &collector->earlier,
					   has_periods ? &collector->books_in_periods : books, counters, &outcomes->books,
					   (struct mp_scale){weight}));
	swap_counts(counters, &collector->earlier);
	return NULL;
}

struct mp_error *mp_collect_recording(struct mp_collector *collector, struct mp_input *input,
									  const struct mp_load_options *options, uint64_t weight)
{
	MP_AUTO(mp_pass) pass = {collector->unwinding.options, &collector->kind, weight};
	struct mp_recording *recording = &pass.recording;
	struct mp_outcomes outcomes = {0};
	MP_TRY(mp_pass_open(&pass, input, (struct mp_recording_filter){&collector->binary, 1}, options, collector->log));
	MP_TRY(mp_collector_begin(collector, &pass, 0));
	MP_TRY(mp_recording_scan(recording, pass.threads, unwind_sample, collector));
	MP_TRY(mp_collector_end(collector, &pass, recording->totals.samples, &outcomes));
	bool is_of_use = outcomes.books.fates[MP_SAMPLE_USED];
	MP_TRY(mp_pass_judge(&pass, is_of_use));
	MP_TRY(mp_judge_outcomes(recording, 0, &outcomes, collector->log));
	return is_of_use ? NULL : set_aside(collector, mp_explain_no_samples(recording, 0, &outcomes));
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
					  .contexts_lock = PTHREAD_MUTEX_INITIALIZER,
					  .ranges_lock = PTHREAD_MUTEX_INITIALIZER,
					  .branches_lock = PTHREAD_MUTEX_INITIALIZER},
		.log = log,
	};
	MP_EACH(segment, &program->segments)
		MP_TRY(
			MP_PUSH(&collector->segments, (struct mp_code_segment){segment->address, segment->offset, segment->size}));
	collector->binary =
		(struct mp_wanted_binary){mp_base_name(mp_str(program->path)), program->build_id, collector->segments.items,
								  collector->segments.count, options->is_kernel};
	if (options->is_kernel)
		mp_find_kernel_anchors(&program->symbols, &collector->binary);
	return NULL;
}

struct mp_error *mp_collector_finish(struct mp_collector *collector)
{
	struct mp_counters *counters = collector->unwinding.shared.counters;
	struct mp_books *books = &collector->unwinding.shared.program->books;
	collector->scale.weight = 1;
	MP_TRY(add_weighed(counters, books, &collector->in_periods, &collector->books_in_periods, collector->scale));
	mp_book_in(books, MP_OF_RANGES, mp_sum_of_counts(&counters->ranges));
	mp_book_in(books, MP_OF_BRANCHES, mp_sum_of_counts(&counters->branches));
	books->ranges_are_samples = counters->kind == MP_ADDRESS_SAMPLES;

	struct mp_error *unusable = collector->first_unusable;
	if (!unusable)
		return NULL;
	if (mp_stack_count(&counters->contexts))
		return mp_warn(collector->log, MP_RULE_NO_USABLE_SAMPLES, unusable->place, "%s", unusable->cause);
	collector->first_unusable = NULL;
	return unusable;
}
