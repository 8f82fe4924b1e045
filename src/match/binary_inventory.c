// Takes an inventory from the debug information, the symbols and the instructions of binaries.
#include "binary/code/calls.h"
#include "binary/code/code.h"
#include "binary/code/linkage_names.h"
#include "binary/pseudo_probes.h"
#include "match/inventory.h"
#include "model/sample/discriminator.h"
#include "symbolize/naming.h"

// A call whose callee is known only once the whole binary has been seen.
struct open_call {
	struct mp_call call;
	uint32_t outermost; // the function whose code it is
	struct mp_call_instruction instruction;
	struct mp_code_place place;
};

// Functions by an address: that of their start, or of a slot that holds it.
struct directory {
	struct mp_keys addresses;
	mp_u32_vec functions;
};

struct taker {
	struct mp_inventory *inventory;
	const struct mp_binary *binary;
	bool wants_places;
	struct mp_survey survey;
	mp_symbol_vec symbols, code_symbols; // the second only with the places
	uint64_t last_guid;
	uint32_t last_function;
	struct mp_call_finder finder;
	MP_VEC(struct open_call) open_calls;
	mp_span_vec bodies; // owned by functions
	struct directory starts, imports;
	mp_span_vec terse_code;
};

static void directory_deinit(struct directory *directory)
{
	mp_keys_deinit(&directory->addresses);
	MP_VEC_FREE(&directory->functions);
}

static void taker_deinit(struct taker *taker)
{
	mp_call_finder_deinit(&taker->finder);
	MP_VEC_FREE(&taker->symbols);
	MP_VEC_FREE(&taker->code_symbols);
	MP_VEC_FREE(&taker->open_calls);
	MP_VEC_FREE(&taker->bodies);
	MP_VEC_FREE(&taker->terse_code);
	directory_deinit(&taker->starts);
	directory_deinit(&taker->imports);
}

static uint32_t look_up(const struct directory *directory, uint64_t address)
{
	uint32_t id = mp_keys_find(&directory->addresses, address);
	return id == MP_NO_ID ? id : directory->functions.items[id];
}

static struct mp_error *enter(struct directory *directory, uint64_t address, uint32_t function)
{
	uint32_t id;
	MP_TRY(MP_RESIZE(&directory->functions, directory->addresses.list.count + 1));
	MP_TRY(mp_keys_add(&directory->addresses, address, &id));
	directory->functions.items[id] = function;
	return NULL;
}

static uint32_t owner_of(const mp_span_vec *spans, uint64_t address)
{
	return mp_span_owner(spans, address, &(uint64_t){UINT64_MAX});
}

// A build that has taken hints has clones, which stand for the function that they were made of.
static struct mp_str without_clone_number(struct mp_str name)
{
	return mp_str_before(name, ".memprof.");
}

static void place_here(struct taker *taker, uint32_t number, enum mp_description description)
{
	struct mp_inventory_function *function = &taker->inventory->functions.items[number];
	if (description >= function->description)
		function->binary = taker->binary;
	function->is_readable |= taker->finder.decoder != NULL;
	function->description = MP_MAX(function->description, description);
}

static struct mp_error *take_source(struct taker *taker, const struct mp_source_function *found,
									struct mp_inventory_function *function)
{
	if (function->line) {
		if (function->line != mp_first_line_of(found) ||
			!mp_str_equal(mp_base_name(function->source), mp_base_name(found->file)))
			function->source = mp_str("");
		return NULL;
	}
	MP_AUTO(mp_buffer) path = {0};
	if (taker->survey.directory.size && !mp_str_starts(found->file, "/")) {
		mp_put_str(&path, taker->survey.directory);
		mp_put_char(&path, '/');
	}
	mp_put_str(&path, found->file);
	function->line = mp_first_line_of(found);
	return mp_strings_take(&taker->inventory->paths, &path, &function->source);
}

