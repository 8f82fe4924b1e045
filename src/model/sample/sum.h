// Adds whole sample profiles up in memory.
#ifndef MP_MODEL_SAMPLE_SUM_H
#define MP_MODEL_SAMPLE_SUM_H

#include "base/log.h"
#include "model/profile.h"

/** Adds `profile`, `weight` times over, to `sum`, which is another sample profile or all zeros. Counts saturate, and do
 * not depend on order. As in llvm-profdata, the first profile that has a function decides its attributes and its
 * checksum; samples under another checksum are left out, and named in a warning. Probe and line profiles do not mix,
 * nor do those with and without contexts, and `sum` then stays as it was. */
MP_MUST_USE struct mp_error *mp_add_sample_profile(struct mp_profile *sum, const struct mp_profile *profile,
												   uint64_t weight, struct mp_log *log);

#endif
