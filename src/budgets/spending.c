#include "budgets/spending.h"

#include "model/view/selection.h"

#include <math.h>
#include <stdio.h>

struct selected {
	size_t contexts;
	double weight;
};

static struct mp_error *cover(mp_coverage *coverage, const struct mp_budgets *budgets, const struct mp_budget *budget,
							  const struct mp_view *view, struct selected *selected)
{
	MP_AUTO(mp_selection) selection = {0};
	bool selects_any = false;
	MP_TRY(MP_RESIZE(coverage, mp_context_count(view)));
	if (!budget->is_of_total && !budget->is_of_no_frames)
		MP_TRY(mp_error_locate(mp_select_if_any(&selection, view, "the budget for", budget->what, &selects_any),
							   MP_LINE(budgets->path, budget->line)));
	for (mp_context_id context = 0; selects_any && context < mp_context_count(view); context++) {
		if (!mp_is_selected(&selection, view, context))
			continue;
		coverage->items[context] = budget;
		selected->contexts++;
		selected->weight += (double)mp_context_value(view, context, MP_WEIGHT);
	}
	return NULL;
}

struct mp_error *mp_find_coverage(mp_coverage *coverage, const struct mp_budgets *budgets, const struct mp_view *view)
{
	MP_EACH(budget, &budgets->list)
		MP_TRY(cover(coverage, budgets, budget, view, &(struct selected){0}));
	return NULL;
}

// In a profile that mostly has no names, finding nothing does not show that nothing is there.
static struct mp_error *report_nothing(const struct mp_budget *budget, const struct mp_view *view,
									   struct mp_place place, struct mp_log *log)
{
	if (mp_count_unsearchable(view, budget->what) > view->functions.list.count / 2)
		return mp_fail_as(MP_MISMATCH, place,
						  "'%s' cannot be looked for, since most of the profile's functions have no name or file; give "
						  "the program with --binary",
						  budget->what);
	return mp_warn(log, MP_RULE_UNUSED_BUDGET, place, "'%s' selects nothing: %s; mend the line, or delete it",
				   budget->what, mp_why_nothing_is_selected(budget->what));
}

static struct mp_error *check_fit(const struct mp_budget *budget, const struct mp_view *view, struct mp_place place)
{
	if (view->kind->is_sampled && !budget->is_share)
		return mp_fail_as(MP_MISMATCH, place,
						  "a size cannot apply to a %s; give it a share, as in '15%% parse', in a file of its own",
						  view->kind->noun);
	if (budget->is_of_no_frames && !(view->kind->has_classes && mp_account_is_whole(&view->account)))
		return mp_fail_as(MP_MISMATCH, place,
						  "the profile does not say how many bytes had no frames; give a raw profile, or an indexed "
						  "one that mpconv made of it");
	return NULL;
}

struct mp_error *mp_measure_spending(mp_spending *spending, mp_coverage *coverage, const struct mp_budgets *budgets,
									 const struct mp_view *view, uint64_t runs, struct mp_log *log)
{
	double total = (double)view->totals[MP_WEIGHT];
	if (total == 0)
		return mp_fail_as(MP_MISMATCH, MP_NOWHERE,
						  "the profile is empty, so it would keep any budget; check the step that made it");
	double frameless = view->kind->is_sampled ? 0 : (double)mp_bytes_without_frames(&view->account);
	total += frameless;
	MP_EACH(budget, &budgets->list) {
		struct mp_place place = MP_LINE(budgets->path, budget->line);
		struct selected selected = {0};
		MP_TRY(check_fit(budget, view, place));
		MP_TRY(cover(coverage, budgets, budget, view, &selected));
		if (!selected.contexts && !budget->is_of_total && !budget->is_of_no_frames)
			MP_TRY(report_nothing(budget, view, place, log));
		double sum = budget->is_of_total ? total : budget->is_of_no_frames ? frameless : selected.weight;
		double amount = budget->is_share ? 100 * sum / total : sum / (double)runs;
		MP_TRY(MP_PUSH(spending, (struct mp_spent){budget, amount, amount <= budget->limit}));
	}
	return NULL;
}

struct mp_figure mp_budget_figure(const struct mp_budget *budget, double amount)
{
	struct mp_figure figure = mp_amount(MP_UNIT_BYTES, mp_rounded(amount));
	if (budget->is_share)
		snprintf(figure.text, sizeof(figure.text), "%.30s%%",
				 mp_fixed(amount, amount > 0 && amount < 0.1 ? 3 : 1).text);
	return figure;
}

void mp_put_spent(struct mp_buffer *out, const struct mp_spent *spent)
{
	const struct mp_budget *budget = spent->budget;
	double excess = spent->amount - budget->limit;
	mp_printf(out, "%s of %s", mp_budget_figure(budget, spent->amount).text,
			  mp_budget_figure(budget, budget->limit).text);
	if (!spent->is_ok)
		mp_printf(out, ", %s over", mp_budget_figure(budget, budget->is_share ? excess : ceil(excess)).text);
}

void mp_add_spending(struct mp_table *table, const mp_spending *spending)
{
	MP_EACH(spent, spending) {
		mp_table_text(table, spent->is_ok ? MP_GREEN : MP_RED, spent->is_ok ? "kept" : "broken");
		mp_table_text(table, MP_BOLD, spent->budget->what);
		mp_put_spent(mp_table_cell(table, MP_PLAIN), spent);
	}
}

struct mp_error *mp_put_spending(struct mp_buffer *out, const mp_spending *spending, bool has_color)
{
	if (!spending->count)
		return NULL;
	MP_AUTO(mp_table) table = {"lll", has_color};
	mp_table_headings(&table, "Budget|For|Spent");
	mp_add_spending(&table, spending);
	return mp_put_table(out, &table);
}

static void json_amount(struct mp_json *json, const char *key, const struct mp_budget *budget, double amount)
{
	if (budget->is_share)
		mp_json_real(json, key, amount);
	else
		mp_json_u64(json, key, mp_rounded(amount));
}

void mp_json_spending(struct mp_json *json, const mp_spending *spending)
{
	mp_json_begin_array(json, "budgets");
	MP_EACH(spent, spending) {
		mp_json_begin_object(json, NULL);
		mp_json_text(json, "what", spent->budget->what);
		mp_json_text(json, "unit", spent->budget->is_share ? "percent" : "bytes");
		json_amount(json, "limit", spent->budget, spent->budget->limit);
		json_amount(json, "amount", spent->budget, spent->amount);
		mp_json_bool(json, "ok", spent->is_ok);
		mp_json_end_object(json);
	}
	mp_json_end_array(json);
}
