// From a profile of any kind to its view.
#ifndef MP_MODEL_PROFILE_VIEW_H
#define MP_MODEL_PROFILE_VIEW_H

#include "model/profile.h"
#include "model/view.h"

/** Fills and finishes an empty view. NULL `thresholds` are clang's defaults. */
MP_MUST_USE struct mp_error *mp_view_of_profile(struct mp_view *view, const struct mp_profile *profile,
												const struct mp_thresholds *thresholds);

#endif
