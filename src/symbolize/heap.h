// Turns the addresses of raw profiles into LLVM's heap records, in LLVM's order.
#ifndef MP_SYMBOLIZE_HEAP_H
#define MP_SYMBOLIZE_HEAP_H

#include "binary/binaries.h"
#include "model/heap/addresses.h"
#include "model/profile.h"

/** `profile` has no records yet, and takes the counters from `addresses`. A site with no frame goes into its account,
 * and that none has any is an error. An error about the choice of binaries has no place. `threads` is as for
 * mp_thread_count. */
MP_MUST_USE struct mp_error *mp_symbolize_heap(struct mp_profile *profile, struct mp_addresses *addresses,
											   struct mp_binaries *binaries, uint64_t threads, struct mp_log *log);

#endif
