// The forms in which `verify` reports. Each file's verdict is written as it comes, so memory does not follow their
// number.
#ifndef MP_OUTPUT_VERIFY_H
#define MP_OUTPUT_VERIFY_H

#include "output/remarks.h"
#include "output/verify_facts.h"

/** Set the first group of fields. */
struct mp_reporter {
	const struct mp_report_form *form;
	struct mp_remark_writer writer; // its `out` is the report's, whatever the form
	const struct mp_outcome *outcome;
	bool has_color, hides_notes;

	// For the forms that list only so many files, by whether those passed.
	struct mp_buffer held[2];
	size_t listed[2];
};

struct mp_report_form {
	void (*begin)(struct mp_reporter *reporter); // may be NULL
	/** The outcome counts the verdict already. */
	struct mp_error *(*add)(struct mp_reporter *reporter, const struct mp_verdict *verdict);
	struct mp_error *(*end)(struct mp_reporter *reporter);
};

extern const struct mp_report_form mp_text_form, mp_json_form, mp_markdown_form, mp_sarif_form, mp_junit_form,
	mp_github_form;
/** Only why the gate fails, for the log. */
extern const struct mp_report_form mp_reason_form;

static inline const struct mp_report_form *mp_report_form_of(enum mp_format format)
{
	static const struct mp_report_form *const forms[MP_FORMAT_COUNT] = {
		[MP_FORMAT_TEXT] = &mp_text_form,         [MP_FORMAT_JSON] = &mp_json_form,
		[MP_FORMAT_MARKDOWN] = &mp_markdown_form, [MP_FORMAT_SARIF] = &mp_sarif_form,
		[MP_FORMAT_JUNIT] = &mp_junit_form,       [MP_FORMAT_GITHUB] = &mp_github_form};
	return forms[format];
}

static inline void mp_reporter_deinit(struct mp_reporter *reporter)
{
	mp_remark_writer_deinit(&reporter->writer);
	mp_buffer_deinit(&reporter->held[false]);
	mp_buffer_deinit(&reporter->held[true]);
}

#endif
