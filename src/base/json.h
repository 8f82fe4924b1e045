// A JSON writer that places the commas. `key` is NULL for an element of an array and for the outermost value.
#ifndef MP_BASE_JSON_H
#define MP_BASE_JSON_H

#include "base/buffer.h"

struct mp_json {
	struct mp_buffer *out;
	unsigned indented_levels; // deeper values stay on one line
	unsigned depth;
	bool needs_comma;
};

void mp_json_begin_object(struct mp_json *json, const char *key);
void mp_json_end_object(struct mp_json *json);
void mp_json_begin_array(struct mp_json *json, const char *key);
void mp_json_end_array(struct mp_json *json);

void mp_json_str(struct mp_json *json, const char *key, struct mp_str value);
/** NULL gives null. */
void mp_json_text(struct mp_json *json, const char *key, const char *value);
void mp_json_u64(struct mp_json *json, const char *key, uint64_t value);
/** A 64-bit GUID or id as the string "0x…", since readers may hold numbers as doubles. */
void mp_json_id(struct mp_json *json, const char *key, uint64_t value);
/** To six decimals; null if it is not finite. */
void mp_json_real(struct mp_json *json, const char *key, double value);
void mp_json_bool(struct mp_json *json, const char *key, bool value);
/** Starts a value whose text the caller puts in `json->out`. */
void mp_json_begin_value(struct mp_json *json, const char *key);

#endif
