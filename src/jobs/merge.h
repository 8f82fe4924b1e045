// Reads a job's inputs on several threads and adds them into one sum. Every command that takes profiles comes through
// here. The result never depends on the number of threads, and its counts never on the order of the files.
#ifndef MP_JOBS_MERGE_H
#define MP_JOBS_MERGE_H

#include "jobs/inputs.h"
#include "jobs/sum.h"

/** Fills and finishes an empty sum. */
MP_MUST_USE struct mp_error *mp_merge_inputs(struct mp_sum *sum, const struct mp_inputs *inputs,
											 const struct mp_sum_options *options, struct mp_log *log);
/** The same for one input in memory. */
MP_MUST_USE struct mp_error *mp_merge_memory(struct mp_sum *sum, const char *name, struct mp_str bytes,
											 const struct mp_sum_options *options, struct mp_log *log);

#endif