static struct mp_error *take_function(struct taker *taker, const struct mp_source_function *found, uint32_t *number)
{
	struct mp_inventory *inventory = taker->inventory;
	*number = mp_keys_find(&inventory->guids, found->guid);
	const struct mp_inventory_function *known = *number == MP_NO_ID ? NULL : &inventory->functions.items[*number];
	if (!known || known->binary != taker->binary || known->description < taker->survey.description) {
		struct mp_function function = mp_function_in(taker->binary, found);
		function.name = without_clone_number(function.name);
		uint64_t guid = function.name.size < found->name.size ? mp_heap_guid(function.name) : found->guid;
		MP_TRY(mp_inventory_add_function(inventory, guid, number));
		place_here(taker, *number, taker->survey.description);
		inventory->functions.items[*number].allocator = mp_allocator_named(function.name);
		if (function.name.size)
			MP_TRY(mp_names_add(&inventory->names, guid, &function));
	}
	return taker->wants_places && mp_first_line_of(found)
			   ? take_source(taker, found, &inventory->functions.items[*number])
			   : NULL;
}

static struct mp_error *take_place(struct taker *taker, struct mp_code_place place)
{
	return taker->wants_places && place.position != MP_NO_POSITION ? mp_inventory_add_place(taker->inventory, place)
																   : NULL;
}

static struct mp_error *take_place_of_call(struct taker *taker, struct mp_code_place place, uint32_t callee)
{
	place.is_call = true;
	place.callee = callee;
	return take_place(taker, place);
}

static struct mp_error *take_code(struct taker *taker, const struct mp_surveyed_frame *found, struct mp_call call,
								  struct mp_code_place place)
{
	MP_TRY(take_place(taker, place));
	if (!taker->finder.decoder)
		return mp_inventory_add_call(taker->inventory, call);
	struct open_call open = {call, taker->bodies.items[taker->bodies.count - 1].owner, .place = place};
	taker->finder.body = found->body;
	for (struct mp_span code = found->code; mp_next_call(&taker->finder, &code, &open.instruction);) {
		MP_TRY(MP_PUSH(&taker->open_calls, open));
		taker->inventory->functions.items[call.function].call_instructions++;
	}
	return NULL;
}

// A sample profile has a body under its symbol. The short name stays known, since another build may have inlined it.
static struct mp_error *name_body(void *context, uint64_t address, struct mp_source_function *function)
{
	struct taker *taker = context;
	struct mp_inventory *inventory = taker->inventory;
	struct mp_function described = mp_function_in(taker->binary, function);
	struct mp_str name = mp_linkage_name_at(&taker->code_symbols, address, function->name);
	uint64_t short_guid = function->guid;
	uint32_t number;
	if (!described.name.size || mp_str_equal(name, function->name))
		return NULL;
	MP_TRY(mp_inventory_add_function(inventory, short_guid, &number));
	MP_TRY(mp_names_add(&inventory->names, short_guid, &described));
	place_here(taker, number, MP_UNDESCRIBED);
	function->name = name;
	function->guid = mp_heap_guid(name);
	MP_TRY(mp_inventory_add_function(inventory, function->guid, &number));
	inventory->functions.items[number].short_guid = short_guid;
	return NULL;
}

static struct mp_error *take_frame(void *context, const struct mp_surveyed_frame *found)
{
	struct taker *taker = context;
	const struct mp_source_frame *frame = &found->frame;
	bool starts_body = !found->inlined && found->code.start == found->body.start;
	// The names in terse code are not those that a profile has, so its functions are known by their symbols.
	if (taker->survey.description == MP_TERSE)
		return starts_body ? MP_PUSH(&taker->terse_code, found->body) : NULL;

	uint32_t start = mp_first_line_of(&frame->function);
	// Line 0 is a real place only in a function that the compiler made up, which starts there too.
	bool is_placed = frame->line || !start;
	struct mp_call call = {.position = is_placed ? mp_position_at(frame->line - start, frame->column) : MP_NO_POSITION,
						   .callee = MP_UNKNOWN_CALLEE};
	taker->inventory->has_columns |= frame->column > 0;
	taker->inventory->has_discriminators |= frame->discriminator > 0;
	// Most rows go on with the function of the last.
	if (starts_body || found->inlined || frame->function.guid != taker->last_guid)
		MP_TRY(take_function(taker, &frame->function, &taker->last_function));
	taker->last_guid = frame->function.guid;
	call.function = taker->last_function;
	taker->inventory->functions.items[call.function].gcc_release = frame->gcc_release;
	struct mp_code_place place = {call.function, call.position,
								  taker->wants_places && !mp_str_equal(frame->file, frame->function.file),
								  .line_offset = (int32_t)(frame->line - start), .discriminator = frame->discriminator};
	if (frame->gcc_release)
		place.discriminator = mp_restate_gcc_discriminator(frame->discriminator, frame->gcc_release, false);
	if (found->inlined) {
		call.is_inlined = true;
		MP_TRY(take_function(taker, found->inlined, &call.callee));
		taker->inventory->functions.items[call.callee].copies++;
		MP_TRY(take_place_of_call(taker, place, call.callee));
		return mp_inventory_add_call(taker->inventory, call);
	}
	if (starts_body) {
		struct mp_span body = found->body;
		MP_TRY(take_function(taker, found->outermost, &body.owner));
		MP_TRY(MP_PUSH(&taker->bodies, body));
		MP_TRY(enter(&taker->starts, body.start, body.owner));
		taker->inventory->functions.items[body.owner].copies++;
	}
	taker->inventory->functions.items[call.function].code_bytes += found->code.end - found->code.start;
	return is_placed || taker->finder.decoder ? take_code(taker, found, call, place) : NULL;
}

