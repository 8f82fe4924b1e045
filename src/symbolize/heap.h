// Turns the addresses of raw profiles into LLVM's heap records, in LLVM's order.
#ifndef MP_SYMBOLIZE_HEAP_H
#define MP_SYMBOLIZE_HEAP_H

#include "binary/binaries.h"
#include "model/heap/addresses.h"
#include "model/profile.h"

struct mp_symbolize_options {
	struct mp_binaries *binaries;
	uint64_t threads; // as for mp_thread_count
	bool adds_up;     // the sites whose addresses differ but have the same frames, as a merge does
};

/** `profile` has no records yet, and takes the counters from `addresses`. A site with no frame goes into its account,
 * and that none has any is an error. An error about the choice of binaries has no place. */
MP_MUST_USE struct mp_error *mp_symbolize_heap(struct mp_profile *profile, struct mp_addresses *addresses,
											   struct mp_symbolize_options options, struct mp_log *log);

#endif
