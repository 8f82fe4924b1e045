#include "model/profile_view.h"

#include "model/heap_view.h"

struct mp_error *mp_view_of_profile(struct mp_view *view, const struct mp_profile *profile,
									const struct mp_thresholds *thresholds)
{
	view->kind = &mp_heap_kind;
	MP_TRY(mp_names_add_all(&view->names, &profile->names));
	MP_TRY(mp_view_add_heap(view, &profile->heap, &profile->stacks, thresholds ? thresholds : &mp_clang_thresholds));
	return mp_view_finish(view);
}
