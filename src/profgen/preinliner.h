// Decides, with the whole program in view, which contexts the next compilation should inline. Those keep their own
// counts, and every other context is folded into its function's base.
#ifndef MP_PROFGEN_PREINLINER_H
#define MP_PROFGEN_PREINLINER_H

#include "profgen/finish.h"
#include "profgen/llvm_habits.h"
#include "profgen/size_tracker.h"

/** Counts of the profile as it was generated. */
struct mp_sample_thresholds {
	uint64_t cold, hot;
	uint64_t top; // a call this frequent gets the whole allowance
};

/** Without `sizes`, a context's size is its number of records. */
MP_MUST_USE struct mp_error *mp_preinline(struct mp_context_tree *tree, struct mp_size_tracker *sizes,
										  const struct mp_sample_thresholds *thresholds,
										  const struct mp_finish_options *options, mp_llvm_habits habits);

#endif
