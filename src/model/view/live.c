#include "model/view/live.h"

double mp_mean_lifetime(const struct mp_view *view, mp_context_id context)
{
	uint64_t allocations = mp_context_value(view, context, MP_VALUE_ALLOCATIONS);
	return allocations ? (double)mp_context_value(view, context, MP_VALUE_LIFETIME) / (double)allocations : 0;
}

double mp_longest_lifetime(const struct mp_view *view)
{
	double longest = 0;
	for (mp_context_id context = 0; context < mp_context_count(view); context++)
		longest = MP_MAX(longest, mp_mean_lifetime(view, context));
	return longest;
}

// Most programs keep something from start to end.
void mp_time_view(struct mp_view *view)
{
	const struct mp_account *account = &view->account;
	view->run_ms = account->timed_runs ? MP_MAX(1, (double)account->milliseconds / (double)account->timed_runs)
									   : MP_MAX(MP_SHORTEST_GUESSED_RUN_MS, mp_longest_lifetime(view));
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
