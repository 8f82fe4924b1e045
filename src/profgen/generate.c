#include "profgen/generate.h"

#include "base/units.h"
#include "profgen/estimate.h"
#include "profgen/recent_counts.h"
#include "profgen/weighing.h"

static void mark_sampled(struct mp_program *program, uint64_t address)
{
	const struct mp_function_range *range = mp_range_at(&program->regions, address);
	if (range)
		program->functions.list.items[range->function].is_sampled = true;
}

static struct mp_error *mark_ranges(struct mp_program *program, const struct mp_counters *counters)
{
	MP_AUTO_FREE struct mp_recent_counts *recent = NULL;
	MP_TRY(MP_ALLOCATE(&recent, 1));
	const struct mp_count *farthest = NULL; // of the context's ranges so far, which are sorted by their starts
	MP_EACH(range, &counters->ranges.list) {
		if (mp_is_recent(recent, range))
			continue;
		mark_sampled(program, range->from);
		uint64_t first =
			farthest && farthest->context == range->context ? MP_MAX(range->from, farthest->to) : range->from;
		if (program->has_probes || first > range->to)
			continue;
		MP_TRY(mp_want_sources(program, first, range->to));
		farthest = range;
	}
	return NULL;
}

static struct mp_error *mark_branches(struct mp_program *program, const struct mp_counters *counters)
{
	MP_AUTO_FREE struct mp_recent_counts *recent = NULL;
	MP_TRY(MP_ALLOCATE(&recent, 1));
	MP_EACH(branch, &counters->branches.list) {
		if (mp_is_recent(recent, branch))
			continue;
		mark_sampled(program, branch->from);
		mark_sampled(program, branch->to);
		if (program->has_probes || !mp_range_entered_at(program, branch->to))
			continue;
		MP_TRY(mp_want_sources(program, branch->from, branch->from));
		if (counters->kind == MP_LINE_CONTEXTS)
			MP_TRY(mp_want_sources(program, branch->to, branch->to));
	}
	return NULL;
}

static struct mp_error *prepare_program(struct mp_program *program, const struct mp_counters *counters)
{
	MP_TRY(mark_ranges(program, counters));
	MP_TRY(mark_branches(program, counters));
	if (counters->kind == MP_PROBE_CONTEXTS)
		MP_EACH(call, &counters->contexts.frames)
			mark_sampled(program, mp_call_address(call));
	if (program->has_probes)
		MP_TRY(mp_program_load_probes(program));
	return mp_program_name_sampled(program);
}

// Density misses that a few samples in one short loop say nothing of the rest.
static struct mp_error *warn_of_few_samples(const struct mp_books *books, struct mp_log *log)
{
	enum { LEAST_SAMPLES = 1000 };
	if (books->samples_taken >= LEAST_SAMPLES)
		return NULL;
	return mp_warn(log, MP_RULE_FEW_SAMPLES, MP_NOWHERE,
				   "the counts are estimated from too few samples (%s in the binary, where tens of thousands serve "
				   "well); record for longer, or at a higher rate with 'perf record -F'",
				   mp_amount(MP_UNIT_COUNT, books->samples_taken).text);
}

static struct mp_error *estimate(struct mp_program *program, struct mp_counters *counters,
								 const struct mp_counters *sampled, struct mp_log *log)
{
	// llvm-profgen refuses such samples, so it has no result to imitate.
	program->habits = 0;
	MP_TRY(mp_estimate_counters(counters, &program->code, sampled, false));
	mp_book(&program->books, MP_BRANCH_NO_CALL, mp_sum_of_counts(&sampled->branches));
	mp_book_in(&program->books, MP_OF_BRANCHES, mp_sum_of_counts(&counters->branches));
	return warn_of_few_samples(&program->books, log);
}

struct mp_error *mp_generate_profile(struct mp_profile *profile, struct mp_program *program,
									 struct mp_counters *counters, const struct mp_generator_options *options,
									 const struct mp_finish_options *finish, struct mp_log *log)
{
	struct mp_generator_input input = {program, counters, options};
	MP_AUTO(mp_counters) sampled = {0};
	if (counters->kind == MP_ADDRESS_SAMPLES) {
		MP_SWAP(sampled, *counters);
		input.samples = (struct mp_counts){sampled.ranges.list.items, sampled.ranges.list.count};
		MP_TRY(estimate(program, counters, &sampled, log));
	}
	MP_TRY(prepare_program(program, counters));
	bool has_contexts = counters->kind == MP_LINE_CONTEXTS || counters->kind == MP_PROBE_CONTEXTS;
	profile->kind = MP_SAMPLE_PROFILE;
	profile->samples.has_probes = program->has_probes;
	profile->samples.has_contexts = has_contexts;
	profile->samples.is_flow_sensitive = program->is_flow_sensitive;

	MP_AUTO(mp_context_tree) tree = {.profile = profile};
	if (counters->kind == MP_LINE_CONTEXTS)
		MP_TRY(mp_generate_line_contexts(&tree, &input));
	else if (counters->kind == MP_PROBE_CONTEXTS)
		MP_TRY(mp_generate_probe_contexts(&tree, &input));
	else
		MP_TRY(mp_generate_plain(profile, &input));
	mp_counters_deinit(counters);

	if (program->symbolizer && !program->has_probes)
		MP_TRY(mp_symbolizer_warn(program->symbolizer, log));
	return has_contexts ? mp_finish_contexts(&tree, program, finish, log)
						: mp_finish_plain(profile, program, finish, log);
}

struct mp_error *mp_account_for_counters(struct mp_program *program, const struct mp_counters *counters,
										 struct mp_log *log)
{
	mp_book(&program->books, MP_RANGE_USED, mp_sum_of_counts(&counters->ranges));
	mp_book(&program->books, MP_BRANCH_USED, mp_sum_of_counts(&counters->branches));
	return mp_books_close(&program->books, counters->ranges.list.count ? MP_RANGE_USED : MP_BRANCH_USED, log);
}

struct mp_error *mp_estimate_edges(struct mp_counters *counters, const struct mp_program *program, struct mp_log *log)
{
	if (counters->kind != MP_ADDRESS_SAMPLES)
		return NULL;
	MP_AUTO(mp_counters) sampled = {0};
	MP_SWAP(sampled, *counters);
	MP_TRY(mp_estimate_counters(counters, &program->code, &sampled, true));
	return warn_of_few_samples(&program->books, log);
}

struct mp_error *mp_add_symbol_list(struct mp_profile *profile, const struct mp_program *program)
{
	mp_string_id id;
	MP_EACH(range, &program->functions.by_start) {
		uint32_t function = program->functions.ranges.items[*range].function;
		MP_TRY(mp_strings_add(&profile->samples.symbols, program->functions.list.items[function].name, &id));
	}
	return NULL;
}
