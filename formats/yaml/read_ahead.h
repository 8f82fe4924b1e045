// Runs libyaml a batch of events ahead of their reader, on a second thread once the input has proved long.
#ifndef MP_FORMATS_YAML_READ_AHEAD_H
#define MP_FORMATS_YAML_READ_AHEAD_H

#include "formats/yaml/parser.h"

#include <pthread.h>

struct mp_yaml_batched {
	uint64_t line;
	size_t text_size, anchor_size; // in the batch's texts, one after the other
	enum mp_yaml_kind kind;
	bool is_implicit;
};

struct mp_yaml_batch {
	MP_VEC(struct mp_yaml_batched) events;
	struct mp_buffer texts;
	struct mp_error *error; // that follows the events
	bool is_last;
};

struct mp_yaml_read_ahead {
	// The helper's, while there is one.
	struct mp_yaml_parser parser;
	struct mp_yaml_batch coming;

	// Apart from them, so that the two threads share no cache line.
	char gap[128];
	bool may_use_thread, has_helper;
	pthread_t helper;
	size_t batch_size;
	struct mp_yaml_batch current;
	size_t next_event;
	struct mp_str unread_texts;
};

/** Initialise `parser` first. `anchor` is empty, or the name that the node defines or the alias uses. */
MP_MUST_USE struct mp_error *mp_yaml_take_event(struct mp_yaml_read_ahead *ahead, struct mp_yaml_event *event,
												struct mp_str *anchor);
void mp_yaml_read_ahead_deinit(struct mp_yaml_read_ahead *ahead);

#endif
