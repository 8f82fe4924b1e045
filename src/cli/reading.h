// The options and steps that commands share for their inputs.
#ifndef MP_CLI_READING_H
#define MP_CLI_READING_H

#include "budgets/budgets.h"
#include "cli/session.h"
#include "formats/load_options.h"

struct mp_read_settings {
	mp_text_list binaries, debug_dirs, libraries;
	mp_text_list weighted_inputs, input_lists;
	bool uses_libyaml_only, is_like_llvm;
	const char *event;
	int64_t pid;
	bool finds_no_binaries;
};

/** A row for a table of options. `offset` is that of the list that receives the values. */
#define MP_DEBUG_DIR_OPTION(offset) \
	{"debug-dir", MP_OPTION_LIST, (offset), "DIR", \
	 "Look for the debug files of stripped binaries in DIR, and not in /usr/lib/debug. May be repeated."}

// The fields of all these are in the same settings.
/** --input-files and --weighted-input. */
extern const struct mp_option_group mp_list_options;
extern const struct mp_option_group mp_read_options;
/** --like-llvm. */
extern const struct mp_option_group mp_like_llvm_options;
/** --event and --pid; and --no-find-binaries. */
extern const struct mp_option_group mp_recording_options, mp_finding_options;

/** Adds what `paths`, --weighted-input and --input-files stand for, in that order, and fails if `inputs` is then empty.
 * Has the destination, which is planned, guard them, and refuses what can already be seen not to fit. */
MP_MUST_USE struct mp_error *mp_gather_inputs(struct mp_session *session, const mp_text_list *paths,
											  const struct mp_read_settings *settings, struct mp_inputs *inputs);
MP_MUST_USE struct mp_error *mp_add_binaries(struct mp_binaries *binaries, const mp_text_list *paths,
											 const mp_text_list *debug_dirs);
/** Reads the file of --budgets, unless `path` is NULL, and has the destination spare it. */
MP_MUST_USE struct mp_error *mp_load_budgets(const struct mp_session *session, const char *path,
											 struct mp_budgets *budgets);
/** Adds what --binary names to `binaries`, which `options` then refer to. */
MP_MUST_USE struct mp_error *mp_prepare_loading(const struct mp_session *session,
												const struct mp_read_settings *settings, struct mp_binaries *binaries,
												struct mp_load_options *options);

#endif
