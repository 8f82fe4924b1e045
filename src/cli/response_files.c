#include "cli/response_files.h"

#include "base/input.h"
#include "base/words.h"

#include <unistd.h>

enum { MAX_NESTING = 8 };

static struct mp_error *expand(mp_word_list *words, mp_text_list *files, struct mp_strings *storage,
							   struct mp_word word, int nesting)
{
	const char *path = word.text + 1;
	// As in LLVM's tools, a word that names no file stays as it is, so that it can be an option's value.
	if (word.text[0] != '@' || access(path, F_OK) != 0)
		return MP_PUSH(words, word);
	if (nesting == MAX_NESTING)
		return mp_fail(MP_FILE(path), "@FILE is nested more than %d deep; does it name itself?", MAX_NESTING);

	MP_AUTO(mp_input) input = {0};
	MP_AUTO(mp_buffer) next = {0};
	MP_TRY(MP_PUSH(files, path));
	MP_TRY(mp_input_open_text(&input, path));
	for (struct mp_words text = {path, input.window}; mp_find_word(&text);) {
		struct mp_place place = mp_words_place(&text);
		struct mp_str kept;
		MP_TRY(mp_take_word(&text, &next));
		MP_TRY(mp_strings_take(storage, &next, &kept));
		MP_TRY(expand(words, files, storage, (struct mp_word){kept.data, place}, nesting + 1));
	}
	return NULL;
}

struct mp_error *mp_expand_word(mp_word_list *words, mp_text_list *files, struct mp_strings *storage, const char *word)
{
	return expand(words, files, storage, (struct mp_word){word}, 0);
}
