#include "match/inventory.h"

#include "binary/code/calls.h"
#include "binary/pseudo_probes.h"
#include "symbolize/naming.h"

struct taker {
	struct mp_namer namer;
	struct mp_inventory *inventory;
	bool wants_calls;
	struct mp_keys place_keys; // beside the inventory's places
	struct mp_call_finder calls;
};

static void taker_deinit(struct taker *taker)
{
	mp_keys_deinit(&taker->place_keys);
	mp_call_finder_deinit(&taker->calls);
}

static struct mp_error *add_function(struct mp_inventory *inventory, uint64_t guid,
									 struct mp_inventory_function **function)
{
	uint32_t number;
	MP_TRY(mp_keys_add(&inventory->guids, guid, &number));
	if (number == inventory->functions.count)
		MP_TRY(MP_PUSH(&inventory->functions, (struct mp_inventory_function){0}));
	*function = &inventory->functions.items[number];
	return NULL;
}

static struct mp_error *take_place(void *context, const struct mp_source_frame *frame, struct mp_span code)
{
	struct taker *taker = context;
	struct mp_inventory *inventory = taker->inventory;
	inventory->has_columns |= frame->column > 0;
	if (!mp_is_wanted(&taker->namer, frame->function.guid))
		return NULL;
	struct mp_inventory_function *function;
	MP_TRY(add_function(inventory, frame->function.guid, &function));
	function->has_frames = true;
	// Line 0 is a real place only in a function that the compiler made up, which starts there too.
	if (!frame->line && frame->function.line)
		return NULL;

	struct mp_code_place place = {(uint16_t)(frame->line - frame->function.line), (uint16_t)frame->column,
								  .previous_plus_one = function->last_place_plus_one};
	uint32_t id, number = (uint32_t)(function - inventory->functions.items);
	MP_TRY(mp_keys_add(&taker->place_keys, mp_place_key(number, place.line_offset, place.column), &id));
	if (id == inventory->places.count) {
		MP_TRY(MP_PUSH(&inventory->places, place));
		function->last_place_plus_one = id + 1;
	}
	bool *may_call = &inventory->places.items[id].may_call;
	if (taker->wants_calls && !*may_call)
		*may_call = code.start >= code.end || mp_may_call(&taker->calls, code.start, code.end);
	return NULL;
}

static struct mp_error *take_probes(struct taker *taker, const struct mp_image *image)
{
	struct mp_cursor section = mp_image_section_cursor(image, ".pseudo_probe_desc");
	MP_AUTO(mp_pseudo_probes) probes = {0};
	taker->inventory->has_probes = mp_cursor_left(&section);
	MP_TRY(mp_read_probe_descriptors(&probes, section));
	for (size_t i = 0; i < probes.descriptors.count; i++) {
		struct mp_inventory_function *function;
		MP_TRY(add_function(taker->inventory, probes.guids.list.items[i], &function));
		function->has_probes = true;
		function->checksum = probes.descriptors.items[i].checksum;
	}
	return NULL;
}

static struct mp_error *take_symbols(struct taker *taker, const struct mp_image *image)
{
	MP_AUTO_FREE mp_symbol_vec symbols = {0};
	MP_TRY(mp_image_symbols(image, MP_SYMTAB, &symbols));
	MP_EACH(symbol, &symbols) {
		uint64_t guid = symbol->is_function ? mp_heap_guid(mp_str(symbol->name)) : 0;
		struct mp_inventory_function *function;
		if (!guid || !mp_is_wanted(&taker->namer, guid))
			continue;
		MP_TRY(add_function(taker->inventory, guid, &function));
		function->has_symbol = true;
	}
	return NULL;
}

// With no profile, all is taken.
static struct mp_error *take_inventory(struct mp_inventory *inventory, struct mp_binaries *binaries,
									   struct mp_binary *binary, const struct mp_profile *profile,
									   const struct mp_keys *functions)
{
	MP_AUTO(taker) taker = {{&inventory->names, profile ? functions : NULL, binary},
							inventory,
							!profile || profile->kind == MP_HEAP_PROFILE};
	const struct mp_image *image;
	struct mp_image *debug_image;
	struct mp_symbolizer *symbolizer;
	inventory->binary = binary;
	MP_TRY(mp_binary_image(binary, &image));
	if (!profile || profile->samples.has_probes)
		MP_TRY(take_probes(&taker, image));
	MP_TRY(mp_binary_symbolizer(binaries, binary, &inventory->warnings, &symbolizer));
	if (!symbolizer)
		return take_symbols(&taker, image);

	struct mp_survey survey = {mp_name_if_wanted, profile && profile->samples.has_probes ? NULL : take_place, &taker};
	MP_TRY(mp_call_finder_open(&taker.calls, image));
	MP_TRY(mp_survey_source(symbolizer, &survey));
	inventory->has_dwarf = true;
	inventory->is_terse = survey.terse_bytes > survey.code_bytes / 2;
	inventory->is_by_gcc = survey.gcc_bytes && survey.gcc_bytes == survey.code_bytes;
	MP_TRY(mp_binary_debug_image(binaries, binary, &debug_image));
	return take_symbols(&taker, debug_image);
}

struct mp_error *mp_take_inventories(struct mp_inventories *inventories, struct mp_binaries *binaries,
									 const struct mp_profile *profile, struct mp_log *log)
{
	MP_AUTO(mp_keys) functions = {0};
	if (!inventories->serves_many)
		MP_TRY(mp_list_functions(profile, false, &functions));
	MP_TRY(MP_RESIZE(&inventories->list, binaries->list.count));
	for (size_t i = 0; i < binaries->list.count; i++) {
		struct mp_inventory *inventory = &inventories->list.items[i];
		if (!inventory->binary)
			MP_TRY(take_inventory(inventory, binaries, binaries->list.items[i],
								  inventories->serves_many ? NULL : profile, &functions));
		mp_binary_close(binaries->list.items[i]);
		MP_TRY(mp_log_repeat(log, &inventory->warnings));
	}
	return NULL;
}

struct mp_error *mp_name_from_inventories(struct mp_profile *profile, const struct mp_inventories *inventories)
{
	MP_AUTO(mp_keys) wanted = {0};
	MP_TRY(mp_list_functions(profile, true, &wanted));
	MP_EACH(inventory, &inventories->list) {
		MP_EACH(guid, mp_shorter_list(&wanted, &inventory->names.guids)) {
			const struct mp_function *function = mp_names_find(&inventory->names, *guid);
			if (function && mp_keys_find(&wanted, *guid) != MP_NO_ID)
				MP_TRY(mp_names_add(&profile->names, *guid, function));
		}
	}
	return NULL;
}

void mp_inventories_deinit(struct mp_inventories *inventories)
{
	MP_EACH(inventory, &inventories->list) {
		mp_keys_deinit(&inventory->guids);
		MP_VEC_FREE(&inventory->functions);
		MP_VEC_FREE(&inventory->places);
		mp_names_deinit(&inventory->names);
		mp_log_deinit(&inventory->warnings);
	}
	MP_VEC_FREE(&inventories->list);
}
