// A view of bytes that someone else owns, and what is asked of users' text.
#ifndef MP_BASE_STR_H
#define MP_BASE_STR_H

#include "base/compiler.h"

#include <string.h>

struct mp_str {
	const char *data; // may be NULL when the size is 0
	size_t size;
};

/** The two arguments of "%.*s", cut to a length that suits a message. */
#define MP_SHOW(str) (int)MP_MIN((str).size, 200), (str).size ? (str).data : ""

static inline struct mp_str mp_str(const char *text)
{
	return (struct mp_str){text, text ? strlen(text) : 0};
}

static inline bool mp_str_equal(struct mp_str a, struct mp_str b)
{
	return a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool mp_str_is(struct mp_str str, const char *text)
{
	return mp_str_equal(str, mp_str(text));
}

static inline bool mp_str_starts(struct mp_str str, const char *prefix)
{
	size_t size = strlen(prefix);
	return str.size >= size && (!size || memcmp(str.data, prefix, size) == 0);
}

static inline bool mp_str_ends(struct mp_str str, const char *suffix)
{
	size_t size = strlen(suffix);
	return str.size >= size && (!size || memcmp(str.data + str.size - size, suffix, size) == 0);
}

/** What follows the first `count` bytes. */
static inline struct mp_str mp_str_after(struct mp_str str, size_t count)
{
	return count ? (struct mp_str){str.data + count, str.size - count} : str;
}

static inline bool mp_is_letter(int c)
{
	return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static inline bool mp_is_digit(int c)
{
	return c >= '0' && c <= '9';
}

/** Bytewise order, a prefix first. */
int mp_str_compare(struct mp_str a, struct mp_str b);
/** Where `needle` first occurs, or NULL. */
const char *mp_str_find(struct mp_str str, const char *needle);
/** What precedes the first `marker`, or all of it. */
struct mp_str mp_str_before(struct mp_str str, const char *marker);
size_t mp_count_line_feeds(struct mp_str text);
/** Without the ASCII white space at both ends. */
struct mp_str mp_str_trim(struct mp_str str);
/** Returns what precedes the first `separator`, or all of it, and leaves in `rest` what follows. */
struct mp_str mp_str_split(struct mp_str *rest, char separator);
/** The same for a line, which may end in LF, CR LF or CR. */
struct mp_str mp_str_line(struct mp_str *rest);
/** The length of the first line, without its end. */
size_t mp_line_length(struct mp_str text);
/** At most the first `size` bytes, without half a UTF-8 character at the end. */
struct mp_str mp_str_cut(struct mp_str str, size_t size);
struct mp_str mp_base_name(struct mp_str path);

enum mp_number_status { MP_NUMBER_OK, MP_NOT_A_NUMBER, MP_NUMBER_TOO_BIG };

/** Reads the whole of `digits`, with no sign or prefix, in a base up to 16. */
enum mp_number_status mp_parse_u64(struct mp_str digits, unsigned base, uint64_t *value);

/** Decodes the first character of a text that is not empty. Returns its length, or 0 if it is not valid UTF-8. */
size_t mp_utf8_decode(struct mp_str text, uint32_t *code_point);

/** Finds the likeliest meaning of a misspelt word: set `typed`, offer every right word, then read `best`. */
struct mp_nearest {
	struct mp_str typed;
	const char *best; // NULL while nothing is close
	size_t distance;
};

void mp_nearest_offer(struct mp_nearest *nearest, const char *word);

#endif
