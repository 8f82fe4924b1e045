#include "cli/options.h"

#include "base/strings.h"

#include <math.h>

static struct mp_str main_name(const struct mp_option *option)
{
	struct mp_str names = mp_str(option->names);
	return mp_str_split(&names, ' ');
}

static bool has_name(const struct mp_option *option, struct mp_str name)
{
	for (struct mp_str names = mp_str(option->names); names.size;)
		if (mp_str_equal(mp_str_split(&names, ' '), name))
			return true;
	return false;
}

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
	return mp_refuse("--%.*s takes %s, not '%s'", MP_SHOW(main_name(option)), wanted, value);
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
							 MP_SHOW(main_name(option)));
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

static struct mp_error *set_field(const struct mp_option *option, const char *value, void *field)
{
	switch (option->type) {
	case MP_OPTION_FLAG:
		return set_flag(option, value, field);
	case MP_OPTION_TEXT:
		if (*(const char **)field && strcmp(*(const char **)field, value) != 0)
			return mp_refuse("--%.*s is given twice; keep one", MP_SHOW(main_name(option)));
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

static const struct mp_option *find_option(const struct mp_arguments *arguments, struct mp_str name, void **field)
{
	MP_EACH(target, &arguments->targets) {
		MP_EACH_OPTION(option, target->group) {
			if (has_name(option, name)) {
				*field = (char *)target->fields + option->offset;
				return option;
			}
		}
	}
	return NULL;
}

static struct mp_error *unknown_option(const struct mp_arguments *arguments, const char *word, struct mp_str name)
{
	MP_AUTO(mp_strings) names = {0};
	struct mp_nearest nearest = {name};
	MP_EACH(target, &arguments->targets) {
		MP_EACH_OPTION(option, target->group) {
			for (struct mp_str rest = mp_str(option->names); rest.size;) {
				mp_string_id id;
				MP_TRY(mp_strings_add(&names, mp_str_split(&rest, ' '), &id));
				struct mp_str offered = mp_strings_get(&names, id);
				if (offered.size > 1) // any short word is near to some letter
					mp_nearest_offer(&nearest, offered.data);
			}
		}
	}
	if (nearest.best)
		return mp_refuse("unknown option '%s'; did you mean --%s?", word, nearest.best);
	return mp_refuse("unknown option '%s'; --help lists the options", word);
}

static bool takes_path(const struct mp_option *option)
{
	struct mp_str value = mp_str(option->value);
	return mp_str_is(value, "FILE") || mp_str_is(value, "PATH") || mp_str_is(value, "DIR");
}

static bool is_known_option(const struct mp_arguments *arguments, const char *word)
{
	const char *start = word + strspn(word, "-");
	void *field;
	return start != word && find_option(arguments, (struct mp_str){start, strcspn(start, "=")}, &field);
}

static bool is_choice(const struct mp_option *option, const char *value)
{
	struct mp_str word;
	for (size_t number = 0; option_word(option, number, &word); number++)
		if (mp_str_is(word, value))
			return true;
	return false;
}

// Returns the choice that a use as a flag stands for, and any other `value` as it is. `next` may be NULL.
static const char *flag_as_choice(const struct mp_option *option, const char *value, const char *next)
{
	if (!value && next && is_choice(option, next))
		return NULL;
	if (means_on(value))
		return "always";
	return means_off(value) ? "never" : value;
}

// Takes the option at `*at`, and steps to its value if that is the next word.
static struct mp_error *take_option(struct mp_arguments *arguments, const char *const *words, size_t count, size_t *at)
{
	const char *word = words[*at], *start = word + (word[1] == '-' ? 2 : 1);
	struct mp_str name = {start, strcspn(start, "=")};
	const char *value = start[name.size] ? start + name.size + 1 : NULL;
	if (name.size > 1 && mp_is_digit(start[1])) { // as in -j4
		name.size = 1;
		value = start + 1;
	}

	void *field;
	const struct mp_option *option = find_option(arguments, name, &field);
	if (!option)
		return unknown_option(arguments, word, name);
	if (option->is_also_flag)
		value = flag_as_choice(option, value, *at + 1 < count ? words[*at + 1] : NULL);
	if (!value && option->type != MP_OPTION_FLAG) {
		++*at;
		if (*at == count || (takes_path(option) && is_known_option(arguments, words[*at])))
			return mp_refuse("%s needs a value: %s", word, option->value);
		value = words[*at];
	}
	if (value && !value[0] && takes_path(option))
		return mp_refuse("the path after %s is empty; is a shell variable unset?", word);
	MP_TRY(MP_PUSH(&arguments->given, option));
	return set_field(option, value, field);
}

struct mp_error *mp_parse_arguments(struct mp_arguments *arguments, const char *const *words, size_t count)
{
	bool only_operands = false;
	for (size_t at = 0; at < count; at++) {
		const char *word = words[at];
		if (!word[0])
			return mp_refuse("an argument is empty; is a shell variable unset?");
		if (only_operands || word[0] != '-' || !word[1])
			MP_TRY(MP_PUSH(&arguments->operands, word));
		else if (strcmp(word, "--") == 0)
			only_operands = true;
		else
			MP_TRY(take_option(arguments, words, count, &at));
	}
	return NULL;
}

bool mp_option_given(const struct mp_arguments *arguments, const char *name)
{
	MP_EACH(option, &arguments->given)
		if (mp_str_is(main_name(*option), name))
			return true;
	return false;
}

void mp_arguments_deinit(struct mp_arguments *arguments)
{
	MP_EACH(target, &arguments->targets)
		MP_EACH_OPTION(option, target->group)
			if (option->type == MP_OPTION_LIST)
				MP_VEC_FREE((mp_text_list *)((char *)target->fields + option->offset));
	MP_VEC_FREE(&arguments->targets);
	MP_VEC_FREE(&arguments->operands);
	MP_VEC_FREE(&arguments->given);
}
