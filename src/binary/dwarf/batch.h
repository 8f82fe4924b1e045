// Looks up a whole list of addresses, on several threads. Each holds only one unit's index in memory at a time.
#ifndef MP_BINARY_DWARF_BATCH_H
#define MP_BINARY_DWARF_BATCH_H

#include "binary/dwarf/symbolizer.h"

/** `number` is the address's place in the list. Calls come in any order, one at a time. The frames and their text are
 * valid during the call. */
typedef struct mp_error *mp_location_visitor(void *context, uint32_t number, const struct mp_location *location);

/** `threads` is as for mp_thread_count. mp_symbolizer_warn then covers these look-ups too. */
MP_MUST_USE struct mp_error *mp_symbolize_all(struct mp_symbolizer *symbolizer, const mp_u64_vec *addresses,
											  uint64_t threads, mp_location_visitor *visit, void *context);

#endif
