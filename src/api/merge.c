#include "model/heap/merge.h"
#include "api/boundary.h"
#include "model/sample/sum.h"

static struct mp_error *add_up(const struct mpconv_profile *const *profiles, size_t count, const uint64_t *weights,
							   struct mp_profile *sum, struct mp_log *log)
{
	MP_AUTO(mp_heap_merger) merger = {0};
	bool is_heap = profiles[0]->model.kind == MP_HEAP_PROFILE;
	for (size_t i = 0; i < count; i++) {
		const struct mp_profile *profile = &profiles[i]->model;
		uint64_t weight = weights ? weights[i] : 1;
		if (!weight)
			return mp_fail(MP_NOWHERE, "profile %zu has the weight 0; leave it out, or give 1 or more", i);
		if (profile->kind != profiles[0]->model.kind)
			return mp_fail(MP_NOWHERE, "heap and sample profiles do not add up; merge each kind by itself");
		MP_TRY(is_heap ? mp_heap_merger_add(&merger, profile, weight)
					   : mp_add_sample_profile(sum, profile, weight, log));
	}
	return is_heap ? mp_heap_merger_finish(&merger, sum, log) : NULL;
}

static struct mp_error *merge(const struct mpconv_profile *const *profiles, size_t count,
							  const struct mpconv_merge_options *given, struct mpconv_profile **sum)
{
	struct mpconv_merge_options options;
	MP_AUTO(mp_log) log = {0};
	MP_TRY(mp_adopt_options(&options, sizeof(options), given));
	if (!count)
		return mp_fail(MP_NOWHERE, "there is no profile to merge; give at least one");
	MP_TRY(MP_ALLOCATE(sum, 1));
	return mp_tell(options.listener, &log, add_up(profiles, count, options.weights, &(*sum)->model, &log));
}

struct mpconv_error *mpconv_merge(const struct mpconv_profile *const *profiles, size_t count,
								  const struct mpconv_merge_options *options, struct mpconv_profile **sum)
{
	struct mpconv_profile *made = NULL;
	struct mp_error *error = merge(profiles, count, options, &made);
	return mp_deliver(error, made, sum);
}
