#include "formats/sample_text/words.h"

static size_t leading_digits(struct mp_str text)
{
	size_t count = 0;
	while (count < text.size && mp_is_digit(text.data[count]))
		count++;
	return count;
}

bool mp_starts_with_count(struct mp_str text)
{
	size_t digits = leading_digits(text);
	return digits && (digits == text.size || text.data[digits] != ':');
}

struct mp_str mp_cut_word(struct mp_str *text)
{
	struct mp_str word = {text->data, 0};
	while (word.size < text->size && !mp_is_blank(text->data[word.size]))
		word.size++;
	*text = mp_str_after(*text, word.size);
	return word;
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
	while (list->size && mp_is_blank(list->data[0]))
		*list = mp_str_after(*list, 1);
	for (struct mp_str rest = *list; rest.size;) {
		mp_str_split(&rest, ':');
		size_t count = leading_digits(rest);
		if (count && (count == rest.size || mp_is_blank(rest.data[count]))) {
			*name = (struct mp_str){list->data, list->size - rest.size - 1};
			*digits = (struct mp_str){rest.data, count};
			*list = mp_str_after(rest, count);
			return true;
		}
	}
	return false;
}
