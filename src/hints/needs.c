#include "hints/needs.h"

#include "base/hash.h"

static struct mp_error *number_places(struct mp_needs *needs, const struct mp_stacks *stacks)
{
	MP_AUTO(mp_stacks) places = {0};
	MP_TRY(MP_ALLOCATE(&needs->places, stacks->frames.count));
	for (mp_frame_id id = 0; id < stacks->frames.count; id++) {
		struct mp_frame place = *mp_frame_of(stacks, id);
		place.is_inline = false;
		MP_TRY(mp_add_frame(&places, &place, &needs->places[id]));
	}
	return NULL;
}

// clang looks for a call in the record of the function that makes it. Many records may share one long chain, which is
// therefore walked only once.
static struct mp_error *find_call_sites(struct mp_needs *needs, const struct mp_profile *profile)
{
	const struct mp_stacks *stacks = &profile->stacks;
	MP_AUTO(mp_keys) holders = {0}; // a chain, and a record that has it
	MP_AUTO_FREE bool *is_chain = NULL;
	MP_AUTO_FREE bool *is_listed = NULL; // by place
	MP_TRY(MP_ALLOCATE(&is_chain, mp_stack_count(stacks)));
	MP_TRY(MP_ALLOCATE(&is_listed, stacks->frames.count));
	MP_EACH(record, &profile->heap.records) {
		MP_EACH(site, &record->call_sites) {
			is_chain[site->stack] = true;
			MP_TRY(mp_keys_add(&holders, mp_hash_pair(site->stack, record->function), NULL));
		}
	}
	for (mp_stack_id id = 0; id < mp_stack_count(stacks); id++) {
		struct mp_stack chain = mp_stack_of(stacks, id);
		for (size_t level = 0; is_chain[id] && level < chain.depth; level++) {
			uint64_t key = mp_hash_pair(id, mp_frame_of(stacks, chain.frames[level])->function);
			is_listed[needs->places[chain.frames[level]]] |= mp_keys_find(&holders, key) != MP_NO_ID;
		}
	}
	MP_TRY(MP_ALLOCATE(&needs->is_call_site, stacks->frames.count));
	for (mp_frame_id id = 0; id < stacks->frames.count; id++)
		needs->is_call_site[id] = is_listed[needs->places[id]];
	return NULL;
}

struct mp_error *mp_find_needs(struct mp_needs *needs, const struct mp_profile *profile,
							   const struct mp_thresholds *thresholds)
{
	MP_TRY(mp_find_holdings(&profile->heap, &profile->stacks, thresholds, &needs->holdings));
	MP_TRY(number_places(needs, &profile->stacks));
	return find_call_sites(needs, profile);
}

struct ordering {
	const struct mp_stacks *stacks;
	const uint32_t *places;
};

static uint32_t common_depth(const struct ordering *ordering, struct mp_stack a, struct mp_stack b)
{
	uint32_t depth = 0;
	while (depth < MP_MIN(a.depth, b.depth) && ordering->places[a.frames[depth]] == ordering->places[b.frames[depth]])
		depth++;
	return depth;
}

static int by_places(const void *first, const void *second, void *context)
{
	const struct ordering *ordering = context;
	struct mp_stack a = mp_stack_of(ordering->stacks, *(const mp_stack_id *)first);
	struct mp_stack b = mp_stack_of(ordering->stacks, *(const mp_stack_id *)second);
	uint32_t depth = common_depth(ordering, a, b);
	if (depth == MP_MIN(a.depth, b.depth))
		return MP_ORDER(a.depth, b.depth);
	return MP_ORDER(ordering->places[a.frames[depth]], ordering->places[b.frames[depth]]);
}

