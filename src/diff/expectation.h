// What a pair would have now, had its code not changed.
#ifndef MP_DIFF_EXPECTATION_H
#define MP_DIFF_EXPECTATION_H

#include "diff/significance.h"

struct mp_amounts mp_expect(const struct mp_diff *diff, uint32_t pair, enum mp_quantity quantity);
/** By how much the number of its allocations or samples may have followed the length of the runs. */
double mp_expected_scale(const struct mp_diff *diff, const struct mp_pair *pair);

#endif
