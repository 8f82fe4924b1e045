// From a profile of any kind to its view.
#ifndef MP_MODEL_VIEW_PROFILE_VIEW_H
#define MP_MODEL_VIEW_PROFILE_VIEW_H

#include "model/profile.h"
#include "model/view/view.h"

/** Fills an empty view, and does not finish it. NULL `thresholds` are clang's defaults. */
MP_MUST_USE struct mp_error *mp_view_add_profile(struct mp_view *view, const struct mp_profile *profile,
												 const struct mp_thresholds *thresholds);
/** The same, and finishes the view. */
MP_MUST_USE struct mp_error *mp_view_of_profile(struct mp_view *view, const struct mp_profile *profile,
												const struct mp_thresholds *thresholds);

#endif
