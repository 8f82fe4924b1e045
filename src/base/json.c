#include "base/json.h"

#include "base/escape.h"

#include <math.h>

static void new_line(struct mp_json *json, unsigned depth)
{
	mp_put_char(json->out, '\n');
	mp_put_repeated(json->out, ' ', 2 * (size_t)depth);
}

void mp_json_begin_value(struct mp_json *json, const char *key)
{
	bool is_indented = json->depth && json->depth <= json->indented_levels;
	if (json->needs_comma)
		mp_put_char(json->out, ',');
	if (is_indented)
		new_line(json, json->depth);
	if (key) {
		mp_put_json_string(json->out, mp_str(key));
		mp_put_text(json->out, is_indented ? ": " : ":");
	}
	json->needs_comma = true;
}

static void begin(struct mp_json *json, const char *key, char bracket)
{
	mp_json_begin_value(json, key);
	mp_put_char(json->out, bracket);
	json->depth++;
	json->needs_comma = false;
}

static void end(struct mp_json *json, char bracket)
{
	if (json->needs_comma && json->depth <= json->indented_levels)
		new_line(json, json->depth - 1);
	mp_put_char(json->out, bracket);
	json->needs_comma = --json->depth > 0;
	if (!json->depth)
		mp_put_char(json->out, '\n');
}

void mp_json_begin_object(struct mp_json *json, const char *key)
{
	begin(json, key, '{');
}

void mp_json_end_object(struct mp_json *json)
{
	end(json, '}');
}

void mp_json_begin_array(struct mp_json *json, const char *key)
{
	begin(json, key, '[');
}

void mp_json_end_array(struct mp_json *json)
{
	end(json, ']');
}

void mp_json_str(struct mp_json *json, const char *key, struct mp_str value)
{
	mp_json_begin_value(json, key);
	mp_put_json_string(json->out, value);
}

void mp_json_text(struct mp_json *json, const char *key, const char *value)
{
	mp_json_begin_value(json, key);
	if (value)
		mp_put_json_string(json->out, mp_str(value));
	else
		mp_put_text(json->out, "null");
}

void mp_json_u64(struct mp_json *json, const char *key, uint64_t value)
{
	mp_json_begin_value(json, key);
	mp_put_decimal(json->out, value);
}

void mp_json_id(struct mp_json *json, const char *key, uint64_t value)
{
	mp_json_begin_value(json, key);
	mp_put_text(json->out, "\"0x");
	mp_put_hex(json->out, value);
	mp_put_char(json->out, '"');
}

// Printed as two integers, because "%f" would follow the locale of a program that embeds the library.
void mp_json_real(struct mp_json *json, const char *key, double value)
{
	if (!isfinite(value)) {
		mp_json_text(json, key, NULL);
		return;
	}
	double whole;
	unsigned millionths = (unsigned)lround(modf(fabs(value), &whole) * 1e6);
	if (millionths == 1000000) {
		whole++;
		millionths = 0;
	}
	int decimals = 6;
	for (; decimals > 1 && millionths % 10 == 0; decimals--)
		millionths /= 10;
	mp_json_begin_value(json, key);
	mp_printf(json->out, "%s%.0f.%0*u", value < 0 ? "-" : "", whole, decimals, millionths);
}

void mp_json_bool(struct mp_json *json, const char *key, bool value)
{
	mp_json_begin_value(json, key);
	mp_put_text(json->out, value ? "true" : "false");
}
