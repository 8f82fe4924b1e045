// Nodes that have an anchor are recorded on a tape, and an alias replays its stretch of it. An alias inside such a
// node is recorded as a reference, so the tape is never longer than the file.
#include "formats/yaml/events.h"

#include "base/strings.h"
#include "formats/yaml/relay.h"

#include <inttypes.h>

// docs/limits.md states these. A node's weight is its events, and one more for every BYTES_PER_WEIGHT of text.
enum { MAX_NESTING = 64, FREE_ALIAS_WEIGHT = 5000000, ALIAS_WEIGHT_PER_WRITTEN = 500, BYTES_PER_WEIGHT = 64 };

struct entry {
	enum mp_yaml_kind kind;
	bool is_implicit;
	// A scalar's text in `texts`, or what an alias stands for on the tape. For a mapping that has a note, that is
	// the start, and the end is the mapping's own.
	struct mp_yaml_span span;
};

struct anchor {
	struct mp_yaml_span span; // empty while the node is open
	uint64_t weight;
};

struct open_node {
	mp_string_id anchor; // 0 if it has none
	size_t tape_start;
	uint64_t weight_before;
};

struct mp_yaml_events {
	struct mp_yaml_relay relay;
	struct open_node open[MAX_NESTING + 1];
	size_t depth;
	uint64_t written_weight, alias_weight;

	MP_VEC(struct entry) tape;
	struct mp_buffer texts;
	size_t recorders; // open nodes that are being recorded
	struct mp_strings anchor_names;
	MP_VEC(struct anchor) anchors; // by the id of the name

	struct mp_yaml_span replays[MAX_NESTING]; // what is left of each
	size_t replay_depth;
	uint64_t replay_line;
};

struct mp_error *mp_yaml_events_create(struct mp_yaml_chunks *chunks, const char *path, bool uses_libyaml_only,
									   struct mp_yaml_events **events)
{
	MP_TRY(MP_ALLOCATE(events, 1));
	return mp_yaml_relay_init(&(*events)->relay, chunks, path, uses_libyaml_only);
}

uint64_t mp_yaml_libyaml_events(const struct mp_yaml_events *events)
{
	return events->relay.libyaml_events;
}

static void forget_anchors(struct mp_yaml_events *events)
{
	MP_VEC_FREE(&events->tape);
	mp_buffer_deinit(&events->texts);
	mp_strings_deinit(&events->anchor_names);
	MP_VEC_FREE(&events->anchors);
	events->texts = (struct mp_buffer){0};
	events->anchor_names = (struct mp_strings){0};
}

void mp_yaml_events_destroy(struct mp_yaml_events *events)
{
	if (!events)
		return;
	mp_yaml_relay_deinit(&events->relay);
	forget_anchors(events);
	free(events);
}

static struct mp_place place_of(const struct mp_yaml_events *events, uint64_t line)
{
	return MP_LINE(events->relay.parser.path, line);
}

static struct mp_error *refuse_nesting(const struct mp_yaml_events *events, uint64_t line)
{
	return mp_fail_as(
		MP_OVER_LIMIT, place_of(events, line),
		"lists, mappings and aliases are nested deeper than the limit of %d; a profile needs 7 levels, so "
		"write the values out",
		MAX_NESTING);
}

static struct mp_error *resolve_alias(struct mp_yaml_events *events, struct mp_str name, uint64_t line,
									  struct mp_yaml_span *span)
{
	struct mp_place place = place_of(events, line);
	mp_string_id id = mp_strings_find(&events->anchor_names, name);
	if (id == MP_NO_ID)
		return mp_fail(place, "the alias *%.*s has no anchor; put &%.*s on an earlier node of this document",
					   MP_SHOW(name), MP_SHOW(name));
	const struct anchor *anchor = &events->anchors.items[id];
	if (anchor->span.start == anchor->span.end)
		return mp_fail(place, "the alias *%.*s lies inside the node that it names; write the value out", MP_SHOW(name));
	*span = anchor->span;
	events->alias_weight += anchor->weight;
	if (events->alias_weight > FREE_ALIAS_WEIGHT + ALIAS_WEIGHT_PER_WRITTEN * events->written_weight)
		return mp_fail_as(MP_OVER_LIMIT, place,
						  "aliases expand the file past the limit of %d times its size; write the values out",
						  ALIAS_WEIGHT_PER_WRITTEN);
	return NULL;
}

static struct mp_error *open_node(struct mp_yaml_events *events, struct mp_str anchor, uint64_t line)
{
	if (events->depth > MAX_NESTING)
		return refuse_nesting(events, line);
	struct open_node *node = &events->open[events->depth++];
	*node = (struct open_node){0, events->tape.count, events->written_weight + events->alias_weight};
	if (!anchor.size)
		return NULL;
	MP_TRY(mp_strings_add(&events->anchor_names, anchor, &node->anchor));
	MP_TRY(MP_RESIZE(&events->anchors, events->anchor_names.list.count + 1));
	events->anchors.items[node->anchor].span = (struct mp_yaml_span){node->tape_start, node->tape_start};
	events->recorders++;
	return NULL;
}

static void close_node(struct mp_yaml_events *events)
{
	const struct open_node *node = &events->open[--events->depth];
	if (!node->anchor)
		return;
	events->recorders--;
	struct anchor *anchor = &events->anchors.items[node->anchor];
	if (anchor->span.start == node->tape_start) { // else a node within has taken the name
		anchor->span.end = events->tape.count;
		anchor->weight = events->written_weight + events->alias_weight - node->weight_before;
	}
}