static struct mp_error *take_name(struct mp_inventory *inventory, const char *symbol, uint32_t *number)
{
	struct mp_function function = {mp_shorten_function_name(without_clone_number(mp_str(symbol)))};
	uint64_t guid = mp_guid(function.name);
	MP_TRY(mp_inventory_add_function(inventory, guid, number));
	inventory->functions.items[*number].allocator = mp_allocator_named(function.name);
	return mp_names_add(&inventory->names, guid, &function);
}

static struct mp_error *take_symbols(struct taker *taker)
{
	MP_TRY(mp_flatten_spans(&taker->terse_code, MP_LOWEST_OWNER_WINS));
	MP_TRY(mp_flatten_spans(&taker->bodies, MP_LOWEST_OWNER_WINS));
	MP_EACH(symbol, &taker->symbols) {
		uint32_t number;
		if (!symbol->is_function) {
			taker->inventory->is_flow_sensitive |= strcmp(symbol->name, MP_FLOW_SENSITIVE_SYMBOL) == 0;
			continue;
		}
		// Most symbols only repeat what the debug information has said.
		uint32_t known = look_up(&taker->starts, symbol->address);
		if (known != MP_NO_ID && mp_str_is(mp_inventory_name(taker->inventory, known).name, symbol->name))
			continue;
		MP_TRY(take_name(taker->inventory, symbol->name, &number));
		place_here(taker, number,
				   owner_of(&taker->terse_code, symbol->address) == MP_NO_ID ? MP_UNDESCRIBED : MP_TERSE);
		struct mp_inventory_function *function = &taker->inventory->functions.items[number];
		uint32_t described = owner_of(&taker->bodies, symbol->address);
		// An allocator's operator new is often another name of one of its own functions.
		if (function->allocator == MP_OPERATOR_NEW || (described == MP_NO_ID && known == MP_NO_ID))
			MP_TRY(enter(&taker->starts, symbol->address, number));
		else if (described != MP_NO_ID && described != number)
			function->twin_plus_one = described + 1;
	}
	return NULL;
}

static struct mp_error *take_imports(struct taker *taker, const struct mp_image *image)
{
	MP_AUTO_FREE mp_import_vec imports = {0};
	MP_TRY(mp_image_imports(image, &imports));
	MP_EACH(import, &imports) {
		uint32_t number;
		MP_TRY(take_name(taker->inventory, import->name, &number));
		// A library calls its own constructors through a slot, and by a name that no profile has.
		const struct mp_inventory_function *function = &taker->inventory->functions.items[number];
		bool is_alias = function->twin_plus_one && function->binary == taker->binary && !mp_has_frames(function);
		MP_TRY(enter(&taker->imports, import->slot, is_alias ? function->twin_plus_one - 1 : number));
	}
	return NULL;
}

static uint32_t find_callee(struct taker *taker, const struct mp_call_instruction *instruction)
{
	uint32_t callee = MP_NO_ID;
	if (instruction->kind == MP_THROUGH_SLOT)
		callee = look_up(&taker->imports, instruction->target);
	if (instruction->kind != MP_TO_ADDRESS)
		return callee == MP_NO_ID ? MP_INDIRECT_CALLEE : callee;
	callee = look_up(&taker->starts, instruction->target);
	if (callee == MP_NO_ID)
		callee = owner_of(&taker->bodies, instruction->target);
	if (callee == MP_NO_ID)
		callee = look_up(&taker->imports, mp_slot_of_stub(&taker->finder, instruction->target));
	return callee == MP_NO_ID ? MP_UNKNOWN_CALLEE : callee;
}

