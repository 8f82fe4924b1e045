#include "base/words.h"

static char take_char(struct mp_words *words)
{
	char c = words->rest.data[0];
	words->lines_passed += c == '\n' || (c == '\r' && !mp_str_starts(words->rest, "\r\n"));
	words->rest = mp_str_after(words->rest, 1);
	return c;
}

static bool is_at_space(const struct mp_words *words)
{
	return !mp_str_trim((struct mp_str){words->rest.data, 1}).size;
}

static void pass_line(struct mp_words *words)
{
	mp_str_line(&words->rest);
	words->lines_passed++;
}

static bool is_at_continuation(const struct mp_words *words)
{
	return mp_str_starts(words->rest, "\\\n") || mp_str_starts(words->rest, "\\\r");
}

// Between words, blanks after the backslash are a slip that nobody can see.
static bool is_at_lone_backslash(const struct mp_words *words)
{
	size_t end = 1;
	while (words->rest.data[0] == '\\' && end < words->rest.size && strchr(" \t", words->rest.data[end]))
		end++;
	return words->rest.data[0] == '\\' && (end == words->rest.size || strchr("\r\n", words->rest.data[end]));
}

bool mp_find_word(struct mp_words *words)
{
	while (words->rest.size) {
		if (words->rest.data[0] == '#' || is_at_lone_backslash(words))
			pass_line(words);
		else if (is_at_space(words))
			take_char(words);
		else
			return true;
	}
	return false;
}

struct mp_error *mp_take_word(struct mp_words *words, struct mp_buffer *word)
{
	struct mp_place start = mp_words_place(words);
	char quote = 0;
	word->size = 0;
	while (words->rest.size && (quote || !is_at_space(words))) {
		if (is_at_continuation(words)) {
			pass_line(words);
			continue;
		}
		char c = take_char(words);
		if (c == '\\' && words->rest.size)
			mp_put_char(word, take_char(words));
		else if (quote ? c == quote : c == '"' || c == '\'')
			quote = quote ? 0 : c;
		else
			mp_put_char(word, c);
	}
	return quote ? mp_fail(start, "a quote is not closed; close it, or put a backslash before it")
				 : mp_buffer_error(word);
}
