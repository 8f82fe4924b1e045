// Names the spots of a recording: by DWARF with its inlined frames, else by ELF symbol, else by file.
#include "symbolize/recording_stacks.h"

#include "binary/elf/symbol_map.h"

struct module {
	bool is_sampled;
	struct mp_symbolizer *symbolizer; // NULL without DWARF
	struct mp_symbol_map symbols;
	mp_u64_vec samples; // beside the symbols
};

struct namer {
	struct mp_view *view;
	struct mp_binaries *binaries;
	const struct mp_recording *recording;
	MP_VEC(struct module) modules; // beside the binaries
	struct mp_stacks frames;
	mp_u64_vec counts;         // by stack of `frames`; 0 for one that is only a chain
	mp_u32_vec chain_plus_one; // by spot of the share at hand: its frames, as a stack in `frames`
	mp_u32_vec chain, stack;
	struct mp_buffer name;
};

static void namer_deinit(struct namer *namer)
{
	MP_EACH(module, &namer->modules) {
		mp_symbol_map_deinit(&module->symbols);
		MP_VEC_FREE(&module->samples);
	}
	MP_VEC_FREE(&namer->modules);
	mp_stacks_deinit(&namer->frames);
	MP_VEC_FREE(&namer->counts);
	MP_VEC_FREE(&namer->chain_plus_one);
	MP_VEC_FREE(&namer->chain);
	MP_VEC_FREE(&namer->stack);
	mp_buffer_deinit(&namer->name);
}

// Symbols alone still make a flame graph, so the lack of DWARF is no failure here.
static struct mp_error *open_module(struct namer *namer, struct module *module, struct mp_binary *binary)
{
	struct mp_log *log = namer->recording->log;
	const struct mp_image *image;
	struct mp_image *debug_image = NULL;
	MP_TRY(mp_binary_image(binary, &image));
	struct mp_error *lack = mp_binary_debug_image(namer->binaries, binary, &debug_image);
	if (lack && mp_error_is_out_of_memory(lack))
		return lack;
	if (lack) {
		struct mp_error *error =
			mp_warn(log, MP_RULE_NO_DEBUG_INFO, lack->place, "inlined frames and lines are unknown: %s", lack->cause);
		mp_error_destroy(lack);
		MP_TRY(error);
	} else {
		MP_TRY(mp_binary_symbolizer(namer->binaries, binary, log, &module->symbolizer));
	}
	MP_TRY(mp_symbol_map_init(&module->symbols, image, module->symbolizer ? debug_image : NULL));
	MP_TRY(MP_RESIZE(&module->samples, module->symbols.list.count));
	return mp_names_add_module(&namer->view->names, (struct mp_module){binary->name, binary->build_id});
}

static struct mp_error *add_frame(struct namer *namer, struct mp_frame frame, struct mp_function function)
{
	mp_frame_id id;
	MP_TRY(mp_names_add(&namer->view->names, frame.function, &function));
	MP_TRY(mp_add_frame(&namer->frames, &frame, &id));
	return MP_PUSH(&namer->chain, id);
}

