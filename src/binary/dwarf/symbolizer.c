#include "base/parallel.h"
#include "binary/dwarf/look_up.h"
#include "binary/dwarf/range_lists.h"

static uint64_t lowest_code_address(const struct mp_image *image)
{
	uint64_t lowest = UINT64_MAX;
	MP_EACH(section, &image->sections)
		if (section->is_code)
			lowest = MP_MIN(lowest, section->address);
	return MP_MAX(lowest, 1);
}

// clang writes no .debug_aranges, so units are found by their own ranges. In DWARF 2 a root has only one, so there
// those of its functions count too.
static struct mp_error *add_unit(struct mp_symbolizer *symbolizer, const struct mp_unit *unit, uint64_t code_start)
{
	MP_AUTO(mp_unit_code) code = {unit, code_start};
	uint32_t number = (uint32_t)symbolizer->units.count;
	size_t ranges_before = symbolizer->ranges.count;
	struct mp_entry root;
	MP_TRY(mp_read_entry(unit, unit->root, &root));
	MP_TRY(mp_entry_ranges(&root, code_start, number, &symbolizer->ranges));
	if (unit->encoding.version == 2 && !mp_entry_has(&root, MP_ATTR_RANGES))
		MP_TRY(mp_list_unit_code(&code, symbolizer->dwarf));
	MP_EACH(range, &code.ranges)
		MP_TRY(MP_PUSH(&symbolizer->ranges, (struct mp_span){range->start, range->end, number}));
	if (symbolizer->ranges.count == ranges_before)
		return NULL;
	MP_TRY(MP_PUSH(&symbolizer->units, (struct mp_known_unit){code}));
	code = (struct mp_unit_code){0};
	return NULL;
}

static struct mp_error *find_units(struct mp_symbolizer *symbolizer, uint64_t code_start)
{
	MP_EACH(unit, &symbolizer->dwarf->main.units)
		MP_TRY(add_unit(symbolizer, unit, code_start));
	mp_image_release(symbolizer->dwarf->image, symbolizer->dwarf->main.sections.bytes[MP_DEBUG_INFO]);
	MP_TRY(mp_add_lookers(symbolizer, 1));
	return mp_flatten_spans(&symbolizer->ranges, MP_LOWEST_OWNER_WINS);
}

static struct mp_error *keep_unless(struct mp_error *error, struct mp_symbolizer **symbolizer)
{
	if (error) {
		mp_symbolizer_destroy(*symbolizer);
		*symbolizer = NULL;
	}
	return error;
}

struct mp_error *mp_symbolizer_create(struct mp_image *image, const struct mp_debug_places *places, unsigned threads,
									  struct mp_symbolizer **symbolizer)
{
	MP_TRY(MP_ALLOCATE(symbolizer, 1));
	(*symbolizer)->dwarf = &(*symbolizer)->own;
	(*symbolizer)->threads = threads;
	MP_TRY(keep_unless(mp_dwarf_open(&(*symbolizer)->own, image, places, threads), symbolizer));
	return keep_unless(find_units(*symbolizer, lowest_code_address(image)), symbolizer);
}

struct mp_error *mp_symbolizer_create_for_discarded(const struct mp_symbolizer *sibling,
													struct mp_symbolizer **symbolizer)
{
	MP_TRY(MP_ALLOCATE(symbolizer, 1));
	(*symbolizer)->dwarf = sibling->dwarf;
	(*symbolizer)->threads = 1;
	return keep_unless(find_units(*symbolizer, 0), symbolizer);
}

void mp_symbolizer_destroy(struct mp_symbolizer *symbolizer)
{
	if (!symbolizer)
		return;
	MP_EACH(unit, &symbolizer->units) {
		if (unit->index)
			mp_unit_index_deinit(unit->index);
		free(unit->index);
		mp_unit_code_deinit(&unit->code);
	}
	MP_EACH(looker, &symbolizer->lookers) {
		mp_describer_deinit(&(*looker)->describer);
		MP_VEC_FREE(&(*looker)->frames);
		free(*looker);
	}
	MP_VEC_FREE(&symbolizer->lookers);
	MP_VEC_FREE(&symbolizer->units);
	MP_VEC_FREE(&symbolizer->ranges);
	mp_dwarf_deinit(&symbolizer->own);
	free(symbolizer);
}

