// Writes the model in any format.
#ifndef MP_JOBS_SAVE_H
#define MP_JOBS_SAVE_H

#include "formats/indexed/indexed.h"
#include "formats/registry.h"
#include "formats/sample_binary/sample_binary.h"
#include "formats/yaml/yaml.h"
#include "output/show.h"

/** All zeros is the default. */
struct mp_save_options {
	struct mp_indexed_options indexed;
	struct mp_extbinary_options extbinary;
	struct mp_yaml_options yaml;
	uint64_t gcc_release;                   // that is to read gcov; 0 for the profile's own
	const struct mp_thresholds *thresholds; // of classes and summaries; NULL for clang's defaults
	unsigned threads;                       // to write with; 0 counts as 1
	// For the formats that hold a view.
	const char *value; // the name of the amount to write; NULL for the weight
	const char *title; // of a report; may be NULL
};

/** The error for a format that cannot hold the content. It has no place. */
MP_MAKES_ERROR struct mp_error *mp_refuse_format(enum mp_content content, enum mp_format format);
MP_MUST_USE struct mp_error *mp_save_profile(struct mp_buffer *out, const struct mp_profile *profile,
											 enum mp_format format, const struct mp_save_options *options,
											 struct mp_log *log);
/** For a format that holds a view. `subject` has the view, and what is known of its files. */
MP_MUST_USE struct mp_error *mp_save_view(struct mp_buffer *out, struct mp_show *subject, enum mp_format format,
										  const struct mp_save_options *options, struct mp_log *log);

/** Says how to get names, if functions of a finished view lack them. */
MP_MUST_USE struct mp_error *mp_note_missing_names(const struct mp_view *view, struct mp_log *log);

#endif
