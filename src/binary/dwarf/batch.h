// Looks up a whole list of addresses, on several threads. Each holds only one unit's index in memory at a time.
#ifndef MP_BINARY_DWARF_BATCH_H
#define MP_BINARY_DWARF_BATCH_H

#include "base/arena.h"
#include "binary/dwarf/symbolizer.h"

/** `number` is the address's place in the list. Calls come in any order, one at a time. The frames are valid during the
 * call, and their text as long as the symbolizer. */
typedef struct mp_error *mp_location_visitor(void *context, uint32_t number, const struct mp_location *location);

/** `threads` is as for mp_thread_count. mp_symbolizer_warn then covers these look-ups too. */
MP_MUST_USE struct mp_error *mp_symbolize_all(struct mp_symbolizer *symbolizer, const mp_u64_vec *addresses,
											  uint64_t threads, mp_location_visitor *visit, void *context);

struct mp_locations {
	struct mp_location *list; // beside the addresses
	struct mp_arena frames;
};

/** The same for a caller that needs the answers in order. It uses the symbolizer's threads. */
MP_MUST_USE struct mp_error *mp_locate_all(struct mp_symbolizer *symbolizer, const mp_u64_vec *addresses,
										   struct mp_locations *found);
void mp_locations_deinit(struct mp_locations *locations);

/** `location` holds from `start` on, in the span with that `number`, and is valid during the call. One worker goes
 * through a span from its start to its end before it begins another. Workers run side by side. */
typedef struct mp_error *mp_span_visitor(void *context, uint32_t number, uint64_t start,
										 const struct mp_location *location, unsigned worker);

/** The same for every address of the spans, which are not empty. Workers are numbered below `threads`, at least 1. */
MP_MUST_USE struct mp_error *mp_symbolize_spans(struct mp_symbolizer *symbolizer, const mp_span_vec *spans,
												unsigned threads, mp_span_visitor *visit, void *context);

#endif
