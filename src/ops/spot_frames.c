#include "ops/spot_frames.h"

struct numbered_spot {
	uint64_t spot;
	uint32_t number;
};

struct lookup {
	struct mp_spot_frames *found;
	struct mp_profile *profile;
	struct mp_binaries *binaries;
	struct mp_log *log;
	mp_u32_vec frames;
};

static void lookup_deinit(struct lookup *lookup)
{
	MP_VEC_FREE(&lookup->frames);
}

// LLVM knows the runtime's own frames by their source files, whatever the functions are called.
static bool is_dropped(const struct mp_location *location)
{
	if (!location->depth || !location->frames[0].function.name.size)
		return true;
	struct mp_str file = mp_base_name(location->frames[0].file);
	return mp_str_is(file, "memprof_malloc_linux.cpp") || mp_str_is(file, "memprof_interceptors.cpp") ||
		   mp_str_is(file, "memprof_new_delete.cpp");
}

static struct mp_error *add_chain(struct lookup *lookup, const struct mp_location *location, struct mp_str module,
								  mp_stack_id *chain)
{
	struct mp_profile *profile = lookup->profile;
	MP_TRY(MP_RESIZE(&lookup->frames, location->depth));
	for (size_t i = 0; i < location->depth; i++) {
		const struct mp_source_frame *source = &location->frames[i];
		const struct mp_source_function *function = &source->function;
		// The offset wraps for line 0, which the optimiser leaves where it joins two calls. So it does in LLVM.
		struct mp_frame frame = {function->guid, source->line - function->line, source->column,
								 i + 1 < location->depth};
		MP_TRY(mp_add_frame(&profile->stacks, &frame, &lookup->frames.items[i]));
		struct mp_function named = {mp_shorten_function_name(function->name), module, function->file, function->line};
		if (named.name.size)
			MP_TRY(mp_names_add(&profile->names, function->guid, &named));
	}
	return mp_add_stack(&profile->stacks, lookup->frames.items, location->depth, chain);
}

// The spots are all of one mapping.
static struct mp_error *look_up_mapping(struct lookup *lookup, const struct numbered_spot *spots, size_t count)
{
	const struct mp_module_match *match = &lookup->found->matches.items[mp_spot_mapping(spots->spot)];
	struct mp_symbolizer *symbolizer = NULL;
	if (match->binary)
		MP_TRY(mp_binary_symbolizer(lookup->binaries, match->binary, lookup->log, &symbolizer));
	for (size_t i = 0; i < count; i++) {
		mp_stack_id *chain = &lookup->found->chains.items[spots[i].number];
		struct mp_location location = {0};
		if (symbolizer)
			MP_TRY(mp_symbolize_uncached(symbolizer, match->start + mp_spot_offset(spots[i].spot), &location));
		*chain = MP_NO_ID;
		if (!is_dropped(&location))
			MP_TRY(add_chain(lookup, &location, match->binary->name, chain));
	}
	if (symbolizer) {
		MP_TRY(mp_symbolizer_warn(symbolizer, lookup->log));
		mp_binary_close(match->binary); // its debug information takes more memory than the whole profile
	}
	return NULL;
}

static struct mp_error *add_modules(struct lookup *lookup, const struct mp_addresses *addresses)
{
	for (size_t i = 0; i < addresses->mappings.count; i++) {
		const struct mp_binary *binary = lookup->found->matches.items[i].binary;
		if (!binary)
			continue;
		MP_TRY(mp_names_add_module(&lookup->profile->names, (struct mp_module){binary->name, binary->build_id}));
		if (!addresses->mappings.items[i].build_id_size)
			MP_TRY(mp_warn(lookup->log, "no-build-id", MP_FILE(binary->path),
						   "the profile has no build id for it, so only the size of its code shows that this is the "
						   "build that ran; use clang 17 or later, and link with -Wl,--build-id"));
	}
	return NULL;
}

static int by_spot(const void *left, const void *right)
{
	const struct numbered_spot *a = left, *b = right;
	return MP_ORDER(a->spot, b->spot);
}

struct mp_error *mp_look_up_spots(struct mp_spot_frames *found, struct mp_profile *profile,
								  const struct mp_addresses *addresses, struct mp_binaries *binaries,
								  struct mp_log *log)
{
	MP_AUTO(lookup) lookup = {found, profile, binaries, log};
	MP_TRY(mp_match_modules(addresses, binaries, &found->matches));
	MP_TRY(add_modules(&lookup, addresses));

	// In order of address, each unit's debug information is used while it is in the processor's cache.
	MP_AUTO_FREE MP_VEC(struct numbered_spot) spots = {0};
	MP_TRY(MP_RESIZE(&spots, addresses->spots.list.count));
	MP_TRY(MP_RESIZE(&found->chains, spots.count));
	for (uint32_t i = 0; i < spots.count; i++)
		spots.items[i] = (struct numbered_spot){addresses->spots.list.items[i], i};
	MP_SORT(&spots, by_spot);

	for (size_t first = 0, end = 0; first < spots.count; first = end) {
		while (end < spots.count && mp_spot_mapping(spots.items[end].spot) == mp_spot_mapping(spots.items[first].spot))
			end++;
		MP_TRY(look_up_mapping(&lookup, &spots.items[first], end - first));
	}
	return NULL;
}

void mp_spot_frames_deinit(struct mp_spot_frames *found)
{
	MP_VEC_FREE(&found->matches);
	MP_VEC_FREE(&found->chains);
}
