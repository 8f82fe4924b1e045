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
	if (facts.former) {
		mp_put_text(out, " (was ");
		put_code(out, facts.former->brief);
		mp_put_char(out, ')');
	}
	if (facts.example.stack.depth) {
		mp_put_frame_position(&position, facts.example.view, facts.example.stack.frames[change->level]);
		mp_put_text(out, " at ");
		put_code(out, mp_buffer_str(&position));
	}
	MP_EACH_SIDE(side)
		mp_printf(out, " | %s", facts.weights[side].text);
	mp_printf(out, " | %s", facts.amount.text);
	if (*facts.ratio.text)
		mp_printf(out, " (%s)", facts.ratio.text);
	mp_put_text(out, " |\n");
	return mp_buffer_error(&position);
}

struct mp_error *mp_put_diff_markdown(struct mp_buffer *out, const struct mp_diff *diff,
									  const struct mp_diff_style *style)
{
	mp_put_text(out, "### ");
	mp_put_verdict(out, diff);
	mp_put_text(out, "\n\n");
	if (diff->changes.count) {
		mp_put_text(out, "| Change | Look at | Before | After | Difference |\n|---|---|--:|--:|--:|\n");
		for (size_t i = 0; i < MP_MIN(diff->changes.count, style->top); i++)
			MP_TRY(put_row(out, diff, &diff->changes.items[i]));
		if (diff->changes.count > style->top)
			mp_printf(out, "\nand %zu smaller ones.\n", diff->changes.count - style->top);
		mp_put_char(out, '\n');
	}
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
