#include "ops/recording_stacks.h"

enum { RECENT_SPOTS = 4096 };

// One thread's stacks, and the spots that it met last.
struct share {
	struct mp_address_stacks stacks;
	struct recent_spot {
		uint64_t address;
		struct mp_address_space space;
		mp_frame_id id_plus_one;
		bool is_in_binary;
	} recent[RECENT_SPOTS];
};

void mp_address_stacks_deinit(struct mp_address_stacks *stacks)
{
	mp_stacks_deinit(&stacks->stacks);
	MP_VEC_FREE(&stacks->counts);
	MP_VEC_FREE(&stacks->order);
	MP_VEC_FREE(&stacks->scratch);
}

static struct mp_error *count_stack(struct mp_address_stacks *stacks, mp_stack_id stack, uint64_t count)
{
	if (stack == stacks->counts.count)
		MP_TRY(MP_PUSH(&stacks->counts, 0));
	stacks->counts.items[stack] = mp_saturating_add(stacks->counts.items[stack], count);
	return NULL;
}

static struct mp_frame spot_at(struct mp_address_space space, uint64_t address)
{
	const struct mp_perf_mapping *mapping = mp_space_find(space, address);
	if (!mapping)
		return (struct mp_frame){.column = MP_SPOT_UNMAPPED};
	if (mapping->binary == MP_NO_ID)
		return (struct mp_frame){.line_offset = mapping->file, .column = MP_SPOT_IN_FILE};
	return (struct mp_frame){address + mapping->bias, mapping->binary, MP_SPOT_IN_BINARY};
}

static inline struct mp_error *add_spot(struct share *share, struct mp_address_space space, uint64_t address)
{
	struct recent_spot *recent = &share->recent[(address ^ address / RECENT_SPOTS) % RECENT_SPOTS];
	mp_frame_id id = recent->id_plus_one - 1;
	if (recent->address != address || recent->space.own != space.own || recent->space.shared != space.shared ||
		id == MP_NO_ID) {
		struct mp_frame spot = spot_at(space, address);
		MP_TRY(mp_add_frame(&share->stacks.stacks, &spot, &id));
		*recent = (struct recent_spot){address, space, id + 1, spot.column == MP_SPOT_IN_BINARY};
	}
	// With nothing to tell them apart, the frames of a run in one unknown file are one.
	mp_u32_vec *frames = &share->stacks.scratch;
	bool repeats = !recent->is_in_binary && frames->count && frames->items[frames->count - 1] == id;
	return repeats ? NULL : MP_PUSH(frames, id);
}

static struct mp_error *add_sample(void *context, const struct mp_perf_sample *sample, unsigned worker)
{
	struct share *share = (struct share *)context + worker;
	struct mp_address_stacks *stacks = &share->stacks;
	stacks->scratch.count = 0;
	// A precise sample's address is better than the chain's leaf, which is where the interrupt arrived.
	MP_TRY(add_spot(share, sample->space, sample->address));
	for (size_t level = 1; level < sample->depth; level++) {
		// A return address may already belong to the next line, or to another inlined function.
		bool is_return = level != sample->kernel_depth;
		MP_TRY(add_spot(share, sample->space, sample->frames[level] - is_return));
	}
	mp_stack_id stack;
	MP_TRY(mp_add_stack(&stacks->stacks, stacks->scratch.items, stacks->scratch.count, &stack));
	return count_stack(stacks, stack, sample->count);
}

static struct mp_error *add_share(struct mp_address_stacks *stacks, const struct mp_address_stacks *share)
{
	MP_AUTO(mp_stack_copier) copier = {.from = &share->stacks, .to = &stacks->stacks};
	for (mp_stack_id stack = 0; stack < share->counts.count; stack++) {
		mp_stack_id copy;
		MP_TRY(mp_copy_stack(&copier, stack, &copy));
		MP_TRY(count_stack(stacks, copy, share->counts.items[stack]));
	}
	return NULL;
}

static int compare_stacks(const void *first, const void *second, void *context)
{
	const struct mp_stacks *stacks = context;
	struct mp_stack a = mp_stack_of(stacks, *(const mp_stack_id *)first);
	struct mp_stack b = mp_stack_of(stacks, *(const mp_stack_id *)second);
	for (size_t level = 0; level < a.depth && level < b.depth; level++)
		if (a.frames[level] != b.frames[level])
			return mp_compare_frames(mp_frame_of(stacks, a.frames[level]), mp_frame_of(stacks, b.frames[level]));
	return MP_ORDER(a.depth, b.depth);
}

struct mp_error *mp_gather_address_stacks(struct mp_address_stacks *stacks, struct mp_recording *recording,
										  unsigned threads)
{
	MP_AUTO_FREE struct share *shares = NULL;
	MP_TRY(MP_ALLOCATE(&shares, threads));
	struct mp_error *error = mp_recording_scan(recording, threads, add_sample, shares);
	*stacks = shares[0].stacks;
	for (unsigned i = 1; i < threads; i++) {
		if (!error)
			error = add_share(stacks, &shares[i].stacks);
		mp_address_stacks_deinit(&shares[i].stacks);
	}
	MP_TRY(error);
	for (mp_stack_id stack = 0; stack < stacks->counts.count; stack++)
		MP_TRY(MP_PUSH(&stacks->order, stack));
	MP_SORT_WITH(&stacks->order, compare_stacks, &stacks->stacks);
	return NULL;
}
