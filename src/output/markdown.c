#include "output/markdown.h"

#include "base/escape.h"

enum { LONGEST_NAME = 160, LONGEST_MESSAGE = 1000 };

// A table ends its cell at a bar even within a code span.
static void put_in_code_span(struct mp_buffer *out, char c)
{
	if (c == '|')
		mp_put_text(out, "\\|");
	else
		mp_printf(out, "\\x%02x", (uint8_t)c);
}

// Two backticks with nothing between would open a span, and not be one.
static void put_code(struct mp_buffer *out, struct mp_str text, size_t longest, const char *special)
{
	struct mp_str kept = mp_str_cut(text, longest);
	mp_put_text(out, text.size ? "`" : "` ");
	mp_put_escaped(out, kept, special, put_in_code_span);
	mp_put_text(out, kept.size < text.size ? "...`" : "`");
}

void mp_put_markdown_name(struct mp_buffer *out, struct mp_str name)
{
	put_code(out, name, LONGEST_NAME, "`|\\");
}

void mp_put_markdown_message(struct mp_buffer *out, struct mp_str message)
{
	put_code(out, message, LONGEST_MESSAGE, "`");
}

void mp_put_markdown_budgets(struct mp_buffer *out, const mp_spending *spending)
{
	size_t kept = 0;
	MP_EACH(spent, spending) {
		kept += spent->is_ok;
		if (spent->is_ok)
			continue;
		mp_put_text(out, "- **Over budget**, ");
		mp_put_markdown_name(out, mp_str(spent->budget->what));
		mp_put_text(out, ": ");
		mp_put_spent(out, spent);
		mp_put_char(out, '\n');
	}
	if (spending->count)
		mp_printf(out, "- Budgets kept: %zu of %zu\n", kept, spending->count);
}
