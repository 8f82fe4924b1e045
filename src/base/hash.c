#include "base/hash.h"

#include "base/bytes.h"

#include <md5.h>
#define XXH_INLINE_ALL
#include <xxhash.h>
#include <zlib.h>

uint64_t mp_hash_bytes(const void *data, size_t size)
{
	return XXH3_64bits(data ? data : "", size);
}

struct mp_wide_hash mp_hash_bytes_wide(const void *data, size_t size)
{
	XXH128_hash_t hash = XXH3_128bits(data ? data : "", size);
	return (struct mp_wide_hash){hash.low64, hash.high64};
}

uint64_t mp_md5_64(const void *data, size_t size)
{
	MD5_CTX context;
	uint8_t digest[MD5_DIGEST_LENGTH];
	MD5Init(&context);
	if (size)
		MD5Update(&context, data, size);
	MD5Final(digest, &context);
	return mp_load_u64(digest);
}

uint32_t mp_crc32(const void *data, size_t size)
{
	return (uint32_t)crc32_z(0, data, size);
}