struct mp_error *mp_add_lookers(struct mp_symbolizer *symbolizer, unsigned workers)
{
	MP_TRY(MP_RESERVE(&symbolizer->lookers, workers));
	for (; symbolizer->lookers.count < workers; symbolizer->lookers.count++)
		MP_TRY(MP_ALLOCATE(&symbolizer->lookers.items[symbolizer->lookers.count], 1));
	return NULL;
}

unsigned mp_workers_for(const struct mp_symbolizer *symbolizer, unsigned threads, size_t units)
{
	enum { BYTES_PER_THREAD = 16 << 10 };
	const struct mp_str *bytes = symbolizer->dwarf->main.sections.bytes;
	size_t shares = (bytes[MP_DEBUG_INFO].size + bytes[MP_DEBUG_LINE].size) / BYTES_PER_THREAD;
	return mp_thread_count(threads, MP_MIN(units, shares));
}

struct mp_error *mp_index_unit(struct mp_symbolizer *symbolizer, uint32_t unit, struct mp_unit_index *index)
{
	struct mp_unit_code *code = &symbolizer->units.items[unit].code;
	MP_TRY(mp_list_unit_code(code, symbolizer->dwarf));
	return mp_unit_index_open(index, code);
}

void mp_leave_unit(const struct mp_symbolizer *symbolizer, struct mp_describer *describer,
				   const struct mp_unit_code *code)
{
	mp_describer_forget(describer, code->unit);
	mp_unit_code_release(code, symbolizer->dwarf);
}

struct mp_error *mp_look_up(struct mp_looker *looker, struct mp_unit_index *index, uint64_t address,
							struct mp_location *location)
{
	uint32_t scope = MP_NO_ID;
	struct mp_line_row row = {0};
	if (index) {
		MP_TRY(mp_scope_at(index, address, &location->end, &scope));
		row = mp_row_at(index, address, &location->end);
	}
	for (location->depth = 0; scope != MP_NO_ID; scope = index->scopes.items[scope].caller) {
		MP_TRY(MP_RESERVE(&looker->frames, location->depth + 1));
		MP_TRY(mp_make_frame(index, &looker->describer, scope, row, &looker->frames.items[location->depth++]));
		row = mp_call_of(&index->scopes.items[scope]);
	}
	location->frames = looker->frames.items;
	return NULL;
}

struct mp_error *mp_symbolize(struct mp_symbolizer *symbolizer, uint64_t address, struct mp_location *location)
{
	location->end = UINT64_MAX;
	uint32_t number = mp_span_owner(&symbolizer->ranges, address, &location->end);
	if (number == MP_NO_ID)
		return mp_look_up(symbolizer->lookers.items[0], NULL, address, location);
	struct mp_known_unit *unit = &symbolizer->units.items[number];
	if (!unit->index)
		MP_TRY(MP_ALLOCATE(&unit->index, 1));
	if (!unit->index->code)
		MP_TRY(mp_index_unit(symbolizer, number, unit->index));
	unit->was_asked = true;
	return mp_look_up(symbolizer->lookers.items[0], unit->index, address, location);
}

struct mp_error *mp_symbolizer_warn(const struct mp_symbolizer *symbolizer, struct mp_log *log)
{
	MP_EACH(unit, &symbolizer->units) {
		if (!unit->was_asked || !unit->code.is_terse)
			continue;
		struct mp_str source;
		MP_TRY(mp_unit_code_text(&unit->code, MP_ATTR_NAME, &source));
		return mp_warn(log, MP_RULE_TERSE_DEBUG_INFO, MP_FILE(symbolizer->dwarf->image->path),
					   "the debug information of %s has no linkage names or start lines, so its frames are missing or "
					   "will not match in the compiler; build with -fdebug-info-for-profiling and profile again",
					   source.size ? source.data : "some source files");
	}
	return NULL;
}
