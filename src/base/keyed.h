// Sorts ids by 64-bit keys, in linear time. For long lists whose order can be packed into numbers.
#ifndef MP_BASE_KEYED_H
#define MP_BASE_KEYED_H

#include "base/compiler.h"

struct mp_keyed {
	uint64_t key;
	uint32_t id;
};

/** How many bits a number takes in a key. It must not be 0. */
static inline unsigned mp_bit_width(uint64_t number)
{
	return 64 - (unsigned)__builtin_clzll(number);
}

/** By rising key. It is stable, so several keys can be sorted by in turn, the weightiest last. `spare` has room for
 * `count` items too. */
void mp_sort_keyed(struct mp_keyed *items, struct mp_keyed *spare, size_t count);

#endif
