// Merges files of one kind into one profile, on several threads. The result never depends on the number of threads,
// and its counts never on the order of the files.
#ifndef MP_JOBS_MERGE_H
#define MP_JOBS_MERGE_H

#include "jobs/inputs.h"
#include "jobs/load.h"
#include "model/sample/counters.h"

/** All zeros is the default. */
struct mp_merge_options {
	struct mp_load_options load;
	bool keeps_going; // past inputs that cannot be read, naming each; it is an error only if none can
	/** An indexed file whose PGO counters stand in for those of the inputs, or NULL. */
	const char *counters;
	/** Empty counters that get the sum of unsymbolized profiles, in place of the result. NULL refuses such inputs. */
	struct mp_counters *address_counters;
};

/** `result` must be empty. */
MP_MUST_USE struct mp_error *mp_merge_files(struct mp_profile *result, const struct mp_inputs *inputs,
											const struct mp_merge_options *options, struct mp_log *log);

#endif
