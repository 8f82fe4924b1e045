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
	uint64_t frames_read_singly;
	struct mp_keys data_records; // those of this document, by their number in the profile
};

enum mp_yaml_type {
	MP_YAML_U32,
	MP_YAML_U64,
	MP_YAML_REAL,
	MP_YAML_BOOLEAN,
	MP_YAML_TEXT,
	MP_YAML_FUNCTION,
	MP_YAML_CLASS,
	MP_YAML_SHAPE
};

/** The reader goes by the name, and the schema by all of it. */
struct mp_yaml_key {
	const char *name;
	enum mp_yaml_type type;
	const char *help;
	const struct mp_yaml_shape *shape;
	bool is_list;
};

/** One kind of mapping. */
struct mp_yaml_shape {
	const char *noun;               // "a frame"
	const struct mp_yaml_key *keys; // at most 32, then {0}; NULL for the metrics
	unsigned required;              // how many of the first keys must be there
	/** `key` is a number in `keys`. */
	struct mp_error *(*read_value)(struct mp_yaml_reader *reader, unsigned key, void *target);
	bool takes_own_keys;     // "$schema", and any that starts with "x-"
	bool may_be_first_value; // which then stands for the whole
	bool needs_optional_key; // one of the two after those that are required
};

/** Its name is NULL past the last. */
static inline struct mp_yaml_key mp_yaml_key_of(const struct mp_yaml_shape *shape, unsigned number)
{
	if (shape->keys || number == MP_METRIC_COUNT)
		return shape->keys ? shape->keys[number] : (struct mp_yaml_key){0};
	return (struct mp_yaml_key){mp_metrics[number].name, mp_metrics[number].disk_bytes == 4 && number != MP_ALLOC_COUNT
															 ? MP_YAML_U32
															 : MP_YAML_U64};
}

static inline bool mp_yaml_is_own_key(struct mp_str key)
{
	return mp_str_is(key, "$schema") || mp_str_starts(key, "x-");
}

typedef struct mp_error *mp_yaml_item_reader(struct mp_yaml_reader *reader, void *target);

static inline struct mp_error *mp_yaml_advance(struct mp_yaml_reader *reader)
{
	return mp_yaml_next(reader->events, &reader->event);
}

static inline struct mp_place mp_yaml_place(const struct mp_yaml_reader *reader)
{
	return MP_LINE(reader->builder->path, reader->event.line);
}

MP_MUST_USE static inline struct mp_error *mp_yaml_read_shortcut(const struct mp_yaml_reader *reader)
{
	return mp_yaml_take_shortcut(reader->builder, reader->event.shortcut, reader->event.line);
}

bool mp_yaml_is_null(const struct mp_yaml_event *event);

MP_MUST_USE struct mp_error *mp_yaml_read_mapping(struct mp_yaml_reader *reader, const struct mp_yaml_shape *shape,
												  void *target);
/** A key with no value is an empty list. */
MP_MUST_USE struct mp_error *mp_yaml_read_list(struct mp_yaml_reader *reader, mp_yaml_item_reader *read_item,
											   void *target);
MP_MUST_USE struct mp_error *mp_yaml_read_number(struct mp_yaml_reader *reader, uint64_t limit, uint64_t *value);
MP_MUST_USE struct mp_error *mp_yaml_read_u32(struct mp_yaml_reader *reader, uint32_t *value);
MP_MUST_USE struct mp_error *mp_yaml_read_real(struct mp_yaml_reader *reader, float *value);
MP_MUST_USE struct mp_error *mp_yaml_read_class(struct mp_yaml_reader *reader, enum mp_yaml_class *value);
MP_MUST_USE struct mp_error *mp_yaml_read_bool(struct mp_yaml_reader *reader, bool *value);
/** The text is valid until the next event. */
MP_MUST_USE struct mp_error *mp_yaml_read_string(struct mp_yaml_reader *reader, struct mp_str *text);
/** A GUID or a name. */
MP_MUST_USE struct mp_error *mp_yaml_read_function(struct mp_yaml_reader *reader, uint64_t *guid);

#endif
