// The two change places only at the end of a value. libyaml starts anew each time, behind a few made-up lines that open
// the collections which are open there. Where that happens depends on the text alone, and so do the messages.
#include "formats/yaml/relay.h"

// libyaml gets little text at a time, since it decodes all that it gets and may be needed for one value only.
enum { PORTION = 500, WORTHWHILE_BYTES = 1024, MOST_PATIENCE = 1024 };

_Static_assert(2 * PORTION + MP_YAML_LONGEST_INDENT < MP_YAML_LEAST_OVERLAP, "libyaml's text ends within the overlap");

static struct mp_error *enter_next_chunk(struct mp_yaml_relay *relay)
{
	relay->recogniser.shortcuts_passed = 0;
	relay->recogniser.own.refused.start = NULL;
	return mp_yaml_next_chunk(relay->chunks, &relay->recogniser.chunk);
}

// YAML 1.1 has three line ends beyond ASCII.
static size_t line_end_size(const char *at)
{
	if (*at == '\n' || *at == '\r')
		return at[0] == '\r' && at[1] == '\n' ? 2 : 1;
	if ((uint8_t)*at < 0x80)
		return 0;
	return !memcmp(at, "\xc2\x85", 2) ? 2 : !memcmp(at, "\xe2\x80\xa8", 3) || !memcmp(at, "\xe2\x80\xa9", 3) ? 3 : 0;
}

// libyaml tells places by line and character. This walks up to one, or to the offset `limit`.
static bool walk_to(struct mp_yaml_relay *relay, yaml_mark_t goal, size_t limit)
{
	const char *text = relay->recogniser.chunk->text.data;
	yaml_mark_t mark = relay->mark;
	size_t at = relay->walked;
	while (at < limit && (mark.line < goal.line || (mark.line == goal.line && mark.column < goal.column))) {
		size_t size = line_end_size(text + at);
		uint8_t first = (uint8_t)text[at];
		mark.line += size > 0;
		mark.column = size ? 0 : mark.column + 1;
		at += size ? size : first < 0xc0 ? 1 : first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
	}
	relay->mark = mark;
	relay->walked = at;
	return mark.line == goal.line && mark.column == goal.column;
}

static struct mp_error *supply_text(void *context, size_t room, struct mp_str *ahead, size_t *size)
{
	struct mp_yaml_relay *relay = context;
	for (size_t cut; relay->supplied >= mp_saturating_add(cut = relay->recogniser.chunk->cut, PORTION);) {
		if (!relay->uses_libyaml_only) {
			walk_to(relay, (yaml_mark_t){.line = SIZE_MAX}, cut);
			relay->walked -= cut;
		}
		relay->supplied -= cut;
		MP_TRY(enter_next_chunk(relay));
	}
	*ahead = mp_str_after(relay->recogniser.chunk->text, relay->supplied);
	*size = MP_MIN(MP_MIN(room, PORTION), ahead->size);
	relay->supplied += *size;
	return NULL;
}

struct mp_error *mp_yaml_relay_init(struct mp_yaml_relay *relay, struct mp_yaml_chunks *chunks, const char *path,
									bool uses_libyaml_only)
{
	relay->chunks = chunks;
	relay->uses_libyaml_only = uses_libyaml_only;
	relay->parser = (struct mp_yaml_parser){.path = path, .supply = supply_text, .context = relay, .first_line = 1};
	MP_TRY(enter_next_chunk(relay));
	return mp_yaml_parser_start(&relay->parser);
}

// One line for each level, and then a value. Returns the number of their events, with that of the document.
static size_t write_prefix(struct mp_yaml_relay *relay)
{
	const struct mp_yaml_recogniser *recogniser = &relay->recogniser;
	struct mp_buffer *prefix = &relay->parser.prefix;
	size_t events = 2, indent = 0;
	prefix->size = 0;
	for (size_t i = 0; i < recogniser->depth; i++) {
		const struct mp_yaml_level *level = &recogniser->levels[i];
		bool is_flow = level->column == MP_YAML_IN_FLOW;
		indent = is_flow ? indent : (size_t)level->column;
		mp_put_repeated(prefix, ' ', indent++);
		mp_put_text(prefix, level->is_list ? (is_flow ? "[\n" : "-\n") : is_flow ? "{k:\n" : "k:\n");
		events += level->is_list ? 1 : 2;
		relay->pairings[i] = (struct mp_yaml_pairing){0};
	}
	mp_put_repeated(prefix, ' ', indent);
	mp_put_text(prefix, "''");
	relay->mark = (yaml_mark_t){.line = recogniser->depth, .column = indent + strlen("''")};
	return events;
}

// Where odd spots lie close together, to try the recogniser after each would be slower than libyaml alone.
static void wait_longer(struct mp_yaml_relay *relay)
{
	relay->to_wait = relay->patience;
	relay->patience = MP_MIN(2 * relay->patience + 1, MOST_PATIENCE);
}

static struct mp_error *hand_to_libyaml(struct mp_yaml_relay *relay)
{
	const struct mp_yaml_recogniser *recogniser = &relay->recogniser;
	struct mp_yaml_parser *parser = &relay->parser;
	relay->is_recognising = false;
	relay->supplied = relay->walked = (size_t)(recogniser->at.at - recogniser->chunk->text.data);
	if (recogniser->chunk->offset + relay->walked - relay->taken_at >= WORTHWHILE_BYTES)
		relay->patience = 0;
	wait_longer(relay);

