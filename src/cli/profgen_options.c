#include "cli/profgen_options.h"

#include "base/parallel.h"
#include "cli/binaries.h"
#include "cli/finishing.h"
#include "model/sample/summary.h"

#include <inttypes.h>

#define FIELD(name) offsetof(struct mp_profgen_settings, name)

const struct mp_profgen_settings mp_default_profgen_settings = {
	.program.loads_symbol_functions = true,
	.collect.max_unsymbolized_depth = -1,
	.generator = {.infers_missing_frames = true,
				  .max_tail_calls = UINT64_MAX,
				  .max_recursion_width = -1,
				  .max_context_depth = -1},
	.finish = MP_DEFAULT_FINISH_OPTIONS,
	.uses_offsets = true,
	.enough_density = MP_ENOUGH_DENSITY,
	.density_cutoff = MP_HOT_CUTOFF,
};

static const struct mp_option_group binary_options = {
	"The binary",
	(const struct mp_option[]){
		{"binary", MP_OPTION_TEXT, FIELD(program.binary), "FILE",
		 "The program or shared library to profile. Required."},
		{"debug-binary", MP_OPTION_TEXT, FIELD(program.debug_binary), "FILE",
		 "Its separate debug file, if .gnu_debuglink and --debug-dir do not lead there."},
		MP_DEBUG_DIR_OPTION(FIELD(debug_dirs)),
		{"dwp", MP_OPTION_TEXT, FIELD(program.dwp), "FILE",
		 "Its DWARF package, which must also be there as BINARY.dwp."},
		{"kernel", MP_OPTION_FLAG, FIELD(collect.is_kernel), NULL, "The binary is a Linux kernel image."},
		{"use-dwarf-correlation", MP_OPTION_FLAG, FIELD(program.ignores_probes), NULL,
		 "Make a profile by lines even if the binary has pseudo-probes."},
		{"load-function-from-symbol", MP_OPTION_FLAG, FIELD(program.loads_symbol_functions), NULL,
		 "With probes, take from the symbol table the functions that DWARF lacks or misnames (default: on)."},
		{0},
	},
};

static const struct mp_option_group input_options = {
	"Input",
	(const struct mp_option[]){
		{"perfdata pd perfscript ps", MP_OPTION_LIST, FIELD(recordings), "FILE",
		 "A recording, as perf.data or as the text of 'perf script --show-mmap-events -F ip,brstack'. Repeatable; the "
		 "flag may be left out, and a directory stands for the recordings in it."},
		{"unsymbolized-profile up", MP_OPTION_LIST, FIELD(counter_files), "FILE",
		 "Counters that --skip-symbolization wrote. Repeatable."},
		{"input-files f", MP_OPTION_LIST, FIELD(input_lists), "FILE",
		 "Read the names of recordings or counters from FILE, one a line."},
		{"llvm-sample-profile", MP_OPTION_TEXT, FIELD(sample_profile), "FILE",
		 "A sample profile to pre-inline, trim and nest, in place of recordings."},
		{"pid", MP_OPTION_INTEGER, FIELD(pid), "PID", "Use only this process."},
		{"event", MP_OPTION_TEXT, FIELD(collect.event), "NAME", "Use only this event of a perf.data that has several."},
		{"ignore-stack-samples", MP_OPTION_FLAG, FIELD(collect.ignores_stacks), NULL,
		 "Make a profile without contexts even if the samples have call stacks."},
		{"show-mmap-events", MP_OPTION_FLAG, FIELD(collect.shows_mappings), NULL, "Say where the binary was loaded."},
		{0},
	},
};

static const struct mp_option_group profile_options = {
	"The profile",
	(const struct mp_option[]){
		{"format", MP_OPTION_CHOICE, FIELD(format), "extbinary|text|binary",
		 "By default extbinary, or text when there is no -o. binary holds neither probes nor contexts."},
		{"populate-profile-symbol-list", MP_OPTION_FLAG, FIELD(lists_symbols), NULL,
		 "List every function in extbinary output, so that clang can tell one that never ran from a new one."},
		{"fill-zero-for-all-funcs", MP_OPTION_FLAG, FIELD(generator.fills_all_functions), NULL,
		 "Without contexts, write counts of 0 for the functions that were never sampled too."},
		{"update-total-samples", MP_OPTION_FLAG, FIELD(generator.updates_totals), NULL,
		 "Make each function's total the sum of its counts."},
		{"show-density", MP_OPTION_FLAG, FIELD(shows_density), NULL,
		 "Print the mean count of a line in hot functions."},
		{"profile-density-threshold", MP_OPTION_REAL, FIELD(enough_density), "N",
		 "Advise a longer recording below this density (default: 50)."},
		{"profile-density-cutoff-hot", MP_OPTION_COUNT, FIELD(density_cutoff), "N",
		 "The share of samples, in millionths, whose functions count for density (default: 990000)."},
		{0},
	},
};

