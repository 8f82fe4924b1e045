// Runs the usual readers, told to read past faults, and then the checks of verify/verify.h. A fault of the input is a
// finding. An error means that the job could not be done.
#ifndef MP_JOBS_VERIFY_H
#define MP_JOBS_VERIFY_H

#include "jobs/inputs.h"
#include "jobs/source.h"
#include "verify/verify.h"

/** `verdict` must be empty. The builds serve all the files of a job. `log` is only told of progress. */
MP_MUST_USE struct mp_error *mp_verify_file(struct mp_verdict *verdict, const char *path, struct mp_builds *builds,
											const struct mp_verify_options *options, const struct mp_log *log);
/** One input of which nothing has been read. `verdict` must be empty. */
MP_MUST_USE struct mp_error *mp_verify_source(struct mp_verdict *verdict, struct mp_source *source,
											  struct mp_builds *builds, const struct mp_verify_options *options);
/** The layers that need no file: meaning and freshness. `verdict` must be empty. */
MP_MUST_USE struct mp_error *mp_verify_profile(struct mp_verdict *verdict, const struct mp_profile *profile,
											   struct mp_builds *builds, const struct mp_verify_options *options);
/** Warns of each glob of --ignore that looks misspelt. */
MP_MUST_USE struct mp_error *mp_warn_of_idle_globs(const struct mp_muting *muting, const struct mp_inputs *inputs,
												   struct mp_log *log);
/** Takes over `error`, which may be NULL. If it concerns only this one of several files, it becomes a finding. */
MP_MUST_USE struct mp_error *mp_leave_unchecked(struct mp_verdict *verdict, struct mp_error *error,
												const struct mp_builds *builds);

#endif
