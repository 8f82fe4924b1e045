#include "formats/html/texts.h"

#include "base/escape.h"
#include "model/names.h"

#include <inttypes.h>

enum { LONGEST_NAME = 1000 };

void mp_page_str(struct mp_page_texts *texts, const char *key, struct mp_str text)
{
	texts->printable.size = 0;
	mp_put_printable(&texts->printable, text);
	mp_json_str(&texts->json, key, mp_buffer_str(&texts->printable));
}

void mp_page_text(struct mp_page_texts *texts, const char *key)
{
	mp_page_str(texts, key, mp_buffer_str(&texts->pending));
	texts->pending.size = 0;
}

// A name that is cut ends in a hash of the whole, since what tells it from another may be in the part that goes.
void mp_page_name(struct mp_page_texts *texts, const char *key, struct mp_str name)
{
	mp_put_str(&texts->pending, mp_str_cut(name, LONGEST_NAME));
	if (name.size > LONGEST_NAME)
		mp_printf(&texts->pending, "... #%08" PRIx32, (uint32_t)mp_guid(name));
	mp_page_text(texts, key);
}

struct mp_error *mp_page_texts_error(const struct mp_page_texts *texts)
{
	MP_TRY(mp_buffer_error(&texts->pending));
	return mp_buffer_error(&texts->printable);
}

void mp_page_texts_deinit(struct mp_page_texts *texts)
{
	mp_buffer_deinit(&texts->pending);
	mp_buffer_deinit(&texts->printable);
}
