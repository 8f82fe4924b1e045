#include "diff/runs.h"

struct mp_error *mp_runs_add(struct mp_runs *runs, struct mp_view *view)
{
	MP_AUTO_FREE mp_u32_vec contexts = {0};
	bool is_first = !runs->list.count;
	MP_TRY(MP_PUSH(&runs->list, (struct mp_run){.total = view->totals[MP_WEIGHT], mp_view_runs(view)}));
	MP_TRY(mp_add_exactly(&runs->count, mp_view_runs(view), 1));
	runs->has_uncounted |= !view->account.runs || mp_account_total(&view->account, MP_UNCOUNTED_FILE);
	if (is_first) {
		MP_SWAP(runs->view, *view);
		view = &runs->view;
	} else {
		MP_TRY(mp_view_add_view(&runs->view, view, 1, &contexts));
	}

	struct mp_run *run = &runs->list.items[runs->list.count - 1];
	MP_TRY(MP_RESIZE(&run->weights, mp_context_count(&runs->view)));
	MP_TRY(MP_RESIZE(&runs->cold_weights, mp_context_count(&runs->view)));
	for (mp_context_id own = 0; own < mp_context_count(view); own++) {
		mp_context_id context = is_first ? own : contexts.items[own];
		uint64_t weight = run->weights.items[context] = mp_context_value(view, own, MP_WEIGHT);
		if (mp_context_heat(view, own) == MP_COLD)
			runs->cold_weights.items[context] = mp_saturating_add(runs->cold_weights.items[context], weight);
	}
	return NULL;
}

static void count_inputs(struct mp_runs *runs)
{
	runs->count = runs->list.count;
	MP_EACH(run, &runs->list)
		run->count = 1;
}

struct mp_error *mp_agree_on_runs(struct mp_runs *before, struct mp_runs *after, struct mp_log *log)
{
	bool has_merged = before->count > before->list.count || after->count > after->list.count;
	if (!has_merged || !(before->has_uncounted || after->has_uncounted))
		return NULL;
	count_inputs(before);
	count_inputs(after);
	return mp_warn(log, MP_RULE_UNCOUNTED_RUNS, MP_NOWHERE,
				   "an input was merged from several runs, and another does not say of how many, so whole files are "
				   "compared; for amounts per run, make that one anew from its raw profiles");
}

void mp_runs_deinit(struct mp_runs *runs)
{
	mp_view_deinit(&runs->view);
	MP_EACH(run, &runs->list)
		MP_VEC_FREE(&run->weights);
	MP_VEC_FREE(&runs->list);
	MP_VEC_FREE(&runs->cold_weights);
}
