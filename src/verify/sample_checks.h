// The invariants of a sample profile, and whether it has samples enough, as findings.
#ifndef MP_VERIFY_SAMPLE_CHECKS_H
#define MP_VERIFY_SAMPLE_CHECKS_H

#include "base/log.h"
#include "model/profile.h"

/** `clang` is the release that is to read it, or 0. */
MP_MUST_USE struct mp_error *mp_check_samples(const struct mp_profile *profile, int clang, struct mp_log *log);

#endif
