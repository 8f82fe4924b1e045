// The forms in which `verify` reports. Each file's verdict is written as it comes, so memory does not follow their
// number.
#ifndef MP_CLI_VERIFY_H
#define MP_CLI_VERIFY_H

#include "base/json.h"
#include "jobs/verify.h"

struct mp_reporter {
	struct mp_buffer *out;
	struct mp_json json; // on `out`
	bool has_color, is_strict, hides_notes;
	size_t files, failed_files; // so far
};

struct mp_report_form {
	void (*begin)(struct mp_reporter *reporter); // may be NULL
	struct mp_error *(*add)(struct mp_reporter *reporter, const char *path, const struct mp_verdict *verdict);
	void (*end)(struct mp_reporter *reporter); // may be NULL
};

extern const struct mp_report_form mp_text_form, mp_json_form, mp_sarif_form, mp_junit_form, mp_github_form;

/** The cause and remedy, with the number of later ones that were not listed. Not escaped. */
void mp_put_finding_message(struct mp_buffer *out, const struct mp_finding *finding);
/** "FILE:LINE: severity: message [rule]" and a newline, made printable. */
MP_MUST_USE struct mp_error *mp_put_finding_line(struct mp_buffer *out, const char *path,
												 const struct mp_finding *finding, bool has_color);

#endif
