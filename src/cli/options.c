#include "cli/options.h"

#include <math.h>

// Sets `word` to a choice's word of that number, which may be empty. False past the last.
static bool option_word(const struct mp_option *option, size_t number, struct mp_str *word)
{
	if (option->type == MP_OPTION_FORMAT) {
		bool is_offered = number < MP_FORMAT_COUNT && mp_formats[number].is_written &&
						  mp_set_has(option->formats, (enum mp_format)number);
		*word = mp_str(is_offered ? mp_formats[number].name : "");
		return number < MP_FORMAT_COUNT;
	}
	if (option->word) {
		*word = mp_str(option->word(number));
		return word->data != NULL;
	}
	struct mp_str words = mp_str(option->value);
	for (size_t i = 0; i <= number; i++) {
		if (!words.size)
			return false;
		*word = mp_str_split(&words, '|');
	}
	return true;
}

void mp_put_option_words(struct mp_buffer *out, const struct mp_option *option, const char *separator)
{
	struct mp_str word;
	const char *before = "";
	for (size_t number = 0; option_word(option, number, &word); number++) {
		if (word.size) {
			mp_printf(out, "%s%.*s", before, MP_SHOW(word));
			before = separator;
		}
	}
}

void mp_put_option_name(struct mp_buffer *out, struct mp_str name)
{
	mp_printf(out, "%s%.*s", name.size == 1 ? "-" : "--", MP_SHOW(name));
}

static struct mp_error *wrong_value(const struct mp_option *option, const char *value, const char *wanted)
{
	return mp_refuse("--%.*s takes %s, not '%s'", MP_SHOW(mp_option_name(option)), wanted, value);
}

static bool means_on(const char *value)
{
	return !value || strcasecmp(value, "true") == 0 || strcmp(value, "1") == 0;
}

static bool means_off(const char *value)
{
	return strcasecmp(value, "false") == 0 || strcmp(value, "0") == 0;
}

static struct mp_error *set_flag(const struct mp_option *option, const char *value, bool *field)
{
	*field = means_on(value);
	if (*field || means_off(value))
		return NULL;
	return wrong_value(option, value, "no value, or true or false");
}

static bool parse_count(struct mp_str text, uint64_t *count)
{
	bool is_hex = mp_str_starts(text, "0x");
	return mp_parse_u64(mp_str_after(text, is_hex ? 2 : 0), is_hex ? 16 : 10, count) == MP_NUMBER_OK;
}

static struct mp_error *set_integer(const struct mp_option *option, const char *value, int64_t *field)
{
	bool is_negative = value[0] == '-';
	uint64_t magnitude;
	if (!parse_count(mp_str(value + is_negative), &magnitude) || magnitude > INT64_MAX)
		return wrong_value(option, value, "a whole number");
	*field = is_negative ? -(int64_t)magnitude : (int64_t)magnitude;
	return NULL;
}

static struct mp_error *set_real(const struct mp_option *option, const char *value, double *field)
{
	char *end;
	*field = strtod(value, &end);
	bool takes_percent = strcmp(option->value, "PERCENT") == 0;
	if (end == value || (*end && !(takes_percent && strcmp(end, "%") == 0)) || !isfinite(*field) || *field < 0)
		return wrong_value(option, value, "a number such as 0.5, not below 0");
	return NULL;
}

static struct mp_error *wrong_word(const struct mp_option *option, const char *value)
{
	MP_AUTO(mp_buffer) wanted = {0};
	mp_put_text(&wanted, "one of ");
	mp_put_option_words(&wanted, option, ", ");
	return wrong_value(option, value, mp_buffer_text(&wanted));
}

static struct mp_error *set_choice(const struct mp_option *option, const char *value, int *field)
{
	struct mp_str word;
	for (int number = 0; option_word(option, (size_t)number, &word); number++) {
		if (!word.size || !mp_str_is(word, value))
			continue;
		// Where the words name what an output must suit, the last alone would not be what was asked for.
		if (option->word && *field && *field != number)
			return mp_refuse("--%.*s is given twice; keep one, and run the command again for the other",
							 MP_SHOW(mp_option_name(option)));
		*field = number;
		return NULL;
	}
	return wrong_word(option, value);
}

static struct mp_error *add_choice(const struct mp_option *option, const char *value, uint64_t *field)
{
	int number = 0;
	MP_TRY(set_choice(option, value, &number));
	*field |= (uint64_t)1 << number;
	return NULL;
}

static struct mp_error *set_format(const struct mp_option *option, const char *value, mp_format_set *field)
{
	*field = mp_formats_named(value);
	MP_EACH_FORMAT(format, *field)
		if (mp_formats[format].is_written && mp_set_has(option->formats, format))
			return NULL;
	return wrong_word(option, value);
}

struct mp_error *mp_set_option(const struct mp_option *option, const char *value, void *field)
{
	switch (option->type) {
	case MP_OPTION_FLAG:
		return set_flag(option, value, field);
	case MP_OPTION_TEXT:
		if (*(const char **)field && strcmp(*(const char **)field, value) != 0)
			return mp_refuse("--%.*s is given twice; keep one", MP_SHOW(mp_option_name(option)));
		*(const char **)field = value;
		return NULL;
	case MP_OPTION_LIST:
		return MP_PUSH((mp_text_list *)field, value);
	case MP_OPTION_COUNT:
		return parse_count(mp_str(value), field) ? NULL : wrong_value(option, value, "a whole number, not below 0");
	case MP_OPTION_INTEGER:
		return set_integer(option, value, field);
	case MP_OPTION_REAL:
		return set_real(option, value, field);
	case MP_OPTION_CHOICE:
		return set_choice(option, value, field);
	case MP_OPTION_CHOICES:
		return add_choice(option, value, field);
	case MP_OPTION_FORMAT:
		return set_format(option, value, field);
	}
	return NULL;
}

static bool is_choice(const struct mp_option *option, const char *value)
{
	struct mp_str word;
	for (size_t number = 0; option_word(option, number, &word); number++)
		if (mp_str_is(word, value))
			return true;
	return false;
}

const char *mp_flag_as_choice(const struct mp_option *option, const char *value, const char *next)
{
	if (!value && next && is_choice(option, next))
		return NULL;
	if (means_on(value))
		return "always";
	return means_off(value) ? "never" : value;
}
