// A report on one profile, as a page that needs nothing else.
#ifndef MP_FORMATS_HTML_HTML_H
#define MP_FORMATS_HTML_HTML_H

#include "model/view/view.h"

/** `value` is one of the view's amounts. `title` may be NULL. */
MP_MUST_USE struct mp_error *mp_html_write(struct mp_buffer *out, const struct mp_view *view, size_t value,
										   const char *title);

#endif
