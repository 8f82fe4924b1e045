// libyaml's events, with aliases replaced by what they stand for.
#ifndef MP_FORMATS_YAML_EVENTS_H
#define MP_FORMATS_YAML_EVENTS_H

#include "base/input.h"

/** The most text that is held for one value, which bounds the memory that a small compressed file can claim. */
enum { MP_LONGEST_YAML_PIECE = 64 << 20 };

enum mp_yaml_kind {
	MP_YAML_SCALAR,
	MP_YAML_MAPPING,
	MP_YAML_LIST,
	MP_YAML_END,   // of a mapping or a list
	MP_YAML_ALIAS, // never seen outside events.c
	MP_YAML_DOCUMENT,
	MP_YAML_DOCUMENT_END,
	MP_YAML_STREAM_END,
};

struct mp_yaml_event {
	enum mp_yaml_kind kind;
	bool is_implicit;   // a scalar with no quotes and no tag, or a document's end with no "..."
	struct mp_str text; // of a scalar; valid until the next event
	uint64_t line;      // within an alias, that of the alias
};

/** Where in a file the reading starts. All zeros is its start. */
struct mp_yaml_handover {
	struct mp_buffer prefix; // read before the input, to open the keys that are open there
	uint64_t line_of_prefix; // what to report for a place in it
	uint64_t lines_before;
};

/** A node that has been put aside. Valid within its document. */
struct mp_yaml_span {
	size_t start, end;
};

struct mp_yaml_events;

/** `input` and `handover` must outlive the events. */
MP_MUST_USE struct mp_error *mp_yaml_events_create(struct mp_input *input, const struct mp_yaml_handover *handover,
												   struct mp_yaml_events **events);
MP_MUST_USE struct mp_error *mp_yaml_next(struct mp_yaml_events *events, struct mp_yaml_event *event);
/** Steps over the next node, and keeps it for mp_yaml_replay. */
MP_MUST_USE struct mp_error *mp_yaml_put_aside(struct mp_yaml_events *events, struct mp_yaml_span *span);
/** Makes the node the next one. */
MP_MUST_USE struct mp_error *mp_yaml_replay(struct mp_yaml_events *events, struct mp_yaml_span span, uint64_t line);
void mp_yaml_events_destroy(struct mp_yaml_events *events);

static inline void mp_yaml_handover_deinit(struct mp_yaml_handover *handover)
{
	mp_buffer_deinit(&handover->prefix);
}

#endif
