// Decides, with the whole program in view, which contexts the next compilation should inline. Those keep their own
// counts, and every other context is folded into its function's base.
#ifndef MP_PROFGEN_PREINLINER_H
#define MP_PROFGEN_PREINLINER_H

#include "profgen/finish.h"

/** Counts of the profile as it was generated. */
struct mp_sample_thresholds {
	uint64_t cold, hot;
	uint64_t top; // a call this frequent gets the whole allowance
};

/** With `uses_context_cost`, sizes are those in the program's sampled functions, and its probes are freed. Otherwise a
 * context's size is its number of records. */
MP_MUST_USE struct mp_error *mp_preinline(struct mp_context_tree *tree, struct mp_program *program,
										  const struct mp_sample_thresholds *thresholds,
										  const struct mp_finish_options *options);

#endif
