// GitHub's flavour, short enough for a comment on a pull request.
#include "output/diff.h"
#include "output/diff_facts.h"
#include "output/markdown.h"

static struct mp_error *put_row(struct mp_buffer *out, const struct mp_diff *diff, const struct mp_change *change,
								struct mp_gate gate)
{
	struct mp_change_facts facts = mp_describe_change(diff, change);
	mp_printf(out, "| %s | ", facts.kind);
	mp_put_markdown_name(out, facts.name);
	MP_AUTO(mp_buffer) position = {0};
	if (facts.example.former) {
		mp_put_text(out, " (was ");
		mp_put_markdown_name(out, facts.example.former->brief);
		mp_put_char(out, ')');
	}
	if (facts.example.stack.depth) {
		mp_put_frame_position(&position, facts.example.view, facts.example.stack.frames[facts.example.level]);
		mp_put_text(out, " at ");
		mp_put_markdown_name(out, mp_buffer_str(&position));
	}
	if (change->budget) {
		mp_put_text(out, ", in the budget for ");
		mp_put_markdown_name(out, mp_str(change->budget->what));
	}
	MP_EACH_SIDE(side)
		mp_printf(out, " | %s", facts.weights[side].text);
	mp_printf(out, " | %s", facts.amount.text);
	if (*facts.ratio.text)
		mp_printf(out, " (%s)", facts.ratio.text);
	if (gate.failed)
		mp_put_text(out, mp_change_fails(change, gate) ? " | **fails**" : " |");
	mp_put_text(out, " |\n");
	return mp_buffer_error(&position);
}

static struct mp_error *put_changes(struct mp_buffer *out, const struct mp_diff *diff, const mp_changes *changes,
									struct mp_listing listing)
{
	if (!changes->count)
		return NULL;
	mp_printf(out, "| Change | Look at | Before | After | Difference |%s\n|---|---|--:|--:|--:|%s\n",
			  listing.gate.failed ? " Gate |" : "", listing.gate.failed ? "---|" : "");
	MP_EACH(change, changes)
		if (mp_lists_change(&listing, change))
			MP_TRY(put_row(out, diff, change, listing.gate));
	if (listing.unlisted)
		mp_printf(out, "\nand %zu smaller ones.\n", listing.unlisted);
	mp_put_char(out, '\n');
	return NULL;
}

struct mp_error *mp_put_diff_markdown(struct mp_buffer *out, const struct mp_diff *diff,
									  const struct mp_diff_style *style)
{
	mp_put_text(out, "### ");
	mp_put_verdict(out, diff, style->gate);
	mp_put_text(out, "\n\n");
	MP_TRY(put_changes(out, diff, &diff->changes, (struct mp_listing){style->top, style->gate}));
	if (diff->excused.count) {
		mp_put_excuse(out, diff);
		mp_put_text(out, ":\n\n");
	}
	MP_TRY(put_changes(out, diff, &diff->excused, (struct mp_listing){style->top}));
	mp_put_markdown_budgets(out, &diff->spending);
	MP_EACH_SIDE(side) {
		mp_put_text(out, side == MP_BEFORE ? "- Before, " : "- After, ");
		mp_put_markdown_name(out, mp_str(style->names[side]));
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
