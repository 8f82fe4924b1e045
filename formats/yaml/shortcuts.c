// Whatever would get an error or a warning is no shortcut, so the shapes word every message.
#include "formats/yaml/pairs.h"

static void go_back_to(struct mp_yaml_shortcuts *shortcuts, struct mp_yaml_amounts amounts)
{
	shortcuts->parts.count = amounts.parts;
	shortcuts->frames.count = amounts.frames;
	shortcuts->numbers.count = amounts.numbers;
	shortcuts->newcomers.count = amounts.newcomers;
}

static bool take_content(struct mp_yaml_shortcuts *shortcuts, struct mp_yaml_cursor *cursor,
						 const struct mp_yaml_premise *premise, const char *stop, mp_schema *schema)
{
	if (premise->content == MP_YAML_FRAMES)
		return mp_yaml_take_frames(shortcuts, cursor, premise->list_column, stop);
	if (premise->content == MP_YAML_COUNTERS)
		return mp_yaml_take_counters(shortcuts, cursor, schema);
	return mp_yaml_take_site(shortcuts, cursor, premise->content, schema);
}

// Extends the shortcut by one part. Returns whether the cursor is then at a site that may extend it further.
static bool take_part(struct mp_yaml_shortcuts *shortcuts, struct mp_yaml_shortcut *shortcut,
					  struct mp_yaml_cursor *cursor, const char *stop)
{
	const struct mp_yaml_premise *premise = &shortcut->premise;
	bool is_site = premise->content == MP_YAML_ALLOC_SITES || premise->content == MP_YAML_CALL_SITES;
	struct mp_yaml_part part = {.line_ends = (uint32_t)cursor->line};
	struct mp_yaml_premise own = {cursor->at, mp_yaml_mapping_column(cursor), premise->list_column, premise->content};
	if (!take_content(shortcuts, cursor, premise, stop, &part.schema)) {
		shortcuts->refused = is_site ? own : shortcuts->refused;
		return false;
	}
	const char *end = cursor->at;
	uint64_t last_line = cursor->line;
	mp_yaml_skip_blanks(cursor);
	part.end = amounts_of(shortcuts);
	if (is_site && !mp_yaml_ends_value(cursor, last_line, premise->list_column))
		return false;
	if (!succeeds(shortcuts, MP_PUSH(&shortcuts->parts, part)))
		return false;
	shortcut->end = amounts_of(shortcuts);
	shortcut->size = (uint32_t)(end - premise->start);
	shortcut->line_ends = (uint32_t)last_line;
	shortcut->events = shortcuts->events;
	return is_site && end < stop && shortcut->end.parts - shortcut->first.parts < MP_YAML_MOST_SITES_IN_RUN &&
		   enter_next_mapping(cursor, premise->list_column);
}

struct mp_error *mp_yaml_try_shortcut(struct mp_yaml_shortcuts *shortcuts, struct mp_yaml_premise premise,
									  const char *stop)
{
	struct mp_yaml_shortcut shortcut = {premise, shortcuts, amounts_of(shortcuts), amounts_of(shortcuts)};
	struct mp_yaml_cursor cursor = {premise.start, premise.start - MP_MAX(premise.column, 0)};
	shortcuts->events = 0;
	while (take_part(shortcuts, &shortcut, &cursor, stop))
		continue;
	go_back_to(shortcuts, shortcut.end);
	struct mp_error *error = shortcuts->error;
	shortcuts->error = NULL;
	return error || !shortcut.size ? error : MP_PUSH(&shortcuts->list, shortcut);
}

// By the first key of an item.
static enum mp_yaml_content guess_content(struct mp_yaml_cursor cursor, int column)
{
	struct mp_yaml_scalar key;
	enter_mapping(&cursor, column);
	if (!mp_yaml_take_key(&cursor, true, &key) || mp_str_is(key.text, "GUID"))
		return MP_YAML_OTHER;
	if (mp_str_is(key.text, "Callstack") || mp_str_is(key.text, "MemInfoBlock"))
		return MP_YAML_ALLOC_SITES;
	return mp_str_is(key.text, "Frames") || mp_str_is(key.text, "CalleeGuids") ? MP_YAML_CALL_SITES : MP_YAML_FRAMES;
}

// Steps over the next dash, bracket or comma before `end`, and tells what may follow it. Comments are passed over,
// since an attempt in each line of a list that is commented out would scan all the lines after it.
static struct mp_yaml_premise find_premise(struct mp_yaml_cursor *shared, const char *end)
{
	struct mp_yaml_cursor cursor = *shared; // a copy stays in registers
	for (; cursor.at < end && *cursor.at != '[' && *cursor.at != ',' && !mp_yaml_sees_dash(&cursor); cursor.at++)
		if (*cursor.at == '\n' || *cursor.at == '\r')
			cursor.line_start = cursor.at + 1;
		else if (*cursor.at == '#')
			cursor.at += strcspn(cursor.at + 1, "\r\n");
	struct mp_yaml_premise premise = {.list_column = *cursor.at == '-' ? mp_yaml_column(&cursor) : MP_YAML_IN_FLOW};
	if (cursor.at < end && enter_item(&cursor, premise.list_column)) {
		premise.start = cursor.at;
		premise.column = mp_yaml_mapping_column(&cursor);
		if (premise.list_column != MP_YAML_IN_FLOW || premise.column == MP_YAML_IN_FLOW)
			premise.content = guess_content(cursor, premise.column);
	}
	*shared = cursor;
	return premise;
}

