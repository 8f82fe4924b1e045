// profgen's options for the steps after a generator: thresholds, the pre-inliner, cold contexts and nesting.
#include "cli/profgen_options.h"

#define FIELD(name) offsetof(struct mp_finish_options, name)

const struct mp_option_group mp_finishing_options = {
	"Pre-inlining and trimming",
	(const struct mp_option[]){
		{"csspgo-preinliner", MP_OPTION_FLAG, FIELD(preinlines), NULL,
		 "Decide which contexts to inline, and fold the others into their functions (default: on)."},
		{"gen-cs-nested-profile", MP_OPTION_FLAG, FIELD(nests), NULL,
		 "Write contexts as inlinees of their callers, not as [a @ b] (default: on)."},
		{"trim-cold-profile", MP_OPTION_FLAG, FIELD(trims_cold), NULL, "Drop cold functions and contexts."},
		{"csprof-merge-cold-context", MP_OPTION_FLAG, FIELD(merges_cold), NULL,
		 "Shorten the contexts that are not hot, and add them up (default: on only without the pre-inliner)."},
		{"csprof-max-cold-context-depth", MP_OPTION_COUNT, FIELD(cold_context_depth), "N",
		 "The frames that a shortened context keeps, with its leaf (default: 1)."},
		{"generate-merged-base-profiles", MP_OPTION_FLAG, FIELD(copies_into_base), NULL,
		 "Count a nested context in its function's own profile too."},
		{"mark-all-context-preinlined", MP_OPTION_FLAG, FIELD(marks_all_preinlined), NULL,
		 "Tell the compiler to inline every inlinee of the profile."},
		{"profile-summary-cutoff-hot", MP_OPTION_COUNT, FIELD(hot_cutoff), "N",
		 "The millionths of all samples that the hot counts make up (default: 990000)."},
		{"profile-summary-cutoff-cold", MP_OPTION_COUNT, FIELD(cold_cutoff), "N",
		 "The millionths of all samples that lie above the cold counts (default: 999999)."},
		{"profile-summary-hot-count", MP_OPTION_COUNT, FIELD(hot_count), "N", "The hot count, in place of a cutoff."},
		{"profile-summary-cold-count", MP_OPTION_COUNT, FIELD(cold_count), "N",
		 "The cold count, in place of a cutoff."},
		{"use-context-cost-for-preinliner", MP_OPTION_FLAG, FIELD(uses_context_cost), NULL,
		 "Measure an inlinee in bytes of the binary, not in records of the profile (default: on)."},
		{"csspgo-replay-preinline", MP_OPTION_FLAG, FIELD(replays_inlining), NULL,
		 "Inline what was inlined in the profiled binary, and nothing else."},
		{"csspgo-preinliner-multiplier-for-previous-inlining", MP_OPTION_COUNT, FIELD(inlined_before_factor), "N",
		 "How many times larger an inlinee may be if it was inlined before (default: 100)."},
		{"sample-profile-hot-inline-threshold", MP_OPTION_COUNT, FIELD(hot_inline_threshold), "N",
		 "The size allowed at the hottest calls, in hundreds (default: 1500)."},
		{"sample-profile-cold-inline-threshold", MP_OPTION_COUNT, FIELD(cold_inline_threshold), "N",
		 "The size allowed at cold calls, which is added at the others (default: 0)."},
		{"sample-profile-inline-growth-limit", MP_OPTION_COUNT, FIELD(growth_limit), "N",
		 "How many times its size a function may reach by inlining (default: 12)."},
		{"sample-profile-inline-limit-min", MP_OPTION_COUNT, FIELD(least_limit), "N",
		 "The size that any function may reach (default: 100)."},
		{"sample-profile-inline-limit-max", MP_OPTION_COUNT, FIELD(greatest_limit), "N",
		 "The size at which inlining into any function stops (default: 50000)."},
		{"sort-profiled-scc-member", MP_OPTION_FLAG, FIELD(sorts_cycles), NULL,
		 "Take mutually recursive functions along their most frequent calls (default: on)."},
		{0},
	},
	&(const struct mp_option_scope){.outputs = MP_ALL_WITH(MP_HOLDS_SAMPLES)},
};

struct mp_error *mp_settle_finish_options(struct mp_finish_options *options, const struct mp_arguments *arguments)
{
	if (options->hot_cutoff > MP_COLD_CUTOFF || options->cold_cutoff > MP_COLD_CUTOFF)
		return mp_refuse("--profile-summary-cutoff-%s counts millionths; give at most %d",
						 options->hot_cutoff > MP_COLD_CUTOFF ? "hot" : "cold", MP_COLD_CUTOFF);
	if (!options->cold_context_depth)
		return mp_refuse("--csprof-max-cold-context-depth counts the leaf too; give 1 or more");
	if (!mp_option_given(arguments, "csprof-merge-cold-context"))
		options->merges_cold = !options->preinlines;
	return NULL;
}
