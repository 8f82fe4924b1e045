// Reads an input of any kind as stacks with values.
#ifndef MP_JOBS_LOAD_VIEW_H
#define MP_JOBS_LOAD_VIEW_H

#include "jobs/load.h"
#include "model/view/view.h"

/** Fills and finishes an empty view. NULL `thresholds` are clang's defaults. */
MP_MUST_USE struct mp_error *mp_load_view(struct mp_view *view, const char *path, const struct mp_load_options *options,
										  const struct mp_thresholds *thresholds, struct mp_log *log);
/** Says how to get names, if functions of a finished view lack them. */
MP_MUST_USE struct mp_error *mp_note_missing_names(const struct mp_view *view, struct mp_log *log);

#endif
