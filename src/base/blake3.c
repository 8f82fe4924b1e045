// One-shot BLAKE3 with no key. Debian 12 packages none for C.
#include "base/bytes.h"
#include "base/hash.h"

enum { BLOCK_BYTES = 64, CHUNK_BYTES = 1024, ROUNDS = 7 };
enum { CHUNK_START = 1, CHUNK_END = 2, PARENT = 4, ROOT = 8 };

struct chain {
	uint32_t word[8];
};

static const struct chain initial = {
	{0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19}};

// Row r is the message permutation applied r times.
static const uint8_t schedule[ROUNDS][16] = {
	{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}, {2, 6, 3, 10, 7, 0, 4, 13, 1, 11, 12, 5, 9, 14, 15, 8},
	{3, 4, 10, 12, 13, 2, 7, 14, 6, 5, 9, 0, 11, 15, 8, 1}, {10, 7, 12, 9, 14, 3, 13, 15, 4, 0, 11, 2, 5, 8, 1, 6},
	{12, 13, 9, 11, 15, 10, 14, 8, 7, 2, 5, 3, 0, 1, 6, 4}, {9, 14, 11, 5, 8, 12, 15, 1, 13, 3, 0, 10, 2, 6, 4, 7},
	{11, 15, 5, 0, 1, 9, 8, 6, 14, 10, 2, 12, 3, 4, 7, 13},
};

static inline uint32_t rotate_right(uint32_t word, unsigned bits)
{
	return word >> bits | word << (32 - bits);
}

static inline void mix(uint32_t state[16], int a, int b, int c, int d, uint32_t first, uint32_t second)
{
	state[a] += state[b] + first;
	state[d] = rotate_right(state[d] ^ state[a], 16);
	state[c] += state[d];
	state[b] = rotate_right(state[b] ^ state[c], 12);
	state[a] += state[b] + second;
	state[d] = rotate_right(state[d] ^ state[a], 8);
	state[c] += state[d];
	state[b] = rotate_right(state[b] ^ state[c], 7);
}

static void compress(struct chain *chain, const uint32_t message[16], uint64_t chunk, size_t size, uint32_t flags)
{
	uint32_t state[16] = {[12] = (uint32_t)chunk, (uint32_t)(chunk >> 32), (uint32_t)size, flags};
	memcpy(state, chain->word, sizeof(chain->word));
	memcpy(state + 8, initial.word, 4 * sizeof(uint32_t));
#pragma GCC unroll 7
	for (int round = 0; round < ROUNDS; round++) {
		const uint8_t *pick = schedule[round];
		mix(state, 0, 4, 8, 12, message[pick[0]], message[pick[1]]);
		mix(state, 1, 5, 9, 13, message[pick[2]], message[pick[3]]);
		mix(state, 2, 6, 10, 14, message[pick[4]], message[pick[5]]);
		mix(state, 3, 7, 11, 15, message[pick[6]], message[pick[7]]);
		mix(state, 0, 5, 10, 15, message[pick[8]], message[pick[9]]);
		mix(state, 1, 6, 11, 12, message[pick[10]], message[pick[11]]);
		mix(state, 2, 7, 8, 13, message[pick[12]], message[pick[13]]);
		mix(state, 3, 4, 9, 14, message[pick[14]], message[pick[15]]);
	}
	for (int i = 0; i < 8; i++)
		chain->word[i] = state[i] ^ state[i + 8];
}

static struct chain hash_chunk(const uint8_t *data, size_t size, uint64_t chunk, uint32_t root)
{
	struct chain chain = initial;
	size_t done = 0;
	do {
		size_t taken = MP_MIN(size - done, BLOCK_BYTES);
		uint32_t message[16] = {0};
		memcpy(message, data + done, taken);
		for (int i = 0; i < 16; i++)
			message[i] = le32toh(message[i]);
		uint32_t flags = (done ? 0 : CHUNK_START) | (done + taken == size ? CHUNK_END | root : 0);
		compress(&chain, message, chunk, taken, flags);
		done += taken;
	} while (done < size);
	return chain;
}

static struct chain hash_tree(const uint8_t *data, size_t size, uint64_t first_chunk, uint32_t root)
{
	if (size <= CHUNK_BYTES)
		return hash_chunk(data, size, first_chunk, root);
	size_t left_size = CHUNK_BYTES;
	while (left_size * 2 < size)
		left_size *= 2;
	struct chain left = hash_tree(data, left_size, first_chunk, 0);
	struct chain right = hash_tree(data + left_size, size - left_size, first_chunk + left_size / CHUNK_BYTES, 0);

	uint32_t message[16];
	memcpy(message, left.word, sizeof(left.word));
	memcpy(message + 8, right.word, sizeof(right.word));
	struct chain parent = initial;
	compress(&parent, message, 0, BLOCK_BYTES, PARENT | root);
	return parent;
}

uint64_t mp_blake3_64(const void *data, size_t size)
{
	struct chain digest = hash_tree(data ? data : "", size, 0, ROOT);
	return digest.word[0] | (uint64_t)digest.word[1] << 32;
}
