#include "profgen/program.h"

static bool starts_range(const struct mp_program *program, uint64_t address)
{
	const struct mp_function_range *range = mp_range_at(&program->regions, address);
	return range && range->start == address;
}

bool mp_program_in_prologue_or_epilogue(const struct mp_program *program, uint64_t address)
{
	const struct mp_code *code = &program->code;
	return mp_code_at(code, address).flow == MP_FLOW_RETURN ||
		   mp_code_at(code, mp_code_from(code, address + 1)).flow == MP_FLOW_RETURN || starts_range(program, address) ||
		   starts_range(program, mp_code_before(code, address));
}

struct mp_error *mp_program_add_name(struct mp_program *program, uint64_t guid, struct mp_str name)
{
	return mp_names_find(program->names, guid)
			   ? NULL
			   : mp_names_add(program->names, guid, &(struct mp_function){.name = name});
}

struct mp_error *mp_program_name_function(struct mp_program *program, uint32_t id)
{
	struct mp_program_function *function = &program->functions.list.items[id];
	if (function->callee_guid)
		return NULL;
	function->callee_guid = mp_guid(function->callee_name);
	return mp_program_add_name(program, function->callee_guid, function->callee_name);
}

struct mp_error *mp_program_name_sampled(struct mp_program *program)
{
	for (uint32_t id = 0; id < program->functions.list.count; id++)
		if (program->functions.list.items[id].is_sampled)
			MP_TRY(mp_program_name_function(program, id));
	return NULL;
}

const struct mp_function_range *mp_range_entered_at(const struct mp_program *program, uint64_t target)
{
	const struct mp_function_range *range = mp_range_at(&program->regions, target);
	return range && range->start == target && range->is_entry ? range : NULL;
}

uint64_t mp_program_callee(const struct mp_program *program, uint64_t target)
{
	const struct mp_function_range *range = mp_range_entered_at(program, target);
	return range ? program->functions.list.items[range->function].callee_guid : 0;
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
		if (!mp_names_find(program->names, record->guid))
			MP_TRY(mp_program_add_name(program, record->guid,
									   mp_probe_descriptor_of(&program->probes, record->guid)->name));
	MP_EACH(function, &program->functions.list)
		if (function->is_sampled && function->is_renamed)
			name_after_probes(program, function);
	return NULL;
}
