// The steps of a comparison that the command and the library share: reading a side, and judging the two.
#ifndef MP_JOBS_COMPARE_H
#define MP_JOBS_COMPARE_H

#include "diff/gate.h"
#include "jobs/merge.h"

/** Set the first four fields. */
struct mp_side_job {
	const char *name; // what the user calls it
	struct mp_inputs inputs;
	struct mp_binaries binaries;
	struct mp_sum_options options;
	struct mp_sum sum;
};

/** Adds up the inputs. */
MP_MUST_USE struct mp_error *mp_read_side(struct mp_side_job *side, enum mp_side which, struct mp_log *log);
void mp_side_job_deinit(struct mp_side_job *side);

/** Compares two sides that were read as runs, and closes the gate. `value` names the amount, and may be NULL. */
MP_MUST_USE struct mp_error *mp_compare_sides(struct mp_diff *diff, struct mp_gate *gate, struct mp_side_job *before,
											  struct mp_side_job *after, const char *value,
											  struct mp_diff_options options, struct mp_log *log);

#endif
