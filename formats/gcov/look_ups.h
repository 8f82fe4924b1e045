// Arranges a profile by the keys under which GCC looks it up. Where two entries have one key, GCC keeps the last and
// drops the other, so they are combined here.
#ifndef MP_FORMATS_GCOV_LOOK_UPS_H
#define MP_FORMATS_GCOV_LOOK_UPS_H

#include "model/profile.h"

/** Fills the empty profile `arranged`. Refuses hashed names, and locations that the format has no room for. */
MP_MUST_USE struct mp_error *mp_arrange_for_gcc(struct mp_profile *arranged, const struct mp_profile *profile,
												uint64_t release);

#endif
