// The invariants of a heap profile, as findings. Nothing that LLVM writes from a sound run is an error.
#ifndef MP_VERIFY_HEAP_CHECKS_H
#define MP_VERIFY_HEAP_CHECKS_H

#include "base/log.h"
#include "model/heap/addresses.h"
#include "model/profile.h"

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

#endif
