#include "match/tokens.h"

#include "base/hash.h"

static bool is_in_word(char c)
{
	return mp_is_digit(c) || mp_is_letter(c) || c == '_' || (uint8_t)c >= 0x80;
}

static bool is_blank(char c)
{
	return (uint8_t)c <= ' ';
}

// A quote that is not closed on its line is a sign like any other, as in 1'000 or Rust's 'a.
static size_t token_size(struct mp_str rest, bool *has_open_quote)
{
	size_t size = 1;
	char first = rest.data[0];
	while (is_in_word(first) && size < rest.size && is_in_word(rest.data[size]))
		size++;
	if ((first != '"' && first != '\'') || *has_open_quote)
		return size;
	while (size < rest.size && rest.data[size] != first)
		size += rest.data[size] == '\\' ? 2 : 1;
	*has_open_quote = size >= rest.size;
	return *has_open_quote ? 1 : size + 1;
}

// What goes on over several lines and has no tokens: a comment, or a raw string of C++.
struct passed_over {
	enum { NOTHING, COMMENT, RAW_STRING } kind;
	struct mp_str delimiter; // of a raw string
};

// The size of what opens a raw string after this word, such as "sql( after R. Otherwise 0.
static size_t raw_opening_size(struct mp_str word, struct mp_str rest)
{
	enum { LONGEST_PREFIX = 3, LONGEST_DELIMITER = 16 };
	if (word.size > LONGEST_PREFIX || !mp_str_ends(word, "R") || !mp_str_starts(rest, "\""))
		return 0;
	for (size_t i = 1; i < rest.size && i <= LONGEST_DELIMITER + 1 && !is_blank(rest.data[i]); i++)
		if (rest.data[i] == '(')
			return i + 1;
	return 0;
}

// Returns the number of bytes to go on by.
static size_t pass_over(struct passed_over *open, struct mp_str rest)
{
	size_t size = open->delimiter.size;
	bool closes = mp_str_starts(rest, open->kind == COMMENT ? "*/" : ")");
	if (closes && open->kind == RAW_STRING)
		closes = rest.size > size + 1 && rest.data[size + 1] == '"' &&
				 mp_str_equal((struct mp_str){rest.data + 1, size}, open->delimiter);
	if (closes)
		*open = (struct passed_over){NOTHING};
	return closes ? size + 2 : 1;
}

static struct mp_error *tokenize_line(struct mp_str rest, uint32_t line, struct passed_over *open, mp_tokens *tokens)
{
	const char *start = rest.data;
	bool has_open_quote = false;
	for (size_t size = 0; rest.size; rest = mp_str_after(rest, size)) {
		size = 1;
		if (open->kind != NOTHING) {
			size = pass_over(open, rest);
		} else if (mp_str_starts(rest, "/*")) {
			open->kind = COMMENT;
			size = 2;
		} else if (mp_str_starts(rest, "//")) {
			break;
		} else if (!is_blank(rest.data[0]) && rest.data[0] != '\\') {
			size = token_size(rest, &has_open_quote);
			uint32_t column = (uint32_t)(rest.data - start) + 1;
			MP_TRY(MP_PUSH(tokens, (struct mp_token){(uint32_t)mp_hash_bytes(rest.data, size), line, column}));
			size_t opening = raw_opening_size((struct mp_str){rest.data, size}, mp_str_after(rest, size));
			if (opening)
				*open = (struct passed_over){RAW_STRING, {rest.data + size + 1, opening - 2}};
			size += opening;
		}
	}
	return NULL;
}

struct mp_error *mp_tokenize(struct mp_str text, mp_tokens *tokens)
{
	struct passed_over open = {NOTHING};
	for (uint32_t line = 1; text.size; line++)
		MP_TRY(tokenize_line(mp_str_line(&text), line, &open, tokens));
	return NULL;
}

bool mp_may_start_token(struct mp_str line, uint32_t column)
{
	// Past a character of several bytes, compilers count in different ways.
	for (size_t i = 0; i < MP_MIN(line.size, column); i++)
		if ((uint8_t)line.data[i] >= 0x80)
			return true;
	// Some code of a pragma, as of OpenMP, stands just past its end.
	if (!column || column > line.size)
		return column <= line.size + 1 && mp_str_trim(line).size;
	const char *at = line.data + column - 1;
	// The code of "= default" stands at its last letter.
	return !is_blank(*at) &&
		   !(column > 1 && column < line.size && is_in_word(at[-1]) && is_in_word(*at) && is_in_word(at[1]));
}
