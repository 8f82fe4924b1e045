// The digests that LLVM's formats prescribe, and a quick hash for our own tables and checksums.
#ifndef MP_BASE_HASH_H
#define MP_BASE_HASH_H

#include "base/compiler.h"

/** XXH3, 64 bits. The annex stores it, so the function can never change. */
uint64_t mp_hash_bytes(const void *data, size_t size);

struct mp_wide_hash {
	uint64_t low, high;
};

/** XXH3, 128 bits: wide enough to stand for the bytes themselves. */
struct mp_wide_hash mp_hash_bytes_wide(const void *data, size_t size);
/** The first 8 bytes of the digest, little-endian. */
uint64_t mp_md5_64(const void *data, size_t size);
/** The first 8 bytes of the digest, little-endian. */
uint64_t mp_blake3_64(const void *data, size_t size);
/** The checksum of a debug link. */
uint32_t mp_crc32(const void *data, size_t size);

#endif
