#include "model/view/profile_view.h"

struct mp_error *mp_view_add_profile(struct mp_view *view, const struct mp_profile *profile,
									 const struct mp_thresholds *thresholds)
{
	bool is_heap = profile->kind == MP_HEAP_PROFILE;
	view->kind = is_heap ? &mp_heap_kind : &mp_sample_kind;
	view->has_probes = profile->samples.has_probes;
	MP_TRY(mp_names_add_all(&view->names, &profile->names));
	MP_TRY(mp_account_add(&view->account, &profile->account, 1));
	if (!is_heap)
		return mp_view_add_samples(view, &profile->samples, &profile->stacks);
	return mp_view_add_heap(view, &profile->heap, &profile->stacks, thresholds ? thresholds : &mp_clang_thresholds);
}

struct mp_error *mp_view_of_profile(struct mp_view *view, const struct mp_profile *profile,
									const struct mp_thresholds *thresholds)
{
	MP_TRY(mp_view_add_profile(view, profile, thresholds));
	return mp_view_finish(view);
}
