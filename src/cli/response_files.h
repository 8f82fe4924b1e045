// @FILE on the command line stands for the words in FILE. A word that starts with # starts a comment.
#ifndef MP_CLI_RESPONSE_FILES_H
#define MP_CLI_RESPONSE_FILES_H

#include "base/strings.h"
#include "cli/options.h"

/** Appends `word`, or what it stands for, to `words`, and the files that it reads to `files`. `storage` owns the text.
 */
MP_MUST_USE struct mp_error *mp_expand_word(mp_text_list *words, mp_text_list *files, struct mp_strings *storage,
											const char *word);

#endif
