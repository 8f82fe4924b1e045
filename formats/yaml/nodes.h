// Typed reading of YAML nodes. Each function is called on the node's first event and returns on its last.
#ifndef MP_FORMATS_YAML_NODES_H
#define MP_FORMATS_YAML_NODES_H

#include "formats/yaml/builder.h"
#include "formats/yaml/events.h"

struct mp_yaml_reader {
	struct mp_yaml_builder *builder;
	struct mp_yaml_events *events;
	struct mp_yaml_event event;
	const char *key; // whose value is being read, for messages
	uint64_t key_line;
	struct mp_keys data_records; // those of this document, by their number in the profile
};

/** One kind of mapping. */
struct mp_yaml_shape {
	const char *noun;        // "a frame"
	const char *const *keys; // at most 32, then NULL
	unsigned required;       // how many of the first keys must be there
	/** `key` is a number in `keys`. */
	struct mp_error *(*read_value)(struct mp_yaml_reader *reader, unsigned key, void *target);
};

typedef struct mp_error *mp_yaml_item_reader(struct mp_yaml_reader *reader, void *target);

static inline struct mp_error *mp_yaml_advance(struct mp_yaml_reader *reader)
{
	return mp_yaml_next(reader->events, &reader->event);
}

static inline struct mp_place mp_yaml_place(const struct mp_yaml_reader *reader)
{
	return MP_LINE(reader->builder->path, reader->event.line);
}

bool mp_yaml_is_null(const struct mp_yaml_event *event);

MP_MUST_USE struct mp_error *mp_yaml_read_mapping(struct mp_yaml_reader *reader, const struct mp_yaml_shape *shape,
												  void *target);
/** A key with no value is an empty list. */
MP_MUST_USE struct mp_error *mp_yaml_read_list(struct mp_yaml_reader *reader, mp_yaml_item_reader *read_item,
											   void *target);
MP_MUST_USE struct mp_error *mp_yaml_read_number(struct mp_yaml_reader *reader, uint64_t limit, uint64_t *value);
MP_MUST_USE struct mp_error *mp_yaml_read_u32(struct mp_yaml_reader *reader, uint32_t *value);
MP_MUST_USE struct mp_error *mp_yaml_read_bool(struct mp_yaml_reader *reader, bool *value);
/** The text is valid until the next event. */
MP_MUST_USE struct mp_error *mp_yaml_read_string(struct mp_yaml_reader *reader, struct mp_str *text);
/** A GUID or a name. */
MP_MUST_USE struct mp_error *mp_yaml_read_function(struct mp_yaml_reader *reader, uint64_t *guid);

#endif