static const struct mp_option_group counter_options = {
	"Unsymbolized counters",
	(const struct mp_option[]){
		{"skip-symbolization", MP_OPTION_FLAG, FIELD(skips_symbolization), NULL,
		 "Write the counts of address ranges and branches as text, and stop."},
		{"use-offset", MP_OPTION_FLAG, FIELD(uses_offsets), NULL,
		 "Their addresses count from the first executable segment (default: on)."},
		{"use-first-loadable-segment-as-base", MP_OPTION_FLAG, FIELD(counts_from_first_segment), NULL,
		 "They count from the first segment of any kind."},
		{0},
	},
};

static const struct mp_option_group context_options = {
	"Calling contexts",
	(const struct mp_option[]){
		{"compress-recursion", MP_OPTION_INTEGER, FIELD(generator.max_recursion_width), "N",
		 "Fold immediate repeats of up to N frames (default: -1, any number)."},
		{"csprof-max-context-depth", MP_OPTION_INTEGER, FIELD(generator.max_context_depth), "N",
		 "Keep the innermost N callers, which bounds memory (default: -1, all)."},
		{"csprof-max-unsymbolized-context-depth csprof-probe-stack-depth", MP_OPTION_INTEGER,
		 FIELD(collect.max_unsymbolized_depth), "N",
		 "With probes, keep the innermost N calls, not counting inlined ones (default: -1, all)."},
		{"infer-missing-frames", MP_OPTION_FLAG, FIELD(generator.infers_missing_frames), NULL,
		 "With probes, put back the frames that tail calls removed, where only one chain fits (default: on)."},
		{"max-search-depth", MP_OPTION_COUNT, FIELD(generator.max_tail_calls), "N",
		 "The most tail calls in such a chain (default: no limit)."},
		{0},
	},
};

static const struct mp_option_group foreign_options = {
	"Other flags of llvm-profgen",
	(const struct mp_option[]){
		{"show-detailed-warning", MP_OPTION_FLAG, FIELD(unused_flag), NULL, "Has no effect."},
		{"show-source-locations show-pseudo-probe show-canonical-fname", MP_OPTION_FLAG, FIELD(unused_flag), NULL,
		 "Have no effect: they adorn the disassembly."},
		{"disassemble-functions", MP_OPTION_TEXT, FIELD(unused_text), "NAMES", "Has no effect either."},
		{"show-disassembly-only", MP_OPTION_FLAG, FIELD(unused_flag), NULL, "Refused; use llvm-objdump."},
		{"data-access-perftrace", MP_OPTION_TEXT, FIELD(unused_text), "FILE", "Refused; vtables are not counted."},
		{0},
	},
};

const struct mp_option_use mp_profgen_options[] = {
	{&binary_options, 0},
	{&input_options, 0},
	{&mp_output_options, FIELD(write)},
	{&profile_options, 0},
	{&mp_extbinary_options, FIELD(write)},
	{&counter_options, 0},
	{&context_options, 0},
	{&mp_finishing_options, FIELD(finish)},
	{&foreign_options, 0},
	{0},
};

static struct mp_error *refuse_unsupported(const struct mp_arguments *arguments)
{
	if (mp_option_given(arguments, "show-disassembly-only"))
		return mp_fail(MP_NOWHERE, "--show-disassembly-only is not supported; use 'llvm-objdump -d -l'");
	if (mp_option_given(arguments, "data-access-perftrace"))
		return mp_fail(MP_NOWHERE,
					   "--data-access-perftrace is not supported; leave it out for a profile without vtable "
					   "counts, or use llvm-profgen");
	return NULL;
}

static struct mp_error *check_limit(const char *flag, int64_t value)
{
	return value >= -1 ? NULL
					   : mp_fail(MP_NOWHERE, "--%s is %" PRId64 "; give 0 or more, or -1 for no limit", flag, value);
}

