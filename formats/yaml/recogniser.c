#include "formats/yaml/recogniser.h"

#include "model/limits.h"

static inline struct mp_yaml_level *innermost(struct mp_yaml_recogniser *recogniser)
{
	return &recogniser->levels[recogniser->depth - 1];
}

static inline struct mp_yaml_event *add_event(struct mp_yaml_recogniser *recogniser, enum mp_yaml_kind kind,
											  uint64_t line)
{
	struct mp_yaml_event *event = &recogniser->events[recogniser->event_count++];
	*event = (struct mp_yaml_event){kind, .line = line};
	return event;
}

bool mp_yaml_end_value(struct mp_yaml_recogniser *recogniser, struct mp_yaml_cursor at)
{
	struct mp_yaml_cursor next = at;
	mp_yaml_skip_blanks(&next);
	if (!mp_yaml_ends_value(&next, at.line, innermost(recogniser)->column))
		return false;
	recogniser->at = at;
	recogniser->next = next;
	return true;
}

// A list directly in a list can only be a call site as LLVM 20 writes it.
void mp_yaml_open_level(struct mp_yaml_recogniser *recogniser, const struct mp_yaml_event *start, int column)
{
	const struct mp_yaml_level *outer = recogniser->depth ? innermost(recogniser) : NULL;
	bool is_list = start->kind == MP_YAML_LIST;
	enum mp_yaml_content content = !is_list || !outer ? MP_YAML_OTHER
								   : outer->is_list   ? MP_YAML_FRAMES
													  : outer->content;
	recogniser->levels[recogniser->depth++] = (struct mp_yaml_level){
		is_list, start->anchor.size || (outer && outer->is_anchored), column, content, start->line};
}

// While a thread has found more ahead, only one site is read here, so as not to run past those.
static const struct mp_yaml_shortcut *find_shortcut(struct mp_yaml_recogniser *recogniser,
													struct mp_yaml_premise premise)
{
	const struct mp_yaml_chunk *chunk = recogniser->chunk;
	const struct mp_yaml_shortcuts *ahead = &chunk->shortcuts;
	const char *stop = chunk->text.data + MP_MIN(chunk->cut, chunk->text.size);
	for (; recogniser->shortcuts_passed < ahead->list.count; recogniser->shortcuts_passed++) {
		const struct mp_yaml_shortcut *found = &ahead->list.items[recogniser->shortcuts_passed];
		if (found->premise.start > premise.start) {
			stop = premise.content == MP_YAML_FRAMES ? stop : premise.start;
			break;
		}
		if (mp_yaml_same_premise(&found->premise, &premise))
			return found;
	}
	if (mp_yaml_same_premise(&ahead->refused, &premise) || mp_yaml_same_premise(&recogniser->own.refused, &premise))
		return NULL;
	recogniser->own.spellings = ahead->spellings;
	mp_yaml_shortcuts_reset(&recogniser->own, ahead->end);
	if (!recogniser->error)
		recogniser->error = mp_yaml_try_shortcut(&recogniser->own, premise, stop);
	return recogniser->own.list.count ? recogniser->own.list.items : NULL;
}

// Near the limit of a stack, each frame needs its own line for the message.
static bool take_shortcut(struct mp_yaml_recogniser *recogniser, const struct mp_yaml_cursor *cursor)
{
	struct mp_yaml_level *level = innermost(recogniser);
	if (level->is_list == (level->content == MP_YAML_COUNTERS) || level->is_anchored ||
		(level->content == MP_YAML_FRAMES && level->items > MP_MAX_STACK_DEPTH - MP_YAML_MOST_FRAMES_IN_RUN))
		return false;
	const struct mp_yaml_shortcut *shortcut = find_shortcut(
		recogniser, (struct mp_yaml_premise){cursor->at, mp_yaml_mapping_column(cursor),
											 level->is_list ? level->column : MP_YAML_IN_FLOW, level->content});
	if (!shortcut)
		return false;
	const char *end = cursor->at + shortcut->size;
	if (!mp_yaml_end_value(recogniser, (struct mp_yaml_cursor){end, end, cursor->line + shortcut->line_ends}))
		return false;
	level->items += level->content == MP_YAML_FRAMES ? shortcut->end.frames - shortcut->first.frames - 1 : 0;
	add_event(recogniser, MP_YAML_SHORTCUT, cursor->line)->shortcut = shortcut;
	return true;
}

