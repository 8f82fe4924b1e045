// Adds up inputs of one kind in a view, and keeps what else they say.
#ifndef MP_JOBS_VIEW_INPUTS_H
#define MP_JOBS_VIEW_INPUTS_H

#include "symbolize/recording.h"

struct mp_input_facts {
	struct mp_profile profile;           // the last one
	struct mp_recording_facts recording; // of all, added up
};

/** Adds a file to a view that is empty or of its kind, and does not finish the view. NULL `thresholds` are clang's
 * defaults. */
MP_MUST_USE struct mp_error *mp_view_add_file(struct mp_view *view, struct mp_input_facts *facts, const char *path,
											  const struct mp_load_options *options,
											  const struct mp_thresholds *thresholds, struct mp_log *log);
void mp_input_facts_deinit(struct mp_input_facts *facts);

#endif
