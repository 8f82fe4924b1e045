#include "model/view/live.h"

double mp_mean_lifetime(const struct mp_view *view, mp_context_id context)
{
	uint64_t allocations = mp_context_value(view, context, MP_VALUE_ALLOCATIONS);
	return allocations ? (double)mp_context_value(view, context, MP_VALUE_LIFETIME) / (double)allocations : 0;
}

// Most programs keep something from start to end. One that keeps nothing is still taken to have run for a second.
void mp_time_view(struct mp_view *view)
{
	const struct mp_account *account = &view->account;
	if (account->timed_runs) {
		view->run_ms = MP_MAX(1, (double)account->milliseconds / (double)account->timed_runs);
		return;
	}
	view->run_ms = 1000;
	for (mp_context_id context = 0; context < mp_context_count(view); context++)
		view->run_ms = MP_MAX(view->run_ms, mp_mean_lifetime(view, context));
}

double mp_share_of_run(const struct mp_view *view, mp_context_id context, double run_ms)
{
	return MP_MIN(1, mp_mean_lifetime(view, context) / run_ms);
}

double mp_live_bytes(const struct mp_view *view, mp_context_id context)
{
	double bytes = (double)mp_context_value(view, context, MP_VALUE_BYTES) / (double)mp_view_runs(view);
	return bytes * mp_share_of_run(view, context, view->run_ms);
}
