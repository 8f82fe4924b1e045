// The moves within mappings and lists that the readers of shortcuts share. A `column` is that of a collection's keys or
// dashes, or MP_YAML_IN_FLOW. After a failure the cursor may be anywhere.
#ifndef MP_FORMATS_YAML_PAIRS_H
#define MP_FORMATS_YAML_PAIRS_H

#include "formats/yaml/scalars.h"
#include "formats/yaml/shortcuts.h"

enum progress { NOT_MINE, MORE_KEYS, ENDED };

/** The events of a mapping or a list itself, and those of a key with a scalar. */
enum { COLLECTION_EVENTS = 2, PAIR_EVENTS = 2 };

static inline void enter_mapping(struct mp_yaml_cursor *cursor, int column)
{
	if (column == MP_YAML_IN_FLOW) {
		cursor->at++;
		mp_yaml_skip_blanks(cursor);
	}
}

/** From the end of a value to the next key, or to the end of the mapping. */
static inline enum progress leave_value(struct mp_yaml_cursor *cursor, int column)
{
	struct mp_yaml_cursor next = *cursor;
	mp_yaml_skip_blanks(&next);
	if (!mp_yaml_ends_value(&next, cursor->line, column) || *next.at == ']')
		return NOT_MINE;
	if (column != MP_YAML_IN_FLOW && mp_yaml_column(&next) < column)
		return ENDED;
	*cursor = next;
	if (column == MP_YAML_IN_FLOW && *cursor->at++ == '}')
		return ENDED;
	if (column == MP_YAML_IN_FLOW)
		mp_yaml_skip_blanks(cursor);
	return MORE_KEYS;
}

/** The same from a colon, for a value that is a scalar. */
static inline enum progress take_value(struct mp_yaml_cursor *cursor, int column, struct mp_yaml_scalar *value)
{
	mp_yaml_skip_blanks(cursor);
	if ((column != MP_YAML_IN_FLOW && mp_yaml_column(cursor) <= column) || !mp_yaml_take_scalar(cursor, value))
		return NOT_MINE;
	return leave_value(cursor, column);
}

/** From a dash, a bracket or a comma to the item. */
static inline bool enter_item(struct mp_yaml_cursor *cursor, int column)
{
	cursor->at++;
	mp_yaml_skip_blanks(cursor);
	return column == MP_YAML_IN_FLOW || mp_yaml_column(cursor) > column;
}

/** On the token after an item. */
static inline bool sees_next_item(const struct mp_yaml_cursor *cursor, int column)
{
	return column == MP_YAML_IN_FLOW ? *cursor->at == ','
									 : mp_yaml_column(cursor) == column && mp_yaml_sees_dash(cursor);
}

/** From the token after an item to the next item, if that can be a mapping. */
static inline bool enter_next_mapping(struct mp_yaml_cursor *cursor, int column)
{
	return sees_next_item(cursor, column) && enter_item(cursor, column) &&
		   (column != MP_YAML_IN_FLOW || *cursor->at == '{');
}

/** False for whatever would get an error or a warning. */
static inline bool parse_number(struct mp_str text, uint64_t limit, uint64_t *value)
{
	enum { SAFE_DIGITS = 19 };
	uint64_t number = 0;
	size_t digits = 0;
	for (; digits < text.size && mp_is_digit(text.data[digits]); digits++)
		number = number * 10 + (uint64_t)(text.data[digits] - '0');
	*value = number;
	if (digits == text.size && digits <= SAFE_DIGITS && (digits == 1 || (digits && *text.data != '0')))
		return number <= limit;
	return !mp_yaml_is_bare_octal(text) && mp_yaml_parse_number(text, value) == MP_NUMBER_OK && *value <= limit;
}

/** The same. Sets either the GUID or the name. */
static inline bool parse_function(struct mp_str text, uint64_t *guid, struct mp_str *name)
{
	if (mp_yaml_starts_like_number(text))
		return parse_number(text, UINT64_MAX, guid);
	*name = text;
	return !mp_yaml_spells_null(text) && !mp_yaml_looks_demangled(text);
}

/** Keeps the first error. Returns whether there is none. */
static inline bool succeeds(struct mp_yaml_shortcuts *shortcuts, struct mp_error *error)
{
	if (MP_UNLIKELY(error && shortcuts->error))
		mp_error_destroy(error);
	else if (MP_UNLIKELY(error))
		shortcuts->error = error;
	return !error;
}

static inline struct mp_yaml_amounts amounts_of(const struct mp_yaml_shortcuts *shortcuts)
{
	return (struct mp_yaml_amounts){(uint32_t)shortcuts->parts.count, (uint32_t)shortcuts->frames.count,
									(uint32_t)shortcuts->numbers.count, (uint32_t)shortcuts->newcomers.count};
}

// Each of these goes from the start of a mapping to the end of the last one that it takes, and appends what it reads.

/** As many items as are frames, until `stop` is reached. False if there is none. */
bool mp_yaml_take_frames(struct mp_yaml_shortcuts *shortcuts, struct mp_yaml_cursor *cursor, int list_column,
						 const char *stop);
bool mp_yaml_take_counters(struct mp_yaml_shortcuts *shortcuts, struct mp_yaml_cursor *cursor, mp_schema *schema);
bool mp_yaml_take_site(struct mp_yaml_shortcuts *shortcuts, struct mp_yaml_cursor *cursor, enum mp_yaml_content list,
					   mp_schema *schema);

#endif
