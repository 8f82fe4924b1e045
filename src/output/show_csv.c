// `show` for a spreadsheet: a row for each function to look at. Each context is in one row, so the rows add up.
#include "base/escape.h"
#include "budgets/budgets.h"
#include "model/view/live.h"
#include "output/show.h"

#include <inttypes.h>

struct row {
	const struct mp_label *label; // NULL for the contexts without frames
	uint64_t contexts, values[MP_MAX_VALUES], cold_bytes, inclusive;
	double live_bytes, rank;
};

typedef MP_VEC(struct row) row_list;

static void add_context(struct row *row, const struct mp_view *view, mp_context_id context)
{
	row->contexts++;
	for (size_t value = 0; value < view->kind->value_count; value++)
		row->values[value] = mp_saturating_add(row->values[value], mp_context_value(view, context, value));
	if (mp_context_heat(view, context) == MP_COLD)
		row->cold_bytes += mp_context_value(view, context, MP_WEIGHT);
	if (view->kind->has_classes)
		row->live_bytes += mp_live_bytes(view, context);
}

static double rank_of(const struct row *row, const struct mp_show *show)
{
	if (show->is_by_inclusive)
		return (double)row->inclusive;
	if (show->ranked_value == MP_BY_LIVE_BYTES)
		return row->live_bytes;
	double sum = (double)row->values[show->ranked_value];
	return show->ranked_value < show->view->kind->amount_count
			   ? sum
			   : sum / (double)MP_MAX(row->values[MP_VALUE_ALLOCATIONS], 1);
}

static int by_rank(const void *first, const void *second)
{
	const struct row *a = first, *b = second;
	int order = MP_ORDER(b->rank, a->rank);
	order = order ? order : MP_ORDER(b->values[MP_WEIGHT], a->values[MP_WEIGHT]);
	if (order || !a->label || !b->label)
		return order ? order : MP_ORDER(!a->label, !b->label);
	order = mp_str_compare(a->label->full, b->label->full);
	return order ? order : MP_ORDER(a->label->guid, b->label->guid);
}

// Callers that took no time themselves are rows only where they are asked for.
static struct mp_error *gather_rows(row_list *rows, const struct mp_show *show)
{
	const struct mp_view *view = show->view;
	size_t functions = view->functions.list.count, kept = 0;
	MP_TRY(MP_RESIZE(rows, functions + 1));
	MP_EACH(context, &show->contexts) {
		struct mp_stack stack = mp_context_stack(view, *context);
		size_t head =
			stack.depth ? view->frame_functions.items[stack.frames[mp_context_head(view, *context)]] : functions;
		add_context(&rows->items[head], view, *context);
	}
	MP_EACH(group, &show->functions)
		rows->items[view->frame_functions.items[mp_context_stack(view, group->context).frames[group->level]]]
			.inclusive = group->inclusive;
	rows->items[functions].inclusive = rows->items[functions].values[MP_WEIGHT];
	for (size_t i = 0; i <= functions; i++) {
		struct row row = rows->items[i];
		row.label = i < functions ? &view->functions.list.items[i] : NULL;
		row.rank = rank_of(&row, show);
		if (row.contexts || (show->is_by_inclusive && row.inclusive))
			rows->items[kept++] = row;
	}
	rows->count = kept;
	MP_SORT(rows, by_rank);
	return NULL;
}

// The last two let releases be compared however many runs each was merged from.
static void put_heap_figures(struct mp_buffer *out, const struct mp_view *view, const struct row *row)
{
	uint64_t runs = mp_view_runs(view), bytes = row->values[MP_VALUE_BYTES],
			 allocations = row->values[MP_VALUE_ALLOCATIONS];
	mp_printf(out, ",%" PRIu64 ",%" PRIu64 ",%s,%" PRIu64 ",%" PRIu64, bytes, allocations,
			  mp_fixed(mp_percent(bytes, view->totals[MP_WEIGHT]), 4).text, row->cold_bytes,
			  mp_rounded(row->live_bytes));
	mp_printf(out, ",%" PRIu64 ",%" PRIu64 ",%s", runs, bytes / runs,
			  mp_fixed((double)allocations / (double)runs, 1).text);
}

static void put_sample_figures(struct mp_buffer *out, const struct mp_view *view, const struct row *row)
{
	uint64_t total = view->totals[MP_WEIGHT];
	mp_printf(out, ",%" PRIu64 ",%s,%s", row->values[view->kind->amount_count - 1],
			  mp_fixed(mp_percent(row->values[MP_WEIGHT], total), 4).text,
			  mp_fixed(mp_percent(row->inclusive, total), 4).text);
}

static void put_row(struct mp_buffer *out, const struct mp_view *view, const struct row *row)
{
	const struct mp_label *label = row->label ? row->label : &(const struct mp_label){.full = mp_str(MP_NO_FRAMES)};
	mp_put_csv_text(out, label->full);
	(view->kind->has_classes ? put_heap_figures : put_sample_figures)(out, view, row);
	mp_printf(out, ",%" PRIu64 ",", row->contexts);
	mp_put_csv_text(out, label->file);
	mp_put_char(out, ',');
	if (label->line)
		mp_put_decimal(out, label->line);
	mp_put_char(out, ',');
	mp_put_csv_text(out, label->module);
	mp_put_char(out, ',');
	if (row->label)
		mp_printf(out, "0x%" PRIx64, label->guid);
	mp_put_char(out, '\n');
}

struct mp_error *mp_put_show_csv(struct mp_buffer *out, const struct mp_show *show, size_t top)
{
	MP_AUTO_FREE row_list rows = {0};
	MP_TRY(gather_rows(&rows, show));
	mp_printf(out, "function,%s,contexts,file,line,module,guid\n",
			  show->view->kind->has_classes
				  ? "bytes,allocations,percent,cold_bytes,live_bytes,runs,bytes_per_run,allocations_per_run"
				  : "samples,percent,inclusive_percent");
	for (size_t i = 0; i < MP_MIN(rows.count, top); i++)
		put_row(out, show->view, &rows.items[i]);
	return NULL;
}
