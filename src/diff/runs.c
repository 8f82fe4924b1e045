#include "diff/runs.h"

struct mp_error *mp_runs_add(struct mp_runs *runs, struct mp_view *view)
{
	MP_AUTO_FREE mp_u32_vec contexts = {0};
	bool is_first = !runs->list.count;
	MP_TRY(MP_PUSH(&runs->list, (struct mp_run){.total = view->totals[MP_WEIGHT], mp_view_runs(view)}));
	MP_TRY(mp_add_exactly(&runs->count, mp_view_runs(view), 1));
	runs->has_uncounted |= view->account.runs <= 1 && mp_account_total(&view->account, MP_UNCOUNTED_FILE);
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

// The median of the contexts' numbers of allocations. It follows the number of runs, and not a few contexts that grew.
static struct mp_error *find_typical_count(const struct mp_view *view, double *typical)
{
	MP_AUTO_FREE mp_u64_vec counts = {0};
	MP_TRY(MP_APPEND(&counts, view->values[MP_VALUE_ALLOCATIONS].items, mp_context_count(view)));
	MP_SORT(&counts, mp_compare_u64);
	*typical = counts.count ? (double)MP_MAX(counts.items[counts.count / 2], 1) : 1;
	return NULL;
}

static double distance(double before, double after)
{
	return MP_MAX(before / after, after / before);
}

struct mp_error *mp_agree_on_runs(struct mp_runs *before, struct mp_runs *after, struct mp_log *log)
{
	bool has_merged = before->count > before->list.count || after->count > after->list.count;
	if (!has_merged || !(before->has_uncounted || after->has_uncounted))
		return NULL;
	double earlier, later;
	MP_TRY(find_typical_count(&before->view, &earlier));
	MP_TRY(find_typical_count(&after->view, &later));
	bool is_one_run = distance(earlier / (double)before->count, later / (double)after->count) <
					  distance(earlier / (double)before->list.count, later / (double)after->list.count);
	if (!is_one_run) {
		count_inputs(before);
		count_inputs(after);
	}
	return mp_warn(log, MP_RULE_UNCOUNTED_RUNS, MP_NOWHERE,
				   "an input was merged from several runs, and another does not say of how many; by its numbers of "
				   "allocations %s; to be certain, make that one anew from its raw profiles",
				   is_one_run ? "it is taken for one run" : "it is taken for as many, and whole files are compared");
}

void mp_runs_deinit(struct mp_runs *runs)
{
	mp_view_deinit(&runs->view);
	MP_EACH(run, &runs->list)
		MP_VEC_FREE(&run->weights);
	MP_VEC_FREE(&runs->list);
	MP_VEC_FREE(&runs->cold_weights);
}
