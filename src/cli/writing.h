// The options and steps that commands share for their output.
#ifndef MP_CLI_WRITING_H
#define MP_CLI_WRITING_H

#include "cli/session.h"
#include "jobs/save.h"

/** All zeros is the default. */
struct mp_write_settings {
	const char *output;
	mp_format_set asked; // by --to
	mp_format_set only;  // if not 0, a mode of the command writes just these
	struct mp_save_options save;
	mp_text_list reports;         // of --report
	mp_format_set report_formats; // 0 for those of the output
	const char *repository;
};

/** The group of -o and --to, for a command that writes these formats. `usual` says what it writes unless asked. */
#define MP_OUTPUT_OPTIONS(offered, usual) \
	{ \
		"Output", (const struct mp_option[]) \
		{ \
			{"output o", MP_OPTION_TEXT, offsetof(struct mp_write_settings, output), "FILE", \
			 "Where to write (default: standard output). A file appears whole or not at all."}, \
				{"to format", \
				 MP_OPTION_FORMAT, \
				 offsetof(struct mp_write_settings, asked), \
				 "FORMAT", \
				 "By default it follows the output's extension, or else is " usual ".", \
				 .formats = (offered)}, \
				{0} \
		} \
	}

extern const struct mp_option_group mp_indexed_options, mp_yaml_options, mp_extbinary_options, mp_gcov_options,
	mp_export_options;

/** --for, as a word of a choice: the number is the release. */
const char *mp_clang_word(size_t number);

/** Plans the session's destination. Call it before anything is read. */
MP_MUST_USE struct mp_error *mp_plan_output(struct mp_session *session, const struct mp_write_settings *settings);
/** An output named .afdo, or with no known extension, is extbinary, unless this finds that it is for GCC. */
void mp_settle_compiler(struct mp_session *session, bool is_for_gcc);
/** Settles the format for what the inputs hold, checks the options against both, and opens the output. */
MP_MUST_USE struct mp_error *mp_begin_output(struct mp_session *session, mp_format_set inputs, enum mp_content content,
											 enum mp_format *format, struct mp_output *output);

#endif
