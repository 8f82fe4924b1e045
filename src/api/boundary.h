// What the public functions share: the handle, and the crossing of errors, options and findings.
#ifndef MP_API_BOUNDARY_H
#define MP_API_BOUNDARY_H

#include "binary/binaries.h"
#include "jobs/inputs.h"
#include "model/profile.h"
#include "mpconv.h"

struct mpconv_profile {
	struct mp_profile model;
};

/** The public error is the internal one under another name. */
static inline struct mpconv_error *mp_publish(struct mp_error *error)
{
	return (struct mpconv_error *)error;
}

/** Copies a caller's size-tagged struct, which may be NULL, shorter or longer, over zeros. */
MP_MUST_USE struct mp_error *mp_adopt_options(void *options, size_t size, const void *given);
/** Copies a struct to a caller's size-tagged one, which may be NULL, shorter or longer, and keeps its size. */
MP_MUST_USE struct mp_error *mp_fill_result(void *given, const void *result, size_t size);
/** Passes the log's findings on, and then `error`. */
struct mp_error *mp_tell(struct mpconv_listener listener, const struct mp_log *log, struct mp_error *error);
/** Moves a profile into a new handle. */
MP_MUST_USE struct mp_error *mp_deliver(struct mp_profile *made, struct mpconv_profile **result);
// Any list may be NULL.
/** Fails if there is then no input. */
MP_MUST_USE struct mp_error *mp_add_listed_inputs(struct mp_inputs *inputs, const char *const *paths,
												  const char *const *lists, struct mp_log *log);
MP_MUST_USE struct mp_error *mp_add_listed_binaries(struct mp_binaries *binaries, const char *const *paths,
													const char *const *debug_dirs);

#endif
