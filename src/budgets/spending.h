// What a profile spends of each budget.
#ifndef MP_BUDGETS_SPENDING_H
#define MP_BUDGETS_SPENDING_H

#include "budgets/budgets.h"
#include "model/view/view.h"

struct mp_spent {
	const struct mp_budget *budget;
	double amount; // in the unit of its limit, in one run
	bool is_ok;
};

/** Beside the budgets. */
typedef MP_VEC(struct mp_spent) mp_spending;

/** By context: a budget that selects it, or NULL. */
typedef MP_VEC(const struct mp_budget *) mp_coverage;

/** `view` is finished, and is the sum of `runs` runs. A budget that selects nothing gets a warning, and one that cannot
 * be measured an error. */
MP_MUST_USE struct mp_error *mp_measure_spending(mp_spending *spending, mp_coverage *coverage,
												 const struct mp_budgets *budgets, const struct mp_view *view,
												 uint64_t runs, struct mp_log *log);
/** The coverage alone. */
MP_MUST_USE struct mp_error *mp_find_coverage(mp_coverage *coverage, const struct mp_budgets *budgets,
											  const struct mp_view *view);

/** "8.0 MiB" or "15.0%". */
struct mp_figure mp_budget_figure(const struct mp_budget *budget, double amount);
/** "1.0 MiB of 1.0 MiB, 50.2 KiB over" or "12.0% of 15.0%". */
void mp_put_spent(struct mp_buffer *out, const struct mp_spent *spent);
/** A row for each: "kept" or "broken", what it is for, and what is spent. */
void mp_add_spending(struct mp_table *table, const mp_spending *spending);
/** A table of those rows, or nothing. */
MP_MUST_USE struct mp_error *mp_put_spending(struct mp_buffer *out, const mp_spending *spending, bool has_color);
/** The member "budgets" of docs/json.md. */
void mp_json_spending(struct mp_json *json, const mp_spending *spending);

#endif
