#include "symbolize/heap.h"

#include "base/units.h"
#include "symbolize/spot_frames.h"

// Below this share of the bytes, those with no frame get a note and not a warning.
#define NOTABLE_PERCENT 1.0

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
		if (builder->found.chains.items[spots.frames[i]] != MP_NO_ID)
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

// A stack's first address is in the profiler's runtime, which is of no use. The next module is the one that allocated.
static void blame_module(const struct builder *builder, const struct mp_address_site *site, uint64_t *bytes_by_mapping)
{
	struct mp_stack spots = spots_of(builder, site);
	for (size_t i = 1; i < spots.depth; i++) {
		uint32_t mapping = mp_spot_mapping(builder->addresses->spots.list.items[spots.frames[i]]);
		if (!builder->found.matches.items[mapping].binary) {
			bytes_by_mapping[mapping] = mp_saturating_add(bytes_by_mapping[mapping], site->block.value[MP_TOTAL_SIZE]);
			return;
		}
	}
}

static struct mp_error *put_remedy(struct mp_buffer *out, const struct mp_addresses *addresses,
								   const uint64_t *bytes_by_mapping)
{
	MP_AUTO_FREE mp_wanted_modules wanted = {0};
	for (size_t i = 0; i < addresses->mappings.count; i++)
		if (bytes_by_mapping[i])
			MP_TRY(MP_PUSH(&wanted, (struct mp_wanted_module){&addresses->mappings.items[i], bytes_by_mapping[i]}));
	if (wanted.count) {
		mp_put_text(out, "to keep them, give --binary the modules ");
		mp_put_wanted_modules(out, &wanted);
	} else {
		mp_put_text(out, "their code has no debug information, so compile it with -gmlt -fdebug-info-for-profiling");
	}
	return mp_buffer_error(out);
}

static struct mp_error *report_dropped(const struct builder *builder, struct mp_log *log)
{
	const struct mp_addresses *addresses = builder->addresses;
	struct mp_place place = MP_FILE(builder->profile->origin.path);
	MP_AUTO_FREE uint64_t *bytes_by_mapping = NULL;
	MP_TRY(MP_ALLOCATE(&bytes_by_mapping, addresses->mappings.count));
	uint64_t all = 0, dropped = 0;
	MP_EACH(site, &addresses->sites) {
		all = mp_saturating_add(all, site->block.value[MP_TOTAL_SIZE]);
		if (has_frames(builder, site))
			continue;
		dropped = mp_saturating_add(dropped, site->block.value[MP_TOTAL_SIZE]);
		blame_module(builder, site, bytes_by_mapping);
	}
	if (!dropped)
		return mp_note(log, MP_RULE_BYTES_WITHOUT_FRAMES, place, "0%% of the allocated bytes (%s) had no frame",
					   mp_amount(MP_UNIT_BYTES, all).text);

	MP_AUTO(mp_buffer) remedy = {0};
	MP_TRY(put_remedy(&remedy, addresses, bytes_by_mapping));
	enum mp_severity severity = mp_percent(dropped, all) < NOTABLE_PERCENT ? MP_NOTE : MP_WARNING;
	return mp_report(log, severity, MP_RULE_BYTES_WITHOUT_FRAMES, place,
					 "%s of the allocated bytes (%s of %s) had no frame and are left out; %s",
					 mp_share(dropped, all).text, mp_amount(MP_UNIT_BYTES, dropped).text,
					 mp_amount(MP_UNIT_BYTES, all).text, mp_buffer_text(&remedy));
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
	return report_dropped(&builder, log);
}
