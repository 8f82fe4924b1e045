#include "symbolize/recording_stacks.h"

void mp_address_stacks_deinit(struct mp_address_stacks *stacks)
{
	MP_EACH(share, &stacks->shares) {
		MP_VEC_FREE(&share->spots);
		mp_index_deinit(&share->spot_index);
		mp_stacks_deinit(&share->stacks);
		MP_VEC_FREE(&share->counts);
		MP_VEC_FREE(&share->scratch);
	}
	MP_VEC_FREE(&stacks->shares);
}

struct mp_error *mp_count_stack(mp_sample_counts *counts, mp_stack_id stack, struct mp_sample_count count)
{
	if (stack == counts->count)
		return MP_PUSH(counts, count);
	for (size_t i = 0; i < MP_COUNT(count.values); i++)
		counts->items[stack].values[i] = mp_saturating_add(counts->items[stack].values[i], count.values[i]);
	return NULL;
}

static struct mp_recorded_spot spot_at(struct mp_address_space space, uint64_t address)
{
	const struct mp_perf_mapping *mapping = mp_space_find(space, address);
	if (!mapping)
		return (struct mp_recorded_spot){MP_SPOT_UNMAPPED};
	if (mapping->binary == MP_NO_ID)
		return (struct mp_recorded_spot){MP_SPOT_IN_FILE, mapping->file};
	return (struct mp_recorded_spot){MP_SPOT_IN_BINARY, mapping->binary, address + mapping->bias};
}

static struct mp_error *intern_spot(struct mp_stack_share *share, struct mp_recorded_spot spot, uint32_t *id)
{
	uint64_t hash = mp_hash_pair(spot.owner, spot.address);
	for (struct mp_probe probe = mp_probe(hash); mp_index_next(&share->spot_index, &probe);) {
		const struct mp_recorded_spot *known = &share->spots.items[ *id = probe.id];
		if (known->address == spot.address && known->owner == spot.owner && known->kind == spot.kind)
			return NULL;
	}
	*id = (uint32_t)share->spots.count;
	MP_TRY(MP_PUSH(&share->spots, spot));
	return mp_index_add(&share->spot_index, hash, *id);
}

static inline struct mp_error *add_spot(struct mp_stack_share *share, struct mp_address_space space, uint64_t address)
{
	struct mp_recent_spot *recent = &share->recent[(address ^ address >> 12) % MP_COUNT(share->recent)];
	uint32_t id = recent->id_plus_one - 1;
	if (recent->address != address || recent->space.own != space.own || recent->space.shared != space.shared ||
		id == MP_NO_ID) {
		struct mp_recorded_spot spot = spot_at(space, address);
		MP_TRY(intern_spot(share, spot, &id));
		*recent = (struct mp_recent_spot){address, space, id + 1, spot.kind == MP_SPOT_IN_BINARY};
	}
	// With nothing to tell them apart, the frames of a run in one unknown file are one.
	mp_u32_vec *frames = &share->scratch;
	bool repeats = !recent->is_in_binary && frames->count && frames->items[frames->count - 1] == id;
	return repeats ? NULL : MP_PUSH(frames, id);
}

static struct mp_error *add_sample(void *context, const struct mp_perf_sample *sample, unsigned worker)
{
	struct mp_stack_share *share = (struct mp_stack_share *)context + worker;
	share->scratch.count = 0;
	// A precise sample's address is better than the chain's leaf, which is where the interrupt arrived.
	MP_TRY(add_spot(share, sample->space, sample->address));
	for (size_t level = !sample->lacks_leaf; level < sample->depth; level++) {
		// A return address may already belong to the next line, or to another inlined function.
		bool is_return = level != sample->kernel_depth;
		MP_TRY(add_spot(share, sample->space, sample->frames[level] - is_return));
	}
	mp_stack_id stack;
	MP_TRY(mp_add_stack(&share->stacks, share->scratch.items, share->scratch.count, &stack));
	return mp_count_stack(
		&share->counts, stack,
		(struct mp_sample_count){{mp_saturating_multiply(sample->count, sample->period), sample->count}});
}

struct mp_error *mp_gather_address_stacks(struct mp_address_stacks *stacks, struct mp_recording *recording,
										  unsigned threads)
{
	MP_TRY(MP_RESIZE(&stacks->shares, threads));
	return mp_recording_scan(recording, threads, add_sample, stacks->shares.items);
}