struct mp_error *mp_yaml_find_shortcuts(struct mp_yaml_shortcuts *shortcuts, struct mp_str text)
{
	const char *end = text.data + text.size;
	for (struct mp_yaml_cursor cursor = {text.data, text.data}; cursor.at < end;) {
		struct mp_yaml_premise premise = find_premise(&cursor, end);
		size_t count = shortcuts->list.count;
		if (premise.content && !mp_yaml_same_premise(&premise, &shortcuts->refused))
			MP_TRY(mp_yaml_try_shortcut(shortcuts, premise, end));
		if (shortcuts->list.count > count)
			cursor.at += shortcuts->list.items[count].size;
	}
	return NULL;
}

// In the order of the text, so that ids do not depend on who found the shortcut. `from` is where the part starts.
static struct mp_error *add_newcomers(struct mp_yaml_builder *builder, const struct mp_yaml_shortcuts *owner,
									  struct mp_yaml_amounts from, const struct mp_yaml_part *part)
{
	struct mp_yaml_site *site = &builder->site;
	mp_frame_id *frames = site->frames.items + site->frames.count - (part->end.frames - from.frames);
	for (uint32_t i = from.newcomers; i < part->end.newcomers; i++) {
		struct mp_yaml_newcomer new = owner->newcomers.items[i];
		if (new.name.size)
			MP_TRY(mp_yaml_name_function(builder, new.name, &new.frame.function));
		if (!new.text) {
			site->callees.items[new.place - from.numbers] = new.frame.function;
			continue;
		}
		MP_TRY(mp_add_frame(&builder->profile->stacks, &new.frame, &new.spelling.frame));
		frames[new.place - from.frames] = new.spelling.frame;
		if (new.is_worth_keeping)
			mp_yaml_spellings_add(owner->spellings, &new.spelling, new.text);
	}
	return NULL;
}

static struct mp_error *add_part(struct mp_yaml_builder *builder, const struct mp_yaml_shortcuts *owner,
								 struct mp_yaml_amounts from, const struct mp_yaml_part *part)
{
	struct mp_yaml_site *site = &builder->site;
	uint32_t number = from.numbers;
	if (part->end.frames > from.frames)
		MP_TRY(MP_APPEND(&site->frames, &owner->frames.items[from.frames], part->end.frames - from.frames));
	site->schema |= part->schema;
	MP_EACH_METRIC(metric, part->schema)
		site->block.value[metric] = owner->numbers.items[number++];
	if (part->end.numbers > number)
		MP_TRY(MP_APPEND(&site->callees, &owner->numbers.items[number], part->end.numbers - number));
	return part->end.newcomers > from.newcomers ? add_newcomers(builder, owner, from, part) : NULL;
}

struct mp_error *mp_yaml_take_shortcut(struct mp_yaml_builder *builder, const struct mp_yaml_shortcut *shortcut,
									   uint64_t line)
{
	const struct mp_yaml_shortcuts *owner = shortcut->owner;
	enum mp_yaml_content content = shortcut->premise.content;
	struct mp_yaml_amounts from = shortcut->first;
	if (content == MP_YAML_FRAMES || content == MP_YAML_COUNTERS)
		return add_part(builder, owner, from, &owner->parts.items[from.parts]);
	for (uint32_t i = shortcut->first.parts; i < shortcut->end.parts; i++) {
		const struct mp_yaml_part *part = &owner->parts.items[i];
		mp_yaml_begin_site(builder, line + part->line_ends);
		MP_TRY(add_part(builder, owner, from, part));
		MP_TRY(content == MP_YAML_ALLOC_SITES ? mp_yaml_end_alloc_site(builder) : mp_yaml_end_call_site(builder));
		from = part->end;
	}
	return NULL;
}

void mp_yaml_shortcuts_reset(struct mp_yaml_shortcuts *shortcuts, const char *end)
{
	shortcuts->end = end;
	shortcuts->refused.start = NULL;
	shortcuts->list.count = 0;
	go_back_to(shortcuts, (struct mp_yaml_amounts){0});
}

void mp_yaml_shortcuts_deinit(struct mp_yaml_shortcuts *shortcuts)
{
	MP_VEC_FREE(&shortcuts->list);
	MP_VEC_FREE(&shortcuts->parts);
	MP_VEC_FREE(&shortcuts->frames);
	MP_VEC_FREE(&shortcuts->numbers);
	MP_VEC_FREE(&shortcuts->newcomers);
}
