// A diff for a terminal, a script, a pull request and a browser.
#ifndef MP_OUTPUT_DIFF_H
#define MP_OUTPUT_DIFF_H

#include "diff/exact.h"
#include "diff/gate.h"
#include "formats/registry.h"

struct mp_diff_style {
	const char *names[MP_SIDES]; // of the two sides, such as their paths
	size_t top;                  // the most changes to list for people
	bool has_color;
	struct mp_gate gate;
};

MP_MUST_USE struct mp_error *mp_put_diff_text(struct mp_buffer *out, const struct mp_diff *diff,
											  const struct mp_diff_style *style);
MP_MUST_USE struct mp_error *mp_put_diff_json(struct mp_buffer *out, const struct mp_diff *diff,
											  const struct mp_diff_style *style);
MP_MUST_USE struct mp_error *mp_put_diff_markdown(struct mp_buffer *out, const struct mp_diff *diff,
												  const struct mp_diff_style *style);
MP_MUST_USE struct mp_error *mp_put_diff_html(struct mp_buffer *out, const struct mp_diff *diff,
											  const struct mp_diff_style *style);

/** These label the functions as they go. */
MP_MUST_USE struct mp_error *mp_put_exact_text(struct mp_buffer *out, struct mp_exact_diff *diff, bool has_color);
MP_MUST_USE struct mp_error *mp_put_exact_json(struct mp_buffer *out, struct mp_exact_diff *diff);

static inline struct mp_error *mp_put_diff(struct mp_buffer *out, const struct mp_diff *diff, enum mp_format format,
										   const struct mp_diff_style *style)
{
	if (format == MP_FORMAT_TEXT || format == MP_FORMAT_JSON)
		return (format == MP_FORMAT_TEXT ? mp_put_diff_text : mp_put_diff_json)(out, diff, style);
	return (format == MP_FORMAT_MARKDOWN ? mp_put_diff_markdown : mp_put_diff_html)(out, diff, style);
}

#endif
