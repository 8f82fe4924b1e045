// The four ways from address counters to a sample profile: by lines or by probes, without or with calling contexts.
#ifndef MP_PROFGEN_GENERATORS_H
#define MP_PROFGEN_GENERATORS_H

#include "model/sample/counters.h"
#include "profgen/context_tree.h"
#include "profgen/program.h"

/** The comments name llvm-profgen's flags. */
struct mp_generator_options {
	bool fills_all_functions;    // --fill-zero-for-all-funcs
	bool updates_totals;         // --update-total-samples
	bool infers_missing_frames;  // --infer-missing-frames
	uint64_t max_tail_calls;     // --max-search-depth
	int64_t max_recursion_width; // --compress-recursion; -1 for no limit
	int64_t max_context_depth;   // --csprof-max-context-depth; -1 for no limit
	unsigned threads;            // 0 for all cores
};

/** What every generator reads. The program's names are the profile's, and its sampled functions are named. Its probes
 * are loaded if it has any; otherwise the sources of the counters are wanted. */
struct mp_generator_input {
	struct mp_program *program;
	const struct mp_counters *counters; // finished
	const struct mp_generator_options *options;
	struct mp_counts samples; // that the counters were estimated from, if they were; the books count these
};

/** By probes if the program has them, else by lines. */
MP_MUST_USE struct mp_error *mp_generate_plain(struct mp_profile *profile, const struct mp_generator_input *input);
MP_MUST_USE struct mp_error *mp_generate_line_contexts(struct mp_context_tree *tree,
													   const struct mp_generator_input *input);
MP_MUST_USE struct mp_error *mp_generate_probe_contexts(struct mp_context_tree *tree,
														const struct mp_generator_input *input);

#endif
