// The words of a file of arguments, split as a shell would: quotes group, a backslash keeps the next character or joins
// two lines, and a word that starts with # starts a comment. Nothing is expanded.
#ifndef MP_BASE_WORDS_H
#define MP_BASE_WORDS_H

#include "base/buffer.h"

/** Set the first two fields. */
struct mp_words {
	const char *path;
	struct mp_str rest;
	uint64_t lines_passed;
};

/** Steps over white space and comments. False at the end. */
bool mp_find_word(struct mp_words *words);
/** Replaces the contents of `word` by the one that was found. */
MP_MUST_USE struct mp_error *mp_take_word(struct mp_words *words, struct mp_buffer *word);

static inline struct mp_place mp_words_place(const struct mp_words *words)
{
	return MP_LINE(words->path, words->lines_passed + 1);
}

#endif
