// Prints each context of a heap profile once, for a person to read and edit.
#ifndef MP_FORMATS_YAML_COMPACT_H
#define MP_FORMATS_YAML_COMPACT_H

#include "model/profile.h"

/** Starts a document, and leaves it open. NULL `thresholds` are clang's. */
MP_MUST_USE struct mp_error *mp_yaml_put_contexts(struct mp_buffer *out, const struct mp_profile *profile,
												  const struct mp_thresholds *thresholds, struct mp_log *log);

#endif