static struct mp_error *check_numbers(const struct mp_profgen_settings *settings)
{
	MP_TRY(check_limit("compress-recursion", settings->generator.max_recursion_width));
	MP_TRY(check_limit("csprof-max-context-depth", settings->generator.max_context_depth));
	MP_TRY(check_limit("csprof-max-unsymbolized-context-depth", settings->collect.max_unsymbolized_depth));
	if (settings->pid < INT32_MIN || settings->pid > INT32_MAX)
		return mp_fail(MP_NOWHERE, "--pid is %" PRId64 ", which no process has; 'perf script -F pid' lists them",
					   settings->pid);
	if (settings->density_cutoff > MP_CUTOFF_SCALE)
		return mp_fail(MP_NOWHERE, "--profile-density-cutoff-hot counts millionths; give at most %d", MP_CUTOFF_SCALE);
	return NULL;
}

static struct mp_error *settle_inputs(struct mp_profgen_settings *settings, const struct mp_arguments *arguments)
{
	MP_TRY(MP_APPEND(&settings->recordings, settings->counter_files.items, settings->counter_files.count));
	bool has_inputs = settings->recordings.count || settings->input_lists.count || arguments->operands.count;
	settings->program.debug_dirs = settings->debug_dirs.items;
	settings->program.debug_dir_count = settings->debug_dirs.count;
	if (!settings->program.binary)
		return mp_fail(MP_NOWHERE, "no binary is given; name the program that was recorded with --binary");
	if (!has_inputs && !settings->sample_profile)
		return mp_fail(MP_NOWHERE, "no input is given; name a recording with --perfdata or --perfscript");
	if (settings->sample_profile && (has_inputs || settings->skips_symbolization))
		return mp_fail(MP_NOWHERE,
					   "--llvm-sample-profile is already symbolized, and goes neither with other inputs nor "
					   "with --skip-symbolization; 'mpconv merge' combines profiles");
	return NULL;
}

// These act while samples become a profile.
static struct mp_error *warn_of_late_flags(struct mp_session *session)
{
	static const char *const flags[] = {"pid",
										"event",
										"ignore-stack-samples",
										"compress-recursion",
										"csprof-max-context-depth",
										"csprof-max-unsymbolized-context-depth",
										"fill-zero-for-all-funcs",
										"update-total-samples"};
	for (size_t i = 0; i < MP_COUNT(flags); i++)
		if (mp_option_given(&session->arguments, flags[i]))
			MP_TRY(mp_warn(&session->log, MP_RULE_UNUSED_OPTION, MP_NOWHERE,
						   "--%s has no effect on --llvm-sample-profile; give it when the profile is made", flags[i]));
	return NULL;
}

static enum mp_format output_format(const struct mp_profgen_settings *settings, const struct mp_arguments *arguments)
{
	bool is_for_reading = !settings->write.output && !mp_option_given(arguments, "format");
	if (settings->format == MP_PROFGEN_TEXT || settings->skips_symbolization || is_for_reading)
		return MP_FORMAT_SAMPLE_TEXT;
	return settings->format == MP_PROFGEN_BINARY ? MP_FORMAT_SAMPLE_BINARY : MP_FORMAT_SAMPLE_EXTBINARY;
}

struct mp_error *mp_settle_profgen_settings(struct mp_profgen_settings *settings, struct mp_session *session)
{
	const struct mp_arguments *arguments = &session->arguments;
	MP_TRY(refuse_unsupported(arguments));
	MP_TRY(check_numbers(settings));
	MP_TRY(settle_inputs(settings, arguments));
	MP_TRY(mp_settle_finish_options(&settings->finish, arguments));
	if (settings->sample_profile)
		MP_TRY(warn_of_late_flags(session));
	settings->write.format = output_format(settings, arguments);

	struct mp_collect_options *collect = &settings->collect;
	collect->has_pid = mp_option_given(arguments, "pid");
	collect->pid = (int32_t)settings->pid;
	collect->max_recursion_width = settings->generator.max_recursion_width;
	collect->max_context_depth = settings->generator.max_context_depth;
	collect->threads = mp_thread_count(session->threads, SIZE_MAX);
	settings->generator.threads = collect->threads;
	return NULL;
}
