// The forms in which `verify` reports. Each file's verdict is written as it comes, so memory does not follow their
// number.
#ifndef MP_OUTPUT_VERIFY_H
#define MP_OUTPUT_VERIFY_H

#include "base/json.h"
#include "verify/verify.h"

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

static inline const struct mp_report_form *mp_report_form_of(enum mp_format format)
{
	static const struct mp_report_form *const forms[MP_FORMAT_COUNT] = {[MP_FORMAT_TEXT] = &mp_text_form,
																		[MP_FORMAT_JSON] = &mp_json_form,
																		[MP_FORMAT_SARIF] = &mp_sarif_form,
																		[MP_FORMAT_JUNIT] = &mp_junit_form,
																		[MP_FORMAT_GITHUB] = &mp_github_form};
	return forms[format];
}

#endif
