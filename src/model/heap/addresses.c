#include "model/heap/addresses.h"

#include "base/hash.h"
#include "model/stack_batch.h"

static bool is_same_mapping(const struct mp_mapping *a, const struct mp_mapping *b)
{
	return a->is_file_range == b->is_file_range && a->is_library == b->is_library && a->start == b->start &&
		   a->size == b->size && mp_str_equal(mp_mapping_build_id(a), mp_mapping_build_id(b));
}

struct mp_error *mp_add_mapping(struct mp_addresses *addresses, const struct mp_mapping *mapping, uint32_t *id)
{
	uint64_t hash =
		mp_hash_bytes(mapping->build_id, mapping->build_id_size) ^ mp_hash_pair(mapping->start, mapping->size);
	for (struct mp_probe probe = mp_probe(hash); mp_index_next(&addresses->mapping_index, &probe);) {
		*id = probe.id;
		if (is_same_mapping(&addresses->mappings.items[probe.id], mapping))
			return NULL;
	}
	if (addresses->mappings.count == MP_MAX_MAPPINGS)
		return mp_fail_as(MP_OVER_LIMIT, MP_NOWHERE,
						  "more than the limit of %d distinct code segments; merge in smaller groups", MP_MAX_MAPPINGS);
	*id = (uint32_t)addresses->mappings.count;
	MP_TRY(MP_RESERVE(&addresses->mappings, *id + 1));
	MP_TRY(mp_index_add(&addresses->mapping_index, hash, *id));
	return MP_PUSH(&addresses->mappings, *mapping);
}

// `copies` receives the number in `sum` of each spot of `part`.
static struct mp_error *copy_spots(struct mp_addresses *sum, const struct mp_addresses *part, mp_u32_vec *copies)
{
	MP_AUTO_FREE uint32_t *mappings = NULL;
	MP_TRY(MP_ALLOCATE(&mappings, part->mappings.count));
	for (size_t i = 0; i < part->mappings.count; i++)
		MP_TRY(mp_add_mapping(sum, &part->mappings.items[i], &mappings[i]));

	MP_TRY(MP_RESIZE(copies, part->spots.list.count));
	for (size_t i = 0; i < copies->count; i++) {
		uint64_t spot = part->spots.list.items[i];
		uint64_t copy = mp_spot(mappings[mp_spot_mapping(spot)], mp_spot_offset(spot));
		MP_TRY(mp_keys_add(&sum->spots, copy, &copies->items[i]));
	}
	return NULL;
}

// Pairs each site of `part` with the one that has its stack in `sum`, or will have.
static struct mp_error *copy_stacks(struct mp_addresses *sum, const struct mp_addresses *part, mp_block_pairs *pairs)
{
	MP_AUTO_FREE mp_u32_vec spots = {0};
	MP_AUTO(mp_stack_batch) batch = {&sum->stacks};
	MP_TRY(copy_spots(sum, part, &spots));
	MP_TRY(MP_RESIZE(pairs, part->sites.count));
	MP_TRY(mp_index_reserve(&sum->stacks.stack_index, part->sites.count));
	for (uint32_t i = 0; i < part->sites.count; i++) {
		pairs->items[i].part = i;
		MP_TRY(mp_batch_add_translated(&batch, mp_stack_of(&part->stacks, part->sites.items[i].stack), spots.items,
									   &pairs->items[i].sum));
	}
	return mp_batch_flush(&batch);
}

struct mp_error *mp_addresses_add(struct mp_addresses *sum, const struct mp_addresses *part, uint64_t weight)
{
	MP_AUTO_FREE mp_block_pairs pairs = {0};
	sum->stored = part->stored;
	sum->schema |= part->schema;
	sum->bytes_read += part->bytes_read * weight;
	MP_TRY(mp_account_add(&sum->account, &part->account, weight));
	MP_TRY(copy_stacks(sum, part, &pairs));
	while (sum->sites.count < mp_stack_count(&sum->stacks))
		MP_TRY(MP_PUSH(&sum->sites, (struct mp_address_site){(mp_stack_id)sum->sites.count, MP_SCHEMA_FULL}));
	MP_EACH(pair, &pairs)
		sum->sites.items[pair->sum].schema &= part->sites.items[pair->part].schema;
	MP_TRY(mp_extend_columns(sum->columns, sum->stored, sum->sites.count));
	mp_combine_columns(sum->columns, part->columns, sum->stored, &pairs, weight);
	return NULL;
}

void mp_addresses_deinit(struct mp_addresses *addresses)
{
	MP_VEC_FREE(&addresses->mappings);
	mp_index_deinit(&addresses->mapping_index);
	mp_keys_deinit(&addresses->spots);
	mp_stacks_deinit(&addresses->stacks);
	MP_VEC_FREE(&addresses->sites);
	mp_free_columns(addresses->columns, MP_SCHEMA_FULL);
	mp_account_deinit(&addresses->account);
	MP_VEC_FREE(&addresses->buckets);
	*addresses = (struct mp_addresses){0};
}
