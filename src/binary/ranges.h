// Address ranges that each belong to something, and the search for an address among them.
#ifndef MP_BINARY_RANGES_H
#define MP_BINARY_RANGES_H

#include "base/index.h"

struct mp_span {
	uint64_t start, end; // the end is outside
	uint32_t owner;
};

typedef MP_VEC(struct mp_span) mp_span_vec;

/** Between spans with one start. Of two that are equally short, the lowest owner wins. */
enum mp_span_tie { MP_LOWEST_OWNER_WINS, MP_HIGHEST_OWNER_WINS, MP_SHORTEST_WINS };

/** By their starts, and of those with one start the winner last. */
MP_MUST_USE struct mp_error *mp_sort_spans(mp_span_vec *spans, enum mp_span_tie tie);
/** Sorts the spans and cuts them until none overlap. An address goes to the span that starts nearest below it. */
MP_MUST_USE struct mp_error *mp_flatten_spans(mp_span_vec *spans, enum mp_span_tie tie);
/** The owner of `address` among flattened spans, or MP_NO_ID. Lowers `*end` to where that answer stops holding. */
uint32_t mp_span_owner(const mp_span_vec *spans, uint64_t address, uint64_t *end);

#endif
