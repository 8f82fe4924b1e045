#include "cli/profgen_options.h"

#include "base/parallel.h"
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

static const struct mp_option_group output_options = MP_OUTPUT_OPTIONS(
	MP_ALL_WITH(MP_HOLDS_SAMPLES) | MP_ALL_WITH(MP_HOLDS_COUNTERS) | MP_ONLY(MP_FORMAT_BOLT),
	"sample-extbinary, or sample-text without -o. llvm-profgen's words extbinary, text and binary do too");

#define OF_ADDRESSES (MP_ALL_WITH(MP_HOLDS_RECORDING) | MP_ALL_WITH(MP_HOLDS_COUNTERS))
// Options that act while samples become a profile.
static const struct mp_option_scope of_samples = {OF_ADDRESSES, .is_binding = true};

static const struct mp_option_group binary_options = {
	"The binary",
	(const struct mp_option[]){
		{"binary", MP_OPTION_LIST, FIELD(read.binaries), "PATH",
		 "The program or shared library to profile. With --all-binaries it is for those that are not where they ran: "
		 "it "
		 "may then be repeated, and be a debug file or a directory."},
		{"all-binaries", MP_OPTION_FLAG, FIELD(wants_all_binaries), NULL,
		 "Read the recordings once, and write a profile for each program and library in them to the directory that -o "
		 "names. Each file that a recording names is used if it is still of that build."},
		{"no-find-binaries", MP_OPTION_FLAG, FIELD(read.finds_no_binaries), NULL,
		 "With --all-binaries, use only those of --binary."},
		{"debug-binary", MP_OPTION_TEXT, FIELD(program.debug_binary), "FILE",
		 "The binary's separate debug file, if .gnu_debuglink and --debug-dir do not lead there."},
		MP_DEBUG_DIR_OPTION(FIELD(read.debug_dirs)),
		{"dwp", MP_OPTION_TEXT, FIELD(program.dwp), "FILE", "Its DWARF package (default: BINARY.dwp)."},
		{"kernel", MP_OPTION_FLAG, FIELD(collect.is_kernel), NULL, "The binary is a Linux kernel image."},
		{"target-triple", MP_OPTION_TEXT, FIELD(program.triple), "TRIPLE",
		 "Refuse a binary for another architecture than this one."},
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
		{"perfdata pd perfscript ps", MP_OPTION_LIST, FIELD(inputs), "FILE",
		 "A recording, as perf.data or as the text of 'perf script --show-mmap-events -F ip,brstack'. Repeatable; the "
		 "flag may be left out, and a directory stands for the recordings in it."},
		{"unsymbolized-profile up", MP_OPTION_LIST, FIELD(inputs), "FILE",
		 "Counters that --skip-symbolization wrote. Repeatable."},
		{"llvm-sample-profile", MP_OPTION_TEXT, FIELD(sample_profile), "FILE",
		 "A sample profile to pre-inline, trim and nest, in place of recordings."},
		{"ignore-stack-samples", MP_OPTION_FLAG, FIELD(collect.ignores_stacks), NULL,
		 "Make a profile without contexts even if the samples have call stacks.", .scope = &of_samples},
		{"show-mmap-events", MP_OPTION_FLAG, FIELD(collect.shows_mappings), NULL, "Say where the binary was loaded.",
		 .scope = &(const struct mp_option_scope){OF_ADDRESSES}},
		{0},
	},
};

static const struct mp_option_group profile_options = {
	"The profile",
	(const struct mp_option[]){
		{"populate-profile-symbol-list", MP_OPTION_FLAG, FIELD(lists_symbols), NULL,
		 "List every function in extbinary output, so that clang can tell one that never ran from a new one.",
		 .scope = &(const struct mp_option_scope){.outputs = MP_ONLY(MP_FORMAT_SAMPLE_EXTBINARY), true}},
		{"fill-zero-for-all-funcs", MP_OPTION_FLAG, FIELD(generator.fills_all_functions), NULL,
		 "Without contexts, write counts of 0 for the functions that were never sampled too.", .scope = &of_samples},
		{"update-total-samples", MP_OPTION_FLAG, FIELD(generator.updates_totals), NULL,
		 "Make each function's total the sum of its counts.", .scope = &of_samples},
		{"show-density", MP_OPTION_FLAG, FIELD(shows_density), NULL,
		 "Print the mean count of a line in hot functions."},
		{"profile-density-threshold", MP_OPTION_REAL, FIELD(enough_density), "N",
		 "Advise a longer recording below this density (default: 50)."},
		{"profile-density-cutoff-hot", MP_OPTION_COUNT, FIELD(density_cutoff), "N",
		 "The share of samples, in millionths, whose functions count for density (default: 990000)."},
		{0},
	},
	&(const struct mp_option_scope){.outputs = MP_ALL_WITH(MP_HOLDS_SAMPLES)},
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
		 "With probes, put back the frames that tail calls removed, where only one chain fits (default: on).",
		 .scope = &(const struct mp_option_scope){OF_ADDRESSES}},
		{"max-search-depth", MP_OPTION_COUNT, FIELD(generator.max_tail_calls), "N",
		 "The most tail calls in such a chain (default: no limit).",
		 .scope = &(const struct mp_option_scope){OF_ADDRESSES}},
		{0},
	},
	&of_samples,
};

