// Whatever would get an error or a warning is no shortcut, so the shapes word every message.
#include "formats/yaml/shortcuts.h"

#include "base/hash.h"
#include "formats/yaml/scalars.h"

enum progress { NOT_MINE, MORE_KEYS, ENDED };
enum frame_key { FUNCTION, LINE_OFFSET, COLUMN, IS_INLINE_FRAME, FRAME_KEYS };

static inline void enter_mapping(struct mp_yaml_cursor *cursor, int column)
{
	if (column == MP_YAML_IN_FLOW) {
		cursor->at++;
		mp_yaml_skip_blanks(cursor);
	}
}

// From a colon to the next key, or to the end of the mapping.
static inline enum progress take_value(struct mp_yaml_cursor *cursor, int column, struct mp_yaml_scalar *value)
{
	mp_yaml_skip_blanks(cursor);
	if ((column != MP_YAML_IN_FLOW && mp_yaml_column(cursor) <= column) || !mp_yaml_take_scalar(cursor, value))
		return NOT_MINE;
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

static inline enum frame_key frame_key_of(struct mp_str key)
{
	return mp_str_is(key, "Function")        ? FUNCTION
		   : mp_str_is(key, "LineOffset")    ? LINE_OFFSET
		   : mp_str_is(key, "Column")        ? COLUMN
		   : mp_str_is(key, "IsInlineFrame") ? IS_INLINE_FRAME
											 : FRAME_KEYS;
}

static bool parse_frame_value(struct mp_yaml_new_frame *new, enum frame_key key, struct mp_str text)
{
	if (key == IS_INLINE_FRAME)
		return mp_yaml_parse_bool(text, &new->frame.is_inline);
	if (key == FUNCTION && mp_yaml_starts_like_number(text))
		return parse_number(text, UINT64_MAX, &new->frame.function);
	if (key == FUNCTION) {
		new->name = text;
		return !mp_yaml_spells_null(text) && !mp_yaml_looks_demangled(text);
	}
	uint64_t number;
	if (!parse_number(text, UINT32_MAX, &number))
		return false;
	*(key == COLUMN ? &new->frame.column : &new->frame.line_offset) = (uint32_t)number;
	return true;
}

// Completes the spelling, whose column is set.
__attribute__((noinline)) static bool parse_frame(struct mp_yaml_new_frame *new)
{
	int column = new->spelling.column;
	struct mp_yaml_cursor cursor = {new->text, new->text - MP_MAX(column, 0)};
	unsigned keys = 0;
	enter_mapping(&cursor, column);
	for (enum progress progress = MORE_KEYS; progress == MORE_KEYS;) {
		struct mp_yaml_scalar name, value;
		enum frame_key key =
			mp_yaml_take_key(&cursor, column == MP_YAML_IN_FLOW, &name) ? frame_key_of(name.text) : FRAME_KEYS;
		if (key == FRAME_KEYS || keys & 1U << key)
			return false;
		keys |= 1U << key;
		progress = take_value(&cursor, column, &value);
		if (progress == NOT_MINE || !parse_frame_value(new, key, value.text))
			return false;
	}
	new->spelling.size = (uint32_t)(cursor.at - new->text);
	new->spelling.line_ends = (uint32_t)cursor.line;
	return keys == (1U << FRAME_KEYS) - 1;
}

// Up to where a frame usually ends: its brace, or its fourth line end. A wrong guess costs only time.
static inline uint32_t hash_spelling(struct mp_str text, int column)
{
	enum { LONGEST = 1024 };
	const char *end = text.data, *limit = text.data + MP_MIN(text.size, LONGEST);
	for (unsigned left = column == MP_YAML_IN_FLOW ? 1 : FRAME_KEYS; left && end < limit; left--) {
		end = memchr(end, column == MP_YAML_IN_FLOW ? '}' : '\n', (size_t)(limit - end));
		end = end ? end + 1 : limit;
	}
	return (uint32_t)mp_hash_bytes(text.data, (size_t)(end - text.data));
}

// From the token after an item to the start of the next item.
static inline bool enter_item(struct mp_yaml_cursor *cursor, int list_column)
{
	bool is_flow = list_column == MP_YAML_IN_FLOW;
	if (is_flow ? *cursor->at != ',' : mp_yaml_column(cursor) != list_column || !mp_yaml_sees_dash(cursor))
		return false;
	cursor->at++;
	mp_yaml_skip_blanks(cursor);
	return is_flow ? *cursor->at == '{' : mp_yaml_column(cursor) > list_column;
}

static struct mp_error *try_frames(struct mp_yaml_shortcuts *shortcuts, struct mp_yaml_shortcut *run)
{
	const struct mp_yaml_premise premise = run->premise;
	struct mp_yaml_cursor cursor = {premise.start, premise.start};
	MP_TRY(MP_RESERVE(&shortcuts->frames, shortcuts->frames.count + MP_YAML_LONGEST_RUN));
	run->first = (uint32_t)shortcuts->frames.count;
	run->first_new = (uint32_t)shortcuts->new_frames.count;
	for (int column = premise.column;; column = mp_yaml_mapping_column(&cursor)) {
		struct mp_str rest = {cursor.at, (size_t)(shortcuts->end - cursor.at)};
		uint32_t hash = hash_spelling(rest, column);
		const struct mp_yaml_spelling *known = mp_yaml_spellings_find(shortcuts->spellings, hash, column, rest);
		struct mp_yaml_new_frame new;
		if (!known) {
			new = (struct mp_yaml_new_frame){.spelling = {hash, .column = column}, cursor.at, run->count};
			if (!parse_frame(&new))
				break;
		}
		const struct mp_yaml_spelling *spelling = known ? known : &new.spelling;
		const char *end = cursor.at += spelling->size;
		uint64_t last_line = cursor.line += spelling->line_ends;
		mp_yaml_skip_blanks(&cursor);
		if (!mp_yaml_ends_value(&cursor, last_line, premise.list_column))
			break;
		if (!known)
			MP_TRY(MP_PUSH(&shortcuts->new_frames, new));
		shortcuts->frames.items[run->first + run->count++] = spelling->frame;
		run->size = (uint32_t)(end - premise.start);
		run->line_ends = (uint32_t)last_line;
		if (run->count == MP_YAML_LONGEST_RUN || !enter_item(&cursor, premise.list_column))
			break;
	}
	shortcuts->frames.count += run->count;
	run->new_count = (uint32_t)shortcuts->new_frames.count - run->first_new;
	return NULL;
}

// The blocks of a file have their keys in one order, so `guess` is nearly always right. It is mended if it is not.
static inline bool take_metric(struct mp_yaml_cursor *cursor, bool is_in_flow, uint8_t *guess)
{
	const char *name = mp_metrics[*guess].name, *start = mp_yaml_past_quote(cursor->at);
	size_t size = strlen(name);
	if (memcmp(start, name, size) == 0 && mp_yaml_take_colon(cursor, start + size, is_in_flow))
		return true;
	struct mp_yaml_scalar key;
	if (!mp_yaml_take_key(cursor, is_in_flow, &key))
		return false;
	for (uint8_t metric = 0; metric < MP_METRIC_COUNT; metric++) {
		if (mp_str_is(key.text, mp_metrics[metric].name)) {
			*guess = metric;
			return true;
		}
	}
	return false;
}

static struct mp_error *try_counters(struct mp_yaml_shortcuts *shortcuts, struct mp_yaml_shortcut *counters)
{
	const struct mp_yaml_premise premise = counters->premise;
	struct mp_yaml_cursor cursor = {premise.start, premise.start - MP_MAX(premise.column, 0)};
	struct mp_block block;
	unsigned metric = MP_METRIC_COUNT;
	enter_mapping(&cursor, premise.column);
	for (enum progress progress = MORE_KEYS; progress == MORE_KEYS;) {
		struct mp_yaml_scalar value;
		if (!take_metric(&cursor, premise.column == MP_YAML_IN_FLOW, &shortcuts->metric_after[metric]))
			return NULL;
		metric = shortcuts->metric_after[metric];
		progress = take_value(&cursor, premise.column, &value);
		if (progress == NOT_MINE || counters->schema & MP_SCHEMA_OF(metric) ||
			!parse_number(value.text, mp_metric_limit(metric), &block.value[metric]))
			return NULL;
		counters->schema |= MP_SCHEMA_OF(metric);
	}
	counters->size = (uint32_t)(cursor.at - premise.start);
	counters->line_ends = (uint32_t)cursor.line;
	counters->first = (uint32_t)shortcuts->counters.count;
	MP_EACH_METRIC(read, counters->schema)
		MP_TRY(MP_PUSH(&shortcuts->counters, block.value[read]));
	counters->count = (uint32_t)shortcuts->counters.count - counters->first;
	return NULL;
}

struct mp_error *mp_yaml_try_shortcut(struct mp_yaml_shortcuts *shortcuts, struct mp_yaml_premise premise)
{
	struct mp_yaml_shortcut shortcut = {premise, shortcuts};
	MP_TRY(premise.is_frames ? try_frames(shortcuts, &shortcut) : try_counters(shortcuts, &shortcut));
	return shortcut.count ? MP_PUSH(&shortcuts->list, shortcut) : NULL;
}

static inline bool sees_frame(struct mp_yaml_cursor cursor, int column)
{
	struct mp_yaml_scalar key;
	enter_mapping(&cursor, column);
	return mp_yaml_take_key(&cursor, true, &key) && frame_key_of(key.text) != FRAME_KEYS;
}

// Steps over one token, and tells whether a shortcut may follow it.
static inline bool find_premise(struct mp_yaml_cursor *cursor, struct mp_yaml_premise *premise)
{
	struct mp_yaml_scalar word;
	bool is_dash = mp_yaml_sees_dash(cursor), is_counters = false;
	*premise = (struct mp_yaml_premise){.list_column = is_dash ? mp_yaml_column(cursor) : MP_YAML_IN_FLOW,
										.is_frames = is_dash || *cursor->at == '[' || *cursor->at == ','};
	if (mp_yaml_take_key(cursor, true, &word))
		is_counters = mp_str_is(word.text, "MemInfoBlock");
	else if (mp_yaml_is_plain_byte[(uint8_t)*cursor->at++])
		while (mp_yaml_is_plain_byte[(uint8_t)*cursor->at])
			cursor->at++;
	mp_yaml_skip_blanks(cursor);
	premise->start = cursor->at;
	premise->column = mp_yaml_mapping_column(cursor);
	if (premise->is_frames)
		return (is_dash || premise->column == MP_YAML_IN_FLOW) && sees_frame(*cursor, premise->column);
	return is_counters;
}

struct mp_error *mp_yaml_find_shortcuts(struct mp_yaml_shortcuts *shortcuts, struct mp_str text)
{
	for (struct mp_yaml_cursor cursor = {text.data, text.data}; cursor.at < text.data + text.size;) {
		struct mp_yaml_premise premise;
		size_t count = shortcuts->list.count;
		if (find_premise(&cursor, &premise))
			MP_TRY(mp_yaml_try_shortcut(shortcuts, premise));
		if (shortcuts->list.count > count) {
			cursor.at += shortcuts->list.items[count].size;
			mp_yaml_skip_blanks(&cursor);
		}
	}
	return NULL;
}

struct mp_error *mp_yaml_take_shortcut(struct mp_yaml_builder *builder, const struct mp_yaml_shortcut *shortcut)
{
	const struct mp_yaml_shortcuts *owner = shortcut->owner;
	struct mp_yaml_site *site = &builder->site;
	if (!shortcut->premise.is_frames) {
		const uint64_t *counter = &owner->counters.items[shortcut->first];
		MP_EACH_METRIC(metric, shortcut->schema)
			site->block.value[metric] = *counter++;
		site->schema |= shortcut->schema;
		return NULL;
	}
	size_t before = site->frames.count;
	MP_TRY(MP_APPEND(&site->frames, &owner->frames.items[shortcut->first], shortcut->count));
	for (uint32_t i = 0; i < shortcut->new_count; i++) {
		struct mp_yaml_new_frame new = owner->new_frames.items[shortcut->first_new + i];
		if (new.name.size)
			MP_TRY(mp_yaml_name_function(builder, new.name, &new.frame.function));
		MP_TRY(mp_add_frame(&builder->profile->stacks, &new.frame, &new.spelling.frame));
		site->frames.items[before + new.number] = new.spelling.frame;
		mp_yaml_spellings_add(owner->spellings, &new.spelling, new.text);
	}
	return NULL;
}

void mp_yaml_shortcuts_reset(struct mp_yaml_shortcuts *shortcuts, const char *end)
{
	shortcuts->end = end;
	shortcuts->list.count = shortcuts->frames.count = shortcuts->new_frames.count = shortcuts->counters.count = 0;
}

void mp_yaml_shortcuts_deinit(struct mp_yaml_shortcuts *shortcuts)
{
	MP_VEC_FREE(&shortcuts->list);
	MP_VEC_FREE(&shortcuts->frames);
	MP_VEC_FREE(&shortcuts->new_frames);
	MP_VEC_FREE(&shortcuts->counters);
}
