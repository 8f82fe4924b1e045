// Names the spots of a recording: by DWARF with its inlined frames, else by ELF symbol, else by file. The binaries are
// taken one after another, since together they may not fit in memory.
#include "binary/dwarf/batch.h"
#include "model/view/namesakes.h"
#include "symbolize/naming.h"
#include "symbolize/recorded_code.h"
#include "symbolize/recording_stacks.h"

#include <inttypes.h>

// A spot of one thread's share.
struct entry {
	struct mp_recorded_spot spot;
	mp_stack_id chain; // its frames, as a stack in the namer's `frames`
};

struct namer {
	struct mp_view *view;
	struct mp_binaries *binaries;
	const struct mp_recording *recording;

	MP_VEC(struct entry) entries; // of each share in turn
	mp_sample_counts own;         // beside `entries`: the samples whose leaf it is
	mp_u32_vec order;             // their numbers, by binary
	struct mp_stacks frames;
	mp_sample_counts counts; // by stack of `frames`; 0 for one that is only a chain
	mp_u32_vec chain;
	struct mp_buffer name;
};

static void namer_deinit(struct namer *namer)
{
	MP_VEC_FREE(&namer->entries);
	MP_VEC_FREE(&namer->own);
	MP_VEC_FREE(&namer->order);
	mp_stacks_deinit(&namer->frames);
	MP_VEC_FREE(&namer->counts);
	MP_VEC_FREE(&namer->chain);
	mp_buffer_deinit(&namer->name);
}

static struct mp_error *add_frame(struct namer *namer, struct mp_frame frame, struct mp_function function)
{
	mp_frame_id id;
	frame.function = mp_namesake_key(&function);
	MP_TRY(mp_names_add(&namer->view->names, frame.function, &function));
	MP_TRY(mp_add_frame(&namer->frames, &frame, &id));
	return MP_PUSH(&namer->chain, id);
}

static struct mp_error *add_plain_frame(struct namer *namer, struct mp_str name, struct mp_str module)
{
	return add_frame(namer, (struct mp_frame){0}, (struct mp_function){name, module});
}

static struct mp_error *add_file_frame(struct namer *namer, struct mp_str path)
{
	struct mp_str name = mp_str_starts(path, "[") ? path : mp_base_name(path);
	namer->name.size = 0;
	if (mp_str_starts(name, "["))
		mp_put_str(&namer->name, name);
	else
		mp_printf(&namer->name, "[%.*s]", MP_SHOW(name));
	MP_TRY(mp_buffer_error(&namer->name));
	return add_plain_frame(namer, mp_buffer_str(&namer->name), name);
}

// Turns the frames that were added into a stack.
static struct mp_error *end_chain(struct namer *namer, struct mp_sample_count samples, mp_stack_id *stack)
{
	MP_TRY(mp_add_stack(&namer->frames, namer->chain.items, namer->chain.count, stack));
	namer->chain.count = 0;
	return mp_count_stack(&namer->counts, *stack, samples);
}

// Terse DWARF gives a function its short name alone, and the symbol then tells which one it is.
static struct mp_function with_symbol(struct mp_function function, const struct mp_symbol *symbol)
{
	struct mp_str mangled = mp_mangled_function_of(symbol);
	if (mangled.size)
		function.name = mp_shorten_function_name(mangled);
	if (!function.file.size && symbol->file)
		function.file = mp_str(symbol->file);
	return function;
}

static struct mp_error *name_code(struct namer *namer, const struct mp_binary *binary, struct mp_location location,
								  struct entry *entry)
{
	struct mp_symbol symbol = mp_symbol_at(&binary->symbols, entry->spot.address);
	for (size_t level = 0; level < location.depth; level++) {
		const struct mp_source_function *source = &location.frames[level].function;
		uint32_t line = location.frames[level].line;
		struct mp_frame frame = {0, line ? line - source->line : 0, 0, level + 1 < location.depth};
		struct mp_function function = mp_function_in(binary, source);
		if (!frame.is_inline && source->is_better_known_by_symbol)
			function = with_symbol(function, &symbol);
		MP_TRY(add_frame(namer, frame, function));
	}
	if (!location.depth) {
		struct mp_function function = {mp_shorten_function_name(mp_str(symbol.name)), binary->name,
									   mp_str(symbol.file ? symbol.file : "")};
		MP_TRY(function.name.size ? add_frame(namer, (struct mp_frame){0}, function)
								  : add_file_frame(namer, binary->name));
	}
	return end_chain(namer, (struct mp_sample_count){0}, &entry->chain);
}