static const struct mp_option_group foreign_options = {
	"For users of llvm-profgen",
	(const struct mp_option[]){
		{"like-llvm", MP_OPTION_FLAG, FIELD(read.is_like_llvm), NULL,
		 "Give llvm-profgen 22's result where ours is better: it loses samples and ignores their periods."},
		{"time-profgen", MP_OPTION_FLAG, FIELD(shows_times), NULL, "Say how long each phase took."},
		{"show-detailed-warning", MP_OPTION_FLAG, FIELD(unused_flag), NULL, "Has no effect."},
		{"show-source-locations show-pseudo-probe show-canonical-fname", MP_OPTION_FLAG, FIELD(unused_flag), NULL,
		 "Have no effect: they adorn the disassembly."},
		{"disassemble-functions", MP_OPTION_TEXT, FIELD(unused_text), "NAMES", "Has no effect either."},
		{"show-disassembly-only", MP_OPTION_FLAG, FIELD(unused_flag), NULL, "Refused; use llvm-objdump."},
		{"data-access-perftrace", MP_OPTION_TEXT, FIELD(unused_text), "FILE", "Refused; vtables are not counted."},
		{"etm etm-trace-id", MP_OPTION_TEXT, FIELD(unused_text), "VALUE", "Refused; CoreSight traces are not decoded."},
		{0},
	},
};

const struct mp_option_use mp_profgen_options[] = {
	{&binary_options, 0},
	{&input_options, 0},
	{&mp_list_options, FIELD(read)},
	{&mp_recording_options, FIELD(read)},
	{&output_options, FIELD(write)},
	{&profile_options, 0},
	{&mp_extbinary_options, FIELD(write)},
	{&mp_gcov_options, FIELD(write)},
	{&counter_options, 0},
	{&context_options, 0},
	{&mp_finishing_options, FIELD(finish)},
	{&foreign_options, 0},
	{0},
};

static struct mp_error *refuse_unsupported(const struct mp_arguments *arguments)
{
	if (mp_option_given(arguments, "show-disassembly-only"))
		return mp_refuse("--show-disassembly-only is not supported; use 'llvm-objdump -d -l'");
	if (mp_option_given(arguments, "data-access-perftrace"))
		return mp_refuse("--data-access-perftrace is not supported; leave it out for a profile without vtable "
						 "counts, or use llvm-profgen");
	if (mp_option_given(arguments, "etm"))
		return mp_refuse("--etm and --etm-trace-id are not supported, since CoreSight traces are not decoded; record "
						 "with perf, and make branch stacks with 'perf inject --itrace'");
	return NULL;
}

static struct mp_error *check_limit(const char *flag, int64_t value)
{
	return value >= -1 ? NULL : mp_refuse("--%s is %" PRId64 "; give 0 or more, or -1 for no limit", flag, value);
}

static struct mp_error *check_numbers(const struct mp_profgen_settings *settings)
{
	MP_TRY(check_limit("compress-recursion", settings->generator.max_recursion_width));
	MP_TRY(check_limit("csprof-max-context-depth", settings->generator.max_context_depth));
	MP_TRY(check_limit("csprof-max-unsymbolized-context-depth", settings->collect.max_unsymbolized_depth));
	if (settings->density_cutoff > MP_CUTOFF_SCALE)
		return mp_refuse("--profile-density-cutoff-hot counts millionths; give at most %d", MP_CUTOFF_SCALE);
	return NULL;
}

static struct mp_error *settle_one_binary(struct mp_profgen_settings *settings, struct mp_log *log)
{
	mp_text_list *binaries = &settings->read.binaries;
	if (!binaries->count)
		return mp_refuse(
			"no binary is given; name the program that was recorded with --binary, or give --all-binaries");
	settings->program.binary = binaries->items[binaries->count - 1];
	if (strcmp(binaries->items[0], settings->program.binary) != 0)
		MP_TRY(
			mp_warn(log, MP_RULE_UNUSED_OPTION, MP_NOWHERE,
					"only the last --binary counts, since a profile is of one; for one of each, add --all-binaries"));
	binaries->count = 0;
	return settings->read.finds_no_binaries
			   ? mp_warn(log, MP_RULE_UNUSED_OPTION, MP_NOWHERE,
						 "--no-find-binaries has no effect without --all-binaries; leave it out")
			   : NULL;
}

