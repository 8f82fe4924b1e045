// The events of a file, with aliases replaced by what they stand for.
#ifndef MP_FORMATS_YAML_EVENTS_H
#define MP_FORMATS_YAML_EVENTS_H

#include "formats/yaml/chunks.h"

enum mp_yaml_kind {
	MP_YAML_SCALAR,
	MP_YAML_MAPPING,
	MP_YAML_LIST,
	MP_YAML_END,      // of a mapping or a list
	MP_YAML_ALIAS,    // never seen outside events.c
	MP_YAML_SHORTCUT, // only for items of a list of sites or frames, or for the value of MemInfoBlock
	MP_YAML_DOCUMENT,
	MP_YAML_DOCUMENT_END,
	MP_YAML_STREAM_END,
};

struct mp_yaml_event {
	enum mp_yaml_kind kind;
	bool is_implicit;                        // a scalar with no quotes and no tag, or a document's end with no "..."
	struct mp_str text;                      // of a scalar; valid until the next event
	uint64_t line;                           // within an alias, that of the alias
	struct mp_str anchor;                    // the name that the node defines or the alias uses
	const struct mp_yaml_shortcut *shortcut; // valid until the next event
};

/** A node that has been put aside. Valid within its document. */
struct mp_yaml_span {
	size_t start, end;
};

/** The start of a mapping that comes from an alias. */
struct mp_yaml_bookmark {
	size_t replay_depth, entry;
};

struct mp_yaml_events;

MP_MUST_USE struct mp_error *mp_yaml_events_create(struct mp_yaml_chunks *chunks, const char *path,
												   bool uses_libyaml_only, struct mp_yaml_events **events);
MP_MUST_USE struct mp_error *mp_yaml_next(struct mp_yaml_events *events, struct mp_yaml_event *event);
/** Steps over the next node, and keeps it for mp_yaml_replay. */
MP_MUST_USE struct mp_error *mp_yaml_put_aside(struct mp_yaml_events *events, struct mp_yaml_span *span);
/** Makes the node the next one. */
MP_MUST_USE struct mp_error *mp_yaml_replay(struct mp_yaml_events *events, struct mp_yaml_span span, uint64_t line);
/** On the first event of a node: if it comes from an alias and has a note, steps over the rest of it. */
bool mp_yaml_recall(struct mp_yaml_events *events, struct mp_yaml_bookmark *bookmark, uint32_t *note);
/** On the last event of a mapping that was not recalled: notes what it means, for the next alias of it. */
void mp_yaml_note(struct mp_yaml_events *events, struct mp_yaml_bookmark bookmark, uint32_t note);
/** How many events libyaml has given. */
uint64_t mp_yaml_libyaml_events(const struct mp_yaml_events *events);
void mp_yaml_events_destroy(struct mp_yaml_events *events);

#endif
