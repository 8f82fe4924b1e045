#include "model/heap/addresses.h"

#include "base/hash.h"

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

static struct mp_error *add_site(struct mp_addresses *sum, mp_stack_id stack, const struct mp_address_site *site,
								 uint64_t weight)
{
	struct mp_block block = site->block;
	mp_scale_block(&block, weight);
	if (stack == sum->sites.count)
		return MP_PUSH(&sum->sites, (struct mp_address_site){stack, site->schema, .block = block});
	sum->sites.items[stack].schema &= site->schema;
	mp_combine_blocks(&sum->sites.items[stack].block, &block);
	return NULL;
}

struct mp_error *mp_addresses_add(struct mp_addresses *sum, const struct mp_addresses *part, uint64_t weight)
{
	MP_AUTO_FREE mp_u32_vec spots = {0};
	MP_AUTO_FREE mp_u32_vec members = {0};
	MP_TRY(copy_spots(sum, part, &spots));
	sum->schema |= part->schema;
	sum->bytes_read += part->bytes_read * weight;
	MP_TRY(mp_account_add(&sum->account, &part->account, weight));
	MP_EACH(site, &part->sites) {
		struct mp_stack stack = mp_stack_of(&part->stacks, site->stack);
		MP_TRY(MP_RESERVE(&members, stack.depth));
		for (size_t i = 0; i < stack.depth; i++)
			members.items[i] = spots.items[stack.frames[i]];
		mp_stack_id copy;
		MP_TRY(mp_add_stack(&sum->stacks, members.items, stack.depth, &copy));
		MP_TRY(add_site(sum, copy, site, weight));
	}
	return NULL;
}

void mp_addresses_deinit(struct mp_addresses *addresses)
{
	MP_VEC_FREE(&addresses->mappings);
	mp_index_deinit(&addresses->mapping_index);
	mp_keys_deinit(&addresses->spots);
	mp_stacks_deinit(&addresses->stacks);
	MP_VEC_FREE(&addresses->sites);
	mp_account_deinit(&addresses->account);
	MP_VEC_FREE(&addresses->buckets);
	*addresses = (struct mp_addresses){0};
}
