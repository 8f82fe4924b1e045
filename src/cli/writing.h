// The options and steps that commands share for writing a profile.
#ifndef MP_CLI_WRITING_H
#define MP_CLI_WRITING_H

#include "cli/session.h"
#include "jobs/save.h"

/** All zeros is the default. */
struct mp_write_settings {
	const char *output;
	int format; // an mp_format
	struct mp_save_options save;
};

/** -o. */
extern const struct mp_option_group mp_output_options;
/** --to. */
extern const struct mp_option_group mp_format_options;
extern const struct mp_option_group mp_indexed_options, mp_yaml_options, mp_extbinary_options, mp_export_options;

/** --for, as a word of a choice: the number is the release. */
const char *mp_clang_word(size_t number);

/** What --to or the extension asks for; MP_FORMAT_UNKNOWN if neither does. */
enum mp_format mp_asked_format(const struct mp_write_settings *settings);
/** The number `given` to a report's --format or, without that option, that of the output's extension. `extensions` is
 * in the order of the option's words, and ends with NULL. */
int mp_report_format(const struct mp_session *session, const struct mp_write_settings *settings, int given,
					 const char *const *extensions);
/** Refuses, before the long work of reading, an output that could not be written. */
MP_MUST_USE struct mp_error *mp_check_result(const struct mp_write_settings *settings);
MP_MUST_USE struct mp_error *mp_write_result(struct mp_session *session, const struct mp_write_settings *settings,
											 const struct mp_profile *profile);
/** For when the format asked for holds a view. */
MP_MUST_USE struct mp_error *mp_write_view(struct mp_session *session, const struct mp_write_settings *settings,
										   const struct mp_view *view);

#endif
