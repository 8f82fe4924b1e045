#include "profgen/program.h"

#include "model/limits.h"
#include "profgen/discriminator.h"

static bool starts_range(const struct mp_program *program, uint64_t address)
{
	const struct mp_function_range *range = mp_function_range_at(&program->functions, address);
	return range && range->start == address;
}

bool mp_program_in_prologue_or_epilogue(const struct mp_program *program, uint64_t address)
{
	const struct mp_code *code = &program->code;
	return mp_code_at(code, address).flow == MP_FLOW_RETURN ||
		   mp_code_at(code, mp_code_from(code, address + 1)).flow == MP_FLOW_RETURN || starts_range(program, address) ||
		   starts_range(program, mp_code_before(code, address));
}

static struct mp_error *add_name(struct mp_program *program, uint64_t guid, struct mp_str name)
{
	return mp_names_find(program->names, guid)
			   ? NULL
			   : mp_names_add(program->names, guid, &(struct mp_function){.name = name});
}

struct mp_error *mp_program_frames_of(struct mp_program *program, const struct mp_location *location,
									  mp_frame_vec *frames)
{
	frames->count = 0;
	for (size_t i = 0; i < location->depth; i++) {
		const struct mp_source_frame *source = &location->frames[i];
		if (!source->function.name.size) {
			frames->count = 0; // what was inlined into a nameless function has no place in a profile
			continue;
		}
		MP_TRY(add_name(program, source->function.guid, mp_shorten_function_name(source->function.name)));
		struct mp_sample_location at = {(source->line - source->function.line) & MP_MAX_SAMPLE_OFFSET,
										source->discriminator};
		MP_TRY(MP_PUSH(frames, mp_sample_frame(source->function.guid, at)));
	}
	return NULL;
}

struct mp_error *mp_program_frames(struct mp_program *program, uint64_t address, mp_frame_vec *frames, uint64_t *end)
{
	struct mp_location location = {.end = UINT64_MAX};
	if (program->symbolizer)
		MP_TRY(mp_symbolize(program->symbolizer, address, &location));
	*end = location.end;
	MP_TRY(mp_program_frames_of(program, &location, frames));
	if (!frames->count || !program->functions.had_short_names)
		return NULL;
	const struct mp_function_range *range = mp_function_range_at(&program->functions, address);
	if (!range || !program->functions.list.items[range->function].had_short_name)
		return NULL;
	return mp_program_guid(program, range->function, &frames->items[frames->count - 1].function);
}

struct mp_error *mp_program_add_stack(struct mp_program *program, const mp_frame_vec *frames, mp_stack_id *stack)
{
	MP_TRY(MP_RESERVE(&program->scratch_ids, frames->count + 1));
	for (size_t i = 0; i < frames->count; i++)
		MP_TRY(mp_add_frame(&program->stacks, &frames->items[i], &program->scratch_ids.items[i]));
	return mp_add_stack(&program->stacks, program->scratch_ids.items, frames->count, stack);
}

static struct mp_error *describe(struct mp_program *program, uint64_t address, struct mp_instruction_source *source)
{
	mp_frame_vec *frames = &program->scratch_frames;
	*source = (struct mp_instruction_source){.callers = MP_NO_ID};
	MP_TRY(mp_program_frames(program, address, frames, &source->end));
	if (frames->count) {
		source->line_offset = frames->items[0].line_offset;
		source->raw_discriminator = mp_frame_location(&frames->items[0]).discriminator;
		mp_frame_vec callers = {frames->items + 1, frames->count - 1};
		MP_TRY(mp_program_add_stack(program, &callers, &source->callers));
	}
	MP_EACH(frame, frames)
		mp_keep_base_discriminator(frame, program->is_flow_sensitive);
	return mp_program_add_stack(program, frames, &source->base);
}

static struct mp_error *describe_cached(struct mp_program *program, uint64_t address,
										struct mp_instruction_source *source)
{
	// Code is mostly walked in the order in which it was first met, which spares the look-up.
	const mp_u64_vec *known = &program->source_addresses.list;
	uint32_t id = program->next_source;
	if (id >= known->count || known->items[id] != address)
		id = mp_keys_find(&program->source_addresses, address);
	if (id != MP_NO_ID) {
		program->next_source = id + 1;
		*source = program->sources.items[id];
		return NULL;
	}
	MP_TRY(describe(program, address, source));
	MP_TRY(MP_RESERVE(&program->sources, program->sources.count + 1));
	MP_TRY(mp_keys_add(&program->source_addresses, address, NULL));
	return MP_PUSH(&program->sources, *source);
}

