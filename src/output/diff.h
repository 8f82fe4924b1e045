// A diff for a terminal, a script, a pull request, a CI service and a browser.
#ifndef MP_OUTPUT_DIFF_H
#define MP_OUTPUT_DIFF_H

#include "diff/exact.h"
#include "diff/gate.h"
#include "formats/registry.h"
#include "output/remarks.h"

struct mp_diff_style {
	const char *names[MP_SIDES]; // of the two sides, such as their paths
	size_t top;                  // the most changes to list for people
	bool has_color;
	struct mp_gate gate;
	struct mp_repository *repository;
	const struct mp_log *log; // for a page, whose reader sees no terminal
};

typedef struct mp_error *mp_diff_form(struct mp_buffer *out, const struct mp_diff *diff,
									  const struct mp_diff_style *style);

MP_MUST_USE mp_diff_form mp_put_diff_text, mp_put_diff_json, mp_put_diff_markdown, mp_put_diff_html, mp_put_diff_sarif,
	mp_put_diff_junit, mp_put_diff_annotations;
/** Only why the gate fails, for the log. */
MP_MUST_USE mp_diff_form mp_put_diff_reason;

/** The head of the text, as rows of a label and a fact. */
void mp_add_diff_head(struct mp_table *table, const struct mp_diff *diff, const struct mp_diff_style *style);

/** These label the functions as they go. */
MP_MUST_USE struct mp_error *mp_put_exact_text(struct mp_buffer *out, struct mp_exact_diff *diff, bool has_color);
MP_MUST_USE struct mp_error *mp_put_exact_json(struct mp_buffer *out, struct mp_exact_diff *diff);

static inline mp_diff_form *mp_diff_form_of(enum mp_format format)
{
	static mp_diff_form *const forms[MP_FORMAT_COUNT] = {
		[MP_FORMAT_TEXT] = mp_put_diff_text,         [MP_FORMAT_JSON] = mp_put_diff_json,
		[MP_FORMAT_MARKDOWN] = mp_put_diff_markdown, [MP_FORMAT_HTML] = mp_put_diff_html,
		[MP_FORMAT_SARIF] = mp_put_diff_sarif,       [MP_FORMAT_JUNIT] = mp_put_diff_junit,
		[MP_FORMAT_GITHUB] = mp_put_diff_annotations};
	return forms[format];
}

#endif
