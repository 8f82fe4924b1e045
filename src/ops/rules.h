// The rules of `verify`. Their names are stable. A finding says what is wrong in its own case; this says what the
// rule is about in general.
#ifndef MP_OPS_RULES_H
#define MP_OPS_RULES_H

#include "base/log.h"
#include "base/str.h"

struct mp_rule {
	const char *name;
	const char *layer;         // "bytes", "meaning", "compiler", "freshness" or "recording"
	enum mp_severity severity; // the usual one
	const char *summary, *remedy;
};

/** Ends with {0}. */
extern const struct mp_rule mp_rules[];

/** An error, with the nearest name, if there is no such rule. */
MP_MUST_USE struct mp_error *mp_check_rule_name(struct mp_str name);

#endif
