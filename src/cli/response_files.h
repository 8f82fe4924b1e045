// @FILE on the command line stands for the words in FILE.
#ifndef MP_CLI_RESPONSE_FILES_H
#define MP_CLI_RESPONSE_FILES_H

#include "base/strings.h"
#include "cli/arguments.h"

/** Appends `word`, or what it stands for, to `words`, and the files that it reads to `files`. `storage` owns the text.
 */
MP_MUST_USE struct mp_error *mp_expand_word(mp_word_list *words, mp_text_list *files, struct mp_strings *storage,
											const char *word);

#endif
