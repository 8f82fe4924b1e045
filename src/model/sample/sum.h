// Adds whole sample profiles up in memory.
#ifndef MP_MODEL_SAMPLE_SUM_H
#define MP_MODEL_SAMPLE_SUM_H

#include "model/profile.h"

/** Adds `profile`, `weight` times over, to `sum`, which is all zeros or of its kind (see model/kind.h). The result does
 * not depend on order. A function with two checksums and a sum past 64 bits are errors. */
MP_MUST_USE struct mp_error *mp_add_sample_profile(struct mp_profile *sum, const struct mp_profile *profile,
												   uint64_t weight);

#endif
