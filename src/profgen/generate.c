#include "profgen/generate.h"

#include <inttypes.h>

/** How the ranges fall among the functions, weighted by their counts. */
struct range_tally {
	uint64_t all, unknown;
	uint64_t first_unknown_address;
};

// Neighbouring counts mostly lie in one range, which `*last` remembers.
static bool mark_sampled(struct mp_functions *functions, uint64_t address, const struct mp_function_range **last)
{
	if (*last && (*last)->start <= address && address < (*last)->end)
		return true;
	*last = mp_function_range_at(functions, address);
	if (*last)
		functions->list.items[(*last)->function].is_sampled = true;
	return *last;
}

static struct range_tally mark_sampled_functions(struct mp_functions *functions, const struct mp_counters *counters)
{
	struct range_tally tally = {0};
	const struct mp_function_range *source = NULL, *target = NULL;
	MP_EACH(range, &counters->ranges.list) {
		tally.all = mp_saturating_add(tally.all, range->count);
		if (mark_sampled(functions, range->from, &source))
			continue;
		if (!tally.unknown || range->from < tally.first_unknown_address)
			tally.first_unknown_address = range->from;
		tally.unknown = mp_saturating_add(tally.unknown, range->count);
	}
	MP_EACH(branch, &counters->branches.list) {
		mark_sampled(functions, branch->from, &source);
		mark_sampled(functions, branch->to, &target);
	}
	if (counters->kind == MP_PROBE_CONTEXTS)
		MP_EACH(call, &counters->contexts.frames)
			mark_sampled(functions, call->function, &source);
	return tally;
}

static struct mp_error *report_unknown_code(const struct mp_program *program, struct range_tally tally,
											const char *units, struct mp_log *log)
{
	if (!tally.unknown)
		return NULL;
	if (tally.unknown == tally.all)
		return mp_fail(MP_FILE(program->path),
					   "all %" PRIu64 " %s lie in code with no debug information, such as 0x%" PRIx64
					   "; build that code with -g, and check that this is the binary that was recorded",
					   tally.all, units, tally.first_unknown_address);
	// Every program has a little such code, in what the C library adds for start-up.
	enum mp_severity severity = tally.unknown < tally.all / 100 ? MP_NOTE : MP_WARNING;
	return mp_report(log, severity, MP_RULE_CODE_WITHOUT_DEBUG_INFO, MP_FILE(program->path),
					 "%" PRIu64 " of %" PRIu64 " %s (%.2f%%) are left out, since they lie in code with no debug "
					 "information, such as 0x%" PRIx64 "; build that code with -g",
					 tally.unknown, tally.all, units, 100.0 * (double)tally.unknown / (double)tally.all,
					 tally.first_unknown_address);
}

static struct mp_error *prepare_program(struct mp_program *program, const struct mp_counters *counters,
										struct mp_log *log)
{
	bool has_branches = counters->kind != MP_ADDRESS_SAMPLES;
	// A probe marks one instruction of its block, which single addresses would mostly miss.
	program->has_probes &= has_branches;
	struct range_tally tally = mark_sampled_functions(&program->functions, counters);
	MP_TRY(report_unknown_code(program, tally, has_branches ? "sampled ranges" : "samples", log));
	return program->has_probes ? mp_program_load_probes(program) : NULL;
}

struct mp_error *mp_generate_profile(struct mp_profile *profile, struct mp_program *program,
									 struct mp_counters *counters, const struct mp_generator_options *options,
									 const struct mp_finish_options *finish, struct mp_log *log)
{
	MP_TRY(prepare_program(program, counters, log));
	bool has_contexts = counters->kind == MP_LINE_CONTEXTS || counters->kind == MP_PROBE_CONTEXTS;
	profile->kind = MP_SAMPLE_PROFILE;
	profile->samples.has_probes = program->has_probes;
	profile->samples.has_contexts = has_contexts;
	profile->samples.is_flow_sensitive = program->is_flow_sensitive;

	struct mp_generator_input input = {program, counters, options};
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
	return has_contexts ? mp_finish_contexts(&tree, program, finish, log) : mp_finish_plain(profile, finish);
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