// `symbolizer` may be NULL.
static struct mp_error *name_all_code(struct namer *namer, struct mp_binary *binary, struct mp_symbolizer *symbolizer,
									  const mp_u32_vec *entries)
{
	MP_AUTO_FREE mp_u64_vec addresses = {0};
	MP_AUTO(mp_locations) found = {0};
	MP_EACH(entry, entries)
		MP_TRY(MP_PUSH(&addresses, namer->entries.items[*entry].spot.address));
	if (symbolizer)
		MP_TRY(mp_locate_all(symbolizer, &addresses, &found));
	for (size_t i = 0; i < entries->count; i++)
		MP_TRY(name_code(namer, binary, symbolizer ? found.list[i] : (struct mp_location){0},
						 &namer->entries.items[entries->items[i]]));
	return NULL;
}

// Symbols alone still make a flame graph, so the lack of DWARF is no failure here. Nor is DWARF that cannot be read, in
// a binary that the user did not ask for.
static struct mp_error *name_by_dwarf_or_symbols(struct namer *namer, struct mp_binary *binary,
												 const mp_u32_vec *entries)
{
	struct mp_log *log = namer->recording->log;
	const struct mp_image *image;
	struct mp_image *debug_image = NULL;
	struct mp_symbolizer *symbolizer;
	MP_TRY(mp_binary_image(binary, &image));
	struct mp_error *lack = mp_binary_debug_image(namer->binaries, binary, &debug_image);
	bool has_dwarf = !lack;
	struct mp_error *error =
		binary->symbols.list.count ? NULL : mp_symbol_map_init(&binary->symbols, image, has_dwarf ? debug_image : NULL);
	if (!error && has_dwarf) {
		lack = mp_binary_symbolizer(namer->binaries, binary, log, &symbolizer);
		lack = lack ? lack : name_all_code(namer, binary, symbolizer, entries);
	}
	if (!error && (!lack || mp_error_is_out_of_memory(lack) || (has_dwarf && !binary->is_found)))
		return lack;
	// Most of a system's libraries are stripped.
	if (!error && (has_dwarf || !binary->is_found))
		error =
			mp_warn(log, MP_RULE_NO_DEBUG_INFO, lack->place, "inlined frames and lines are unknown: %s", lack->cause);
	mp_error_destroy(lack);
	return error ? error : name_all_code(namer, binary, NULL, entries);
}

static struct mp_error *check_build(const struct namer *namer, const struct mp_recording_reader *reader,
									uint32_t binary, const mp_u32_vec *entries)
{
	MP_AUTO_FREE mp_sampled_addresses addresses = {0};
	MP_EACH(number, entries) {
		struct mp_sampled_address sampled = {namer->entries.items[*number].spot.address,
											 namer->own.items[*number].values[MP_VALUE_SAMPLES]};
		if (sampled.samples)
			MP_TRY(MP_PUSH(&addresses, sampled));
	}
	return mp_check_sampled_addresses(reader, binary, &addresses);
}

static struct mp_error *name_in_binary(struct namer *namer, struct mp_binary *binary, const mp_u32_vec *entries,
									   struct mp_tallies *symbols)
{
	MP_TRY(name_by_dwarf_or_symbols(namer, binary, entries));
	MP_EACH(number, entries) {
		const struct entry *entry = &namer->entries.items[*number];
		const uint64_t *own = namer->own.items[*number].values;
		if (!own[MP_VALUE_SAMPLES])
			continue;
		struct mp_symbol symbol = mp_symbol_at(&binary->symbols, entry->spot.address);
		if (!symbol.name[0])
			continue;
		namer->name.size = 0;
		mp_put_str(&namer->name, binary->name);
		if (symbol.file)
			mp_printf(&namer->name, "/%" PRIx64 "/%s", symbol.address, symbol.file);
		MP_TRY(mp_buffer_error(&namer->name));
		MP_TRY(mp_add_tally(symbols, (struct mp_tally){mp_str(symbol.name), mp_buffer_str(&namer->name),
													   own[MP_VALUE_EVENTS], own[MP_VALUE_SAMPLES]}));
	}
	mp_binary_release(namer->binaries, binary);
	return mp_names_add_module(&namer->view->names, (struct mp_module){binary->name, binary->build_id});
}

