// A report: the page's own files around one JSON object, which README.md describes.
#ifndef MP_FORMATS_HTML_PAGE_H
#define MP_FORMATS_HTML_PAGE_H

#include "formats/html/flame.h"
#include "model/view/view.h"

struct mp_page {
	struct mp_flame flame;
	struct mp_json json;   // the object is open between mp_page_begin and mp_page_end
	struct mp_buffer text; // the calls below use up what has been put here
};

/** The text is the title. `value` is the amount that gives the frames their width. */
void mp_page_begin(struct mp_page *page, struct mp_buffer *out, const struct mp_view_kind *kind, size_t value);
/** The text as a member. */
void mp_page_text(struct mp_page *page, const char *key);
/** An element of the array "cards". The text is its small print. */
void mp_page_card(struct mp_page *page, const char *label, struct mp_figure figure);
/** Adds the flame graph and closes the page. */
MP_MUST_USE struct mp_error *mp_page_end(struct mp_page *page);
void mp_page_deinit(struct mp_page *page);

#endif
