// A diff for a terminal, a script, a pull request and a browser.
#ifndef MP_OUTPUT_DIFF_H
#define MP_OUTPUT_DIFF_H

#include "diff/diff.h"

struct mp_diff_style {
	const char *names[MP_SIDES]; // of the two sides, such as their paths
	size_t top;                  // the most changes to list for people
	bool has_color;
};

MP_MUST_USE struct mp_error *mp_put_diff_text(struct mp_buffer *out, const struct mp_diff *diff,
											  const struct mp_diff_style *style);
MP_MUST_USE struct mp_error *mp_put_diff_json(struct mp_buffer *out, const struct mp_diff *diff,
											  const struct mp_diff_style *style);
MP_MUST_USE struct mp_error *mp_put_diff_markdown(struct mp_buffer *out, const struct mp_diff *diff,
												  const struct mp_diff_style *style);
MP_MUST_USE struct mp_error *mp_put_diff_html(struct mp_buffer *out, const struct mp_diff *diff,
											  const struct mp_diff_style *style);

#endif
