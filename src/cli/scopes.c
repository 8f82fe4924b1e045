#include "cli/scopes.h"

// The first format of `set` that lies outside `scope`. Unless `one_is_enough`, all must.
static enum mp_format find_misfit(mp_format_set set, mp_format_set scope, bool one_is_enough)
{
	enum mp_format misfit = MP_FORMAT_UNKNOWN;
	MP_EACH_FORMAT(format, set) {
		if (!scope || (mp_set_has(scope, format) && !one_is_enough))
			return MP_FORMAT_UNKNOWN;
		if (!misfit && !mp_set_has(scope, format))
			misfit = format;
	}
	return misfit;
}

// `log` may be NULL.
static struct mp_error *check_option(const struct mp_option *option, struct mp_option_scope scope, mp_format_set inputs,
									 mp_format_set outputs, struct mp_log *log)
{
	enum mp_format input = find_misfit(inputs, scope.inputs, scope.is_binding);
	enum mp_format misfit = input ? input : find_misfit(outputs, scope.outputs, false);
	if (!misfit)
		return NULL;
	struct mp_str name = mp_option_name(option);
	const char *subject = input ? mp_content_noun(mp_formats[input].content) : mp_formats[misfit].name;
	const char *rest = input ? "; leave it out" : " output; leave it out, or choose another format";
	if (scope.is_binding)
		return mp_refuse("--%.*s cannot apply to %s%s", MP_SHOW(name), subject, rest);
	return log ? mp_warn(log, MP_RULE_UNUSED_OPTION, MP_NOWHERE, "--%.*s has no effect on %s%s", MP_SHOW(name), subject,
						 rest)
			   : NULL;
}

static bool is_given(const struct mp_arguments *arguments, const struct mp_option *option, const char *fields)
{
	// A flag that is turned off asks for nothing.
	MP_EACH(given, &arguments->given)
		if (*given == option)
			return option->type != MP_OPTION_FLAG || *(const bool *)(fields + option->offset);
	return false;
}

static struct mp_error *check_all(const struct mp_session *session, mp_format_set inputs, mp_format_set outputs,
								  struct mp_log *log)
{
	MP_EACH(target, &session->arguments.targets) {
		MP_EACH_OPTION(option, target->group) {
			const struct mp_option_scope *own = option->scope ? option->scope : target->group->scope;
			if (!own || !is_given(&session->arguments, option, target->fields))
				continue;
			// llvm-profgen lets any flag pass, and its recipes rely on that.
			struct mp_option_scope scope = *own;
			scope.is_binding &= !session->is_llvm_profgen;
			MP_TRY(check_option(option, scope, inputs, outputs, log));
		}
	}
	return NULL;
}

struct mp_error *mp_refuse_misfits(const struct mp_session *session, mp_format_set inputs, mp_format_set outputs)
{
	return check_all(session, inputs, outputs, NULL);
}

struct mp_error *mp_check_scopes(struct mp_session *session, mp_format_set inputs, enum mp_format output)
{
	return check_all(session, inputs, MP_ONLY(output), &session->log);
}
