#include "base/escape.h"

static bool is_inert(uint32_t c)
{
	bool is_control = c < 0x20 || (c >= 0x7f && c < 0xa0);
	bool moves_text = (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
	return !is_control && !moves_text && c != 0xfffe && c != 0xffff;
}

// The length of the leading run that needs no escape.
static size_t plain_run(struct mp_str text, const char *special)
{
	size_t run = 0;
	while (run < text.size) {
		uint32_t c = (uint8_t)text.data[run];
		if (mp_is_letter((int)c) || mp_is_digit((int)c)) {
			run++;
			continue;
		}
		size_t length = mp_utf8_decode(mp_str_after(text, run), &c);
		if (!length || !is_inert(c) || (c < 0x80 && strchr(special, (int)c)))
			break;
		run += length;
	}
	return run;
}

// Copies what needs no escape, and returns whether anything is left.
static bool put_plain_run(struct mp_buffer *out, struct mp_str *text, const char *special)
{
	size_t run = plain_run(*text, special);
	mp_put_bytes(out, text->data, run);
	*text = mp_str_after(*text, run);
	return text->size > 0;
}

void mp_put_escaped(struct mp_buffer *out, struct mp_str text, const char *special,
					void (*put_special)(struct mp_buffer *out, char c))
{
	for (; put_plain_run(out, &text, special); text = mp_str_after(text, 1)) {
		if (text.data[0] && put_special && strchr(special, text.data[0]))
			put_special(out, text.data[0]);
		else
			mp_printf(out, "\\x%02x", (uint8_t)text.data[0]);
	}
}

void mp_put_printable(struct mp_buffer *out, struct mp_str text)
{
	mp_put_escaped(out, text, "", NULL);
}

void mp_put_printable_lines(struct mp_buffer *out, struct mp_str text)
{
	mp_put_escaped(out, text, "\n\t", mp_put_char);
}

void mp_put_json_string(struct mp_buffer *out, struct mp_str text)
{
	mp_put_char(out, '"');
	while (put_plain_run(out, &text, "\"\\<")) {
		uint32_t c;
		size_t length = mp_utf8_decode(text, &c);
		if (c == '"' || c == '\\')
			mp_printf(out, "\\%c", (char)c);
		else if (c == '<' && !mp_str_starts(text, "</") && !mp_str_starts(text, "<!"))
			mp_put_char(out, '<'); // only those two pairs can end or confuse a script element
		else
			mp_printf(out, "\\u%04x", length ? c : 0xfffd);
		text = mp_str_after(text, length ? length : 1);
	}
	mp_put_char(out, '"');
}

static void put_character_reference(struct mp_buffer *out, char c)
{
	mp_printf(out, "&#%d;", c);
}

void mp_put_markup(struct mp_buffer *out, struct mp_str text)
{
	mp_put_escaped(out, text, "<>&\"'", put_character_reference);
}

void mp_put_percent_code(struct mp_buffer *out, char c)
{
	mp_printf(out, "%%%02X", (uint8_t)c);
}

static void put_twice(struct mp_buffer *out, char c)
{
	mp_put_repeated(out, c, 2);
}

static bool starts_formula(struct mp_str text)
{
	while (mp_str_starts(text, " ") || mp_str_starts(text, "\""))
		text = mp_str_after(text, 1);
	return text.size && text.data[0] && strchr("=+-@", text.data[0]);
}

// Where the comma is the decimal mark, a spreadsheet starts a cell after each semicolon, whatever the quotes.
void mp_put_csv_text(struct mp_buffer *out, struct mp_str text)
{
	const char *quote = plain_run(text, ",;\" ") < text.size ? "\"" : "";
	mp_put_text(out, quote);
	while (text.size) {
		struct mp_str cell = mp_str_before(text, ";");
		cell.size += cell.size < text.size;
		mp_put_text(out, starts_formula(cell) ? "'" : "");
		mp_put_escaped(out, cell, "\"", put_twice);
		text = mp_str_after(text, cell.size);
	}
	mp_put_text(out, quote);
}

static void put_quote_in_quotes(struct mp_buffer *out, MP_UNUSED char quote)
{
	mp_put_text(out, "'\\''");
}

void mp_put_shell_word(struct mp_buffer *out, struct mp_str word)
{
	if (word.size && plain_run(word, " !\"#$&'()*;<>?[\\]^`{|}~") == word.size) {
		mp_put_str(out, word);
		return;
	}
	mp_put_char(out, '\'');
	mp_put_escaped(out, word, "'", put_quote_in_quotes);
	mp_put_char(out, '\'');
}