static struct mp_error *add_plain_frame(struct namer *namer, struct mp_str name, struct mp_str module)
{
	struct mp_function function = {mp_shorten_function_name(name), module};
	return add_frame(namer, (struct mp_frame){.function = mp_heap_guid(name)}, function);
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

static struct mp_error *add_code_frames(struct namer *namer, uint32_t number, uint64_t address)
{
	struct mp_binary *binary = namer->binaries->list.items[number];
	struct module *module = &namer->modules.items[number];
	struct mp_location location = {0};
	if (module->symbolizer)
		MP_TRY(mp_symbolize(module->symbolizer, address, &location));
	for (size_t level = 0; level < location.depth; level++) {
		const struct mp_source_function *function = &location.frames[level].function;
		uint32_t line = location.frames[level].line;
		struct mp_frame frame = {function->guid, line ? line - function->line : 0, 0, level + 1 < location.depth};
		struct mp_function named = {mp_shorten_function_name(function->name), binary->name, function->file,
									function->line};
		MP_TRY(add_frame(namer, frame, named));
	}
	if (location.depth)
		return NULL;
	uint32_t symbol = mp_symbol_at(&module->symbols, address);
	if (symbol == MP_NO_ID)
		return add_file_frame(namer, binary->name);
	return add_plain_frame(namer, mp_str(module->symbols.list.items[symbol].name), binary->name);
}

static struct mp_error *name_spot(struct namer *namer, const struct mp_frame *spot, uint32_t *chain_plus_one)
{
	namer->chain.count = 0;
	if (spot->column == MP_SPOT_IN_BINARY)
		MP_TRY(add_code_frames(namer, spot->line_offset, spot->function));
	else if (spot->column == MP_SPOT_IN_FILE)
		MP_TRY(add_file_frame(namer, namer->recording->processes.files.items[spot->line_offset].path));
	else
		MP_TRY(add_plain_frame(namer, mp_str("[unknown]"), mp_str("")));
	mp_stack_id chain;
	MP_TRY(mp_add_stack(&namer->frames, namer->chain.items, namer->chain.count, &chain));
	*chain_plus_one = chain + 1;
	return mp_count_stack(&namer->counts, chain, 0);
}

static void count_leaf(struct namer *namer, const struct mp_frame *spot, uint64_t samples)
{
	if (spot->column != MP_SPOT_IN_BINARY)
		return;
	struct module *module = &namer->modules.items[spot->line_offset];
	uint32_t symbol = mp_symbol_at(&module->symbols, spot->function);
	if (symbol != MP_NO_ID)
		module->samples.items[symbol] = mp_saturating_add(module->samples.items[symbol], samples);
}

static struct mp_error *name_stack(struct namer *namer, const struct mp_stack_share *share, mp_stack_id id)
{
	struct mp_stack spots = mp_stack_of(&share->stacks, id);
	namer->stack.count = 0;
	for (size_t level = 0; level < spots.depth; level++) {
		uint32_t *chain_plus_one = &namer->chain_plus_one.items[spots.frames[level]];
		if (!*chain_plus_one)
			MP_TRY(name_spot(namer, mp_frame_of(&share->stacks, spots.frames[level]), chain_plus_one));
		struct mp_stack chain = mp_stack_of(&namer->frames, *chain_plus_one - 1);
		MP_TRY(MP_APPEND(&namer->stack, chain.frames, chain.depth));
	}
	mp_stack_id named;
	count_leaf(namer, mp_frame_of(&share->stacks, spots.frames[0]), share->counts.items[id]);
	MP_TRY(mp_add_stack(&namer->frames, namer->stack.items, namer->stack.count, &named));
	return mp_count_stack(&namer->counts, named, share->counts.items[id]);
}

static struct mp_error *open_modules(struct namer *namer, const struct mp_address_stacks *stacks)
{
	MP_TRY(MP_RESIZE(&namer->modules, namer->recording->filter.binary_count));
	MP_EACH(share, &stacks->shares)
		MP_EACH(spot, &share->stacks.frames)
			if (spot->column == MP_SPOT_IN_BINARY)
				namer->modules.items[spot->line_offset].is_sampled = true;
	for (size_t i = 0; i < namer->modules.count; i++)
		if (namer->modules.items[i].is_sampled)
			MP_TRY(open_module(namer, &namer->modules.items[i], namer->binaries->list.items[i]));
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
		if (namer->counts.items[stack])
			MP_TRY(MP_PUSH(&order, stack));
	MP_SORT_WITH(&order, compare_stacks, &namer->frames);
	MP_EACH(stack, &order)
		MP_TRY(mp_view_add_copy(namer->view, &copier, *stack, &namer->counts.items[*stack], MP_NOT_COLD));
	return NULL;
}

static struct mp_error *list_symbols(struct mp_recording_facts *facts, const struct module *module, struct mp_str name)
{
	for (size_t i = 0; i < module->samples.count; i++) {
		struct mp_tally tally = {mp_str(module->symbols.list.items[i].name), name, module->samples.items[i]};
		if (tally.samples)
			MP_TRY(mp_add_tally(&facts->symbols, tally));
	}
	return NULL;
}

struct mp_error *mp_name_address_stacks(struct mp_recording_facts *facts, struct mp_view *view,
										const struct mp_address_stacks *stacks, const struct mp_recording *recording,
										struct mp_binaries *binaries)
{
	MP_AUTO(namer) namer = {view, binaries, recording};
	MP_TRY(open_modules(&namer, stacks));
	MP_EACH(share, &stacks->shares) {
		namer.chain_plus_one.count = 0;
		MP_TRY(MP_RESIZE(&namer.chain_plus_one, share->stacks.frames.count));
		for (mp_stack_id stack = 0; stack < share->counts.count; stack++)
			MP_TRY(name_stack(&namer, share, stack));
	}
	MP_TRY(fill_view(&namer));
	for (size_t i = 0; i < namer.modules.count; i++)
		MP_TRY(list_symbols(facts, &namer.modules.items[i], binaries->list.items[i]->name));
	return NULL;
}
