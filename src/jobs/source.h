// The one way in: opens an input, recognises it, and reads whatever it holds.
#ifndef MP_JOBS_SOURCE_H
#define MP_JOBS_SOURCE_H

#include "formats/registry.h"
#include "model/heap/addresses.h"
#include "model/profile.h"
#include "model/sample/counters.h"
#include "symbolize/recording.h"

struct mp_source {
	struct mp_input input;
	enum mp_format format; // MP_FORMAT_UNKNOWN if its start does not tell
};

/** What an input holds. Only the parts for its format are filled. */
struct mp_payload {
	enum mp_format format;
	const char *path;              // the input's own
	struct mp_profile profile;     // of a raw profile, only the origin until it is symbolized
	struct mp_addresses addresses; // of a raw profile
	struct mp_counters counters;   // of an unsymbolized profile
	struct mp_view view;           // of a recording; not finished
	struct mp_recording_facts recording;
};

/** "-" is standard input. Fails as mp_recognise does. `path` must outlive the source and its payload. */
MP_MUST_USE struct mp_error *mp_source_open(struct mp_source *source, const char *path, const struct mp_log *log);
/** For bytes that outlive the source. */
MP_MUST_USE struct mp_error *mp_source_open_memory(struct mp_source *source, const char *name, struct mp_str bytes);
/** Only the format, of a file that can be opened again. */
MP_MUST_USE struct mp_error *mp_format_of_file(const char *path, enum mp_format *format);
/** Whether a file in a directory is a profile, or what is left of one. */
MP_MUST_USE struct mp_error *mp_may_be_profile(const char *path, bool *is_profile);
/** `payload` must be empty. After a failure it holds what was read so far, and must still be released. */
MP_MUST_USE struct mp_error *mp_source_read(struct mp_source *source, struct mp_payload *payload,
											const struct mp_load_options *options, struct mp_log *log);
void mp_source_deinit(struct mp_source *source);

/** Turns the addresses of a raw profile into its `profile`, and leaves any other payload as it is. */
MP_MUST_USE struct mp_error *mp_payload_symbolize(struct mp_payload *payload, const struct mp_load_options *options,
												  struct mp_log *log);
struct mp_kind mp_kind_of_payload(const struct mp_payload *payload);
void mp_payload_deinit(struct mp_payload *payload);

#endif
