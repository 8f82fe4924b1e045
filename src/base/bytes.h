// Little-endian integers at any alignment.
#ifndef MP_BASE_BYTES_H
#define MP_BASE_BYTES_H

#include "base/compiler.h"

#include <endian.h>
#include <string.h>

/** Reads an integer of `width` bytes, at most 8. */
static inline uint64_t mp_load(const void *bytes, size_t width)
{
	uint64_t value = 0;
	memcpy(&value, bytes, width);
	return le64toh(value);
}

static inline uint32_t mp_load_u32(const void *bytes)
{
	return (uint32_t)mp_load(bytes, 4);
}

static inline uint64_t mp_load_u64(const void *bytes)
{
	return mp_load(bytes, 8);
}

/** Takes the low `bits` of `value` for a signed number. */
static inline uint64_t mp_sign_extended(uint64_t value, unsigned bits)
{
	uint64_t sign = (uint64_t)1 << (bits - 1);
	return ((value & (2 * sign - 1)) ^ sign) - sign;
}

/** Writes the low `width` bytes of `value`. */
static inline void mp_store(void *bytes, uint64_t value, size_t width)
{
	value = htole64(value);
	memcpy(bytes, &value, width);
}

#endif
