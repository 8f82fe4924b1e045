// The one way out: which format an output gets, and what it may replace. A command plans its destination before it
// reads anything, has it guard the inputs, and opens it when the result is ready.
#ifndef MP_JOBS_DESTINATION_H
#define MP_JOBS_DESTINATION_H

#include "base/output.h"
#include "jobs/inputs.h"

struct mp_destination {
	const char *path;      // "-" for standard output
	mp_format_set formats; // those that would do; what the inputs hold decides among them
	void (*compress)(struct mp_buffer *out, struct mp_str bytes); // as its name asks; or NULL
	bool is_standard;                                             // it is standard output, by whatever name
	bool is_direct;                                               // it is written to, and not replaced
	struct mp_update update;
	enum mp_format old_format; // if it is an input too
};

/** Refuses an output that could not be written. Of the `offered` formats it takes those `asked` for or, with none,
 * those that the extension names. A NULL `path` is standard output, which gets text where there is a choice. */
MP_MUST_USE struct mp_error *mp_destination_plan(struct mp_destination *destination, const char *path,
												 mp_format_set offered, mp_format_set asked);
/** Only chooses one format for the files of a directory, whose name says nothing. Each file is then planned itself. */
MP_MUST_USE struct mp_error *mp_destination_plan_directory(struct mp_destination *destination, const char *path,
														   mp_format_set offered, mp_format_set asked);
/** Refuses to replace a list, or an input with anything but a profile of its own kind. In that one case it keeps other
 * jobs from updating the file until the destination is released. */
MP_MUST_USE struct mp_error *mp_destination_guard(struct mp_destination *destination, struct mp_inputs *inputs);
/** Refuses to replace some other file that the job reads. `role` is such as "a list of inputs". */
MP_MUST_USE struct mp_error *mp_destination_spare(const struct mp_destination *destination, const char *path,
												  const char *role);
/** The format for a result with this content. An error has no place. */
MP_MUST_USE struct mp_error *mp_destination_format(const struct mp_destination *destination, enum mp_content content,
												   enum mp_format *format);
/** Whether the name alone chose the format, and is one that profiles for both clang and GCC go by. */
bool mp_destination_suits_both_compilers(const struct mp_destination *destination);
/** Whether the result is a view, and not a profile. */
bool mp_destination_wants_view(const struct mp_destination *destination);
/** Commit it with mp_output_commit. */
MP_MUST_USE struct mp_error *mp_destination_open(const struct mp_destination *destination, enum mp_format format,
												 struct mp_output *output);
void mp_destination_deinit(struct mp_destination *destination);

#endif
