#include "profgen/functions.h"

#include "binary/code/linkage_names.h"
#include "binary/dwarf/survey.h"
#include "model/names.h"

struct dwarf_visit {
	struct mp_functions *functions;
	uint64_t lowest_address;
	const mp_symbol_vec *symbols;
};

static struct mp_error *add_range(struct mp_functions *functions, struct mp_str name, uint64_t start, uint64_t end)
{
	mp_string_id name_id;
	MP_TRY(mp_strings_add(&functions->names, name, &name_id));
	uint32_t id = name_id - 1, range = (uint32_t)functions->ranges.count;
	MP_TRY(MP_PUSH(&functions->ranges, (struct mp_function_range){start, end, id, .next = MP_NO_ID}));
	if (id < functions->list.count) {
		struct mp_program_function *function = &functions->list.items[id];
		functions->ranges.items[function->last_range].next = range;
		function->last_range = range;
		return NULL;
	}
	struct mp_program_function added = {.first_range = range, .last_range = range};
	added.name = mp_strings_get(&functions->names, name_id);
	added.callee_name = mp_shorten_function_name(added.name);
	return MP_PUSH(&functions->list, added);
}

static int compare_starts(const void *a, const void *b, void *context)
{
	const struct mp_function_range *ranges = context;
	uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
	int order = MP_ORDER(ranges[first].start, ranges[second].start);
	return order ? order : MP_ORDER(first, second);
}

static struct mp_error *index_ranges(struct mp_functions *functions)
{
	const struct mp_function_range *ranges = functions->ranges.items;
	mp_u32_vec *ids = &functions->by_start;
	MP_TRY(MP_RESIZE(ids, functions->ranges.count));
	for (uint32_t id = 0; id < ids->count; id++)
		ids->items[id] = id;
	MP_SORT_WITH(ids, compare_starts, ranges);

	size_t kept = 0;
	MP_EACH(id, ids)
		if (!kept || ranges[*id].start != ranges[ids->items[kept - 1]].start)
			ids->items[kept++] = *id;
	ids->count = kept;
	return NULL;
}

static struct mp_error *add_dwarf_function(void *context, struct mp_str described, const mp_span_vec *spans)
{
	const struct dwarf_visit *visit = context;
	struct mp_functions *functions = visit->functions;
	MP_EACH(span, spans) {
		struct mp_str name = described;
		if (!name.size || span->start >= span->end || span->start < visit->lowest_address)
			continue;
		name = mp_linkage_name_at(visit->symbols, spans->items[0].start, name);
		MP_TRY(add_range(functions, name, span->start, span->end));
		if (name.data != described.data) {
			functions->list.items[functions->ranges.items[functions->ranges.count - 1].function].had_short_name = true;
			functions->had_short_names = true;
		}
	}
	return NULL;
}

struct mp_error *mp_load_dwarf_functions(struct mp_functions *functions, struct mp_symbolizer *symbolizer,
										 uint64_t lowest_address, const mp_symbol_vec *symbols)
{
	struct dwarf_visit visit = {functions, lowest_address, symbols};
	MP_TRY(mp_each_function(symbolizer, add_dwarf_function, &visit));
	return index_ranges(functions);
}

struct mp_error *mp_load_symbol_functions(struct mp_functions *functions, const mp_symbol_vec *symbols)
{
	struct mp_function_range recovered = {0}; // the latest one; none of them is indexed yet
	MP_EACH(symbol, symbols) {
		struct mp_str name = mp_source_name_of(mp_str(symbol->name));
		if (!symbol->is_function || !symbol->size || !name.size)
			continue;
		const struct mp_function_range *range =
			symbol->address < recovered.end ? &recovered : mp_function_range_at(functions, symbol->address);
		if (!range) {
			MP_TRY(add_range(functions, name, symbol->address, mp_saturating_add(symbol->address, symbol->size)));
			recovered = functions->ranges.items[functions->ranges.count - 1];
			functions->list.items[recovered.function].is_recovered = true;
		} else if (!mp_str_equal(name, functions->list.items[range->function].name)) {
			functions->list.items[range->function].is_renamed = true;
			MP_TRY(MP_PUSH(&functions->aliases, (struct mp_function_alias){range->function, name}));
		}
	}
	return index_ranges(functions);
}

static uint32_t range_id_at(const struct mp_functions *functions, uint64_t address)
{
	const uint32_t *ids = functions->by_start.items;
	size_t low = MP_COUNT_LEADING(id, &functions->by_start, functions->ranges.items[*id].start <= address);
	return low && address < functions->ranges.items[ids[low - 1]].end ? ids[low - 1] : MP_NO_ID;
}

// Whether the symbol stands for a block that was moved out of its function, which is jumped to and never called.
static bool is_split_off(const struct mp_symbol *symbol)
{
	static const char *const markers[] = {".cold", ".warm", ".eh", ".__part."};
	for (size_t i = 0; i < MP_COUNT(markers); i++)
		if (strstr(symbol->name, markers[i]))
			return true;
	return !symbol->is_function;
}

void mp_mark_entry_ranges(struct mp_functions *functions, const mp_symbol_vec *symbols, mp_llvm_habits habits)
{
	MP_EACH(symbol, symbols) {
		uint32_t id = range_id_at(functions, symbol->address);
		if (id == MP_NO_ID)
			continue;
		struct mp_function_range *range = &functions->ranges.items[id];
		const struct mp_program_function *function = &functions->list.items[range->function];
		if (function->first_range == function->last_range || function->is_recovered || function->is_renamed ||
			mp_str_equal(mp_shorten_function_name(mp_str(symbol->name)), function->name))
			range->is_entry = true;
		// GCC's symbols for constructors and for specialised copies differ from the names in DWARF.
		if (!(habits & MP_LLVM_MISSES_ENTRIES) && symbol->address == range->start && !is_split_off(symbol))
			range->is_entry = true;
	}
}

const struct mp_function_range *mp_function_range_at(const struct mp_functions *functions, uint64_t address)
{
	uint32_t id = range_id_at(functions, address);
	return id == MP_NO_ID ? NULL : &functions->ranges.items[id];
}

void mp_functions_deinit(struct mp_functions *functions)
{
	mp_strings_deinit(&functions->names);
	MP_VEC_FREE(&functions->list);
	MP_VEC_FREE(&functions->ranges);
	MP_VEC_FREE(&functions->by_start);
	MP_VEC_FREE(&functions->aliases);
}
