// --help, the manual page and shell completion, from the tables of commands and options.
#ifndef MP_CLI_HELP_H
#define MP_CLI_HELP_H

#include "cli/commands.h"

/** What holds for every command, as paragraphs. */
extern const char mp_common_rules[];

void mp_put_overview(struct mp_buffer *out);
void mp_put_command_help(struct mp_buffer *out, const struct mp_command *command);
/** "--output, -o FILE". */
void mp_put_option_synopsis(struct mp_buffer *out, const struct mp_option *option);
/** The option's help, with a choice's words where the synopsis does not show them. */
void mp_put_option_help(struct mp_buffer *out, const struct mp_option *option);

void mp_put_manual(struct mp_buffer *out);
void mp_put_bash_completion(struct mp_buffer *out);
void mp_put_zsh_completion(struct mp_buffer *out);

#endif
