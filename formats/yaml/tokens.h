// The tokens that the fast path knows. They mean the same in any context, so a thread can read them from the middle of
// a file. No function here checks for the end of the text: zeros follow it, and a zero is part of no token.
#ifndef MP_FORMATS_YAML_TOKENS_H
#define MP_FORMATS_YAML_TOKENS_H

#include "base/bytes.h"
#include "base/str.h"

enum {
	MP_YAML_PADDING = 64, // the zeros after a text
	MP_YAML_IN_FLOW = -1, // stands for the column of a collection in brackets
};

struct mp_yaml_cursor {
	const char *at;
	const char *line_start; // only right once a line end has been passed
	uint64_t line;
};

struct mp_yaml_scalar {
	struct mp_str text;
	bool is_plain;
};

extern const bool mp_yaml_is_plain_byte[256];

/** The end of the comment's line, or NULL if libyaml might refuse the comment or end it elsewhere. */
const char *mp_yaml_comment_end(const char *comment);

static inline int mp_yaml_column(const struct mp_yaml_cursor *cursor)
{
	return (int)(cursor->at - cursor->line_start);
}

static inline bool mp_yaml_is_blank(char c)
{
	return c == ' ' || c == '\n' || c == '\r';
}

static inline const char *mp_yaml_past_spaces(const char *at)
{
	uint64_t others;
	while (!(others = mp_load_u64(at) ^ 0x2020202020202020))
		at += 8;
	return at + __builtin_ctzll(others) / 8;
}

/** Steps over the spaces, line ends and comments that follow a token. */
static inline void mp_yaml_skip_blanks(struct mp_yaml_cursor *cursor)
{
	const char *at = cursor->at;
	for (;;) {
		if (*at == ' ')
			at = at[1] == ' ' ? mp_yaml_past_spaces(at) : at + 1;
		if (*at > '#')
			break;
		if (MP_UNLIKELY(*at == '#' && at > cursor->at)) {
			const char *end = mp_yaml_comment_end(at);
			at = end ? end : at;
		}
		if (*at == '\n')
			at++;
		else if (*at == '\r')
			at += 1 + (at[1] == '\n');
		else
			break;
		cursor->line++;
		cursor->line_start = at;
	}
	cursor->at = at;
}

static inline bool mp_yaml_sees_dash(const struct mp_yaml_cursor *cursor)
{
	return cursor->at[0] == '-' && mp_yaml_is_blank(cursor->at[1]);
}

/** Whether the token at `next` surely ends a value whose last line is `line`, in a collection at `column`. */
static inline bool mp_yaml_ends_value(const struct mp_yaml_cursor *next, uint64_t line, int column)
{
	char c = *next->at;
	if (column == MP_YAML_IN_FLOW)
		return c == ',' || c == ']' || c == '}';
	return next->line > line && mp_yaml_column(next) <= column && c > ' ' && c <= '~' && c != '#';
}

/** A word, or ASCII in quotes with no escapes. It is a whole value only if mp_yaml_ends_value holds after it. */
static inline bool mp_yaml_take_scalar(struct mp_yaml_cursor *cursor, struct mp_yaml_scalar *scalar)
{
	const char *start = cursor->at, *end = start;
	if (*start == '"' || *start == '\'') {
		for (end++; *end != *start; end++)
			if (*end < ' ' || *end > '~' || *end == '\\')
				return false;
		*scalar = (struct mp_yaml_scalar){{start + 1, (size_t)(end - start - 1)}, false};
		cursor->at = end + 1;
		return true;
	}
	while (mp_yaml_is_plain_byte[(uint8_t)*end])
		end++;
	*scalar = (struct mp_yaml_scalar){{start, (size_t)(end - start)}, true};
	cursor->at = end;
	return end > start && *start != '-' && memcmp(start, "...", strlen("...")) != 0;
}

/** Ends a key that began at the cursor, and whose letters end at `end`. */
static inline bool mp_yaml_take_colon(struct mp_yaml_cursor *cursor, const char *end, bool is_in_flow)
{
	bool is_quoted = !mp_is_letter(*cursor->at);
	const char *colon = end + is_quoted;
	if ((is_quoted && *end != *cursor->at) || *colon != ':' ||
		!(mp_yaml_is_blank(colon[1]) || (is_quoted && is_in_flow)))
		return false;
	cursor->at = colon + 1;
	return true;
}

static inline const char *mp_yaml_past_quote(const char *at)
{
	return at + (*at == '"' || *at == '\'');
}

/** Letters, with or without quotes, and a colon. The cursor stays if there are none. */
static inline bool mp_yaml_take_key(struct mp_yaml_cursor *cursor, bool is_in_flow, struct mp_yaml_scalar *key)
{
	enum { LONGEST_KEY = 64 };
	const char *start = mp_yaml_past_quote(cursor->at), *end = start;
	while (mp_is_letter(*end))
		end++;
	*key = (struct mp_yaml_scalar){{start, (size_t)(end - start)}, start == cursor->at};
	return end > start && end - start <= LONGEST_KEY && mp_yaml_take_colon(cursor, end, is_in_flow);
}

#endif
