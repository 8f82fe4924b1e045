#include "symbolize/naming.h"

#include "model/sample/nodes.h"

struct namer {
	struct mp_names *names;
	struct mp_binaries *binaries;
	struct mp_log *log;
	struct mp_keys wanted; // GUIDs
	struct mp_str module;
};

static void namer_deinit(struct namer *namer)
{
	mp_keys_deinit(&namer->wanted);
}

static struct mp_error *want(struct namer *namer, uint64_t guid)
{
	const struct mp_function *known = mp_names_find(namer->names, guid);
	return known && known->module.size ? NULL : mp_keys_add(&namer->wanted, guid, NULL);
}

static struct mp_error *want_sampled(struct namer *namer, const struct mp_samples *samples)
{
	MP_AUTO_FREE mp_sample_nodes nodes = {0};
	MP_TRY(mp_list_sample_nodes(samples, &nodes));
	MP_EACH(node, &nodes) {
		MP_TRY(want(namer, (*node)->function));
		MP_EACH(target, &(*node)->targets)
			MP_TRY(want(namer, target->function));
	}
	return NULL;
}

static struct mp_error *want_all(struct namer *namer, const struct mp_profile *profile)
{
	MP_EACH(frame, &profile->stacks.frames)
		MP_TRY(want(namer, frame->function));
	MP_EACH(record, &profile->heap.records)
		MP_TRY(want(namer, record->function));
	MP_EACH(callee, &profile->heap.callees)
		MP_TRY(want(namer, *callee));
	return want_sampled(namer, &profile->samples);
}

static struct mp_error *name_if_wanted(void *context, const struct mp_source_function *found)
{
	struct namer *namer = context;
	if (!found->name.size || mp_keys_find(&namer->wanted, found->guid) == MP_NO_ID)
		return NULL;
	struct mp_function function = {mp_shorten_function_name(found->name), namer->module, found->file, found->line};
	return mp_names_add(namer->names, found->guid, &function);
}

static struct mp_error *name_from(void *context, struct mp_binary *binary)
{
	struct namer *namer = context;
	struct mp_symbolizer *symbolizer;
	MP_TRY(mp_binary_symbolizer(namer->binaries, binary, namer->log, &symbolizer));
	namer->module = binary->name;
	return symbolizer ? mp_survey_source(symbolizer, &(struct mp_survey){name_if_wanted, .context = namer}) : NULL;
}

struct mp_error *mp_name_functions(struct mp_profile *profile, struct mp_binaries *binaries, struct mp_log *log)
{
	if (!binaries || !binaries->list.count)
		return NULL;
	MP_AUTO(namer) namer = {&profile->names, binaries, log};
	MP_TRY(want_all(&namer, profile));
	return namer.wanted.list.count ? mp_each_binary(binaries, name_from, &namer) : NULL;
}
