// Each of these appends one sort of change to a diff's, and gives the pairs concerned their verdict.
#ifndef MP_DIFF_ENTRIES_H
#define MP_DIFF_ENTRIES_H

#include "diff/diff.h"

/** What has grown, shrunk, come or gone; and the verdict on the total. */
MP_MUST_USE struct mp_error *mp_enter_amounts(struct mp_diff *diff);
/** What is kept alive more than those changes explain. */
MP_MUST_USE struct mp_error *mp_enter_retained(struct mp_diff *diff);
/** What has flipped between cold and not cold. */
MP_MUST_USE struct mp_error *mp_enter_flips(struct mp_diff *diff);

#endif
