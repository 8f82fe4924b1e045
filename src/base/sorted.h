// A sorted list of numbers, such as addresses, with a table that starts each search next to its answer.
#ifndef MP_BASE_SORTED_H
#define MP_BASE_SORTED_H

#include "base/vec.h"

/** Fill `list` in rising order, with fewer than 2^32 numbers, and then call mp_sorted_prepare. */
struct mp_sorted {
	mp_u64_vec list;
	mp_u32_vec bucket_starts; // in `list`, and then its end
	uint64_t base;
	unsigned shift;
};

MP_MUST_USE struct mp_error *mp_sorted_prepare(struct mp_sorted *sorted);
/** How many of the numbers are below `number`. */
size_t mp_sorted_count_below(const struct mp_sorted *sorted, uint64_t number);
void mp_sorted_deinit(struct mp_sorted *sorted);

#endif
