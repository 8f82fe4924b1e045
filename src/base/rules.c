#include "base/rules.h"

const struct mp_rule mp_rules[MP_RULE_COUNT] = {
#define RULE(id, name, layer, severity, summary, remedy) {name, layer, MP_##severity, summary, remedy},
#define NOTICE(id, name) {name},
#include "base/rules.def"
};

struct mp_error *mp_check_rule_name(struct mp_str name)
{
	struct mp_nearest nearest = {name};
	MP_EACH_VERIFY_RULE(rule) {
		if (mp_str_is(name, rule->name))
			return NULL;
		mp_nearest_offer(&nearest, rule->name);
	}
	if (nearest.best)
		return mp_refuse("there is no rule '%.*s'; did you mean '%s'?", MP_SHOW(name), nearest.best);
	return mp_refuse("there is no rule '%.*s'; 'mpconv verify --list-rules' names them all", MP_SHOW(name));
}
