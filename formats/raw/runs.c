#include "formats/raw/runs.h"

// The runtime's rule, which takes `newer` for one allocation made after those of `older`.
static struct mp_block fold_blocks(const struct mp_block *older, const struct mp_block *newer, uint32_t version)
{
	static const enum mp_metric_id from_newer[] = {MP_ALLOC_TIMESTAMP, MP_DEALLOC_TIMESTAMP, MP_ALLOC_CPU_ID,
												   MP_DEALLOC_CPU_ID};
	static const enum mp_metric_id from_older[] = {MP_NUM_MIGRATED_CPU, MP_NUM_LIFETIME_OVERLAPS, MP_NUM_SAME_ALLOC_CPU,
												   MP_NUM_SAME_DEALLOC_CPU, MP_DATA_TYPE_ID};
	const uint64_t *old = older->value, *new = newer->value;
	struct mp_block folded = *older;
	mp_combine_blocks(&folded, newer);
	for (size_t i = 0; i < MP_COUNT(from_newer); i++)
		folded.value[from_newer[i]] = new[from_newer[i]];
	for (size_t i = 0; i < MP_COUNT(from_older); i++)
		folded.value[from_older[i]] = old[from_older[i]];
	folded.value[MP_NUM_LIFETIME_OVERLAPS] += new[MP_ALLOC_TIMESTAMP] < old[MP_DEALLOC_TIMESTAMP];
	folded.value[MP_NUM_SAME_ALLOC_CPU] += new[MP_ALLOC_CPU_ID] == old[MP_ALLOC_CPU_ID];
	folded.value[MP_NUM_SAME_DEALLOC_CPU] += new[MP_DEALLOC_CPU_ID] == old[MP_DEALLOC_CPU_ID];

	// LLVM 14 and 15 take the lesser of two maxima, in the runtime and in the reader.
	if (version == 1) {
		folded.value[MP_MAX_ACCESS_COUNT] = MP_MIN(old[MP_MAX_ACCESS_COUNT], new[MP_MAX_ACCESS_COUNT]);
		folded.value[MP_MAX_SIZE] = MP_MIN(old[MP_MAX_SIZE], new[MP_MAX_SIZE]);
	}
	return folded;
}

// The shorter is added to the longer.
static void fold_histograms(struct mp_addresses *addresses, size_t older, size_t newer)
{
	const uint64_t *sizes = addresses->columns[MP_ACCESS_HISTOGRAM_SIZE].items;
	uint64_t *buckets = addresses->buckets.items;
	size_t *first = &addresses->sites.items[older].first_bucket, added = addresses->sites.items[newer].first_bucket;
	if (sizes[newer] > sizes[older])
		MP_SWAP(added, *first);
	for (size_t i = 0; i < MP_MIN(sizes[older], sizes[newer]); i++)
		buckets[*first + i] = mp_saturating_add(buckets[*first + i], buckets[added + i]);
}

// Where LLVM would let a counter wrap, the two stay apart.
static bool try_fold(struct mp_addresses *addresses, size_t older, size_t newer, uint32_t version)
{
	const struct mp_address_site *sites = addresses->sites.items;
	if (!mp_same_stack(mp_stack_of(&addresses->stacks, sites[older].stack),
					   mp_stack_of(&addresses->stacks, sites[newer].stack)))
		return false;
	struct mp_block old, new;
	mp_get_block(addresses->columns, addresses->stored, older, &old);
	mp_get_block(addresses->columns, addresses->stored, newer, &new);
	struct mp_block folded = fold_blocks(&old, &new, version);
	MP_EACH_METRIC(metric, addresses->stored)
		if (folded.value[metric] > mp_metric_limit(metric))
			return false;
	if (addresses->buckets.count)
		fold_histograms(addresses, older, newer);
	mp_set_block(addresses->columns, addresses->stored, older, &folded);
	return true;
}

static void move_site(struct mp_addresses *addresses, size_t from, size_t to)
{
	addresses->sites.items[to] = addresses->sites.items[from];
	MP_EACH_METRIC(metric, addresses->stored)
		addresses->columns[metric].items[to] = addresses->columns[metric].items[from];
}

struct mp_error *mp_raw_run_add_dump(struct mp_raw_run *run, struct mp_addresses *addresses,
									 const mp_u64_vec *stack_ids)
{
	size_t first = addresses->sites.count - stack_ids->count, kept = first;
	for (size_t site = first; site < addresses->sites.count; site++) {
		if (addresses->sites.items[site].stack == MP_NO_ID)
			continue;
		uint32_t id;
		MP_TRY(mp_keys_add(&run->stack_ids, stack_ids->items[site - first], &id));
		if (id == run->sites.count)
			MP_TRY(MP_PUSH(&run->sites, 0));
		else if (try_fold(addresses, run->sites.items[id], site, run->version))
			continue;
		run->sites.items[id] = (uint32_t)kept;
		if (site != kept)
			move_site(addresses, site, kept);
		kept++;
	}
	addresses->sites.count = kept;
	MP_EACH_METRIC(metric, addresses->stored)
		addresses->columns[metric].count = kept;
	return NULL;
}

void mp_raw_run_deinit(struct mp_raw_run *run)
{
	mp_keys_deinit(&run->stack_ids);
	MP_VEC_FREE(&run->sites);
}