static struct mp_error *close_calls(struct taker *taker)
{
	MP_EACH(open, &taker->open_calls) {
		struct mp_call call = open->call;
		call.callee = find_callee(taker, &open->instruction);
		call.is_tail = open->instruction.flow != MP_FLOW_CALL;
		call.leaves_module =
			mp_is_function(call.callee) && taker->inventory->functions.items[call.callee].binary != taker->binary;
		// A conditional tail call has the place of its condition, and stands there or below.
		if (open->instruction.flow == MP_FLOW_CONDITIONAL && call.position != MP_NO_POSITION) {
			call.earliest_line = (uint16_t)mp_line_of(call.position);
			call.position = MP_NO_POSITION;
		}
		// A function may lie in several parts.
		if (call.is_tail && call.callee == open->outermost)
			continue;
		MP_TRY(mp_inventory_add_call(taker->inventory, call));
		MP_TRY(take_place_of_call(taker, open->place, call.callee));
	}
	return NULL;
}

static struct mp_error *take_probes(struct taker *taker, const struct mp_image *image)
{
	struct mp_cursor section = mp_image_section_cursor(image, ".pseudo_probe_desc");
	MP_AUTO(mp_pseudo_probes) probes = {0};
	taker->inventory->has_probes |= mp_cursor_left(&section) > 0;
	MP_TRY(mp_read_probe_descriptors(&probes, section));
	for (size_t i = 0; i < probes.descriptors.count; i++) {
		const struct mp_probe_descriptor *descriptor = &probes.descriptors.items[i];
		uint32_t number;
		MP_TRY(mp_inventory_add_function(taker->inventory, probes.guids.list.items[i], &number));
		MP_TRY(mp_names_add(&taker->inventory->names, probes.guids.list.items[i],
							&(struct mp_function){descriptor->name}));
		place_here(taker, number, MP_UNDESCRIBED);
		taker->inventory->functions.items[number].has_probes = true;
		taker->inventory->functions.items[number].checksum = descriptor->checksum;
	}
	return NULL;
}

static struct mp_error *take_binary(struct mp_inventory *inventory, struct mp_binaries *binaries,
									struct mp_binary *binary, bool wants_places)
{
	MP_AUTO(taker) taker = {inventory, binary, wants_places, {.visit_frame = take_frame}};
	const struct mp_image *image;
	struct mp_image *debug_image;
	struct mp_symbolizer *symbolizer;
	taker.survey.context = &taker;
	MP_TRY(mp_binary_image(binary, &image));
	if (wants_places)
		MP_TRY(take_probes(&taker, image));
	MP_TRY(mp_binary_symbolizer(binaries, binary, &inventory->warnings, &symbolizer));
	if (!symbolizer) {
		MP_TRY(mp_image_symbols(image, MP_SYMTAB, &taker.symbols));
		return take_symbols(&taker);
	}

	inventory->has_dwarf = true;
	MP_TRY(mp_binary_debug_image(binaries, binary, &debug_image));
	const struct mp_image *with_symbols = mp_image_section(image, ".symtab") ? image : debug_image;
	MP_TRY(mp_image_symbols(with_symbols, MP_SYMTAB, &taker.symbols));
	if (wants_places) {
		MP_TRY(mp_select_code_symbols(with_symbols, &taker.symbols, &taker.code_symbols));
		taker.survey.name_body = name_body;
	}
	MP_TRY(mp_call_finder_open(&taker.finder, image));
	MP_TRY(mp_survey_source(symbolizer, &taker.survey));
	MP_TRY(take_symbols(&taker));
	MP_TRY(take_imports(&taker, image));
	return close_calls(&taker);
}

struct mp_error *mp_inventory_of_binaries(struct mp_inventory *inventory, struct mp_binaries *binaries,
										  bool wants_places)
{
	if (inventory->binaries)
		return NULL;
	MP_EACH(binary, &binaries->list) {
		MP_TRY(take_binary(inventory, binaries, *binary, wants_places));
		mp_binary_close(*binary);
	}
	MP_TRY(mp_inventory_finish(inventory));
	inventory->binaries = binaries;
	return NULL;
}