struct mp_error *mp_program_source_cached(struct mp_program *program, uint64_t address,
										  struct mp_instruction_source *source)
{
	// Instructions are asked about in a row, and several share a line.
	if (address < program->last_source_address || address >= program->last_source.end) {
		MP_TRY(describe_cached(program, address, source));
		program->last_source_address = address;
		program->last_source = *source;
	}
	*source = program->last_source;
	return NULL;
}

struct mp_error *mp_program_guid(struct mp_program *program, uint32_t id, uint64_t *guid)
{
	struct mp_program_function *function = &program->functions.list.items[id];
	if (!function->callee_guid) {
		function->callee_guid = mp_guid(function->callee_name);
		MP_TRY(add_name(program, function->callee_guid, function->callee_name));
	}
	*guid = function->callee_guid;
	return NULL;
}

struct mp_error *mp_program_callee(struct mp_program *program, uint64_t target, uint64_t *guid)
{
	const struct mp_function_range *range = mp_function_range_at(&program->functions, target);
	*guid = 0;
	return range && range->start == target && range->is_entry ? mp_program_guid(program, range->function, guid) : NULL;
}

static struct mp_error *add_symbols_at(struct mp_probe_filter *filter, const mp_symbol_vec *symbols, uint64_t address)
{
	for (size_t i = mp_first_symbol_from(symbols, address); i < symbols->count; i++) {
		if (symbols->items[i].address != address)
			break;
		uint32_t id;
		MP_TRY(mp_keys_add(&filter->symbols, mp_guid(mp_str(symbols->items[i].name)), &id));
		MP_TRY(MP_RESIZE(&filter->symbol_addresses, filter->symbols.list.count));
		filter->symbol_addresses.items[id] = address;
	}
	return NULL;
}

static struct mp_error *select_sampled(const struct mp_program *program, struct mp_probe_filter *filter)
{
	const struct mp_functions *functions = &program->functions;
	MP_EACH(function, &functions->list) {
		if (!function->is_sampled)
			continue;
		MP_TRY(mp_keys_add(&filter->kept, mp_guid(function->name), NULL));
		MP_EACH_RANGE(range, functions, function)
			MP_TRY(add_symbols_at(filter, &program->symbols, range->start));
	}
	MP_EACH(alias, &functions->aliases)
		if (functions->list.items[alias->function].is_sampled)
			MP_TRY(mp_keys_add(&filter->kept, mp_guid(alias->name), NULL));
	return NULL;
}

// Where DWARF and the symbols disagree, calls take the name that the function's own profile will have.
static void name_after_probes(const struct mp_program *program, struct mp_program_function *function)
{
	const struct mp_pseudo_probes *probes = &program->probes;
	MP_EACH_RANGE(range, &program->functions, function) {
		struct mp_probe_run run = mp_probes_between(probes, range->start, range->end - 1);
		if (!run.count || !range->is_entry)
			continue;
		const struct mp_probe_record *record = &probes->records.items[probes->probes.items[run.items[0]].record];
		while (record->parent != MP_NO_ID)
			record = &probes->records.items[record->parent];
		function->callee_name = mp_shorten_function_name(mp_probe_descriptor_of(probes, record->guid)->name);
		function->callee_guid = 0;
		return;
	}
}

static void mark_probed_ranges(struct mp_program *program)
{
	struct mp_functions *functions = &program->functions;
	MP_EACH(range, &functions->ranges)
		range->has_probes = mp_probes_between(&program->probes, range->start, range->end - 1).count;
	MP_EACH(address, &program->probes.undescribed) {
		const struct mp_function_range *range = mp_function_range_at(functions, *address);
		if (range)
			functions->ranges.items[range - functions->ranges.items].lacks_descriptor = true;
	}
}

struct mp_error *mp_program_load_probes(struct mp_program *program)
{
	MP_AUTO(mp_probe_filter) filter = {0};
	MP_TRY(select_sampled(program, &filter));
	MP_TRY(mp_read_probe_records(&program->probes, program->probe_section, &filter));
	mark_probed_ranges(program);
	MP_EACH(record, &program->probes.records)
		MP_TRY(add_name(program, record->guid, mp_probe_descriptor_of(&program->probes, record->guid)->name));
	MP_EACH(function, &program->functions.list)
		if (function->is_sampled && function->is_renamed)
			name_after_probes(program, function);
	return NULL;
}
