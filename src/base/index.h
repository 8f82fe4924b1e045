// The one hash index: from a hash to the ids of items that the caller stores and compares. Nothing iterates over
// it, so no output depends on a hash.
#ifndef MP_BASE_INDEX_H
#define MP_BASE_INDEX_H

#include "base/vec.h"

#define MP_NO_ID UINT32_MAX

struct mp_index {
	struct mp_index_slot {
		uint32_t hash;
		uint32_t id_plus_one; // 0 in a free slot
	} *slots;
	size_t mask, count;
};

/** A search for one hash: `for (struct mp_probe p = mp_probe(hash); mp_index_next(index, &p);)` sets `p.id`. */
struct mp_probe {
	uint32_t hash, slot, id;
};

static inline struct mp_probe mp_probe(uint64_t hash)
{
	return (struct mp_probe){(uint32_t)hash, (uint32_t)hash, MP_NO_ID};
}

static inline bool mp_index_next(const struct mp_index *index, struct mp_probe *probe)
{
	if (MP_UNLIKELY(!index->slots))
		return false;
	for (;;) {
		struct mp_index_slot slot = index->slots[probe->slot++ & index->mask];
		if (!slot.id_plus_one)
			return false;
		if (slot.hash == probe->hash) {
			probe->id = slot.id_plus_one - 1;
			return true;
		}
	}
}

/** Starts to load what a search for `hash` will read first. */
static inline void mp_index_prefetch(const struct mp_index *index, uint64_t hash)
{
	if (index->slots)
		mp_prefetch(&index->slots[(uint32_t)hash & index->mask]);
}

/** Adds an item that a search did not find. Reserve room for the item first, so that storing it cannot fail. */
MP_MUST_USE struct mp_error *mp_index_add(struct mp_index *index, uint64_t hash, size_t id);
/** Makes room for `total` items in all, which saves growing step by step. */
MP_MUST_USE struct mp_error *mp_index_reserve(struct mp_index *index, size_t total);
/** Forgets every item and keeps the memory. */
void mp_index_clear(struct mp_index *index);
void mp_index_deinit(struct mp_index *index);

/** Spreads the bits of a key. Two rounds, so that keys which differ only in their top bits do not cluster. */
static inline uint64_t mp_hash_u64(uint64_t key)
{
	key = (key ^ key >> 32) * 0xd6e8feb86659fd93;
	key = (key ^ key >> 32) * 0xd6e8feb86659fd93;
	return key ^ key >> 32;
}

static inline uint64_t mp_hash_pair(uint64_t first, uint64_t second)
{
	return mp_hash_u64(mp_hash_u64(first) + second);
}

/** Interned 64-bit keys, numbered from 0 in order of arrival. With a vector beside it, this is a map. */
struct mp_keys {
	mp_u64_vec list;
	struct mp_index index;
};

/** The key's number, or MP_NO_ID. */
static inline uint32_t mp_keys_find(const struct mp_keys *keys, uint64_t key)
{
	for (struct mp_probe probe = mp_probe(mp_hash_u64(key)); mp_index_next(&keys->index, &probe);)
		if (keys->list.items[probe.id] == key)
			return probe.id;
	return MP_NO_ID;
}

static inline void mp_keys_prefetch(const struct mp_keys *keys, uint64_t key)
{
	mp_index_prefetch(&keys->index, mp_hash_u64(key));
}

/** A new key gets the number that `list.count` had before the call. `id` may be NULL. */
MP_MUST_USE struct mp_error *mp_keys_add(struct mp_keys *keys, uint64_t key, uint32_t *id);
/** Makes room for `total` keys in all. */
MP_MUST_USE struct mp_error *mp_keys_reserve(struct mp_keys *keys, size_t total);
void mp_keys_clear(struct mp_keys *keys);
void mp_keys_deinit(struct mp_keys *keys);

#endif
