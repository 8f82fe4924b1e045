#include "symbolize/heap.h"

#include "symbolize/losses.h"

// How much of a spot's inline chain has been noted as a call site.
enum noted { NOTED_NONE, NOTED_CALLERS, NOTED_ALL };

struct builder {
	struct mp_profile *profile;
	const struct mp_addresses *addresses;
	struct mp_spot_frames found;
	mp_u32_vec frames;
	uint8_t *noted;         // by spot
	struct mp_keys callers; // the functions with call sites, in order of the first
	struct mp_keys calls;   // a caller's number and a spot's
};

static void builder_deinit(struct builder *builder)
{
	mp_spot_frames_deinit(&builder->found);
	MP_VEC_FREE(&builder->frames);
	free(builder->noted);
	mp_keys_deinit(&builder->callers);
	mp_keys_deinit(&builder->calls);
}

static struct mp_stack spots_of(const struct builder *builder, const struct mp_address_site *site)
{
	return mp_stack_of(&builder->addresses->stacks, site->stack);
}

// Empty for a spot with no frames.
static struct mp_stack chain_of(const struct builder *builder, uint32_t spot)
{
	mp_stack_id chain = builder->found.chains.items[spot];
	return chain == MP_NO_ID ? (struct mp_stack){0} : mp_stack_of(&builder->profile->stacks, chain);
}

static bool has_frames(const struct builder *builder, const struct mp_address_site *site)
{
	struct mp_stack spots = spots_of(builder, site);
	for (size_t i = 0; i < spots.depth; i++)
		if (chain_of(builder, spots.frames[i]).depth)
			return true;
	return false;
}

// The metrics that every kept site has, and those of clang's that any has.
static mp_schema common_schema(const struct builder *builder)
{
	mp_schema common = builder->addresses->schema;
	MP_EACH(site, &builder->addresses->sites)
		if ((common & ~site->schema) && has_frames(builder, site))
			common &= site->schema;
	return common | (builder->addresses->schema & MP_SCHEMA_CLANG);
}

// A spot is a call site of each function in its chain, but for the very frame that allocates.
static struct mp_error *note_calls(struct builder *builder, uint32_t spot, struct mp_stack chain, enum noted wanted)
{
	builder->noted[spot] = (uint8_t)wanted;
	for (size_t i = wanted == NOTED_CALLERS; i < chain.depth; i++) {
		uint32_t caller;
		MP_TRY(
			mp_keys_add(&builder->callers, mp_frame_of(&builder->profile->stacks, chain.frames[i])->function, &caller));
		MP_TRY(mp_keys_add(&builder->calls, (uint64_t)caller << 32 | spot, NULL));
	}
	return NULL;
}

// Leaves the site's frames in the builder. `innermost` is how many of them come from the first spot that has any.
static struct mp_error *join_chains(struct builder *builder, const struct mp_address_site *site, size_t *innermost)
{
	struct mp_stack spots = spots_of(builder, site);
	mp_u32_vec *frames = &builder->frames;
	frames->count = *innermost = 0;
	for (size_t i = 0; i < spots.depth; i++) {
		struct mp_stack chain = chain_of(builder, spots.frames[i]);
		enum noted wanted = frames->count ? NOTED_ALL : NOTED_CALLERS;
		if (builder->noted[spots.frames[i]] < wanted)
			MP_TRY(note_calls(builder, spots.frames[i], chain, wanted));
		if (!frames->count)
			*innermost = chain.depth;
		if (frames->count + chain.depth > frames->capacity) {
			MP_TRY(mp_check_stack_limits(frames->count + chain.depth, 0));
			MP_TRY(MP_RESERVE(frames, frames->count + chain.depth));
		}
		for (size_t k = 0; k < chain.depth; k++)
			frames->items[frames->count++] = chain.frames[k];
	}
	return NULL;
}

// A context goes to each function of its innermost inline chain, so twice to one that occurs there twice.
static struct mp_error *add_alloc_site(struct builder *builder, const struct mp_address_site *site)
{
	struct mp_profile *profile = builder->profile;
	struct mp_alloc_site added = {.read_at = site->read_at};
	size_t innermost;
	MP_TRY(join_chains(builder, site, &innermost));
	if (!innermost)
		return NULL;
	MP_TRY(mp_add_stack(&profile->stacks, builder->frames.items, builder->frames.count, &added.stack));
	MP_TRY(mp_heap_add_block(&profile->heap, &site->block, &added.block));
	if (builder->addresses->buckets.count)
		MP_TRY(MP_PUSH(&profile->heap.first_buckets, site->first_bucket));
	for (size_t i = 0; i < innermost; i++) {
		struct mp_heap_record *record;
		MP_TRY(
			mp_heap_record(&profile->heap, mp_frame_of(&profile->stacks, builder->frames.items[i])->function, &record));
		MP_TRY(MP_PUSH(&record->alloc_sites, added));
	}
	return NULL;
}

// The calls were noted in the order that LLVM gives both to new records and to the sites within one.
static struct mp_error *add_call_sites(struct builder *builder)
{
	MP_EACH(call, &builder->calls.list) {
		struct mp_heap_record *record;
		MP_TRY(mp_heap_record(&builder->profile->heap, builder->callers.list.items[*call >> 32], &record));
		MP_TRY(MP_PUSH(&record->call_sites, (struct mp_call_site){builder->found.chains.items[(uint32_t)*call]}));
	}
	return NULL;
}

// An audit reads past blocks that it cannot place, and has said so. A sum at the limit has stopped there.
static struct mp_error *check_balance(const struct mp_profile *profile, const struct mp_addresses *addresses,
									  const struct mp_log *log)
{
	uint64_t bytes = mp_left_out(&profile->account);
	MP_EACH(size, &profile->heap.columns[MP_TOTAL_SIZE])
		MP_TRY(mp_add_exactly(&bytes, *size, 1));
	if (bytes == UINT64_MAX)
		return mp_add_exactly(&bytes, 1, 1);
	return log->audit ? NULL : mp_check_balance(addresses->bytes_read, bytes, "symbolizing");
}

struct mp_error *mp_symbolize_heap(struct mp_profile *profile, const struct mp_addresses *addresses,
								   struct mp_binaries *binaries, uint64_t threads, struct mp_log *log)
{
	MP_AUTO(builder) builder = {profile, addresses};
	MP_TRY(mp_look_up_spots(&builder.found, profile, addresses, binaries, threads, log));
	MP_TRY(MP_ALLOCATE(&builder.noted, addresses->spots.list.count));
	MP_TRY(mp_heap_widen_schema(&profile->heap, common_schema(&builder)));
	MP_EACH(site, &addresses->sites)
		MP_TRY(add_alloc_site(&builder, site));
	MP_TRY(add_call_sites(&builder));
	MP_TRY(MP_APPEND(&profile->heap.buckets, addresses->buckets.items, addresses->buckets.count));
	MP_TRY(mp_account_for_sites(profile, addresses, &builder.found));
	return check_balance(profile, addresses, log);
}
