// Turns the pairs of a matching into changes, one for each cause.
#ifndef MP_DIFF_BLAME_H
#define MP_DIFF_BLAME_H

#include "diff/groups.h"
#include "diff/significance.h"

/** Appends what has grown, shrunk, come or gone to the diff's changes, and marks the pairs concerned. */
MP_MUST_USE struct mp_error *mp_blame_amounts(struct mp_diff *diff, const struct mp_judge *judge,
											  const struct mp_pair_groups *groups);
/** The same for what has flipped between cold and not cold. */
MP_MUST_USE struct mp_error *mp_blame_flips(struct mp_diff *diff, const struct mp_pair_groups *groups);

#endif
