// The steps between a generator and the output: the pre-inliner, the merging and trimming of what is cold, and nesting.
// Each way through them ends by closing the program's books, so it fails if no count is left.
#ifndef MP_PROFGEN_FINISH_H
#define MP_PROFGEN_FINISH_H

#include "base/log.h"
#include "model/sample/summary.h"
#include "profgen/context_tree.h"

struct mp_program;

/** For a count that is to follow from the profile. */
#define MP_COUNT_FROM_PROFILE UINT64_MAX

/** The comments name llvm-profgen's flags. Start from MP_DEFAULT_FINISH_OPTIONS. */
struct mp_finish_options {
	uint64_t hot_cutoff;  // --profile-summary-cutoff-hot
	uint64_t cold_cutoff; // --profile-summary-cutoff-cold
	uint64_t hot_count;   // --profile-summary-hot-count
	uint64_t cold_count;  // --profile-summary-cold-count

	bool preinlines;                // --csspgo-preinliner
	bool uses_context_cost;         // --use-context-cost-for-preinliner
	bool replays_inlining;          // --csspgo-replay-preinline
	bool sorts_cycles;              // --sort-profiled-scc-member
	uint64_t inlined_before_factor; // --csspgo-preinliner-multiplier-for-previous-inlining
	uint64_t hot_inline_threshold;  // --sample-profile-hot-inline-threshold
	uint64_t cold_inline_threshold; // --sample-profile-cold-inline-threshold
	uint64_t growth_limit;          // --sample-profile-inline-growth-limit
	uint64_t least_limit;           // --sample-profile-inline-limit-min
	uint64_t greatest_limit;        // --sample-profile-inline-limit-max

	bool trims_cold;             // --trim-cold-profile
	bool merges_cold;            // --csprof-merge-cold-context, which unless given is `!preinlines`
	uint64_t cold_context_depth; // --csprof-max-cold-context-depth
	bool nests;                  // --gen-cs-nested-profile
	bool copies_into_base;       // --generate-merged-base-profiles
	bool marks_all_preinlined;   // --mark-all-context-preinlined

	unsigned threads; // 0 for all cores
};

#define MP_DEFAULT_FINISH_OPTIONS \
	{ \
		.hot_cutoff = MP_HOT_CUTOFF, \
		.cold_cutoff = MP_COLD_CUTOFF, \
		.hot_count = MP_COUNT_FROM_PROFILE, \
		.cold_count = MP_COUNT_FROM_PROFILE, \
		.preinlines = true, \
		.uses_context_cost = true, \
		.sorts_cycles = true, \
		.inlined_before_factor = 100, \
		.hot_inline_threshold = 1500, \
		.growth_limit = 12, \
		.least_limit = 100, \
		.greatest_limit = 50000, \
		.cold_context_depth = 1, \
		.nests = true, \
		.threads = 1, \
	}

/** Finishes a context profile whose nodes all hang in `tree`, and empties the tree. The sizes of inlinees come from the
 * program's sampled functions. */
MP_MUST_USE struct mp_error *mp_finish_contexts(struct mp_context_tree *tree, struct mp_program *program,
												const struct mp_finish_options *options, struct mp_log *log);
/** Finishes a profile without contexts. */
MP_MUST_USE struct mp_error *mp_finish_plain(struct mp_profile *profile, struct mp_program *program,
											 const struct mp_finish_options *options, struct mp_log *log);
/** Finishes a sample profile of any kind that was read from a file. Marks the functions that it names as sampled. */
MP_MUST_USE struct mp_error *mp_finish_loaded(struct mp_profile *profile, struct mp_program *program,
											  const struct mp_finish_options *options, struct mp_log *log);

#endif
