#include "base/index.h"

#include <string.h>

enum { FIRST_SLOTS = 16, MAX_ITEMS = INT32_MAX };

static void place(struct mp_index *index, struct mp_index_slot item)
{
	size_t slot = item.hash & index->mask;
	while (index->slots[slot].id_plus_one)
		slot = (slot + 1) & index->mask;
	index->slots[slot] = item;
}

// Not calloc: a fresh page that is read before it is written faults twice.
static struct mp_error *allocate_slots(struct mp_index *index)
{
	size_t capacity = 0;
	MP_TRY(mp_vec_grow((void *)&index->slots, &capacity, index->mask + 1, sizeof(*index->slots)));
	memset(index->slots, 0, capacity * sizeof(*index->slots));
	return NULL;
}

struct mp_error *mp_index_reserve(struct mp_index *index, size_t total)
{
	size_t old_slots = index->slots ? index->mask + 1 : 0, slots = MP_MAX(old_slots, FIRST_SLOTS);
	while ((slots - 1) / 2 < MP_MIN(total, MAX_ITEMS))
		slots *= 2;
	if (slots == old_slots)
		return NULL;
	struct mp_index grown = {.mask = slots - 1, .count = index->count};
	MP_TRY(allocate_slots(&grown));
	for (size_t i = 0; i < old_slots; i++)
		if (index->slots[i].id_plus_one)
			place(&grown, index->slots[i]);
	free(index->slots);
	*index = grown;
	return NULL;
}

struct mp_error *mp_index_add(struct mp_index *index, uint64_t hash, size_t id)
{
	if (id >= MAX_ITEMS)
		return mp_fail(MP_NOWHERE, "more than %d distinct items of one kind; split the input", MAX_ITEMS);
	if (index->count >= index->mask / 2)
		MP_TRY(mp_index_reserve(index, index->count + 1));
	place(index, (struct mp_index_slot){(uint32_t)hash, (uint32_t)id + 1});
	index->count++;
	return NULL;
}

void mp_index_clear(struct mp_index *index)
{
	// Clearing a mostly empty table again and again would cost its largest size each time.
	if (index->mask / 64 > index->count)
		mp_index_deinit(index);
	else if (index->count)
		memset(index->slots, 0, (index->mask + 1) * sizeof(*index->slots));
	index->count = 0;
}

void mp_index_deinit(struct mp_index *index)
{
	free(index->slots);
	*index = (struct mp_index){0};
}

struct mp_error *mp_keys_add(struct mp_keys *keys, uint64_t key, uint32_t *id)
{
	uint32_t found = mp_keys_find(keys, key);
	if (found == MP_NO_ID) {
		MP_TRY(MP_RESERVE(&keys->list, keys->list.count + 1));
		MP_TRY(mp_index_add(&keys->index, mp_hash_u64(key), keys->list.count));
		found = (uint32_t)keys->list.count++;
		keys->list.items[found] = key;
	}
	if (id)
		*id = found;
	return NULL;
}

struct mp_error *mp_keys_reserve(struct mp_keys *keys, size_t total)
{
	MP_TRY(MP_RESERVE(&keys->list, total));
	return mp_index_reserve(&keys->index, total);
}

void mp_keys_clear(struct mp_keys *keys)
{
	keys->list.count = 0;
	mp_index_clear(&keys->index);
}

void mp_keys_deinit(struct mp_keys *keys)
{
	MP_VEC_FREE(&keys->list);
	mp_index_deinit(&keys->index);
}
