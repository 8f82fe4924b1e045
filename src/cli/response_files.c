#include "cli/response_files.h"

#include "base/input.h"

#include <ctype.h>
#include <unistd.h>

enum { MAX_NESTING = 8 };

// Takes one word as a shell would: quotes group, and a backslash keeps the next character.
static bool take_word(struct mp_str *text, struct mp_buffer *word)
{
	char quote = 0;
	size_t at = 0;
	word->size = 0;
	for (; at < text->size && (quote || !isspace((unsigned char)text->data[at])); at++) {
		char c = text->data[at];
		if (c == '\\' && at + 1 < text->size)
			mp_put_char(word, text->data[++at]);
		else if (quote ? c == quote : c == '"' || c == '\'')
			quote = quote ? 0 : c;
		else
			mp_put_char(word, c);
	}
	*text = mp_str_after(*text, at);
	return !quote;
}

static struct mp_error *expand(mp_text_list *words, mp_text_list *files, struct mp_strings *storage, const char *word,
							   int nesting)
{
	// As in LLVM's tools, a word that names no file stays as it is.
	if (word[0] != '@' || access(word + 1, F_OK) != 0)
		return MP_PUSH(words, word);
	if (nesting == MAX_NESTING)
		return mp_fail(MP_FILE(word + 1), "@FILE is nested more than %d deep; does it name itself?", MAX_NESTING);

	MP_AUTO(mp_input) input = {0};
	MP_AUTO(mp_buffer) next = {0};
	MP_TRY(MP_PUSH(files, word + 1));
	MP_TRY(mp_input_open_text(&input, word + 1));
	for (struct mp_str text = input.window; (text = mp_str_trim(text)).size;) {
		if (text.data[0] == '#') {
			mp_str_line(&text);
			continue;
		}
		mp_string_id id;
		if (!take_word(&text, &next))
			return mp_fail(MP_FILE(input.path), "a quote is not closed; close it, or put a backslash before it");
		MP_TRY(mp_buffer_error(&next));
		MP_TRY(mp_strings_add(storage, mp_buffer_str(&next), &id));
		MP_TRY(expand(words, files, storage, mp_strings_get(storage, id).data, nesting + 1));
	}
	return NULL;
}

struct mp_error *mp_expand_word(mp_text_list *words, mp_text_list *files, struct mp_strings *storage, const char *word)
{
	return expand(words, files, storage, word, 0);
}
