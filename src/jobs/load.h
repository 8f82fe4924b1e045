// Reads a profile of any format into the model.
#ifndef MP_JOBS_LOAD_H
#define MP_JOBS_LOAD_H

#include "binary/binaries.h"
#include "formats/registry.h"
#include "model/profile.h"

/** All zeros is the default. */
struct mp_load_options {
	uint64_t threads; // as asked for; see mp_thread_count
	bool uses_libyaml_only;
	struct mp_binaries *binaries; // for inputs that hold addresses; may be NULL or empty
	// For recordings.
	const char *event; // NULL for all
	bool has_pid;
	int32_t pid;
};

/** `profile` must be empty. After a failure it holds what was read so far, and must still be released. */
MP_MUST_USE struct mp_error *mp_load_profile(struct mp_profile *profile, const char *path,
											 const struct mp_load_options *options, struct mp_log *log);
/** The same, from an input of which nothing has been consumed. */
MP_MUST_USE struct mp_error *mp_load_input(struct mp_profile *profile, struct mp_input *input,
										   const struct mp_load_options *options, struct mp_log *log);

#endif
