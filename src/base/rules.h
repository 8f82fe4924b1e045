// The rules that findings belong to; rules.def lists them. A finding says what is wrong in its own case, and its rule
// what that is about in general.
#ifndef MP_BASE_RULES_H
#define MP_BASE_RULES_H

#include "base/error.h"
#include "base/str.h"

enum mp_severity { MP_NOTE, MP_WARNING, MP_ERROR };

enum mp_rule_id {
#define RULE(id, ...) MP_RULE_##id,
#define NOTICE RULE
#include "base/rules.def"
	MP_RULE_COUNT
};

/** A notice has only a name. */
struct mp_rule {
	const char *name;
	const char *layer;         // "bytes", "meaning", "compiler", "freshness", "recording" or "budgets"
	enum mp_severity severity; // the usual one
	const char *summary, *remedy;
};

extern const struct mp_rule mp_rules[MP_RULE_COUNT];

#define MP_EACH_VERIFY_RULE(rule) for (const struct mp_rule *rule = mp_rules; rule->layer; rule++)

/** MP_RULE_COUNT if `verify` has no such rule. */
enum mp_rule_id mp_find_rule(struct mp_str name);
/** An error, with the nearest name, if `verify` has no such rule. */
MP_MUST_USE struct mp_error *mp_check_rule_name(struct mp_str name);

#endif
