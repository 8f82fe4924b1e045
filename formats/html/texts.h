// Users' text in a page's JSON. It is spelt as for a terminal, so that no control or direction mark disguises a name.
#ifndef MP_FORMATS_HTML_TEXTS_H
#define MP_FORMATS_HTML_TEXTS_H

#include "base/json.h"

struct mp_page_texts {
	struct mp_json json;
	struct mp_buffer pending; // what mp_page_text takes
	struct mp_buffer anonymous, printable;
};

/** A page is made to be passed on, so its text has no home directories. The result lasts until the next call. */
struct mp_str mp_page_shown(struct mp_page_texts *texts, struct mp_str text);
void mp_page_str(struct mp_page_texts *texts, const char *key, struct mp_str text);
/** Uses up the pending text. */
void mp_page_text(struct mp_page_texts *texts, const char *key);
/** A name or a path, which is cut if it is very long. */
void mp_page_name(struct mp_page_texts *texts, const char *key, struct mp_str name);
MP_MUST_USE struct mp_error *mp_page_texts_error(const struct mp_page_texts *texts);
void mp_page_texts_deinit(struct mp_page_texts *texts);

#endif
