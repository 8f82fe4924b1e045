#include "base/rules.h"

const struct mp_rule mp_rules[MP_RULE_COUNT] = {
#define RULE(id, name, layer, severity, summary, remedy) {name, layer, MP_##severity, summary, remedy},
#define NOTICE(id, name) {name},
#include "base/rules.def"
};

enum mp_rule_id mp_find_rule(struct mp_str name)
{
	MP_EACH_VERIFY_RULE(rule)
		if (mp_str_is(name, rule->name))
			return (enum mp_rule_id)(rule - mp_rules);
	return MP_RULE_COUNT;
}

struct mp_error *mp_check_rule_name(struct mp_str name)
{
	if (mp_find_rule(name) != MP_RULE_COUNT)
		return NULL;
	struct mp_nearest nearest = {name};
	MP_EACH_VERIFY_RULE(rule)
		mp_nearest_offer(&nearest, rule->name);
	if (nearest.best)
		return mp_refuse("there is no rule '%.*s'; did you mean '%s'?", MP_SHOW(name), nearest.best);
	return mp_refuse("there is no rule '%.*s'; 'mpconv verify --list-rules' names them all", MP_SHOW(name));
}
