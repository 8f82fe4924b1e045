// Where the verdict of a gate goes: to the output, to each --report, and to the log if the output is a file.
#ifndef MP_CLI_REPORTS_H
#define MP_CLI_REPORTS_H

#include "base/repository.h"
#include "cli/writing.h"

/** Those that each gate writes. */
#define MP_GATE_FORMATS \
	(MP_ONLY(MP_FORMAT_TEXT) | MP_ONLY(MP_FORMAT_JSON) | MP_ONLY(MP_FORMAT_MARKDOWN) | MP_ONLY(MP_FORMAT_SARIF) | \
	 MP_ONLY(MP_FORMAT_JUNIT) | MP_ONLY(MP_FORMAT_GITHUB))

/** --report and --repository, whose fields are in mp_write_settings. */
extern const struct mp_option_group mp_report_options;

struct mp_open_report {
	enum mp_format format;
	struct mp_output output;
};

struct mp_reports {
	MP_VEC(struct mp_open_report) list; // the output comes first
	struct mp_buffer *reason;           // for what the log is to say of a failure; NULL if the output shows there
	struct mp_repository repository;
};

/** As mp_begin_output, for all of them. */
MP_MUST_USE struct mp_error *mp_open_reports(struct mp_reports *reports, struct mp_session *session,
											 const struct mp_write_settings *settings, mp_format_set inputs);
MP_MUST_USE struct mp_error *mp_commit_reports(struct mp_reports *reports);
void mp_reports_deinit(struct mp_reports *reports);

#endif
