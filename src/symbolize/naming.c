#include "symbolize/naming.h"

#include "binary/dwarf/survey.h"

struct mp_function mp_function_in(const struct mp_binary *binary, const struct mp_source_function *function)
{
	return (struct mp_function){mp_shorten_function_name(function->name), binary->name, function->file, function->line};
}

struct namer {
	struct mp_names *names;
	const struct mp_keys *wanted;
	const struct mp_binary *binary;
};

static struct mp_error *name_if_wanted(void *context, const struct mp_source_function *found)
{
	struct namer *namer = context;
	if (!found->name.size || mp_keys_find(namer->wanted, found->guid) == MP_NO_ID)
		return NULL;
	struct mp_function function = mp_function_in(namer->binary, found);
	return mp_names_add(namer->names, found->guid, &function);
}

struct mp_error *mp_name_functions(struct mp_names *names, const struct mp_keys *wanted, struct mp_binaries *binaries,
								   struct mp_log *log)
{
	if (!wanted->list.count)
		return NULL;
	MP_EACH(binary, &binaries->list) {
		struct mp_symbolizer *symbolizer = NULL;
		struct namer namer = {names, wanted, *binary};
		struct mp_error *lack = mp_binary_symbolizer(binaries, *binary, log, &symbolizer);
		// Among several, one that is stripped may have been given for another input, or for none.
		if (lack && lack->kind == MP_MISMATCH && binaries->list.count > 1) {
			struct mp_error *error = mp_warn(log, MP_RULE_NO_DEBUG_INFO, lack->place, "%s", lack->cause);
			mp_error_destroy(lack);
			lack = error;
		}
		MP_TRY(lack);
		if (symbolizer)
			MP_TRY(mp_survey_source(symbolizer, &(struct mp_survey){name_if_wanted, .context = &namer}));
		mp_binary_close(*binary);
	}
	return NULL;
}
