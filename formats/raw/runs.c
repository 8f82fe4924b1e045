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
static void fold_histograms(struct mp_address_site *older, const struct mp_address_site *newer, uint64_t *buckets)
{
	uint64_t old_size = older->block.value[MP_ACCESS_HISTOGRAM_SIZE],
			 new_size = newer->block.value[MP_ACCESS_HISTOGRAM_SIZE];
	size_t added = newer->first_bucket;
	if (new_size > old_size)
		MP_SWAP(added, older->first_bucket);
	for (size_t i = 0; i < MP_MIN(old_size, new_size); i++)
		buckets[older->first_bucket + i] = mp_saturating_add(buckets[older->first_bucket + i], buckets[added + i]);
}

// Where LLVM would let a counter wrap, the two stay apart.
static bool try_fold(struct mp_address_site *older, const struct mp_address_site *newer, uint32_t version,
					 mp_u64_vec *buckets)
{
	if (older->stack != newer->stack)
		return false;
	struct mp_block folded = fold_blocks(&older->block, &newer->block, version);
	MP_EACH_METRIC(metric, MP_SCHEMA_FULL)
		if (folded.value[metric] > mp_metric_limit(metric))
			return false;
	if (buckets->count)
		fold_histograms(older, newer, buckets->items);
	older->block = folded;
	return true;
}

struct mp_error *mp_raw_run_add_dump(struct mp_raw_run *run, struct mp_addresses *addresses,
									 const mp_u64_vec *stack_ids)
{
	struct mp_address_site *sites = addresses->sites.items;
	size_t first = addresses->sites.count - stack_ids->count, kept = first;
	for (size_t i = 0; i < stack_ids->count; i++) {
		const struct mp_address_site *site = &sites[first + i];
		if (site->stack == MP_NO_ID)
			continue;
		uint32_t id;
		MP_TRY(mp_keys_add(&run->stack_ids, stack_ids->items[i], &id));
		if (id == run->sites.count)
			MP_TRY(MP_PUSH(&run->sites, 0));
		else if (try_fold(&sites[run->sites.items[id]], site, run->version, &addresses->buckets))
			continue;
		run->sites.items[id] = (uint32_t)kept;
		if (site != &sites[kept])
			sites[kept] = *site;
		kept++;
	}
	addresses->sites.count = kept;
	return NULL;
}

void mp_raw_run_deinit(struct mp_raw_run *run)
{
	mp_keys_deinit(&run->stack_ids);
	MP_VEC_FREE(&run->sites);
}
