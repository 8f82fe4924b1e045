// @FILE on the command line stands for the words in FILE.
#ifndef MP_CLI_RESPONSE_FILES_H
#define MP_CLI_RESPONSE_FILES_H

#include "base/strings.h"
#include "cli/options.h"

/** Appends `word`, or what it stands for, to `words`. `storage` owns the text. */
MP_MUST_USE struct mp_error *mp_expand_word(mp_text_list *words, struct mp_strings *storage, const char *word);

#endif
