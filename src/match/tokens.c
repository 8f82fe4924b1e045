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

static struct mp_error *tokenize_line(struct mp_str rest, uint32_t line, bool *is_in_comment, mp_tokens *tokens)
{
	const char *start = rest.data;
	bool has_open_quote = false;
	for (size_t size = 0; rest.size; rest = mp_str_after(rest, size)) {
		size = 1;
		if (mp_str_starts(rest, *is_in_comment ? "*/" : "/*")) {
			*is_in_comment = !*is_in_comment;
			size = 2;
		} else if (!*is_in_comment && mp_str_starts(rest, "//")) {
			break;
		} else if (!*is_in_comment && !is_blank(rest.data[0]) && rest.data[0] != '\\') {
			size = token_size(rest, &has_open_quote);
			uint32_t column = (uint32_t)(rest.data - start) + 1;
			MP_TRY(MP_PUSH(tokens, (struct mp_token){(uint32_t)mp_hash_bytes(rest.data, size), line, column}));
		}
	}
	return NULL;
}

struct mp_error *mp_tokenize(struct mp_str text, mp_tokens *tokens)
{
	bool is_in_comment = false;
	for (uint32_t line = 1; text.size; line++)
		MP_TRY(tokenize_line(mp_str_line(&text), line, &is_in_comment, tokens));
	return NULL;
}

bool mp_may_start_token(struct mp_str line, uint32_t column)
{
	// Past a character of several bytes, compilers count in different ways.
	for (size_t i = 0; i < MP_MIN(line.size, column); i++)
		if ((uint8_t)line.data[i] >= 0x80)
			return true;
	if (!column || column > line.size)
		return !column && mp_str_trim(line).size;
	const char *at = line.data + column - 1;
	// The code of "= default" stands at its last letter.
	return !is_blank(*at) &&
		   !(column > 1 && column < line.size && is_in_word(at[-1]) && is_in_word(*at) && is_in_word(at[1]));
}
