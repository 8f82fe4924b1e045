// A diff for a terminal.
#include "base/table.h"
#include "output/diff.h"
#include "output/diff_facts.h"

enum { LISTED_CALLERS = 2 };

void mp_add_diff_head(struct mp_table *table, const struct mp_diff *diff, const struct mp_diff_style *style)
{
	MP_EACH_SIDE(side) {
		mp_table_text(table, MP_BOLD, side == MP_BEFORE ? "Before" : "After");
		mp_table_text(table, MP_PLAIN, style->names[side]);
		mp_table_skip(table, 1);
		mp_put_side_summary(mp_table_cell(table, MP_PLAIN), diff, side, MP_WEIGHT);
		mp_table_skip(table, 1);
		mp_put_match_summary(mp_table_cell(table, MP_DIM), diff, side);
	}
	mp_table_text(table, MP_BOLD, "Overall");
	mp_put_overall(mp_table_cell(table, MP_PLAIN), diff);
}

static void add_change(struct mp_table *table, const struct mp_diff *diff, const struct mp_change *change)
{
	struct mp_change_facts facts = mp_describe_change(diff, change);
	static const enum mp_style styles[MP_CHANGE_KINDS] = {[MP_GROWN] = MP_RED,       [MP_SHRUNK] = MP_GREEN,
														  [MP_NEW] = MP_RED,         [MP_REMOVED] = MP_GREEN,
														  [MP_FLIPPED] = MP_MAGENTA, [MP_RETAINED] = MP_RED};
	mp_table_text(table, styles[change->kind], facts.kind);
	MP_EACH_SIDE(side)
		mp_table_text(table, MP_PLAIN, facts.weights[side].text);
	mp_table_text(table, styles[change->kind], facts.amount.text);
	mp_table_text(table, MP_PLAIN, facts.ratio.text);
	mp_table_text(table, MP_PLAIN, mp_amount(MP_UNIT_COUNT, change->context_count).text);
	mp_put_str(mp_table_cell(table, MP_BOLD), facts.name);
	if (!facts.example.label)
		return;
	mp_put_text(mp_table_span(table, MP_DIM), "  ");
	mp_put_change_position(&table->text, change, &facts);
	mp_table_callers(table, facts.example.view, facts.example.context, facts.example.level, LISTED_CALLERS);
}

static struct mp_error *put_changes(struct mp_buffer *out, const struct mp_diff *diff, const mp_changes *changes,
									const struct mp_diff_style *style)
{
	if (!changes->count)
		return NULL;
	MP_AUTO(mp_table) table = {"lrrrrrl", style->has_color};
	mp_table_headings(&table, "Change|Before|After|Difference|Ratio|Contexts|Look at");
	struct mp_listing listing = {style->top, changes == &diff->changes ? style->gate : (struct mp_gate){0}};
	MP_EACH(change, changes)
		if (mp_lists_change(&listing, change))
			add_change(&table, diff, change);
	MP_TRY(mp_put_table(out, &table));
	if (listing.unlisted)
		mp_printf(out, "and %zu more; --top 0 lists all\n", listing.unlisted);
	mp_put_char(out, '\n');
	return NULL;
}

struct mp_error *mp_put_diff_text(struct mp_buffer *out, const struct mp_diff *diff, const struct mp_diff_style *style)
{
	MP_AUTO(mp_table) head = {"ll", style->has_color};
	mp_add_diff_head(&head, diff, style);
	MP_TRY(mp_put_table(out, &head));
	mp_put_char(out, '\n');
	MP_TRY(put_changes(out, diff, &diff->changes, style));
	if (diff->excused.count) {
		mp_put_excuse(out, diff);
		mp_put_text(out, ":\n");
	}
	MP_TRY(put_changes(out, diff, &diff->excused, style));
	MP_TRY(mp_put_spending(out, &diff->spending, style->has_color));
	mp_put_text(out, diff->spending.count ? "\n" : "");
	mp_put_verdict(out, diff, style->gate);
	mp_put_text(out, ".\n");
	return mp_buffer_error(out);
}
