// Sums of samples. No format holds one past 64 bits, so that is an error, which has no place.
#ifndef MP_MODEL_SAMPLE_COUNTS_H
#define MP_MODEL_SAMPLE_COUNTS_H

#include "base/error.h"

MP_MAKES_ERROR static inline struct mp_error *mp_too_many_samples(void)
{
	return mp_fail_as(MP_OVER_LIMIT, MP_NOWHERE,
					  "a sum of counts does not fit in 64 bits; use smaller weights, or scale the profile down");
}

MP_MUST_USE static inline struct mp_error *mp_add_samples(uint64_t *sum, uint64_t count)
{
	return MP_UNLIKELY(__builtin_add_overflow(*sum, count, sum)) ? mp_too_many_samples() : NULL;
}

MP_MUST_USE static inline struct mp_error *mp_weigh_samples(uint64_t *count, uint64_t weight)
{
	return MP_UNLIKELY(__builtin_mul_overflow(*count, weight, count)) ? mp_too_many_samples() : NULL;
}

#endif
