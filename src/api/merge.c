// Adding up profiles that are in memory.
#include "model/heap/merge.h"
#include "api/boundary.h"
#include "model/sample/sum.h"

static struct mp_error *add_up(const struct mpconv_profile *const *profiles, size_t count, const uint64_t *weights,
							   struct mp_profile *sum, struct mp_log *log)
{
	MP_AUTO(mp_heap_merger) merger = {0};
	struct mp_common_kind common = {0};
	bool is_heap = profiles[0]->model.kind == MP_HEAP_PROFILE;
	for (size_t i = 0; i < count; i++) {
		const struct mp_profile *profile = &profiles[i]->model;
		uint64_t weight = weights ? weights[i] : 1;
		if (!weight)
			return mp_refuse("profile %zu has the weight 0; leave it out, or give 1 or more", i);
		MP_TRY(mp_agree_on_kind(&common, mp_kind_of_profile(profile), profile->origin.path));
		MP_TRY(is_heap ? mp_heap_merger_add(&merger, profile, weight) : mp_add_sample_profile(sum, profile, weight));
	}
	return is_heap ? mp_heap_merger_finish(&merger, sum, 1, log) : NULL;
}

static struct mp_error *merge(const struct mpconv_profile *const *profiles, size_t count,
							  const struct mpconv_merge_options *given, struct mpconv_profile **sum)
{
	struct mpconv_merge_options options;
	MP_AUTO(mp_profile) made = {0};
	MP_AUTO(mp_log) log = {0};
	*sum = NULL;
	MP_TRY(mp_adopt_options(&options, sizeof(options), given));
	if (!count)
		return mp_refuse("there is no profile to merge; give at least one");
	MP_TRY(mp_tell(options.listener, &log, add_up(profiles, count, options.weights, &made, &log)));
	return mp_deliver(&made, sum);
}

struct mpconv_error *mpconv_merge(const struct mpconv_profile *const *profiles, size_t count,
								  const struct mpconv_merge_options *options, struct mpconv_profile **sum)
{
	return mp_publish(merge(profiles, count, options, sum));
}