	parser->first_line = recogniser->at.line;
	parser->prefix_lines.count = 0;
	for (size_t i = 0; i < recogniser->depth; i++)
		MP_TRY(MP_PUSH(&parser->prefix_lines, recogniser->levels[i].line));
	size_t made_up = write_prefix(relay);
	MP_TRY(mp_yaml_parser_start(parser));
	for (struct mp_yaml_event event; made_up; made_up--)
		MP_TRY(mp_yaml_parse(parser, &event));
	return NULL;
}

// libyaml is left as it is, so it goes on if the recogniser takes no step.
static struct mp_error *offer_to_recogniser(struct mp_yaml_relay *relay)
{
	struct mp_yaml_recogniser *recogniser = &relay->recogniser;
	yaml_mark_t end = relay->parser.raw.end_mark;
	if (!walk_to(relay, end, relay->supplied))
		return NULL;
	const char *at = recogniser->chunk->text.data + relay->walked;
	if (!mp_yaml_end_value(recogniser, (struct mp_yaml_cursor){at, at, mp_yaml_line_in_file(&relay->parser, end.line)}))
		return NULL;
	MP_TRY(mp_yaml_take_step(recogniser));
	relay->is_recognising = recogniser->event_count;
	relay->taken_at = recogniser->chunk->offset + relay->walked;
	return NULL;
}

// The reader passes over the values of some keys, which may hold any YAML. None of those keys is a word.
static bool is_word(struct mp_str text)
{
	for (size_t i = 0; i < text.size; i++)
		if (!mp_is_letter(text.data[i]))
			return false;
	return text.size;
}

// Counts a node into the innermost level. False if it is a key, or lies under an odd one.
static bool follow_node(struct mp_yaml_relay *relay, const struct mp_yaml_event *event)
{
	size_t depth = relay->recogniser.depth;
	if (!depth)
		return !relay->has_tag_directives;
	struct mp_yaml_level *level = &relay->recogniser.levels[depth - 1];
	struct mp_yaml_pairing *pairing = &relay->pairings[depth - 1];
	level->items++;
	if (level->is_list)
		return true;
	pairing->awaits_value = !pairing->awaits_value;
	if (pairing->awaits_value) {
		pairing->has_odd_key = !is_word(event->text);
		level->content = mp_yaml_content_of(event->text);
	}
	return !pairing->awaits_value && !pairing->has_odd_key;
}

// Keeps the recogniser's levels as they would be had it read the event.
static void follow(struct mp_yaml_relay *relay, const struct mp_yaml_event *event)
{
	struct mp_yaml_recogniser *recogniser = &relay->recogniser;
	int column;
	relay->is_after_value = false;
	if (event->kind == MP_YAML_DOCUMENT) {
		relay->has_tag_directives = mp_yaml_has_tag_directives(&relay->parser);
	} else if (event->kind == MP_YAML_END) {
		--*(relay->odd_depth ? &relay->odd_depth : &recogniser->depth);
	} else if (event->kind == MP_YAML_SCALAR || event->kind == MP_YAML_ALIAS) {
		relay->is_after_value = !relay->odd_depth && follow_node(relay, event) && recogniser->depth &&
								mp_yaml_has_exact_end(&relay->parser);
	} else if (event->kind == MP_YAML_MAPPING || event->kind == MP_YAML_LIST) {
		if (relay->odd_depth || !follow_node(relay, event) || recogniser->depth == MP_YAML_MOST_LEVELS ||
			!mp_yaml_column_of_collection(&relay->parser, MP_YAML_LAST_COLUMN, &column)) {
			relay->odd_depth++;
			return;
		}
		relay->pairings[recogniser->depth] = (struct mp_yaml_pairing){0};
		mp_yaml_open_level(recogniser, event, column);
		recogniser->levels[recogniser->depth - 1].line =
			mp_yaml_line_in_file(&relay->parser, relay->parser.raw.end_mark.line);
	}
}

static struct mp_error *pass_cuts(struct mp_yaml_relay *relay)
{
	struct mp_yaml_recogniser *recogniser = &relay->recogniser;
	size_t at = (size_t)(recogniser->at.at - recogniser->chunk->text.data);
	while (at >= recogniser->chunk->cut) {
		at -= recogniser->chunk->cut;
		MP_TRY(enter_next_chunk(relay));
	}
	// The new chunk has all the text that ended the value in the old one.
	const char *end = recogniser->chunk->text.data + at;
	mp_yaml_end_value(recogniser, (struct mp_yaml_cursor){end, end, recogniser->at.line});
	return NULL;
}

struct mp_error *mp_yaml_relay_go_on(struct mp_yaml_relay *relay, struct mp_yaml_event *event)
{
	struct mp_yaml_recogniser *recogniser = &relay->recogniser;
	if (relay->is_recognising) {
		if (MP_UNLIKELY((size_t)(recogniser->at.at - recogniser->chunk->text.data) >= recogniser->chunk->cut))
			MP_TRY(pass_cuts(relay));
		MP_TRY(mp_yaml_take_step(recogniser));
		if (MP_UNLIKELY(!recogniser->event_count))
			MP_TRY(hand_to_libyaml(relay));
	} else if (relay->to_wait) {
		relay->to_wait--;
	} else if (relay->is_after_value) {
		MP_TRY(offer_to_recogniser(relay));
		if (!relay->is_recognising)
			wait_longer(relay);
	}
	if (relay->is_recognising) {
		*event = recogniser->events[0];
		relay->events_given = 1;
		return NULL;
	}
	MP_TRY(mp_yaml_parse(&relay->parser, event));
	relay->libyaml_events++;
	if (!relay->uses_libyaml_only)
		follow(relay, event);
	return NULL;
}

void mp_yaml_relay_deinit(struct mp_yaml_relay *relay)
{
	mp_yaml_shortcuts_deinit(&relay->recogniser.own);
	mp_yaml_parser_deinit(&relay->parser);
}
