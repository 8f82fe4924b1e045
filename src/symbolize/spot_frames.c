#include "symbolize/spot_frames.h"

#include "binary/dwarf/batch.h"

// The spots that lie in one binary.
struct module_spots {
	struct mp_binary *binary;
	mp_u64_vec addresses;
	mp_u32_vec numbers; // beside `addresses`
};

struct lookup {
	struct mp_spot_frames *found;
	struct mp_profile *profile;
	uint64_t threads;
	struct mp_keys binaries;             // pointers
	MP_VEC(struct module_spots) modules; // beside `binaries.list`
	const struct module_spots *current;
	mp_u32_vec frames;
};

static void lookup_deinit(struct lookup *lookup)
{
	MP_EACH(module, &lookup->modules) {
		MP_VEC_FREE(&module->addresses);
		MP_VEC_FREE(&module->numbers);
	}
	MP_VEC_FREE(&lookup->modules);
	mp_keys_deinit(&lookup->binaries);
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

static struct mp_error *add_chain(void *context, uint32_t number, const struct mp_location *location)
{
	struct lookup *lookup = context;
	struct mp_profile *profile = lookup->profile;
	struct mp_str module = lookup->current->binary->name;
	if (is_dropped(location))
		return NULL;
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
	mp_stack_id *chain = &lookup->found->chains.items[lookup->current->numbers.items[number]];
	return mp_add_stack(&profile->stacks, lookup->frames.items, location->depth, chain);
}

static struct mp_error *look_up_module(struct lookup *lookup, const struct module_spots *module,
									   struct mp_binaries *binaries, struct mp_log *log)
{
	struct mp_binary *binary = module->binary;
	struct mp_symbolizer *symbolizer;
	MP_TRY(mp_binary_symbolizer(binaries, binary, log, &symbolizer));
	if (symbolizer) {
		lookup->current = module;
		MP_TRY(mp_symbolize_all(symbolizer, &module->addresses, lookup->threads, add_chain, lookup));
		MP_TRY(mp_symbolizer_warn(symbolizer, log));
	}
	mp_binary_close(binary); // its debug information may take more memory than the whole profile
	return mp_names_add_module(&lookup->profile->names, (struct mp_module){binary->name, binary->build_id});
}

static struct mp_error *add_spot(struct lookup *lookup, uint32_t number, uint64_t spot)
{
	const struct mp_module_match *match = &lookup->found->matches.items[mp_spot_mapping(spot)];
	uint32_t id;
	lookup->found->chains.items[number] = MP_NO_ID;
	if (!match->binary)
		return NULL;
	MP_TRY(mp_keys_add(&lookup->binaries, (uintptr_t)match->binary, &id));
	if (id == lookup->modules.count)
		MP_TRY(MP_PUSH(&lookup->modules, (struct module_spots){match->binary}));
	MP_TRY(MP_PUSH(&lookup->modules.items[id].addresses, match->start + mp_spot_offset(spot)));
	return MP_PUSH(&lookup->modules.items[id].numbers, number);
}

static struct mp_error *warn_of_guesses(const struct mp_addresses *addresses, const mp_module_matches *matches,
										struct mp_log *log)
{
	for (size_t i = 0; i < matches->count; i++)
		if (matches->items[i].binary && !addresses->mappings.items[i].build_id_size)
			MP_TRY(mp_warn(log, MP_RULE_NO_BUILD_ID, MP_FILE(matches->items[i].binary->path),
						   "the profile has no build id for it, so only the size of its code shows that this is the "
						   "build that ran; use clang 17 or later, and link with -Wl,--build-id"));
	return NULL;
}

struct mp_error *mp_look_up_spots(struct mp_spot_frames *found, struct mp_profile *profile,
								  const struct mp_addresses *addresses, struct mp_binaries *binaries, uint64_t threads,
								  struct mp_log *log)
{
	MP_AUTO(lookup) lookup = {found, profile, threads};
	MP_TRY(mp_match_modules(addresses, binaries, &found->matches));
	MP_TRY(warn_of_guesses(addresses, &found->matches, log));
	MP_TRY(MP_RESIZE(&found->chains, addresses->spots.list.count));
	for (uint32_t number = 0; number < found->chains.count; number++)
		MP_TRY(add_spot(&lookup, number, addresses->spots.list.items[number]));
	MP_EACH(module, &lookup.modules)
		MP_TRY(look_up_module(&lookup, module, binaries, log));
	return NULL;
}

void mp_spot_frames_deinit(struct mp_spot_frames *found)
{
	MP_VEC_FREE(&found->matches);
	MP_VEC_FREE(&found->chains);
}