static struct mp_error *settle_all_binaries(struct mp_profgen_settings *settings, const struct mp_arguments *arguments)
{
	const struct {
		bool is_given;
		const char *option, *remedy;
	} of_one_binary[] = {
		{settings->program.debug_binary, "debug-binary", "give debug files with --binary or --debug-dir"},
		{settings->program.dwp, "dwp", "put each package beside its binary, as BINARY.dwp"},
		{settings->collect.is_kernel, "kernel", "give the kernel's image with --binary, and it is recognised"},
		{settings->sample_profile, "llvm-sample-profile", "give recordings"},
		{mp_option_given(arguments, "unsymbolized-profile"), "unsymbolized-profile", "give recordings"},
	};
	for (size_t i = 0; i < MP_COUNT(of_one_binary); i++)
		if (of_one_binary[i].is_given)
			return mp_refuse("--%s is about one binary, and cannot apply with --all-binaries; %s",
							 of_one_binary[i].option, of_one_binary[i].remedy);
	if (!settings->write.output || strcmp(settings->write.output, "-") == 0)
		return mp_refuse("--all-binaries writes a file for each binary; name a directory with -o");
	if (settings->read.finds_no_binaries && !settings->read.binaries.count)
		return mp_refuse("--no-find-binaries leaves no binary to profile; give some with --binary");
	settings->program.is_among_others = true;
	return NULL;
}

static struct mp_error *settle_inputs(struct mp_profgen_settings *settings, const struct mp_arguments *arguments)
{
	MP_TRY(MP_APPEND(&settings->inputs, arguments->operands.items, arguments->operands.count));
	bool has_inputs =
		settings->inputs.count || settings->read.input_lists.count || settings->read.weighted_inputs.count;
	settings->program.debug_dirs = settings->read.debug_dirs.items;
	settings->program.debug_dir_count = settings->read.debug_dirs.count;
	if (!has_inputs && !settings->sample_profile)
		return mp_refuse("no input is given; name a recording with --perfdata or --perfscript");
	if (settings->sample_profile && (has_inputs || settings->skips_symbolization))
		return mp_refuse("--llvm-sample-profile is already symbolized, and goes neither with other inputs nor "
						 "with --skip-symbolization; 'mpconv merge' combines profiles");
	return settings->sample_profile ? MP_PUSH(&settings->inputs, settings->sample_profile) : NULL;
}

struct mp_error *mp_settle_profgen_settings(struct mp_profgen_settings *settings, struct mp_session *session)
{
	const struct mp_arguments *arguments = &session->arguments;
	MP_TRY(refuse_unsupported(arguments));
	MP_TRY(check_numbers(settings));
	MP_TRY(settings->wants_all_binaries ? settle_all_binaries(settings, arguments)
										: settle_one_binary(settings, &session->log));
	MP_TRY(settle_inputs(settings, arguments));
	MP_TRY(mp_settle_finish_options(&settings->finish, arguments));

	settings->read.is_like_llvm |= session->is_llvm_profgen;
	settings->program.habits = settings->read.is_like_llvm ? MP_ALL_LLVM_HABITS : 0;

	struct mp_write_settings *write = &settings->write;
	write->only = MP_ALL_WITH(settings->skips_symbolization ? MP_HOLDS_COUNTERS : MP_HOLDS_SAMPLES);
	if (!settings->skips_symbolization && !settings->sample_profile)
		write->only |= MP_ONLY(MP_FORMAT_BOLT);
	// llvm-profgen takes no hint from the output's name.
	if (session->is_llvm_profgen && (settings->skips_symbolization || (!write->asked && write->output)))
		write->asked = MP_ONLY(settings->skips_symbolization ? MP_FORMAT_UNSYMBOLIZED : MP_FORMAT_SAMPLE_EXTBINARY);

	struct mp_collect_options *collect = &settings->collect;
	collect->ignores_pointer_calls = collect->ignores_stacks;
	collect->max_recursion_width = settings->generator.max_recursion_width;
	collect->max_context_depth = settings->generator.max_context_depth;
	collect->threads = mp_thread_count(session->threads, SIZE_MAX);
	settings->generator.threads = settings->finish.threads = settings->write.save.threads = collect->threads;
	return NULL;
}
