// Turns a measure of freshness into findings.
#ifndef MP_VERIFY_FRESHNESS_CHECKS_H
#define MP_VERIFY_FRESHNESS_CHECKS_H

#include "verify/freshness.h"

/** `min_match` is in percent, and 0 for no gate. */
MP_MUST_USE struct mp_error *mp_check_freshness(const struct mp_freshness *freshness, const struct mp_view *view,
												double min_match, struct mp_place place, struct mp_log *log);

#endif
