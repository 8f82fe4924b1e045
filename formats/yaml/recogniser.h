// The fast path: the events of the YAML that programs write, inside a document's top collection. It goes in steps, from
// the end of one value to the end of the next. It has no syntax errors: a step that it is not sure of is not taken.
#ifndef MP_FORMATS_YAML_RECOGNISER_H
#define MP_FORMATS_YAML_RECOGNISER_H

#include "formats/yaml/chunks.h"
#include "formats/yaml/events.h"

enum { MP_YAML_MOST_LEVELS = 16, MP_YAML_LAST_COLUMN = 1024 };

/** A collection that is open. */
struct mp_yaml_level {
	bool is_list;
	bool is_anchored;             // it or one around it, so every event is needed for the aliases
	int column;                   // of its keys or dashes, or MP_YAML_IN_FLOW
	enum mp_yaml_content content; // of a list, or of a mapping's latest key
	uint64_t line;
	size_t items; // so far, or more
};

struct mp_yaml_recogniser {
	const struct mp_yaml_chunk *chunk;
	size_t shortcuts_passed;        // of the chunk's
	struct mp_yaml_shortcuts own;   // for one that the chunk lacks
	struct mp_yaml_cursor at, next; // the end of the latest value, and the token after it
	struct mp_yaml_level levels[MP_YAML_MOST_LEVELS];
	size_t depth;

	struct mp_yaml_event events[2 * MP_YAML_MOST_LEVELS + 2]; // of the latest step
	size_t event_count;
	struct mp_error *error;
};

/** Goes on after a value that ends at `at`. False if what follows it is not sure to end it. */
bool mp_yaml_end_value(struct mp_yaml_recogniser *recogniser, struct mp_yaml_cursor at);
/** Leaves no events if the step is not taken. */
MP_MUST_USE struct mp_error *mp_yaml_take_step(struct mp_yaml_recogniser *recogniser);
/** There must be room for another level. */
void mp_yaml_open_level(struct mp_yaml_recogniser *recogniser, const struct mp_yaml_event *start, int column);

static inline enum mp_yaml_content mp_yaml_content_of(struct mp_str key)
{
	if (mp_str_is(key, "Callstack") || mp_str_is(key, "Frames"))
		return MP_YAML_FRAMES;
	if (mp_str_is(key, "MemInfoBlock"))
		return MP_YAML_COUNTERS;
	return mp_str_is(key, "AllocSites")  ? MP_YAML_ALLOC_SITES
		   : mp_str_is(key, "CallSites") ? MP_YAML_CALL_SITES
										 : MP_YAML_OTHER;
}

#endif
