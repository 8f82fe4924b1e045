// A report: the page's own files around its facts and its contexts, which README.md describes.
#ifndef MP_FORMATS_HTML_PAGE_H
#define MP_FORMATS_HTML_PAGE_H

#include "formats/html/contexts.h"
#include "formats/html/texts.h"

struct mp_page {
	struct mp_page_contexts contexts;
	struct mp_page_texts texts; // its object of facts is open between mp_page_begin and mp_page_end
};

/** What the reader can switch between. */
struct mp_page_measure {
	const char *name;
	enum mp_measure unit;
};

/** A heap profile's measures begin with its amounts, and go on with these. */
enum { MP_PAGE_LIVE_BYTES = MP_VALUE_ALLOCATIONS + 1, MP_PAGE_COLD_BYTES, MP_HEAP_PAGE_MEASURES };

struct mp_page_measure mp_page_measure_of(const struct mp_view_kind *kind, size_t measure);

/** The pending text is the title. The page opens with `measure`, and repeats what the log has so far. */
void mp_page_begin(struct mp_page *page, struct mp_buffer *out, const struct mp_view_kind *kind, size_t measure,
				   const struct mp_log *log);
/** Opens an element of the array "measures", for the caller to close. */
void mp_page_begin_measure(struct mp_page *page, struct mp_page_measure measure);
/** An element of an array "cards". The pending text is its small print. */
void mp_page_card(struct mp_page *page, const char *label, struct mp_figure figure);
/** The text of a terminal's table, as an array of rows. */
MP_MUST_USE struct mp_error *mp_page_table(struct mp_page *page, const char *key, const struct mp_table *table);
/** Adds the contexts and closes the page. */
MP_MUST_USE struct mp_error *mp_page_end(struct mp_page *page);
void mp_page_deinit(struct mp_page *page);

#endif
