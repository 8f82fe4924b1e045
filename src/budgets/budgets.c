#include "budgets/budgets.h"

#include "base/input.h"

#include <strings.h>

#define FORM "write a size or a share and then what it is for, as in '8MiB archive' or '15%% parse'"

struct unit {
	const char *name;
	double bytes; // 0 for a share
};

static const struct unit *find_unit(struct mp_str word)
{
	static const struct unit units[] = {{"%", 0},        {"B", 1},        {"bytes", 1},    {"KiB", 0x1p10},
										{"MiB", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40}, {"K", 0x1p10},
										{"M", 0x1p20},   {"G", 0x1p30},   {"T", 0x1p40},   {"kB", 1e3},
										{"MB", 1e6},     {"GB", 1e9},     {"TB", 1e12},    {"Ki", 0x1p10},
										{"Mi", 0x1p20},  {"Gi", 0x1p30},  {"Ti", 0x1p40}};
	for (const struct unit *unit = units; unit < units + MP_COUNT(units); unit++)
		if (strlen(unit->name) == word.size && strncasecmp(unit->name, word.data, word.size) == 0)
			return unit;
	return NULL;
}

// Text that was copied from a page has no-break spaces.
static size_t blank_at(struct mp_str text)
{
	static const char *const blanks[] = {" ", "\t", "\u00a0", "\u202f"};
	for (size_t i = 0; i < MP_COUNT(blanks); i++)
		if (mp_str_starts(text, blanks[i]))
			return strlen(blanks[i]);
	return 0;
}

static struct mp_str skip_blanks(struct mp_str text)
{
	while (blank_at(text))
		text = mp_str_after(text, blank_at(text));
	return text;
}

static struct mp_str take_word(struct mp_str *rest)
{
	struct mp_str word = {rest->data, 0};
	while (word.size < rest->size && !blank_at(mp_str_after(*rest, word.size)))
		word.size++;
	*rest = skip_blanks(mp_str_after(*rest, word.size));
	return word;
}

// A comment starts a word, since the name of a lambda has a # too.
static struct mp_str without_comment(struct mp_str line)
{
	struct mp_str rest = skip_blanks(line), kept = {rest.data, 0};
	while (rest.size && rest.data[0] != '#') {
		struct mp_str word = take_word(&rest);
		kept.size = (size_t)(word.data - kept.data) + word.size;
	}
	return kept;
}

// False if the word starts with no number.
static bool take_number(struct mp_str *word, double *number)
{
	double digits = 0, divisor = 1;
	bool has_point = false, has_digit = false;
	for (; word->size && (mp_is_digit(word->data[0]) || (word->data[0] == '.' && !has_point));
		 *word = mp_str_after(*word, 1)) {
		if (word->data[0] == '.') {
			has_point = true;
			continue;
		}
		has_digit = true;
		digits = 10 * digits + (word->data[0] - '0');
		divisor *= has_point ? 10 : 1;
	}
	*number = digits / divisor;
	return has_digit;
}

static bool is_all_letters(struct mp_str word)
{
	for (size_t i = 0; i < word.size; i++)
		if (!mp_is_letter(word.data[i]))
			return false;
	return true;
}

static struct mp_error *take_limit(struct mp_budget *budget, struct mp_str *rest, struct mp_place place)
{
	struct mp_str word = take_word(rest), suffix = word, after_next = *rest;
	if (!take_number(&suffix, &budget->limit))
		return mp_fail(place, "'%.*s' is no size; " FORM, MP_SHOW(word));
	if (mp_str_starts(suffix, ","))
		return mp_fail(place, "the comma in '%.*s' could set off decimals or thousands; write 1.5MiB or 1500KiB",
					   MP_SHOW(word));
	struct mp_str name = suffix.size ? suffix : take_word(&after_next);
	const struct unit *unit = find_unit(name);
	// A plain word between a number and more text is more likely a unit than the start of a name.
	if (!unit && (suffix.size || (after_next.size && is_all_letters(name))))
		return mp_fail(place, "'%.*s' is no unit; use B, KiB, MiB, GiB, kB, MB, GB or %%", MP_SHOW(name));
	if (!unit && mp_is_digit(rest->size ? rest->data[0] : 0) && !mp_str_starts(*rest, "0x"))
		return mp_fail(place, "two numbers follow each other; write the size without blanks, and with its unit");
	if (!unit && memchr(word.data, '.', word.size))
		return mp_fail(place, "'%.*s' has a point and no unit; add one, such as MiB", MP_SHOW(word));
	if (unit && !suffix.size)
		*rest = after_next;
	budget->has_unit = unit;
	budget->is_share = unit && unit->bytes == 0;
	budget->limit *= unit && !budget->is_share ? unit->bytes : 1;
	if (!(budget->limit <= (budget->is_share ? 100 : 0x1p64)))
		return mp_fail(place, "'%.*s' is more than any profile can have; check the number", MP_SHOW(word));
	return NULL;
}

// On a command line the same name would stand in quotes.
static struct mp_str unquoted(struct mp_str what)
{
	bool is_quoted = what.size >= 2 && strchr("\"'", what.data[0]) && what.data[what.size - 1] == what.data[0];
	return is_quoted ? mp_str_trim((struct mp_str){what.data + 1, what.size - 2}) : what;
}

static struct mp_error *add_budget(struct mp_budgets *budgets, struct mp_str text, uint64_t line)
{
	struct mp_place place = MP_LINE(budgets->path, line);
	struct mp_budget budget = {.line = line};
	if (budgets->list.count == MP_MAX_BUDGETS)
		return mp_fail_as(MP_OVER_LIMIT, place, "there are more than the limit of %d budgets; join some with file:GLOB",
						  MP_MAX_BUDGETS);
	MP_TRY(take_limit(&budget, &text, place));
	text = unquoted(text);
	if (!mp_str_trim(text).size)
		return mp_fail(place, "nothing follows the size; " FORM);
	mp_string_id id;
	MP_TRY(mp_strings_add(&budgets->strings, text, &id));
	budget.what = mp_strings_get(&budgets->strings, id).data;
	budget.is_of_total = strcasecmp(budget.what, "total") == 0;
	budget.is_of_no_frames = strcmp(budget.what, MP_NO_FRAMES) == 0;
	if (budget.is_of_total && budget.is_share)
		return mp_fail(place, "the total is always 100%%; give it a size, as in '20MiB total'");
	return MP_PUSH(&budgets->list, budget);
}

struct mp_error *mp_parse_budgets(struct mp_budgets *budgets, const char *path, struct mp_str text)
{
	budgets->path = path;
	for (uint64_t line = 1; text.size; line++) {
		struct mp_str words = without_comment(mp_str_line(&text));
		if (words.size)
			MP_TRY(add_budget(budgets, words, line));
	}
	return budgets->list.count ? NULL : mp_fail(MP_FILE(path), "it holds no budget, so it could never fail; " FORM);
}

struct mp_error *mp_read_budgets(struct mp_budgets *budgets, const char *path)
{
	MP_AUTO(mp_input) input = {0};
	MP_TRY(mp_input_open_text(&input, path));
	return mp_parse_budgets(budgets, path, input.window);
}

void mp_budgets_deinit(struct mp_budgets *budgets)
{
	MP_VEC_FREE(&budgets->list);
	mp_strings_deinit(&budgets->strings);
}
