#include "model/view/periods.h"

__extension__ typedef unsigned __int128 wide;

bool mp_has_even_periods(const struct mp_view *view)
{
	for (mp_context_id context = 0; view->kind == &mp_period_kind && context < mp_context_count(view); context++)
		if ((wide)mp_context_value(view, context, MP_VALUE_EVENTS) * view->totals[MP_VALUE_SAMPLES] !=
			(wide)mp_context_value(view, context, MP_VALUE_SAMPLES) * view->totals[MP_VALUE_EVENTS])
			return false;
	return true;
}

uint64_t mp_weight_as_samples(const struct mp_view *view, uint64_t weight)
{
	uint64_t all = MP_MAX(view->totals[MP_WEIGHT], 1);
	return (uint64_t)(((wide)weight * mp_view_amount(view) + all / 2) / all);
}

// Rounding the running sum, and not each part, keeps the total.
void mp_level_periods(struct mp_view *view)
{
	if (view->kind != &mp_period_kind)
		return;
	uint64_t events = 0, samples = 0;
	MP_EACH(value, &view->values[MP_VALUE_EVENTS]) {
		events = mp_saturating_add(events, *value);
		*value = mp_weight_as_samples(view, events) - samples;
		samples += *value;
	}
	view->kind = &mp_recording_kind;
	view->totals[MP_WEIGHT] = samples;
	view->totals[MP_VALUE_SAMPLES] = 0;
	MP_VEC_FREE(&view->values[MP_VALUE_SAMPLES]);
}
