#include "model/profile.h"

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
	free(profile->origin.path);
	profile->origin = (struct mp_origin){0};
}