// After & or *.
static bool take_anchor_name(struct mp_yaml_cursor *cursor, struct mp_str *name)
{
	name->data = ++cursor->at;
	while (mp_is_letter(*cursor->at) || mp_is_digit(*cursor->at) || *cursor->at == '_')
		cursor->at++;
	name->size = (size_t)(cursor->at - name->data);
	return name->size;
}

static bool take_node(struct mp_yaml_recogniser *recogniser, struct mp_yaml_cursor *cursor);

static bool take_pair(struct mp_yaml_recogniser *recogniser, struct mp_yaml_cursor *cursor)
{
	struct mp_yaml_level *level = innermost(recogniser);
	struct mp_yaml_scalar key;
	if (!mp_yaml_take_key(cursor, level->column == MP_YAML_IN_FLOW, &key))
		return false;
	struct mp_yaml_event *event = add_event(recogniser, MP_YAML_SCALAR, cursor->line);
	event->text = key.text;
	event->is_implicit = key.is_plain;
	level->content = mp_yaml_content_of(key.text);
	return take_node(recogniser, cursor);
}

// From a key or a dash, or in brackets from the opening one or a comma.
static bool take_entry(struct mp_yaml_recogniser *recogniser, struct mp_yaml_cursor *cursor)
{
	struct mp_yaml_level *level = innermost(recogniser);
	if (level->is_list || level->column == MP_YAML_IN_FLOW)
		cursor->at++;
	if (level->is_list) {
		level->items++;
		return take_node(recogniser, cursor);
	}
	if (level->column == MP_YAML_IN_FLOW)
		mp_yaml_skip_blanks(cursor);
	return take_pair(recogniser, cursor);
}

static bool take_closing_bracket(struct mp_yaml_recogniser *recogniser, struct mp_yaml_cursor cursor)
{
	if (*cursor.at++ != (innermost(recogniser)->is_list ? ']' : '}') || recogniser->depth == 1)
		return false;
	recogniser->depth--;
	add_event(recogniser, MP_YAML_END, cursor.line);
	return mp_yaml_end_value(recogniser, cursor);
}

static bool take_collection(struct mp_yaml_recogniser *recogniser, struct mp_yaml_cursor *cursor,
							const struct mp_yaml_event *start, int column)
{
	if (recogniser->depth == MP_YAML_MOST_LEVELS || column > MP_YAML_LAST_COLUMN)
		return false;
	mp_yaml_open_level(recogniser, start, column);
	innermost(recogniser)->line = cursor->line;
	if (column == MP_YAML_IN_FLOW) {
		struct mp_yaml_cursor inside = {cursor->at + 1, cursor->line_start, cursor->line};
		mp_yaml_skip_blanks(&inside);
		if (*inside.at == ']' || *inside.at == '}')
			return take_closing_bracket(recogniser, inside);
	}
	return take_entry(recogniser, cursor);
}

// Only this is taken for the end of a block collection. Anything else may be a mistake, or a dash in disguise.
static inline bool sees_entry(struct mp_yaml_cursor cursor)
{
	struct mp_yaml_scalar key;
	return mp_yaml_sees_dash(&cursor) || mp_yaml_take_key(&cursor, false, &key);
}

// Whether a token on a later line belongs to the value. A list need not be indented under its key.
static inline bool is_within(const struct mp_yaml_level *level, const struct mp_yaml_cursor *cursor)
{
	int column = mp_yaml_column(cursor);
	return level->column == MP_YAML_IN_FLOW || column > level->column ||
		   (column == level->column && !level->is_list && mp_yaml_sees_dash(cursor));
}

