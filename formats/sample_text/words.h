// The pieces of a line of sample text. Errors have no place: the reader knows it.
#ifndef MP_FORMATS_SAMPLE_TEXT_WORDS_H
#define MP_FORMATS_SAMPLE_TEXT_WORDS_H

#include "base/str.h"
#include "model/limits.h"
#include "model/sample/table.h"

/** No name starts with a digit, except a GUID, which a colon follows. */
bool mp_starts_with_count(struct mp_str text);
/** Takes what precedes the first blank. */
struct mp_str mp_cut_word(struct mp_str *text);
/** `what` names the number in a message. */
MP_MUST_USE struct mp_error *mp_read_count(struct mp_str word, const char *what, uint64_t *count);
/** Takes ":DIGITS" off the end of `text`, if it is there. */
bool mp_cut_last_count(struct mp_str *text, struct mp_str *digits);
/** Takes the first "NAME:DIGITS" off a list of them. A name may hold colons and spaces. */
bool mp_cut_first_callee(struct mp_str *list, struct mp_str *name, struct mp_str *digits);

static inline bool mp_is_blank(char c)
{
	return c == ' ' || c == '\t' || c == '\r';
}

static inline struct mp_str mp_trim_line_end(struct mp_str line)
{
	while (line.size && mp_is_blank(line.data[line.size - 1]))
		line.size--;
	return line;
}

// The quick path, for the usual spelling and numbers too short to overflow. It has no errors: where it does not fit, it
// leaves the text to the full reader.

/** Takes a number and the character after it off `text`. Returns that character, a space at the end, or else 0. */
static inline char mp_cut_short_number(struct mp_str *text, uint32_t *value)
{
	enum { MOST_DIGITS = 9 };
	size_t size = 0;
	uint32_t number = 0;
	for (; size < text->size && mp_is_digit(text->data[size]); size++)
		number = number * 10 + (uint32_t)(text->data[size] - '0');
	*value = number;
	if (!size || size > MOST_DIGITS)
		return '\0';
	char next = ' ';
	if (size < text->size)
		next = text->data[size++];
	*text = mp_str_after(*text, size);
	return next;
}

/** Takes "OFFSET[.DISCRIMINATOR]: " off `line`, which is of no use if that fails. */
static inline bool mp_cut_usual_location(struct mp_str *line, struct mp_sample_location *at)
{
	char next = mp_cut_short_number(line, &at->offset);
	at->discriminator = 0;
	if (next == '.')
		next = mp_cut_short_number(line, &at->discriminator);
	if (next != ':' || line->size < 2 || line->data[0] != ' ' || (unsigned char)line->data[1] <= ' ')
		return false;
	*line = mp_str_after(*line, 1);
	return at->offset <= MP_MAX_SAMPLE_OFFSET;
}

#endif
