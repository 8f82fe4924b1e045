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

// Sets `start` if the spelling is known, and otherwise appends a newcomer. NULL if this is no frame.
__attribute__((noinline)) static const struct mp_yaml_spelling *
look_up(struct mp_yaml_shortcuts *shortcuts, const char *text, int column, size_t place, uint32_t *start)
{
	struct mp_str guess = guess_spelling(text, shortcuts->end, column);
	uint32_t hash = (uint32_t)mp_hash_bytes(guess.data, guess.size);
	*start = mp_yaml_spellings_find(shortcuts->spellings, hash, column, guess);
	if (*start)
		return mp_yaml_spelling_at(shortcuts->spellings, *start);
	struct mp_yaml_newcomer new = {(uint32_t)place, .text = text, .spelling = {hash, .column = column}};
	if (!parse_frame(&new))
		return NULL;
	new.is_worth_keeping = new.spelling.size == guess.size;
	if (!succeeds(shortcuts, MP_PUSH(&shortcuts->newcomers, new)))
		return NULL;
	return &shortcuts->newcomers.items[shortcuts->newcomers.count - 1].spelling;
}

// What lay between the last two frames, with the first byte of the second. All zeros matches nothing.
struct gap {
	uint64_t words[2], masks[2];
	size_t size; // without that byte
	uint64_t line_ends;
	int column; // of the second frame
};

static inline struct gap gap_between(const char *end, uint64_t last_line, const struct mp_yaml_cursor *next)
{
	enum { BYTES = sizeof(uint64_t[2]) };
	static const uint8_t ones[2 * BYTES] = {[0 ... BYTES - 1] = 0xff};
	size_t size = (size_t)(next->at - end);
	if (size >= BYTES)
		return (struct gap){0};
	const uint8_t *mask = ones + BYTES - (size + 1);
	return (struct gap){{mp_load_u64(end), mp_load_u64(end + 8)},
						{mp_load_u64(mask), mp_load_u64(mask + 8)},
						size,
						next->line - last_line,
						mp_yaml_mapping_column(next)};
}

static inline bool sees_gap(const char *at, const struct gap *gap)
{
	return gap->size && !(((mp_load_u64(at) ^ gap->words[0]) & gap->masks[0]) |
						  ((mp_load_u64(at + 8) ^ gap->words[1]) & gap->masks[1]));
}

// Most frames have the same caller as last time, and the same gap before them, so those are tried first.
__attribute__((flatten)) bool mp_yaml_take_frames(struct mp_yaml_shortcuts *shortcuts, struct mp_yaml_cursor *shared,
												  int list_column, const char *stop)
{
	const size_t first = shortcuts->frames.count;
	size_t count = first;
	if (!succeeds(shortcuts, MP_RESERVE(&shortcuts->frames, first + MP_YAML_MOST_FRAMES_IN_RUN)))
		return false;
	uint32_t *callers = shortcuts->spellings->callers + (size_t)shortcuts->thread * MP_YAML_CALLERS;
	uint32_t *likely = &callers[0];         // which stands for the start of a run
	struct mp_yaml_cursor cursor = *shared; // a copy stays in registers
	struct gap gap = {0};
	for (int column = mp_yaml_mapping_column(&cursor);;) {
		const struct mp_yaml_spelling *spelling = mp_yaml_spelling_at(shortcuts->spellings, *likely);
		struct mp_str rest = {cursor.at, (size_t)(shortcuts->end - cursor.at)};
		if (!*likely || !mp_yaml_starts_with_spelling(rest, column, spelling))
			spelling = look_up(shortcuts, cursor.at, column, count, likely);
		if (!spelling)
			break;
		const char *end = cursor.at += spelling->size;
		uint64_t last_line = cursor.line += spelling->line_ends;
		bool has_same_gap = sees_gap(end, &gap);
		if (!has_same_gap)
			mp_yaml_skip_blanks(&cursor);
		if (!has_same_gap && !mp_yaml_ends_value(&cursor, last_line, list_column)) {
			shortcuts->newcomers.count -= !*likely; // if it was one
			break;
		}
		shortcuts->frames.items[count++] = spelling->frame;
		likely = &callers[(spelling->frame + 1) % MP_YAML_CALLERS];
		shared->at = end;
		shared->line = last_line;
		if (count - first == MP_YAML_MOST_FRAMES_IN_RUN || end >= stop ||
			(!has_same_gap && !enter_next_mapping(&cursor, list_column)))
			break;
		if (has_same_gap)
			cursor = (struct mp_yaml_cursor){end + gap.size, end, last_line + gap.line_ends};
		else
			gap = gap_between(end, last_line, &cursor);
		column = has_same_gap ? gap.column : mp_yaml_mapping_column(&cursor);
	}
	shortcuts->frames.count = count;
	shortcuts->events += (uint32_t)(count - first) * (COLLECTION_EVENTS + FRAME_KEYS * PAIR_EVENTS);
	return count > first;
}
