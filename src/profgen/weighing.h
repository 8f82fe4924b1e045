// Adds what recordings gave to the rest. Samples are counted in proportion to their periods, and in the end scaled so
// that together they weigh as much as their number.
#ifndef MP_PROFGEN_WEIGHING_H
#define MP_PROFGEN_WEIGHING_H

#include "model/sample/counters.h"
#include "profgen/books.h"

struct mp_scale {
	uint64_t weight;           // of the input
	uint64_t samples, periods; // of the samples that were used; both 0 for no change of unit
};

/** Empties `part`. A count that rounds to 0 is not added. */
MP_MUST_USE struct mp_error *mp_add_weighed_counts(struct mp_count_table *sum, struct mp_count_table *part,
												   struct mp_scale scale);
/** Leaves out the ranges and branches that were used, since their fate is up to the generator. */
void mp_add_weighed_fates(struct mp_books *sum, const struct mp_books *part, struct mp_scale scale);

uint64_t mp_sum_of_counts(const struct mp_count_table *table);

#endif
