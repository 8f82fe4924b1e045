// Writes the model in any format.
#ifndef MP_JOBS_SAVE_H
#define MP_JOBS_SAVE_H

#include "formats/indexed/indexed.h"
#include "formats/registry.h"
#include "formats/sample_binary/sample_binary.h"
#include "model/view/view.h"

/** All zeros is the default. */
struct mp_save_options {
	struct mp_indexed_options indexed;
	struct mp_extbinary_options extbinary;
	bool uses_names; // in YAML
	// For the formats that hold a view.
	const char *value;                      // the name of the amount to write; NULL for the weight
	const char *title;                      // of a report; may be NULL
	const struct mp_thresholds *thresholds; // NULL for clang's defaults
};

bool mp_format_holds(enum mp_format format, const struct mp_profile *profile);
enum mp_format mp_default_format(const struct mp_profile *profile);
MP_MUST_USE struct mp_error *mp_save_profile(struct mp_buffer *out, const struct mp_profile *profile,
											 enum mp_format format, const struct mp_save_options *options,
											 struct mp_log *log);
/** For a format that holds a view. */
MP_MUST_USE struct mp_error *mp_save_view(struct mp_buffer *out, const struct mp_view *view, enum mp_format format,
										  const struct mp_save_options *options, struct mp_log *log);

#endif
