// GitHub's flavour, short enough for a comment on a pull request.
#include "base/escape.h"
#include "output/diff.h"
#include "output/diff_facts.h"

enum { LONGEST_NAME = 160 };

// A table ends its cell at a bar even within a code span.
static void put_in_code_span(struct mp_buffer *out, char c)
{
	if (c == '|')
		mp_put_text(out, "\\|");
	else
		mp_printf(out, "\\x%02x", (uint8_t)c);
}

static void put_code(struct mp_buffer *out, struct mp_str text)
{
	struct mp_str kept = mp_str_cut(text, LONGEST_NAME);
	mp_put_char(out, '`');
	mp_put_escaped(out, kept, "`|\\", put_in_code_span);
	mp_put_text(out, kept.size < text.size ? "...`" : "`");
}

static struct mp_error *put_row(struct mp_buffer *out, const struct mp_diff *diff, const struct mp_change *change)
{
	struct mp_change_facts facts = mp_describe_change(diff, change);
	mp_printf(out, "| %s | ", facts.kind);
	put_code(out, facts.name);
	MP_AUTO(mp_buffer) position = {0};
	if (facts.example.former) {
		mp_put_text(out, " (was ");
		put_code(out, facts.example.former->brief);
		mp_put_char(out, ')');
	}
	if (facts.example.stack.depth) {
		mp_put_frame_position(&position, facts.example.view, facts.example.stack.frames[facts.example.level]);
		mp_put_text(out, " at ");
		put_code(out, mp_buffer_str(&position));
	}
	if (change->budget) {
		mp_put_text(out, ", in the budget for ");
		put_code(out, mp_str(change->budget->what));
	}
	MP_EACH_SIDE(side)
		mp_printf(out, " | %s", facts.weights[side].text);
	mp_printf(out, " | %s", facts.amount.text);
	if (*facts.ratio.text)
		mp_printf(out, " (%s)", facts.ratio.text);
	mp_put_text(out, " |\n");
	return mp_buffer_error(&position);
}

static struct mp_error *put_changes(struct mp_buffer *out, const struct mp_diff *diff, const mp_changes *changes,
									size_t top)
{
	if (!changes->count)
		return NULL;
	mp_put_text(out, "| Change | Look at | Before | After | Difference |\n|---|---|--:|--:|--:|\n");
	for (size_t i = 0; i < MP_MIN(changes->count, top); i++)
		MP_TRY(put_row(out, diff, &changes->items[i]));
	if (changes->count > top)
		mp_printf(out, "\nand %zu smaller ones.\n", changes->count - top);
	mp_put_char(out, '\n');
	return NULL;
}

// Those that are kept are only counted, since a team may have many.
static void put_budgets(struct mp_buffer *out, const mp_spending *spending)
{
	size_t kept = 0;
	MP_EACH(spent, spending) {
		kept += spent->is_ok;
		if (spent->is_ok)
			continue;
		mp_put_text(out, "- **Over budget**, ");
		put_code(out, mp_str(spent->budget->what));
		mp_put_text(out, ": ");
		mp_put_spent(out, spent);
		mp_put_char(out, '\n');
	}
	if (spending->count)
		mp_printf(out, "- Budgets kept: %zu of %zu\n", kept, spending->count);
}

struct mp_error *mp_put_diff_markdown(struct mp_buffer *out, const struct mp_diff *diff,
									  const struct mp_diff_style *style)
{
	mp_put_text(out, "### ");
	mp_put_verdict(out, diff, style->gate);
	mp_put_text(out, "\n\n");
	MP_TRY(put_changes(out, diff, &diff->changes, style->top));
	if (diff->excused.count) {
		mp_put_excuse(out, diff);
		mp_put_text(out, ":\n\n");
	}
	MP_TRY(put_changes(out, diff, &diff->excused, style->top));
	put_budgets(out, &diff->spending);
	MP_EACH_SIDE(side) {
		mp_put_text(out, side == MP_BEFORE ? "- Before, " : "- After, ");
		put_code(out, mp_str(style->names[side]));
		mp_put_text(out, ": ");
		mp_put_side_summary(out, diff, side, MP_WEIGHT);
		mp_put_char(out, '\n');
	}
	mp_put_text(out, "- ");
	mp_put_overall(out, diff);
	mp_put_text(out, "; ");
	mp_put_match_summary(out, diff, MP_AFTER);
	mp_put_char(out, '\n');
	return mp_buffer_error(out);
}
