// Whether each cold context gets its hint in a build with ThinLTO and context disambiguation, and if not, which frame
// is to blame and why.
#ifndef MP_HINTS_PREDICTION_H
#define MP_HINTS_PREDICTION_H

#include "hints/hints.h"
#include "hints/needs.h"
#include "match/frame_states.h"

/** `view`, `states` and `needs` are the profile's, and the states have no obstacle. */
MP_MUST_USE struct mp_error *mp_predict_hints(struct mp_hints *hints, const struct mp_profile *profile,
											  struct mp_view *view, const struct mp_frame_states *states,
											  struct mp_needs *needs);

#endif
