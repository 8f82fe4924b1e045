// From a profile of any kind to its view.
#ifndef MP_MODEL_VIEW_PROFILE_VIEW_H
#define MP_MODEL_VIEW_PROFILE_VIEW_H

#include "model/profile.h"
#include "model/view/view.h"

/** Gives an empty view its kind, and refuses any other for one that has it. An error has no place. */
MP_MUST_USE struct mp_error *mp_view_expect(struct mp_view *view, const struct mp_view_kind *kind, bool has_probes);
/** Adds to a view that is empty or of the profile's kind. NULL `thresholds` are clang's defaults. */
MP_MUST_USE struct mp_error *mp_view_add_profile(struct mp_view *view, const struct mp_profile *profile,
												 const struct mp_thresholds *thresholds);
/** The same, and finishes the view. */
MP_MUST_USE struct mp_error *mp_view_of_profile(struct mp_view *view, const struct mp_profile *profile,
												const struct mp_thresholds *thresholds);

#endif