// Only an allocation that has both classes has anything to share.
static struct mp_error *list_mixed(const struct mp_needs *needs, const struct mp_stacks *stacks, mp_u32_vec *mixed)
{
	enum { HAS_COLD = 1, HAS_OTHER = 2 };
	MP_AUTO_FREE uint8_t *classes = NULL; // by place
	MP_TRY(MP_ALLOCATE(&classes, stacks->frames.count));
	for (unsigned is_listing = 0; is_listing < 2; is_listing++) {
		for (mp_stack_id id = 0; id < mp_stack_count(stacks); id++) {
			struct mp_stack stack = mp_stack_of(stacks, id);
			if (needs->holdings[id].owner == MP_NO_ID || !stack.depth)
				continue;
			uint8_t *seen = &classes[needs->places[stack.frames[0]]];
			*seen |= mp_is_cold_stack(needs, id) ? HAS_COLD : HAS_OTHER;
			if (is_listing && *seen == (HAS_COLD | HAS_OTHER))
				MP_TRY(MP_PUSH(mixed, id));
		}
	}
	return NULL;
}

// In sorted order, a stack has most in common with the nearest of the other class on either side.
struct mp_error *mp_find_shared_frames(struct mp_needs *needs, const struct mp_profile *profile)
{
	const struct ordering ordering = {&profile->stacks, needs->places};
	MP_AUTO_FREE mp_u32_vec sorted = {0};
	if (needs->shared)
		return NULL;
	MP_TRY(MP_ALLOCATE(&needs->shared, mp_stack_count(&profile->stacks)));
	MP_TRY(list_mixed(needs, &profile->stacks, &sorted));
	MP_SORT_WITH(&sorted, by_places, &ordering);
	for (unsigned goes_back = 0; goes_back < 2; goes_back++) {
		uint32_t shared = 0;
		for (size_t step = 1; step < sorted.count; step++) {
			size_t i = goes_back ? sorted.count - 1 - step : step;
			mp_stack_id id = sorted.items[i], neighbour = sorted.items[goes_back ? i + 1 : i - 1];
			uint32_t common =
				common_depth(&ordering, mp_stack_of(ordering.stacks, id), mp_stack_of(ordering.stacks, neighbour));
			shared =
				mp_is_cold_stack(needs, id) == mp_is_cold_stack(needs, neighbour) ? MP_MIN(shared, common) : common;
			needs->shared[id] = MP_MAX(needs->shared[id], shared);
		}
	}
	return NULL;
}

uint32_t mp_first_without_call_site(const struct mp_needs *needs, struct mp_stack stack, size_t last)
{
	for (uint32_t level = 1; level <= last && level < stack.depth; level++)
		if (!needs->is_call_site[stack.frames[level]])
			return level;
	return 0;
}

// Stacks that differ in their inline flags are held by different records, so each kind keeps its own witness.
struct mp_error *mp_find_bearing_stacks(const struct mp_needs *needs, const struct mp_profile *profile,
										const uint64_t *bytes, bool *bears)
{
	const struct mp_stacks *stacks = &profile->stacks;
	MP_AUTO(mp_keys) partings = {0};
	MP_AUTO_FREE mp_u32_vec witnesses = {0};
	for (mp_stack_id id = 0; id < mp_stack_count(stacks); id++) {
		struct mp_stack stack = mp_stack_of(stacks, id);
		bears[id] = mp_is_cold_stack(needs, id);
		if (bears[id] || !needs->shared[id])
			continue;
		uint32_t number;
		size_t depth = MP_MIN(needs->shared[id] + 1, stack.depth);
		MP_TRY(mp_keys_add(&partings, mp_hash_bytes(stack.frames, depth * sizeof(*stack.frames)), &number));
		if (number == witnesses.count)
			MP_TRY(MP_PUSH(&witnesses, id));
		mp_stack_id *witness = &witnesses.items[number];
		if (bytes[id] != bytes[*witness] ? bytes[id] > bytes[*witness] : mp_compare_stack_ids(stacks, id, *witness) < 0)
			*witness = id;
	}
	MP_EACH(witness, &witnesses)
		bears[*witness] = true;
	return NULL;
}

void mp_needs_deinit(struct mp_needs *needs)
{
	free(needs->holdings);
	free(needs->shared);
	free(needs->places);
	free(needs->is_call_site);
}
