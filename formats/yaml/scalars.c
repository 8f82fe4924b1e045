#include "formats/yaml/scalars.h"

#include "base/escape.h"

#include <strings.h>

static bool is_one_of(struct mp_str text, const char *const *words)
{
	for (; *words; words++)
		if (mp_str_is(text, *words))
			return true;
	return false;
}

bool mp_yaml_spells_null(struct mp_str text)
{
	static const char *const words[] = {"", "~", "null", "Null", "NULL", NULL};
	return text.size <= strlen("null") && is_one_of(text, words);
}

bool mp_yaml_parse_bool(struct mp_str text, bool *value)
{
	static const char *const words[] = {"false", "true", "no", "yes", "n", "y", "off", "on"};
	for (size_t i = 0; i < MP_COUNT(words); i++) {
		*value = i % 2;
		if (text.size == strlen(words[i]) && strncasecmp(text.data, words[i], text.size) == 0)
			return true;
	}
	return false;
}

static struct mp_str without_plus(struct mp_str text)
{
	return mp_str_after(text, mp_str_starts(text, "+"));
}

bool mp_yaml_is_bare_octal(struct mp_str text)
{
	text = without_plus(text);
	return text.size > 1 && text.data[0] == '0' && (mp_is_digit(text.data[1]) || text.data[1] == '_');
}

static unsigned base_of_prefix(struct mp_str text)
{
	if (text.size < 2 || text.data[0] != '0')
		return 0;
	int letter = text.data[1] | ('a' ^ 'A');
	return letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 0;
}

enum mp_number_status mp_yaml_parse_number(struct mp_str text, uint64_t *value)
{
	text = without_plus(text);
	if (!text.size || !mp_is_digit(*text.data))
		return MP_NOT_A_NUMBER;
	unsigned base = base_of_prefix(text);
	if (base)
		text = mp_str_after(text, 2);
	else
		base = mp_yaml_is_bare_octal(text) ? 8 : 10;

	*value = 0;
	do {
		uint64_t group;
		struct mp_str digits = mp_str_split(&text, '_');
		enum mp_number_status status = mp_parse_u64(digits, base, &group);
		if (status != MP_NUMBER_OK)
			return status;
		for (size_t i = 0; *value && i < digits.size; i++)
			if (__builtin_mul_overflow(*value, base, value))
				return MP_NUMBER_TOO_BIG;
		if (__builtin_add_overflow(*value, group, value))
			return MP_NUMBER_TOO_BIG;
	} while (text.size);
	return MP_NUMBER_OK;
}

bool mp_yaml_starts_like_number(struct mp_str text)
{
	text = mp_str_starts(text, "-") ? mp_str_after(text, 1) : without_plus(text);
	return text.size && mp_is_digit(*text.data);
}

bool mp_yaml_looks_demangled(struct mp_str name)
{
	return mp_str_find(name, "(") || mp_str_find(name, "::");
}

static size_t skip_any_of(struct mp_str *text, const char *characters)
{
	size_t count = 0;
	while (count < text->size && text->data[count] && strchr(characters, text->data[count]))
		count++;
	*text = mp_str_after(*text, count);
	return count;
}

static bool skip_one_of(struct mp_str *text, const char *characters)
{
	struct mp_str first = {text->data, MP_MIN(text->size, 1)};
	size_t count = skip_any_of(&first, characters);
	*text = mp_str_after(*text, count);
	return count;
}

// By YAML 1.2's core schema. A leading sign needs quotes for other reasons.
static bool looks_numeric(struct mp_str text)
{
	static const char *const special[] = {".inf", ".Inf", ".INF", ".nan", ".NaN", ".NAN", NULL};
	static const char decimal[] = "0123456789";
	if (is_one_of(text, special))
		return true;
	if (mp_str_starts(text, "0x") || mp_str_starts(text, "0o")) {
		const char *digits = text.data[1] == 'x' ? "0123456789abcdefABCDEF" : "01234567";
		text = mp_str_after(text, 2);
		return skip_any_of(&text, digits) && !text.size;
	}
	size_t digits = skip_any_of(&text, decimal);
	if (skip_one_of(&text, "."))
		digits += skip_any_of(&text, decimal);
	if (digits && skip_one_of(&text, "eE")) {
		skip_one_of(&text, "+-");
		digits = skip_any_of(&text, decimal);
	}
	return digits && !text.size;
}

