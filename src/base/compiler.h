// Attributes and small macros that every file may use.
#ifndef MP_BASE_COMPILER_H
#define MP_BASE_COMPILER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MP_PRINTF(format_index, first_argument) __attribute__((format(printf, format_index, first_argument)))
#define MP_MUST_USE __attribute__((warn_unused_result))
#define MP_UNUSED __attribute__((unused))
#define MP_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/** Declares a `struct type` that `type_deinit` releases on every return. All zeros is always safe to release. */
#define MP_AUTO(type) __attribute__((cleanup(type##_deinit))) struct type

#define MP_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define MP_MIN(a, b) ((a) < (b) ? (a) : (b))
#define MP_MAX(a, b) ((a) > (b) ? (a) : (b))
#define MP_SWAP(a, b) \
	do { \
		__typeof__(a) swapped_ = (a); \
		(a) = (b); \
		(b) = swapped_; \
	} while (0)
/** -1, 0 or 1, for sorting. */
#define MP_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/** Starts to load a line of the cache. GCC drops a function or a loop that has no effect but __builtin_prefetch. */
static inline void mp_prefetch(const void *address)
{
	__builtin_prefetch(address);
	__asm__ volatile("");
}

static inline uint64_t mp_saturating_add(uint64_t a, uint64_t b)
{
	uint64_t sum;
	return __builtin_add_overflow(a, b, &sum) ? UINT64_MAX : sum;
}

static inline uint64_t mp_saturating_multiply(uint64_t a, uint64_t b)
{
	uint64_t product;
	return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

#endif
