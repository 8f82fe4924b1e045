#include "model/profile.h"

#include "model/sample/nodes.h"

struct mp_kind mp_kind_of_profile(const struct mp_profile *profile)
{
	const struct mp_samples *samples = &profile->samples;
	if (!samples->roots.count)
		return (struct mp_kind){profile->kind == MP_HEAP_PROFILE ? MP_HOLDS_HEAP : MP_HOLDS_SAMPLES};
	return (struct mp_kind){
		MP_HOLDS_SAMPLES,
		{[MP_CONTEXTS] = mp_presence(samples->has_contexts), [MP_PROBES] = mp_presence(samples->has_probes)}};
}

static struct mp_error *list_function(const struct mp_names *placed, uint64_t guid, struct mp_keys *guids)
{
	const struct mp_function *known = placed ? mp_names_find(placed, guid) : NULL;
	return known && known->module.size ? NULL : mp_keys_add(guids, guid, NULL);
}

struct mp_error *mp_list_functions(const struct mp_profile *profile, bool only_unplaced, struct mp_keys *guids)
{
	const struct mp_names *placed = only_unplaced ? &profile->names : NULL;
	MP_EACH(frame, &profile->stacks.frames)
		MP_TRY(list_function(placed, frame->function, guids));
	MP_EACH(record, &profile->heap.records)
		MP_TRY(list_function(placed, record->function, guids));
	MP_EACH(callee, &profile->heap.callees)
		MP_TRY(list_function(placed, *callee, guids));

	MP_AUTO_FREE mp_sample_nodes nodes = {0};
	MP_TRY(mp_list_sample_nodes(&profile->samples, &nodes));
	MP_EACH(node, &nodes) {
		MP_TRY(list_function(placed, (*node)->function, guids));
		MP_EACH(target, &(*node)->targets)
			MP_TRY(list_function(placed, target->function, guids));
	}
	return NULL;
}

struct mp_place mp_profile_place(const struct mp_profile *profile, uint64_t read_at)
{
	return (struct mp_place){profile->origin.path, read_at ? profile->origin.unit : MP_WHOLE_FILE, read_at};
}

void mp_pgo_deinit(struct mp_pgo *pgo)
{
	mp_buffer_deinit(&pgo->counters);
	mp_buffer_deinit(&pgo->binary_ids);
	mp_buffer_deinit(&pgo->vtable_names);
	mp_buffer_deinit(&pgo->temporal_traces);
	*pgo = (struct mp_pgo){0};
}

void mp_profile_deinit(struct mp_profile *profile)
{
	mp_names_deinit(&profile->names);
	mp_stacks_deinit(&profile->stacks);
	mp_heap_deinit(&profile->heap);
	mp_samples_deinit(&profile->samples);
	mp_data_access_deinit(&profile->data_access);
	mp_pgo_deinit(&profile->pgo);
	mp_account_deinit(&profile->account);
	free(profile->origin.path);
	profile->origin = (struct mp_origin){0};
}
