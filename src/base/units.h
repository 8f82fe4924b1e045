// Amounts as people read them, the same in every locale.
#ifndef MP_BASE_UNITS_H
#define MP_BASE_UNITS_H

#include "base/compiler.h"

enum mp_measure { MP_UNIT_COUNT, MP_UNIT_BYTES, MP_UNIT_MILLISECONDS };

/** Returned by value, so that `mp_amount(...).text` can be an argument of a call. */
struct mp_figure {
	char text[32];
};

/** "1,234,567", "12.3 MiB" or "4.5 s". */
struct mp_figure mp_amount(enum mp_measure unit, uint64_t value);
/** "12.3%". Only nothing is "0%" and only the whole is "100%". */
struct mp_figure mp_share(uint64_t part, uint64_t whole);
/** With exactly `decimals` places, from 1 to 6; "inf" or "nan" if it has no such form. */
struct mp_figure mp_fixed(double value, int decimals);

/** A mean as the whole number that is shown for it. */
static inline uint64_t mp_rounded(double amount)
{
	return amount < 0x1p64 ? (uint64_t)(MP_MAX(amount, 0) + 0.5) : UINT64_MAX;
}

/** 0 if `whole` is. */
static inline double mp_percent(uint64_t part, uint64_t whole)
{
	return whole ? 100 * ((double)part / (double)whole) : 0;
}

/** The smaller over the larger: 1 for equal amounts, 0 if only one is there. */
static inline double mp_closeness(double a, double b)
{
	return a == b ? 1 : MP_MIN(a, b) / MP_MAX(a, b);
}

/** The ending of an English noun. */
static inline const char *mp_plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

#endif
