// The checks of each kind of input. They report findings under the rules of base/rules.def.
#ifndef MP_VERIFY_CHECKS_H
#define MP_VERIFY_CHECKS_H

#include "base/input.h"
#include "base/log.h"
#include "formats/load_options.h"
#include "model/heap/addresses.h"
#include "model/profile.h"
#include "verify/freshness.h"

/** The counters of a raw profile that is not symbolized. */
MP_MUST_USE struct mp_error *mp_check_addresses(const struct mp_addresses *addresses, const char *path,
												struct mp_log *log);
/** Each site on its own, so this serves for a profile that was read only in part. */
MP_MUST_USE struct mp_error *mp_check_heap_sites(const struct mp_profile *profile, struct mp_log *log);
/** For a profile as it was read from a file that has a summary, by `thresholds` (which may be NULL) or clang's. */
MP_MUST_USE struct mp_error *mp_check_stored_summary(const struct mp_profile *profile,
													 const struct mp_thresholds *thresholds, struct mp_log *log);
/** The fields, and whether anything is cold. */
MP_MUST_USE struct mp_error *mp_check_heap_as_a_whole(const struct mp_profile *profile,
													  const struct mp_thresholds *thresholds, struct mp_log *log);

/** `clang` is the release that is to read it, or 0. */
MP_MUST_USE struct mp_error *mp_check_samples(const struct mp_profile *profile, int clang, struct mp_log *log);

/** `log` audits. Damage is a finding, not a failure. */
MP_MUST_USE struct mp_error *mp_check_recording(struct mp_input *input, const struct mp_load_options *options,
												struct mp_log *log);

/** `min_match` is in percent, and 0 for no gate. */
MP_MUST_USE struct mp_error *mp_check_freshness(const struct mp_freshness *freshness, const struct mp_view *view,
												double min_match, struct mp_place place, struct mp_log *log);

#endif
