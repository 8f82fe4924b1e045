#include "formats/html/texts.h"

#include "base/escape.h"
#include "base/paths.h"
#include "model/names.h"

#include <inttypes.h>

enum { LONGEST_NAME = 1000 };

struct mp_str mp_page_shown(struct mp_page_texts *texts, struct mp_str text)
{
	texts->anonymous.size = texts->printable.size = 0;
	mp_put_without_homes(&texts->anonymous, text);
	mp_put_printable(&texts->printable, mp_buffer_str(&texts->anonymous));
	return mp_buffer_str(&texts->printable);
}

void mp_page_str(struct mp_page_texts *texts, const char *key, struct mp_str text)
{
	mp_json_str(&texts->json, key, mp_page_shown(texts, text));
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
	MP_TRY(mp_buffer_error(&texts->anonymous));
	return mp_buffer_error(&texts->printable);
}

void mp_page_texts_deinit(struct mp_page_texts *texts)
{
	mp_buffer_deinit(&texts->pending);
	mp_buffer_deinit(&texts->anonymous);
	mp_buffer_deinit(&texts->printable);
}
