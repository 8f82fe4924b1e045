#include "formats/sample_text/words.h"

#include "model/limits.h"

static bool is_blank(char c)
{
	return c == ' ' || c == '\t' || c == '\r';
}

static size_t leading_digits(struct mp_str text)
{
	size_t count = 0;
	while (count < text.size && mp_is_digit(text.data[count]))
		count++;
	return count;
}

struct mp_str mp_trim_line_end(struct mp_str line)
{
	while (line.size && is_blank(line.data[line.size - 1]))
		line.size--;
	return line;
}

bool mp_is_decimal(struct mp_str word)
{
	return word.size && leading_digits(word) == word.size;
}

struct mp_error *mp_read_count(struct mp_str word, const char *what, uint64_t *count)
{
	enum mp_number_status status = mp_parse_u64(word, 10, count);
	if (status == MP_NUMBER_TOO_BIG)
		return mp_fail(MP_NOWHERE, "the %s %.*s does not fit in 64 bits; scale the profile down", what, MP_SHOW(word));
	if (status != MP_NUMBER_OK)
		return mp_fail(MP_NOWHERE, "the %s '%.*s' is not a whole number; write it in plain decimal digits", what,
					   MP_SHOW(word));
	return NULL;
}

bool mp_cut_last_count(struct mp_str *text, struct mp_str *digits)
{
	size_t start = text->size;
	while (start && mp_is_digit(text->data[start - 1]))
		start--;
	if (start == text->size || !start || text->data[start - 1] != ':')
		return false;
	*digits = mp_str_after(*text, start);
	text->size = start - 1;
	return true;
}

bool mp_cut_first_callee(struct mp_str *list, struct mp_str *name, struct mp_str *digits)
{
	while (list->size && is_blank(list->data[0]))
		*list = mp_str_after(*list, 1);
	for (struct mp_str rest = *list; rest.size;) {
		mp_str_split(&rest, ':');
		size_t count = leading_digits(rest);
		if (count && (count == rest.size || is_blank(rest.data[count]))) {
			*name = (struct mp_str){list->data, list->size - rest.size - 1};
			*digits = (struct mp_str){rest.data, count};
			*list = mp_str_after(rest, count);
			return true;
		}
	}
	return false;
}

// Too short to overflow.
static bool cut_short_number(struct mp_str *text, uint32_t *value)
{
	enum { MOST_DIGITS = 9 };
	size_t size = 0;
	uint32_t number = 0;
	for (; size < text->size && mp_is_digit(text->data[size]); size++)
		number = number * 10 + (uint32_t)(text->data[size] - '0');
	*value = number;
	*text = mp_str_after(*text, size);
	return size && size <= MOST_DIGITS;
}

static bool cut_prefix(struct mp_str *text, const char *prefix)
{
	bool is_there = mp_str_starts(*text, prefix);
	if (is_there)
		*text = mp_str_after(*text, strlen(prefix));
	return is_there;
}

bool mp_cut_usual_record(struct mp_str *line, struct mp_sample_location *at, uint32_t *count)
{
	struct mp_str rest = *line;
	at->discriminator = 0;
	if (!cut_short_number(&rest, &at->offset) || at->offset > MP_MAX_SAMPLE_OFFSET)
		return false;
	if (cut_prefix(&rest, ".") && !cut_short_number(&rest, &at->discriminator))
		return false;
	if (!cut_prefix(&rest, ": ") || !cut_short_number(&rest, count) || (rest.size && rest.data[0] != ' '))
		return false;
	*line = rest;
	return true;
}
