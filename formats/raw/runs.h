// The dumps of one process. A block that comes again in a later dump is folded into its first, as LLVM does it.
#ifndef MP_FORMATS_RAW_RUNS_H
#define MP_FORMATS_RAW_RUNS_H

#include "model/heap/addresses.h"

struct mp_raw_run {
	uint32_t version;
	struct mp_keys stack_ids; // the process's own
	mp_u32_vec sites;         // beside `stack_ids.list`
};

/** Takes in a dump, whose sites are the last in `addresses` and lie beside `stack_ids`. Those that the run has
 * already, and those with MP_NO_ID for a stack, are removed. */
MP_MUST_USE struct mp_error *mp_raw_run_add_dump(struct mp_raw_run *run, struct mp_addresses *addresses,
												 const mp_u64_vec *stack_ids);
void mp_raw_run_deinit(struct mp_raw_run *run);

#endif
