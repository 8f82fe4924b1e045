// Interned strings: stored once, passed as 32-bit ids. Their bytes never move, and end in a NUL.
#ifndef MP_BASE_STRINGS_H
#define MP_BASE_STRINGS_H

#include "base/buffer.h"
#include "base/index.h"
#include "base/str.h"

/** 0 is always the empty string; the others count from 1 in order of arrival. */
typedef uint32_t mp_string_id;

struct mp_strings {
	MP_VEC(struct mp_str) list; // string `id` is at `id - 1`
	struct mp_index index;
	MP_VEC(char *) chunks;
	char *free_space;
	size_t free_size;
};

MP_MUST_USE struct mp_error *mp_strings_add(struct mp_strings *strings, struct mp_str text, mp_string_id *id);
/** Adds the text of a buffer, and empties the buffer. */
MP_MUST_USE struct mp_error *mp_strings_take(struct mp_strings *strings, struct mp_buffer *text, struct mp_str *kept);
/** The string's id, or MP_NO_ID. */
mp_string_id mp_strings_find(const struct mp_strings *strings, struct mp_str text);
void mp_strings_deinit(struct mp_strings *strings);

static inline struct mp_str mp_strings_get(const struct mp_strings *strings, mp_string_id id)
{
	return id ? strings->list.items[id - 1] : (struct mp_str){"", 0};
}

#endif