static struct mp_error *record(struct mp_yaml_events *events, const struct mp_yaml_event *event,
							   struct mp_yaml_span span)
{
	if (event->kind == MP_YAML_SCALAR) {
		span = (struct mp_yaml_span){events->texts.size, events->texts.size + event->text.size};
		mp_put_str(&events->texts, event->text);
		MP_TRY(mp_buffer_error(&events->texts));
	}
	return MP_PUSH(&events->tape, (struct entry){event->kind, event->is_implicit, span});
}

static struct mp_error *next_from_file(struct mp_yaml_events *events, struct mp_yaml_event *event,
									   struct mp_yaml_span *alias)
{
	MP_TRY(mp_yaml_relay_next(&events->relay, event));
	enum mp_yaml_kind kind = event->kind;
	if (kind == MP_YAML_DOCUMENT)
		forget_anchors(events);
	else if (kind == MP_YAML_ALIAS)
		MP_TRY(resolve_alias(events, event->anchor, event->line, alias));
	else if (kind == MP_YAML_SCALAR || kind == MP_YAML_MAPPING || kind == MP_YAML_LIST)
		MP_TRY(open_node(events, event->anchor, event->line));
	events->written_weight += event->shortcut ? event->shortcut->events : 1 + event->text.size / BYTES_PER_WEIGHT;
	if (events->recorders)
		MP_TRY(record(events, event, *alias));
	if (kind == MP_YAML_SCALAR || kind == MP_YAML_END)
		close_node(events);
	return NULL;
}

// NULL when the next event comes from the file.
static struct mp_yaml_span *current_replay(struct mp_yaml_events *events)
{
	for (; events->replay_depth; events->replay_depth--) {
		struct mp_yaml_span *replay = &events->replays[events->replay_depth - 1];
		if (replay->start < replay->end)
			return replay;
	}
	return NULL;
}

static struct mp_error *next_unexpanded(struct mp_yaml_events *events, struct mp_yaml_event *event,
										struct mp_yaml_span *alias)
{
	struct mp_yaml_span *replay = current_replay(events);
	*alias = (struct mp_yaml_span){0};
	if (!replay)
		return next_from_file(events, event, alias);
	const struct entry *entry = &events->tape.items[replay->start++];
	*event = (struct mp_yaml_event){entry->kind, entry->is_implicit, .line = events->replay_line};
	if (entry->kind == MP_YAML_ALIAS)
		*alias = entry->span;
	else if (entry->kind == MP_YAML_SCALAR && entry->span.start < entry->span.end)
		event->text = (struct mp_str){events->texts.data + entry->span.start, entry->span.end - entry->span.start};
	return NULL;
}

struct mp_error *mp_yaml_replay(struct mp_yaml_events *events, struct mp_yaml_span span, uint64_t line)
{
	if (events->replay_depth == MAX_NESTING)
		return refuse_nesting(events, line);
	events->replays[events->replay_depth++] = span;
	events->replay_line = line;
	return NULL;
}

__attribute__((flatten)) struct mp_error *mp_yaml_next(struct mp_yaml_events *events, struct mp_yaml_event *event)
{
	for (;;) {
		struct mp_yaml_span alias;
		MP_TRY(next_unexpanded(events, event, &alias));
		if (event->kind != MP_YAML_ALIAS)
			return NULL;
		MP_TRY(mp_yaml_replay(events, alias, event->line));
	}
}

bool mp_yaml_recall(struct mp_yaml_events *events, struct mp_yaml_bookmark *bookmark, uint32_t *note)
{
	*bookmark = (struct mp_yaml_bookmark){events->replay_depth};
	if (!events->replay_depth)
		return false;
	struct mp_yaml_span *replay = &events->replays[events->replay_depth - 1];
	bookmark->entry = replay->start - 1;
	const struct entry *entry = &events->tape.items[bookmark->entry];
	if (entry->kind != MP_YAML_MAPPING || !entry->span.end)
		return false;
	*note = (uint32_t)entry->span.start;
	replay->start = entry->span.end;
	return true;
}

// A mapping with a merge key ends in a deeper replay, and gets no note.
void mp_yaml_note(struct mp_yaml_events *events, struct mp_yaml_bookmark bookmark, uint32_t note)
{
	if (bookmark.replay_depth && bookmark.replay_depth == events->replay_depth)
		events->tape.items[bookmark.entry].span =
			(struct mp_yaml_span){note, events->replays[events->replay_depth - 1].start};
}

struct mp_error *mp_yaml_put_aside(struct mp_yaml_events *events, struct mp_yaml_span *span)
{
	const struct mp_yaml_span *replay = current_replay(events);
	span->start = replay ? replay->start : events->tape.count;
	events->recorders++;
	size_t depth = 0;
	do {
		struct mp_yaml_event event;
		struct mp_yaml_span alias;
		MP_TRY(next_unexpanded(events, &event, &alias));
		depth += event.kind == MP_YAML_MAPPING || event.kind == MP_YAML_LIST;
		depth -= event.kind == MP_YAML_END;
	} while (depth);
	events->recorders--;
	span->end = replay ? replay->start : events->tape.count;
	return NULL;
}
