// Heap profiles as YAML. README.md in this folder describes the format.
#ifndef MP_FORMATS_YAML_YAML_H
#define MP_FORMATS_YAML_YAML_H

#include "base/input.h"
#include "model/profile.h"

bool mp_yaml_recognise(struct mp_str start);
/** The first line that is no comment, blank or document mark; or an empty one. */
struct mp_str mp_yaml_first_line(struct mp_str start);
/** For text that is not recognised: whether it is a profile with a mistake near its start. */
bool mp_yaml_has_profile_keys(struct mp_str start);
/** The same for text that might be other YAML too, or a profile with nothing in it. */
bool mp_yaml_may_start(struct mp_str start);

/** How much of a file missed the fast path. */
struct mp_yaml_tally {
	uint64_t libyaml_events;
	uint64_t frames_read_singly; // key by key, and not by a shortcut
};

struct mp_yaml_read_options {
	bool uses_libyaml_only;
	uint64_t threads;                       // 0 for all cores
	const struct mp_thresholds *thresholds; // may be NULL
	// For tests.
	size_t chunk_bytes;          // a power of two from 16 up, or 0 for the usual size
	struct mp_yaml_tally *tally; // may be NULL
};

MP_MUST_USE struct mp_error *mp_yaml_read(struct mp_profile *profile, struct mp_input *input,
										  struct mp_yaml_read_options options, struct mp_log *log);

struct mp_yaml_options {
	bool uses_names;
	bool is_compact;
	unsigned threads; // 0 counts as 1
};

/** With NULL `thresholds`, the summary is the one that was read, or else follows clang's defaults. */
MP_MUST_USE struct mp_error *mp_yaml_write(struct mp_buffer *out, const struct mp_profile *profile,
										   struct mp_yaml_options options, const struct mp_thresholds *thresholds,
										   struct mp_log *log);
void mp_yaml_put_schema(struct mp_buffer *out);

#endif
