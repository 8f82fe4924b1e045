// The symbol list of a sample profile after a rebase. clang takes a listed function without samples for one that never
// runs, so the list must not keep a function of which that is no longer known.
#ifndef MP_REBASE_SYMBOL_LIST_H
#define MP_REBASE_SYMBOL_LIST_H

#include "rebase/sample_plan.h"

/** Fills the empty list of `rebased`, which has its counts. */
MP_MUST_USE struct mp_error *mp_carry_symbol_list(struct mp_profile *rebased, const struct mp_profile *profile,
												  const struct mp_sample_plan *plan);

#endif