// What follows any anchor. `event` has the line and the anchor.
static bool take_content(struct mp_yaml_recogniser *recogniser, struct mp_yaml_cursor *cursor,
						 struct mp_yaml_event *event, bool may_be_block)
{
	struct mp_yaml_cursor end = *cursor;
	struct mp_yaml_scalar scalar;
	bool is_flow = *cursor->at == '[' || *cursor->at == '{';
	bool is_list = *cursor->at == '[' || (may_be_block && mp_yaml_sees_dash(cursor));
	if (is_flow || is_list || (may_be_block && mp_yaml_take_key(&end, false, &scalar))) {
		event->kind = is_list ? MP_YAML_LIST : MP_YAML_MAPPING;
		return take_collection(recogniser, cursor, event, is_flow ? MP_YAML_IN_FLOW : mp_yaml_column(cursor));
	}
	if (*cursor->at == '*') {
		event->kind = MP_YAML_ALIAS;
		return !event->anchor.size && take_anchor_name(&end, &event->anchor) && mp_yaml_end_value(recogniser, end);
	}
	if (!mp_yaml_take_scalar(&end, &scalar))
		return false;
	event->text = scalar.text;
	event->is_implicit = scalar.is_plain;
	return mp_yaml_end_value(recogniser, end);
}

// From just after a colon, a dash, a bracket or a comma.
static bool take_node(struct mp_yaml_recogniser *recogniser, struct mp_yaml_cursor *cursor)
{
	const struct mp_yaml_level *level = innermost(recogniser);
	const struct mp_yaml_cursor before = *cursor;
	mp_yaml_skip_blanks(cursor);
	bool starts_line = cursor->line > before.line;
	if (starts_line && !is_within(level, cursor)) {
		add_event(recogniser, MP_YAML_SCALAR, before.line)->is_implicit = true;
		return sees_entry(*cursor) && mp_yaml_end_value(recogniser, before);
	}
	bool is_in_block = level->column != MP_YAML_IN_FLOW, may_be_block = is_in_block && (starts_line || level->is_list);
	if (level->content && (*cursor->at == '{' || (may_be_block && *cursor->at != '*')) &&
		take_shortcut(recogniser, cursor))
		return true;

	struct mp_yaml_event *event = add_event(recogniser, MP_YAML_SCALAR, cursor->line);
	if (*cursor->at == '&') {
		if (!take_anchor_name(cursor, &event->anchor) || !mp_yaml_is_blank(*cursor->at))
			return false;
		mp_yaml_skip_blanks(cursor);
		starts_line = cursor->line > event->line;
		if (starts_line && !is_within(level, cursor))
			return false;
		may_be_block = is_in_block && starts_line; // on the same line as a key, the anchor is the key's
	}
	return take_content(recogniser, cursor, event, may_be_block);
}

static bool take_entry_or_end(struct mp_yaml_recogniser *recogniser)
{
	const struct mp_yaml_level *level = innermost(recogniser);
	struct mp_yaml_cursor cursor = recogniser->next;
	if (level->column == MP_YAML_IN_FLOW)
		return *cursor.at == ',' ? take_entry(recogniser, &cursor) : take_closing_bracket(recogniser, cursor);
	int column = mp_yaml_column(&cursor);
	if (column == level->column && (!level->is_list || mp_yaml_sees_dash(&cursor)))
		return take_entry(recogniser, &cursor);
	if (recogniser->depth == 1 || column > level[-1].column || !sees_entry(cursor))
		return false;
	recogniser->depth--;
	add_event(recogniser, MP_YAML_END, cursor.line);
	return true;
}

struct mp_error *mp_yaml_take_step(struct mp_yaml_recogniser *recogniser)
{
	size_t depth = recogniser->depth;
	recogniser->event_count = 0;
	if (!take_entry_or_end(recogniser)) {
		recogniser->depth = depth;
		recogniser->event_count = 0;
	}
	struct mp_error *error = recogniser->error;
	recogniser->error = NULL;
	return error;
}
