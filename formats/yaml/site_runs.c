// Reads a site for a shortcut. One with a Class, an anchor or an alias is left to the shapes.
#include "formats/yaml/pairs.h"

// Up to the end of the last item, which the caller checks.
static bool take_callees(struct mp_yaml_shortcuts *shortcuts, struct mp_yaml_cursor *cursor, int list_column)
{
	for (;;) {
		struct mp_yaml_newcomer new = {(uint32_t)shortcuts->numbers.count};
		struct mp_yaml_scalar callee;
		uint64_t guid = 0;
		if (!mp_yaml_take_scalar(cursor, &callee) || !parse_function(callee.text, &guid, &new.name))
			return false;
		struct mp_error *error = MP_PUSH(&shortcuts->numbers, guid);
		if (!error && new.name.size)
			error = MP_PUSH(&shortcuts->newcomers, new);
		if (!succeeds(shortcuts, error))
			return false;
		shortcuts->events++;
		struct mp_yaml_cursor next = *cursor;
		mp_yaml_skip_blanks(&next);
		if (!mp_yaml_ends_value(&next, cursor->line, list_column))
			return false;
		if (!sees_next_item(&next, list_column))
			return true;
		*cursor = next;
		if (!enter_item(cursor, list_column))
			return false;
	}
}

// A block list that goes on after the items taken is caught by the caller, since a dash is no key of the site.
static inline bool take_list(struct mp_yaml_shortcuts *shortcuts, struct mp_yaml_cursor *cursor, bool holds_frames,
							 int column)
{
	if (!enter_item(cursor, column))
		return false;
	bool is_flow = column == MP_YAML_IN_FLOW, is_empty = is_flow && *cursor->at == ']';
	shortcuts->events += COLLECTION_EVENTS;
	if (holds_frames
			? (is_flow && *cursor->at != '{') || !mp_yaml_take_frames(shortcuts, cursor, column, shortcuts->end)
			: !is_empty && !take_callees(shortcuts, cursor, column))
		return false;
	if (is_flow)
		mp_yaml_skip_blanks(cursor);
	return !is_flow || *cursor->at++ == ']';
}

enum site_key { NO_KEY, STACK = 1, BLOCK = 2, CALLEES = 4 };

static inline bool take_word(struct mp_yaml_cursor *cursor, const char *word, bool is_in_flow)
{
	const char *start = mp_yaml_past_quote(cursor->at);
	return memcmp(start, word, strlen(word)) == 0 && mp_yaml_take_colon(cursor, start + strlen(word), is_in_flow);
}

static inline enum site_key take_site_key(struct mp_yaml_cursor *cursor, enum mp_yaml_content list, bool is_in_flow)
{
	if (list == MP_YAML_ALLOC_SITES)
		return take_word(cursor, "Callstack", is_in_flow)      ? STACK
			   : take_word(cursor, "MemInfoBlock", is_in_flow) ? BLOCK
															   : NO_KEY;
	return take_word(cursor, "Frames", is_in_flow)        ? STACK
		   : take_word(cursor, "CalleeGuids", is_in_flow) ? CALLEES
														  : NO_KEY;
}

// From the colon. A list need not be indented under its key.
static inline bool take_site_value(struct mp_yaml_shortcuts *shortcuts, struct mp_yaml_cursor *cursor,
								   enum site_key key, int column, mp_schema *schema)
{
	uint64_t key_line = cursor->line;
	mp_yaml_skip_blanks(cursor);
	bool is_flow = *cursor->at == (key == BLOCK ? '{' : '[');
	bool is_block = !is_flow && cursor->line > key_line && (key == BLOCK || mp_yaml_sees_dash(cursor));
	if (column == MP_YAML_IN_FLOW
			? !is_flow
			: !(is_flow || is_block) || mp_yaml_column(cursor) < column + (is_flow || key == BLOCK))
		return false;
	if (key == BLOCK)
		return mp_yaml_take_counters(shortcuts, cursor, schema);
	return take_list(shortcuts, cursor, key == STACK, is_flow ? MP_YAML_IN_FLOW : mp_yaml_column(cursor));
}

bool mp_yaml_take_site(struct mp_yaml_shortcuts *shortcuts, struct mp_yaml_cursor *cursor, enum mp_yaml_content list,
					   mp_schema *schema)
{
	int column = mp_yaml_mapping_column(cursor);
	unsigned keys = 0;
	enter_mapping(cursor, column);
	for (enum progress progress = MORE_KEYS; progress == MORE_KEYS;) {
		enum site_key key = take_site_key(cursor, list, column == MP_YAML_IN_FLOW);
		if (!key || keys & key || !take_site_value(shortcuts, cursor, key, column, schema))
			return false;
		keys |= key;
		shortcuts->events++;
		progress = leave_value(cursor, column);
		if (progress == NOT_MINE)
			return false;
	}
	shortcuts->events += COLLECTION_EVENTS;
	return keys & STACK && (list == MP_YAML_CALL_SITES || keys & BLOCK);
}
