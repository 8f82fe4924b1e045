#include "base/table.h"
#include "output/diff.h"
#include "output/diff_facts.h"

enum { LISTED_CALLERS = 2 };

static struct mp_error *put_sides(struct mp_buffer *out, const struct mp_diff *diff, const struct mp_diff_style *style)
{
	MP_AUTO(mp_table) table = {"ll", style->has_color};
	MP_EACH_SIDE(side) {
		mp_table_text(&table, MP_BOLD, side == MP_BEFORE ? "Before" : "After");
		mp_table_text(&table, MP_PLAIN, style->names[side]);
		mp_table_skip(&table, 1);
		mp_put_side_summary(mp_table_cell(&table, MP_PLAIN), diff, side, MP_WEIGHT);
		mp_table_skip(&table, 1);
		mp_put_match_summary(mp_table_cell(&table, MP_DIM), diff, side);
	}
	mp_table_text(&table, MP_BOLD, "Overall");
	struct mp_buffer *cell = mp_table_cell(&table, MP_PLAIN);
	mp_printf(cell, "%s similar", mp_similarity(diff).text);
	if (!mp_diff_kind(diff)->is_sampled && *mp_total_ratio(diff).text)
		mp_printf(cell, ", total %s", mp_total_ratio(diff).text);
	if (!mp_diff_kind(diff)->is_sampled && diff->options.normalizes)
		mp_printf(cell, ", judged against %s times the amounts before", mp_fixed(diff->matching.scale, 2).text);
	return mp_put_table(out, &table);
}

static void add_callers(struct mp_table *table, const struct mp_diff *diff, const struct mp_change *change)
{
	struct mp_example example = mp_change_example(diff, change);
	size_t left = LISTED_CALLERS;
	for (size_t level = change->level + 1; level < example.stack.depth && left; level++) {
		const struct mp_label *label = mp_frame_label(example.view, example.stack.frames[level]);
		if (label->is_library)
			continue;
		mp_table_skip(table, strlen(table->alignments) - 1);
		mp_table_text(table, MP_DIM, "  from ");
		mp_put_str(mp_table_span(table, MP_PLAIN), label->brief);
		mp_put_text(mp_table_span(table, MP_DIM), "  ");
		mp_put_frame_position(&table->text, example.view, example.stack.frames[level]);
		left--;
	}
}

static void add_change(struct mp_table *table, const struct mp_diff *diff, const struct mp_change *change)
{
	static const enum mp_style styles[MP_CHANGE_KINDS] = {[MP_GROWN] = MP_RED,
														  [MP_SHRUNK] = MP_GREEN,
														  [MP_NEW] = MP_RED,
														  [MP_REMOVED] = MP_GREEN,
														  [MP_FLIPPED] = MP_MAGENTA};
	mp_table_text(table, styles[change->kind], mp_change_kind_name(change->kind));
	MP_EACH_SIDE(side)
		mp_table_text(table, MP_PLAIN, mp_diff_weight(diff, side, change->tally[side].weight).text);
	mp_table_text(table, styles[change->kind], mp_change_amount(diff, change).text);
	mp_table_text(table, MP_PLAIN, mp_change_ratio(diff, change).text);
	mp_table_text(table, MP_PLAIN, mp_amount(MP_UNIT_COUNT, change->context_count).text);
	mp_put_str(mp_table_cell(table, MP_BOLD), mp_change_name(diff, change));
	if (change->function == MP_NO_ID)
		return;
	mp_put_text(mp_table_span(table, MP_DIM), "  ");
	mp_put_change_position(&table->text, diff, change);
	const struct mp_label *former = mp_change_former_label(diff, change);
	if (former)
		mp_printf(&table->text, "  (was %.*s)", MP_SHOW(former->brief));
	add_callers(table, diff, change);
}

struct mp_error *mp_put_diff_text(struct mp_buffer *out, const struct mp_diff *diff, const struct mp_diff_style *style)
{
	static const char *const headings[] = {"Change", "Before", "After", "Difference", "Ratio", "Contexts", "Look at"};
	MP_TRY(put_sides(out, diff, style));
	mp_put_char(out, '\n');
	if (diff->changes.count) {
		MP_AUTO(mp_table) table = {"lrrrrrl", style->has_color};
		for (size_t column = 0; column < MP_COUNT(headings); column++)
			mp_table_text(&table, MP_BOLD, headings[column]);
		for (size_t i = 0; i < MP_MIN(diff->changes.count, style->top); i++)
			add_change(&table, diff, &diff->changes.items[i]);
		MP_TRY(mp_put_table(out, &table));
		if (diff->changes.count > style->top)
			mp_printf(out, "and %zu more; --top 0 lists all\n", diff->changes.count - style->top);
		mp_put_char(out, '\n');
	}
	mp_put_verdict(out, diff);
	mp_put_text(out, ".\n");
	return mp_buffer_error(out);
}
