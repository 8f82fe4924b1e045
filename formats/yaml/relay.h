// The events of a file, from the recogniser where it is sure and from libyaml everywhere else.
#ifndef MP_FORMATS_YAML_RELAY_H
#define MP_FORMATS_YAML_RELAY_H

#include "formats/yaml/parser.h"
#include "formats/yaml/recogniser.h"

/** What libyaml's events have told of an open collection, beyond its level. */
struct mp_yaml_pairing {
	bool awaits_value;
	bool has_odd_key;
};

struct mp_yaml_relay {
	struct mp_yaml_recogniser recogniser; // its levels are kept up while libyaml reads, too
	size_t events_given;                  // of its latest step
	bool is_recognising;

	struct mp_yaml_chunks *chunks;
	bool uses_libyaml_only;
	uint64_t libyaml_events; // for tests

	struct mp_yaml_parser parser;
	size_t supplied;  // libyaml has the chunk up to here
	size_t walked;    // a place in the chunk, not after the latest value that libyaml gave
	yaml_mark_t mark; // the line and column of that place, as libyaml counts them
	struct mp_yaml_pairing pairings[MP_YAML_MOST_LEVELS];
	size_t odd_depth; // of the collections that are open inside one that the recogniser cannot enter
	bool has_tag_directives, is_after_value;
	uint64_t taken_at;        // the offset at which the recogniser last took over
	size_t patience, to_wait; // events before it may try again
};

/** The relay must not move afterwards. */
MP_MUST_USE struct mp_error *mp_yaml_relay_init(struct mp_yaml_relay *relay, struct mp_yaml_chunks *chunks,
												const char *path, bool uses_libyaml_only);
/** For when the events of the latest step are all given. */
MP_MUST_USE struct mp_error *mp_yaml_relay_go_on(struct mp_yaml_relay *relay, struct mp_yaml_event *event);
void mp_yaml_relay_deinit(struct mp_yaml_relay *relay);

MP_MUST_USE static inline struct mp_error *mp_yaml_relay_next(struct mp_yaml_relay *relay, struct mp_yaml_event *event)
{
	if (relay->events_given >= relay->recogniser.event_count)
		return mp_yaml_relay_go_on(relay, event);
	*event = relay->recogniser.events[relay->events_given++];
	return NULL;
}

#endif
