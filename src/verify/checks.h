// The checks of each kind of input. They report findings under the rules of base/rules.def.
#ifndef MP_VERIFY_CHECKS_H
#define MP_VERIFY_CHECKS_H

#include "base/input.h"
#include "base/log.h"
#include "formats/load_options.h"
#include "model/heap/addresses.h"
#include "model/profile.h"
#include "verify/verify.h"

/** The counters of a raw profile that is not symbolized. */
MP_MUST_USE struct mp_error *mp_check_addresses(const struct mp_addresses *addresses, const char *path,
												struct mp_log *log);
/** These two take each site on its own, so they serve for a profile that was read only in part. */
MP_MUST_USE struct mp_error *mp_check_site_records(const struct mp_profile *profile, struct mp_log *log);
MP_MUST_USE struct mp_error *mp_check_counters(const struct mp_profile *profile, bool checks_spreads,
											   struct mp_log *log);
/** The copies and call sites that cold hints need. */
MP_MUST_USE struct mp_error *mp_check_needs(const struct mp_profile *profile, struct mp_needs *needs,
											struct mp_log *log);
/** For a job that converts: all that would cost a hint or give a wrong one, as warnings. */
MP_MUST_USE struct mp_error *mp_warn_of_slips(const struct mp_profile *profile, const struct mp_thresholds *thresholds,
											  struct mp_log *log);
/** For a profile as it was read from a file that has a summary, by `thresholds` (which may be NULL) or clang's. */
MP_MUST_USE struct mp_error *mp_check_stored_summary(const struct mp_profile *profile,
													 const struct mp_thresholds *thresholds, struct mp_log *log);
/** The fields, and whether anything is cold. */
MP_MUST_USE struct mp_error *mp_check_heap_as_a_whole(const struct mp_profile *profile,
													  const struct mp_thresholds *thresholds, struct mp_log *log);

/** `clangs` has a bit for each release that is to read it. */
MP_MUST_USE struct mp_error *mp_check_samples(const struct mp_profile *profile, uint64_t clangs, struct mp_log *log);

/** `log` audits. Damage is a finding, not a failure. */
MP_MUST_USE struct mp_error *mp_check_recording(struct mp_input *input, const struct mp_load_options *options,
												struct mp_log *log);

/** Measures the hints and the freshness, holds them to the gates, and reports. The builds are read, and the verdict has
 * its view. */
MP_MUST_USE struct mp_error *mp_check_against_builds(struct mp_verdict *verdict, const struct mp_profile *profile,
													 struct mp_builds *builds, const struct mp_verify_options *options);
/** "profile the current build, or run: mpconv rebase ...". The verdict has its freshness. */
MP_MUST_USE struct mp_error *mp_put_remedy_for_staleness(struct mp_buffer *out, const struct mp_verdict *verdict,
														 const struct mp_builds *builds);

#endif
