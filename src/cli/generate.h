// The manual page and shell completion, from the tables of commands and options.
#ifndef MP_CLI_GENERATE_H
#define MP_CLI_GENERATE_H

#include "cli/commands.h"

void mp_put_manual(struct mp_buffer *out);
void mp_put_bash_completion(struct mp_buffer *out);
void mp_put_zsh_completion(struct mp_buffer *out);

#endif