static struct mp_error *name_elsewhere(struct namer *namer, struct entry *entry)
{
	if (entry->spot.kind == MP_SPOT_IN_FILE)
		MP_TRY(add_file_frame(namer, namer->recording->processes.files.items[entry->spot.owner].path));
	else
		MP_TRY(add_plain_frame(namer, mp_str("[unknown]"), mp_str("")));
	return end_chain(namer, (struct mp_sample_count){0}, &entry->chain);
}

// Names at once the spots that lie in no binary.
static struct mp_error *add_entries(struct namer *namer, const struct mp_stack_share *share)
{
	size_t first = namer->entries.count;
	MP_EACH(spot, &share->spots) {
		struct entry entry = {*spot};
		MP_TRY(spot->kind == MP_SPOT_IN_BINARY ? MP_PUSH(&namer->order, (uint32_t)namer->entries.count)
											   : name_elsewhere(namer, &entry));
		MP_TRY(MP_PUSH(&namer->entries, entry));
	}
	MP_TRY(MP_RESIZE(&namer->own, namer->entries.count));
	for (mp_stack_id stack = 0; stack < share->counts.count; stack++)
		MP_TRY(mp_count_stack(&namer->own, (uint32_t)first + mp_stack_of(&share->stacks, stack).frames[0],
							  share->counts.items[stack]));
	return NULL;
}

static int by_binary_and_address(const void *left, const void *right, void *context)
{
	const struct entry *entries = context;
	const struct mp_recorded_spot *a = &entries[*(const uint32_t *)left].spot,
								  *b = &entries[*(const uint32_t *)right].spot;
	return a->owner != b->owner ? MP_ORDER(a->owner, b->owner) : MP_ORDER(a->address, b->address);
}

static struct mp_error *name_stacks(struct namer *namer, const struct mp_stack_share *share, size_t first_entry)
{
	for (mp_stack_id id = 0; id < share->counts.count; id++) {
		struct mp_stack spots = mp_stack_of(&share->stacks, id);
		for (size_t level = 0; level < spots.depth; level++) {
			struct mp_stack chain =
				mp_stack_of(&namer->frames, namer->entries.items[first_entry + spots.frames[level]].chain);
			MP_TRY(MP_APPEND(&namer->chain, chain.frames, chain.depth));
		}
		mp_stack_id named;
		MP_TRY(end_chain(namer, share->counts.items[id], &named));
	}
	return NULL;
}

static int compare_stacks(const void *a, const void *b, void *stacks)
{
	return mp_compare_stack_ids(stacks, *(const mp_stack_id *)a, *(const mp_stack_id *)b);
}

// Sorted, so that the view is the same for any number of threads.
static struct mp_error *fill_view(struct namer *namer)
{
	MP_AUTO(mp_stack_copier) copier = {&namer->frames, &namer->view->stacks, .drops_inline_flags = true};
	MP_AUTO_FREE mp_u32_vec order = {0};
	for (mp_stack_id stack = 0; stack < namer->counts.count; stack++)
		if (namer->counts.items[stack].values[MP_VALUE_SAMPLES])
			MP_TRY(MP_PUSH(&order, stack));
	MP_SORT_WITH(&order, compare_stacks, &namer->frames);
	MP_EACH(stack, &order)
		MP_TRY(mp_view_add_copy(namer->view, &copier, *stack, namer->counts.items[*stack].values, MP_NOT_COLD));
	return NULL;
}

struct mp_error *mp_name_address_stacks(struct mp_recording_facts *facts, struct mp_view *view,
										const struct mp_address_stacks *stacks,
										const struct mp_recording_reader *reader)
{
	MP_AUTO(namer) namer = {view, reader->binaries, &reader->recording};
	MP_EACH(share, &stacks->shares)
		MP_TRY(add_entries(&namer, share));
	MP_SORT_WITH(&namer.order, by_binary_and_address, namer.entries.items);
	for (size_t start = 0, end = 0; start < namer.order.count; start = end) {
		uint32_t owner = namer.entries.items[namer.order.items[start]].spot.owner;
		while (end < namer.order.count && namer.entries.items[namer.order.items[end]].spot.owner == owner)
			end++;
		const mp_u32_vec entries = {namer.order.items + start, end - start};
		MP_TRY(check_build(&namer, reader, owner, &entries));
		MP_TRY(name_in_binary(&namer, reader->numbered.items[owner], &entries, &facts->symbols));
	}
	size_t first_entry = 0;
	MP_EACH(share, &stacks->shares) {
		MP_TRY(name_stacks(&namer, share, first_entry));
		first_entry += share->spots.count;
	}
	return fill_view(&namer);
}
