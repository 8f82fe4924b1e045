#include "cli/arguments.h"

#include "base/strings.h"

#include <errno.h>
#include <unistd.h>

static bool is_among(const char *all, struct mp_str name)
{
	for (struct mp_str names = mp_str(all); names.size;)
		if (mp_str_equal(mp_str_split(&names, ' '), name))
			return true;
	return false;
}

static const struct mp_option *find_option(const mp_option_targets *targets, struct mp_str name, void **field)
{
	MP_EACH(target, targets) {
		MP_EACH_OPTION(option, target->group) {
			if (is_among(option->names, name)) {
				*field = (char *)target->fields + option->offset;
				return option;
			}
		}
	}
	return NULL;
}

static struct mp_error *offer_names(struct mp_nearest *nearest, struct mp_strings *names,
									const mp_option_targets *targets)
{
	MP_EACH(target, targets) {
		MP_EACH_OPTION(option, target->group) {
			for (struct mp_str rest = mp_str(option->names); rest.size;) {
				mp_string_id id;
				MP_TRY(mp_strings_add(names, mp_str_split(&rest, ' '), &id));
				struct mp_str offered = mp_strings_get(names, id);
				if (offered.size > 1) // any short word is near to some letter
					mp_nearest_offer(nearest, offered.data);
			}
		}
	}
	return NULL;
}

static struct mp_error *unknown_option(const struct mp_arguments *arguments, struct mp_word word, struct mp_str name)
{
	for (const struct mp_foreign_option *foreign = arguments->foreign; foreign && foreign->names; foreign++)
		if (is_among(foreign->names, name))
			return mp_refuse("--%.*s is not supported; %s", MP_SHOW(name), foreign->remedy);
	MP_AUTO(mp_strings) names = {0};
	struct mp_nearest nearest = {name};
	MP_TRY(offer_names(&nearest, &names, &arguments->targets));
	if (word.place.path)
		MP_TRY(offer_names(&nearest, &names, &arguments->shared));
	if (nearest.best)
		return mp_refuse("unknown option '%s'; did you mean --%s?", word.text, nearest.best);
	return mp_refuse("unknown option '%s'; --help lists the options", word.text);
}

static bool takes_path(const struct mp_option *option)
{
	struct mp_str value = mp_str(option->value);
	return mp_str_is(value, "FILE") || mp_str_is(value, "PATH") || mp_str_is(value, "DIR");
}

static bool is_known_option(const struct mp_arguments *arguments, const char *word)
{
	const char *start = word + strspn(word, "-");
	struct mp_str name = {start, strcspn(start, "=")};
	void *field;
	return start != word &&
		   (find_option(&arguments->targets, name, &field) || find_option(&arguments->shared, name, &field));
}

// Takes the option at `*at`, and steps to its value if that is the next word.
static struct mp_error *take_option(struct mp_arguments *arguments, const struct mp_word *words, size_t count,
									size_t *at)
{
	const char *word = words[*at].text, *start = word + (word[1] == '-' ? 2 : 1);
	const char *next = *at + 1 < count ? words[*at + 1].text : NULL;
	struct mp_str name = {start, strcspn(start, "=")};
	const char *value = start[name.size] ? start + name.size + 1 : NULL;
	if (name.size > 1 && mp_is_digit(start[1])) { // as in -j4
		name.size = 1;
		value = start + 1;
	}

	void *field;
	const struct mp_option *option = find_option(&arguments->targets, name, &field);
	if (option)
		MP_TRY(MP_PUSH(&arguments->given, option));
	else if (words[*at].place.path)
		option = find_option(&arguments->shared, name, &field);
	if (!option)
		return unknown_option(arguments, words[*at], name);
	if (option->is_also_flag)
		value = mp_flag_as_choice(option, value, next);
	if (!value && option->type != MP_OPTION_FLAG) {
		// In a file, a line that lost its value would otherwise take the next line's option, and with it a gate.
		bool next_may_be_option = takes_path(option) || words[*at].place.path;
		if (!next || (next_may_be_option && is_known_option(arguments, next)))
			return mp_refuse("%s needs a value: %s", word, option->value);
		value = next;
		++*at;
	}
	if (value && !value[0] && takes_path(option))
		return mp_refuse("the path after %s is empty; is a shell variable unset?", word);
	return mp_set_option(option, value, field);
}

static struct mp_error *take_operand(struct mp_arguments *arguments, const char *word)
{
	if (word[0] == '@' && word[1] && access(word, F_OK) != 0)
		return mp_fail_errno(word + 1, "open", errno);
	return MP_PUSH(&arguments->operands, word);
}

struct mp_error *mp_parse_arguments(struct mp_arguments *arguments, const struct mp_word *words, size_t count)
{
	bool only_operands = false;
	for (size_t at = 0; at < count; at++) {
		struct mp_word word = words[at];
		if (!word.text[0])
			return mp_fail_as(MP_BAD_REQUEST, word.place, "an argument is empty; is a shell variable unset?");
		if (only_operands || word.text[0] != '-' || !word.text[1])
			MP_TRY(take_operand(arguments, word.text));
		else if (strcmp(word.text, "--") == 0)
			only_operands = true;
		else
			MP_TRY(mp_error_locate(take_option(arguments, words, count, &at), word.place));
	}
	return NULL;
}

bool mp_option_given(const struct mp_arguments *arguments, const char *name)
{
	MP_EACH(option, &arguments->given)
		if (mp_str_is(mp_option_name(*option), name))
			return true;
	return false;
}

static void free_targets(mp_option_targets *targets)
{
	MP_EACH(target, targets)
		MP_EACH_OPTION(option, target->group)
			if (option->type == MP_OPTION_LIST)
				MP_VEC_FREE((mp_text_list *)((char *)target->fields + option->offset));
	MP_VEC_FREE(targets);
}

void mp_arguments_deinit(struct mp_arguments *arguments)
{
	free_targets(&arguments->targets);
	free_targets(&arguments->shared);
	MP_VEC_FREE(&arguments->operands);
	MP_VEC_FREE(&arguments->given);
}
