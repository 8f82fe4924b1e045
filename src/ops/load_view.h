// Reads an input of any kind as stacks with values.
#ifndef MP_OPS_LOAD_VIEW_H
#define MP_OPS_LOAD_VIEW_H

#include "model/view.h"
#include "ops/load.h"

/** What an input holds besides its view. */
struct mp_source {
	struct mp_profile profile;
};

void mp_source_deinit(struct mp_source *source);

/** Adds a file to a view that is empty or of its kind, and does not finish the view. `source` must be empty. NULL
 * `thresholds` are clang's defaults. */
MP_MUST_USE struct mp_error *mp_view_add_file(struct mp_view *view, struct mp_source *source, const char *path,
											  const struct mp_load_options *options,
											  const struct mp_thresholds *thresholds, struct mp_log *log);
/** Fills and finishes an empty view. */
MP_MUST_USE struct mp_error *mp_load_view(struct mp_view *view, const char *path, const struct mp_load_options *options,
										  const struct mp_thresholds *thresholds, struct mp_log *log);
/** Says how to get names, if functions of a finished view lack them. */
MP_MUST_USE struct mp_error *mp_note_missing_names(const struct mp_view *view, struct mp_log *log);

#endif
