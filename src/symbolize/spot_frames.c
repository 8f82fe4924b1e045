#include "symbolize/spot_frames.h"

#include "base/parallel.h"
#include "binary/code/calls.h"
#include "binary/dwarf/batch.h"
#include "symbolize/naming.h"

// The spots that lie in one binary.
struct module_spots {
	struct mp_binary *binary;
	bool is_library;
	mp_u32_vec numbers; // of the spots
	mp_u32_vec known;   // beside them: their numbers among the binary's known addresses
};

struct lookup {
	struct mp_spot_frames *found;
	struct mp_profile *profile;
	uint64_t threads;
	struct mp_keys binaries;             // pointers
	MP_VEC(struct module_spots) modules; // beside `binaries.list`
	struct mp_binary *current;
	struct mp_call_finder calls; // in it, if it is a library
	size_t first_new;            // among its known addresses
	mp_u32_vec frames;
};

static void lookup_deinit(struct lookup *lookup)
{
	MP_EACH(module, &lookup->modules) {
		MP_VEC_FREE(&module->known);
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
	struct mp_known_addresses *known = &lookup->current->known;
	mp_stack_id *chain = &known->chains.items[lookup->first_new + number];
	if (is_dropped(location))
		return NULL;
	if (!mp_may_end_call(&lookup->calls, known->addresses.list.items[lookup->first_new + number]))
		return mp_add_stack(&known->stacks, NULL, 0, chain);
	MP_TRY(MP_RESIZE(&lookup->frames, location->depth));
	for (size_t i = 0; i < location->depth; i++) {
		const struct mp_source_frame *source = &location->frames[i];
		const struct mp_source_function *function = &source->function;
		// The offset wraps for line 0, which the optimiser leaves where it joins two calls. So it does in LLVM.
		struct mp_frame frame = {function->guid, source->line - function->line, source->column,
								 i + 1 < location->depth};
		MP_TRY(mp_add_frame(&known->stacks, &frame, &lookup->frames.items[i]));
		struct mp_function named = mp_function_in(lookup->current, function);
		if (named.name.size)
			MP_TRY(mp_names_add(&known->names, function->guid, &named));
	}
	return mp_add_stack(&known->stacks, lookup->frames.items, location->depth, chain);
}

static struct mp_error *open_calls(struct mp_call_finder *calls, struct mp_binary *binary)
{
	const struct mp_image *image;
	MP_TRY(mp_binary_image(binary, &image));
	return mp_call_finder_open(calls, image);
}

// Runs of one build have much the same addresses, so most need not open the binary at all.
static struct mp_error *look_up_new(struct lookup *lookup, const struct module_spots *module,
									struct mp_binaries *binaries)
{
	struct mp_binary *binary = module->binary;
	struct mp_known_addresses *known = &binary->known;
	size_t first = known->chains.count;
	const mp_u64_vec addresses = {known->addresses.list.items + first, known->addresses.list.count - first};
	if (!addresses.count)
		return NULL;
	while (known->chains.count < known->addresses.list.count)
		MP_TRY(MP_PUSH(&known->chains, MP_NO_ID));
	lookup->current = binary;
	lookup->first_new = first;

	struct mp_symbolizer *symbolizer;
	struct mp_error *error = mp_binary_symbolizer(binaries, binary, &known->warnings, &symbolizer);
	if (!error && symbolizer && module->is_library)
		error = open_calls(&lookup->calls, binary);
	if (!error && symbolizer)
		error = mp_symbolize_all(symbolizer, &addresses, lookup->threads, add_chain, lookup);
	if (!error && symbolizer)
		error = mp_symbolizer_warn(symbolizer, &known->warnings);
	if (error)
		known->chains.count = first;
	mp_call_finder_deinit(&lookup->calls);
	mp_binary_close(binary); // its debug information may take more memory than the whole profile
	return error;
}

static struct mp_error *copy_chains(const struct lookup *lookup, const struct module_spots *module)
{
	const struct mp_known_addresses *known = &module->binary->known;
	struct mp_stacks *stacks = &lookup->profile->stacks;
	MP_AUTO(mp_stack_copier) copier = {&known->stacks, stacks};
	MP_TRY(mp_reserve_stacks(stacks, module->numbers.count, 0));
	for (size_t i = 0; i < module->numbers.count; i++) {
		mp_stack_id chain = known->chains.items[module->known.items[i]];
		if (chain != MP_NO_ID)
			MP_TRY(mp_copy_stack(&copier, chain, &lookup->found->chains.items[module->numbers.items[i]]));
	}
	return NULL;
}

static struct mp_error *copy_names(struct mp_names *names, const struct mp_binary *binary)
{
	MP_TRY(mp_names_add_all(names, &binary->known.names));
	return mp_names_add_module(names, (struct mp_module){binary->name, binary->build_id});
}

static struct mp_error *copy_chains_or_names(void *context, size_t item, MP_UNUSED unsigned worker)
{
	const struct lookup *lookup = context;
	MP_EACH(module, &lookup->modules)
		MP_TRY(item ? copy_names(&lookup->profile->names, module->binary) : copy_chains(lookup, module));
	return NULL;
}

static struct mp_error *add_spot(struct lookup *lookup, uint32_t number, uint64_t spot,
								 const struct mp_mapping *mapping)
{
	const struct mp_module_match *match = &lookup->found->matches.items[mp_spot_mapping(spot)];
	uint32_t id, known;
	lookup->found->chains.items[number] = MP_NO_ID;
	if (!match->binary)
		return NULL;
	MP_TRY(mp_keys_add(&lookup->binaries, (uintptr_t)match->binary, &id));
	if (id == lookup->modules.count)
		MP_TRY(MP_PUSH(&lookup->modules, (struct module_spots){match->binary, mapping->is_library}));
	MP_TRY(mp_keys_add(&match->binary->known.addresses, match->start + mp_spot_offset(spot), &known));
	MP_TRY(MP_PUSH(&lookup->modules.items[id].known, known));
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
	for (uint32_t number = 0; number < found->chains.count; number++) {
		uint64_t spot = addresses->spots.list.items[number];
		MP_TRY(add_spot(&lookup, number, spot, &addresses->mappings.items[mp_spot_mapping(spot)]));
	}
	MP_EACH(module, &lookup.modules) {
		MP_TRY(look_up_new(&lookup, module, binaries));
		MP_TRY(mp_log_repeat(log, &module->binary->known.warnings));
	}
	return mp_parallel_for(2, mp_thread_count(threads, 2), copy_chains_or_names, &lookup);
}

void mp_spot_frames_deinit(struct mp_spot_frames *found)
{
	MP_VEC_FREE(&found->matches);
	MP_VEC_FREE(&found->chains);
}
