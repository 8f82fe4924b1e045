// Reads frames for a shortcut. One whose spelling is known is only compared.
#include "base/hash.h"
#include "formats/yaml/pairs.h"

enum frame_key { FUNCTION, LINE_OFFSET, COLUMN, IS_INLINE_FRAME, FRAME_KEYS };

static inline enum frame_key frame_key_of(struct mp_str key)
{
	return mp_str_is(key, "Function")        ? FUNCTION
		   : mp_str_is(key, "LineOffset")    ? LINE_OFFSET
		   : mp_str_is(key, "Column")        ? COLUMN
		   : mp_str_is(key, "IsInlineFrame") ? IS_INLINE_FRAME
											 : FRAME_KEYS;
}

static bool parse_frame_value(struct mp_yaml_newcomer *new, enum frame_key key, struct mp_str text)
{
	if (key == IS_INLINE_FRAME)
		return mp_yaml_parse_bool(text, &new->frame.is_inline);
	if (key == FUNCTION)
		return parse_function(text, &new->frame.function, &new->name);
	uint64_t number;
	if (!parse_number(text, UINT32_MAX, &number))
		return false;
	*(key == COLUMN ? &new->frame.column : &new->frame.line_offset) = (uint32_t)number;
	return true;
}

// Completes the spelling, whose column is set.
static bool parse_frame(struct mp_yaml_newcomer *new)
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

// Up to where a frame usually ends: its brace, or the end of its fourth line. A wrong guess costs only time.
static inline struct mp_str guess_spelling(const char *start, const char *limit, int column)
{
	enum { LONGEST = 1024 };
	limit = start + MP_MIN(limit - start, LONGEST);
	const char *end = start;
	for (unsigned left = column == MP_YAML_IN_FLOW ? 1 : FRAME_KEYS; left; left--) {
		end = memchr(end, column == MP_YAML_IN_FLOW ? '}' : '\n', (size_t)(limit - end));
		if (!end)
			return (struct mp_str){start, 0};
		end++;
	}
	if (column != MP_YAML_IN_FLOW)
		end -= 1 + (end[-2] == '\r');
	return (struct mp_str){start, (size_t)(end - start)};
}

// NULL if this is no frame.
__attribute__((noinline)) static const struct mp_yaml_spelling *
add_newcomer(struct mp_yaml_shortcuts *shortcuts, struct mp_str guess, uint32_t hash, int column, size_t place)
{
	struct mp_yaml_newcomer new = {(uint32_t)place, .text = guess.data, .spelling = {hash, .column = column}};
	if (!parse_frame(&new))
		return NULL;
	new.is_worth_keeping = new.spelling.size == guess.size;
	if (!succeeds(shortcuts, MP_PUSH(&shortcuts->newcomers, new)))
		return NULL;
	return &shortcuts->newcomers.items[shortcuts->newcomers.count - 1].spelling;
}

__attribute__((flatten)) bool mp_yaml_take_frames(struct mp_yaml_shortcuts *shortcuts, struct mp_yaml_cursor *shared,
												  int list_column, const char *stop)
{
	const size_t first = shortcuts->frames.count;
	size_t count = first;
	if (!succeeds(shortcuts, MP_RESERVE(&shortcuts->frames, first + MP_YAML_MOST_FRAMES_IN_RUN)))
		return false;
	struct mp_yaml_cursor cursor = *shared; // a copy stays in registers
	do {
		int column = mp_yaml_mapping_column(&cursor);
		struct mp_str guess = guess_spelling(cursor.at, shortcuts->end, column);
		uint32_t hash = (uint32_t)mp_hash_bytes(guess.data, guess.size);
		const struct mp_yaml_spelling *spelling = mp_yaml_spellings_find(shortcuts->spellings, hash, column, guess);
		bool is_new = !spelling;
		if (MP_UNLIKELY(is_new) && !(spelling = add_newcomer(shortcuts, guess, hash, column, count)))
			break;
		const char *end = cursor.at += spelling->size;
		uint64_t last_line = cursor.line += spelling->line_ends;
		mp_yaml_skip_blanks(&cursor);
		if (!mp_yaml_ends_value(&cursor, last_line, list_column)) {
			shortcuts->newcomers.count -= is_new;
			break;
		}
		shortcuts->frames.items[count++] = spelling->frame;
		shared->at = end;
		shared->line = last_line;
	} while (count - first < MP_YAML_MOST_FRAMES_IN_RUN && shared->at < stop &&
			 enter_next_mapping(&cursor, list_column));
	shortcuts->frames.count = count;
	shortcuts->events += (uint32_t)(count - first) * (COLLECTION_EVENTS + FRAME_KEYS * PAIR_EVENTS);
	return count > first;
}