static bool can_be_bare(struct mp_str text, bool is_in_brackets)
{
	static const char *const booleans[] = {"true", "True", "TRUE", "false", "False", "FALSE", NULL};
	if (mp_yaml_spells_null(text) || is_one_of(text, booleans) || looks_numeric(text) ||
		mp_str_trim(text).size != text.size || *text.data == '-' || *text.data == ',' ||
		(is_in_brackets && memchr(text.data, ',', text.size)))
		return false;
	skip_any_of(&text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-^., \t");
	return !text.size;
}

static bool needs_escapes(struct mp_str text)
{
	for (size_t i = 0; i < text.size; i++) {
		uint8_t byte = (uint8_t)text.data[i];
		if ((byte < ' ' && byte != '\t') || byte > '~')
			return true;
	}
	return false;
}

// Controls, invisible formatting, private use and non-characters.
static bool is_unprintable(uint32_t c)
{
	static const uint32_t ranges[][2] = {{0, 0x1f},        {0x7f, 0x9f},     {0x61c, 0x61c},     {0x200b, 0x200f},
										 {0x202a, 0x202e}, {0x2060, 0x206f}, {0xe000, 0xf8ff},   {0xfeff, 0xfeff},
										 {0xfff0, 0xfffb}, {0xfffe, 0xffff}, {0xe0000, 0xe00ff}, {0xf0000, 0x10ffff}};
	for (size_t i = 0; i < MP_COUNT(ranges); i++)
		if (c >= ranges[i][0] && c <= ranges[i][1])
			return true;
	return false;
}

static void put_quoted_character(struct mp_buffer *out, uint32_t c, struct mp_str bytes)
{
	static const struct {
		uint32_t character;
		char letter;
	} short_escapes[] = {{0, '0'},     {'\a', 'a'}, {'\b', 'b'}, {'\t', 't'},   {'\n', 'n'},
						 {'\v', 'v'},  {'\f', 'f'}, {'\r', 'r'}, {0x1b, 'e'},   {'"', '"'},
						 {'\\', '\\'}, {0x85, 'N'}, {0xa0, '_'}, {0x2028, 'L'}, {0x2029, 'P'}};
	for (size_t i = 0; i < MP_COUNT(short_escapes); i++) {
		if (short_escapes[i].character == c) {
			mp_printf(out, "\\%c", short_escapes[i].letter);
			return;
		}
	}
	if (!is_unprintable(c))
		mp_put_str(out, bytes);
	else
		mp_printf(out, c <= 0xff ? "\\x%02X" : c <= 0xffff ? "\\u%04X" : "\\U%08X", c);
}

static bool put_double_quoted(struct mp_buffer *out, struct mp_str text)
{
	bool is_faithful = true;
	mp_put_char(out, '"');
	while (text.size) {
		uint32_t c;
		size_t size = mp_utf8_decode(text, &c);
		if (size)
			put_quoted_character(out, c, (struct mp_str){text.data, size});
		else
			mp_put_text(out, "\xef\xbf\xbd");
		is_faithful &= size > 0;
		text = mp_str_after(text, MP_MAX(size, 1));
	}
	mp_put_char(out, '"');
	return is_faithful;
}

bool mp_yaml_put_string(struct mp_buffer *out, struct mp_str text, bool is_in_brackets)
{
	if (needs_escapes(text))
		return put_double_quoted(out, text);
	if (can_be_bare(text, is_in_brackets)) {
		mp_put_str(out, text);
		return true;
	}
	mp_put_char(out, '\'');
	for (size_t i = 0; i < text.size; i++)
		mp_put_repeated(out, text.data[i], text.data[i] == '\'' ? 2 : 1);
	mp_put_char(out, '\'');
	return true;
}

static bool reads_back_as(struct mp_str name, uint64_t guid)
{
	uint32_t character;
	for (struct mp_str rest = name; rest.size;) {
		size_t size = mp_utf8_decode(rest, &character);
		if (!size)
			return false;
		rest = mp_str_after(rest, size);
	}
	return name.size && !mp_yaml_starts_like_number(name) && mp_heap_guid(name) == guid;
}

void mp_yaml_put_function(struct mp_buffer *out, const struct mp_names *names, uint64_t guid)
{
	const struct mp_function *function = names ? mp_names_find(names, guid) : NULL;
	if (function && reads_back_as(function->name, guid)) {
		mp_yaml_put_string(out, function->name, true);
	} else {
		mp_put_text(out, "0x");
		mp_put_hex(out, guid);
	}
}

// YAML allows fewer characters than a terminal does, and takes more of them for the end of a line.
void mp_yaml_put_comment(struct mp_buffer *out, struct mp_str text)
{
	while (text.size) {
		uint32_t c;
		size_t size = mp_utf8_decode(text, &c);
		bool is_allowed = size && c != 0x2028 && c != 0x2029 && c != 0xfeff && c != 0xfffe && c != 0xffff;
		mp_put_printable(out, is_allowed ? (struct mp_str){text.data, size} : mp_str("?"));
		text = mp_str_after(text, MP_MAX(size, 1));
	}
}
