// The commands. Each is described by one of these and lives in a file of its own.
#ifndef MP_CLI_COMMANDS_H
#define MP_CLI_COMMANDS_H

#include "cli/session.h"

struct mp_command {
	const char *name;
	const char *summary;     // one line, with no full stop
	const char *usage;       // what follows the name
	const char *description; // paragraphs separated by one newline; wrapped when printed
	const char *examples;    // one command a line
	const struct mp_option_use *options;
	const struct mp_foreign_option *foreign_options; // may be NULL
	size_t settings_size;
	const void *default_settings; // NULL for all zeros
	/** In an @FILE it passes over the options of the other such commands, so that one file serves them all. */
	bool shares_settings;
	/** May be NULL. Changes, before they are parsed, the words that mean something else to another tool. */
	void (*respell)(mp_word_list *words);
	/** The operands are in `session->arguments`. */
	struct mp_error *(*run)(struct mp_session *session, void *settings);
};

/** In the order of --help; ends with NULL. */
extern const struct mp_command *const mp_commands[];

extern const struct mp_command mp_convert_command, mp_yaml2idx_command, mp_idx2yaml_command;
extern const struct mp_command mp_raw2idx_command, mp_raw2yaml_command, mp_merge_command;
extern const struct mp_command mp_edit_command, mp_rebase_command, mp_show_command, mp_verify_command;
extern const struct mp_command mp_profgen_command, mp_generate_command;
extern const struct mp_command mp_diff_command, mp_report_command;

#endif
