#include "binary/dwarf/symbolizer.h"

#include "binary/dwarf/units.h"

#include <dwarf.h>

static struct mp_error *in_binary(const struct mp_symbolizer *symbolizer, struct mp_error *error)
{
	return error ? mp_error_locate(error, MP_FILE(symbolizer->units.sections.path)) : NULL;
}

static struct mp_error *create(struct mp_image *image, bool keeps_discarded, struct mp_symbolizer **symbolizer)
{
	MP_TRY(MP_ALLOCATE(symbolizer, 1));
	(*symbolizer)->image = image;
	struct mp_error *error = mp_units_open(&(*symbolizer)->units, image, keeps_discarded);
	if (error) {
		mp_symbolizer_destroy(*symbolizer);
		*symbolizer = NULL;
	}
	return mp_error_locate(error, MP_FILE(image->path));
}

struct mp_error *mp_symbolizer_create(struct mp_image *image, struct mp_symbolizer **symbolizer)
{
	return create(image, false, symbolizer);
}

struct mp_error *mp_symbolizer_create_for_discarded(const struct mp_symbolizer *sibling,
													struct mp_symbolizer **symbolizer)
{
	return create(sibling->image, true, symbolizer);
}

void mp_symbolizer_destroy(struct mp_symbolizer *symbolizer)
{
	if (!symbolizer)
		return;
	MP_VEC_FREE(&symbolizer->frames);
	mp_units_deinit(&symbolizer->units);
	free(symbolizer);
}

// Where in its caller a scope was inlined.
static struct mp_line_row call_of(const struct mp_scope *scope)
{
	return (struct mp_line_row){0, scope->call_file, scope->call_line, scope->call_column, scope->discriminator};
}

static struct mp_line_row row_at(const struct mp_unit *unit, uint64_t address, uint64_t *end)
{
	const struct mp_line_row *row = mp_line_table_find(&unit->lines, address, end);
	return row ? *row : (struct mp_line_row){.file = MP_NO_ID};
}

static struct mp_error *make_frame(struct mp_units *units, struct mp_unit *unit, uint32_t scope_id,
								   struct mp_line_row row, struct mp_source_frame *frame)
{
	struct mp_scope *scope = &unit->scopes.items[scope_id];
	MP_TRY(mp_scope_find_function(units, unit, scope));
	frame->function = units->functions.items[scope->function];
	frame->line = row.line;
	frame->column = row.column;
	frame->discriminator = row.discriminator;
	return mp_unit_path(units, unit, row.file, &frame->file);
}

static struct mp_error *find_frames(struct mp_symbolizer *symbolizer, uint64_t address, uint64_t *end)
{
	struct mp_units *units = &symbolizer->units;
	uint32_t unit_id = mp_span_owner(&units->ranges, address, end);
	if (unit_id == MP_NO_ID)
		return NULL;
	struct mp_unit *unit = &units->list.items[unit_id];
	MP_TRY(mp_unit_index(units, unit));
	if (unit->is_terse && !symbolizer->terse_unit)
		symbolizer->terse_unit = unit;

	uint32_t scope = mp_span_owner(&unit->innermost, address, end);
	struct mp_line_row row = row_at(unit, address, end);
	for (; scope != MP_NO_ID; scope = unit->scopes.items[scope].caller) {
		MP_TRY(MP_RESERVE(&symbolizer->frames, symbolizer->frames.count + 1));
		MP_TRY(make_frame(units, unit, scope, row, &symbolizer->frames.items[symbolizer->frames.count++]));
		row = call_of(&unit->scopes.items[scope]);
	}
	return NULL;
}

struct mp_error *mp_symbolize(struct mp_symbolizer *symbolizer, uint64_t address, struct mp_location *location)
{
	uint64_t end = UINT64_MAX;
	symbolizer->frames.count = 0;
	MP_TRY(in_binary(symbolizer, find_frames(symbolizer, address, &end)));
	*location = (struct mp_location){symbolizer->frames.items, symbolizer->frames.count, end};
	return NULL;
}

struct mp_error *mp_symbolizer_warn(const struct mp_symbolizer *symbolizer, struct mp_log *log)
{
	if (!symbolizer->terse_unit)
		return NULL;
	const char *source = dwarf_diename(&symbolizer->terse_unit->entries);
	return mp_warn(log, MP_RULE_TERSE_DEBUG_INFO, MP_FILE(symbolizer->units.sections.path),
				   "the debug information of %s has no linkage names or start lines, so its frames are missing or "
				   "will not match in the compiler; build with -fdebug-info-for-profiling and profile again",
				   source ? source : "some source files");
}

struct function_walk {
	struct mp_units *units;
	mp_function_visitor *visit;
	void *context;
};

static struct mp_error *visit_function_with_code(void *context, struct mp_scope_entry *scope)
{
	struct function_walk *walk = context;
	struct mp_source_function function;
	if (!scope->ranges.count)
		return NULL;
	MP_TRY(mp_describe_function_uncached(walk->units, scope->entry, &function));
	return walk->visit(walk->context, &function, &scope->ranges);
}

static struct mp_error *walk_functions(struct function_walk *functions, bool of_split_units)
{
	struct mp_units *units = functions->units;
	struct mp_scope_walk walk = {units->code_start, .skips_inlined = true, visit_function_with_code, functions};
	MP_EACH(unit, &units->list) {
		if (!unit->has_code || unit->is_split != of_split_units)
			continue;
		MP_TRY(mp_unit_find_entries(units, unit));
		MP_TRY(mp_walk_scopes(unit->entries, &walk));
	}
	return NULL;
}

struct mp_error *mp_each_function(struct mp_symbolizer *symbolizer, mp_function_visitor *visit, void *context)
{
	struct function_walk walk = {&symbolizer->units, visit, context};
	MP_TRY(in_binary(symbolizer, walk_functions(&walk, false)));
	return in_binary(symbolizer, walk_functions(&walk, true));
}

static const struct mp_source_function *function_of(const struct mp_units *units, const struct mp_unit *unit,
													uint32_t scope)
{
	return &units->functions.items[unit->scopes.items[scope].function];
}

// The spans from `first` on that adjoin and belong to one function, whatever is inlined there.
static struct mp_span body_from(const struct mp_unit *unit, const struct mp_span *first, const uint32_t *outermost)
{
	struct mp_span body = {first->start, first->start, outermost[first->owner]};
	for (const struct mp_span *span = first; span < unit->innermost.items + unit->innermost.count &&
											 span->start == body.end && outermost[span->owner] == body.owner;
		 span++)
		body.end = span->end;
	return body;
}

static struct mp_error *survey_frames(struct mp_units *units, struct mp_unit *unit, const struct mp_survey *survey)
{
	MP_AUTO_FREE uint32_t *outermost = NULL;
	struct mp_surveyed_frame found = {0};
	MP_TRY(MP_ALLOCATE(&outermost, unit->scopes.count));
	for (uint32_t id = 0; id < unit->scopes.count; id++) {
		struct mp_scope *scope = &unit->scopes.items[id];
		MP_TRY(mp_scope_find_function(units, unit, scope));
		outermost[id] = scope->caller == MP_NO_ID ? id : outermost[scope->caller];
		if (scope->caller == MP_NO_ID)
			continue;
		MP_TRY(make_frame(units, unit, scope->caller, call_of(scope), &found.frame));
		found.inlined = function_of(units, unit, id);
		MP_TRY(survey->visit_frame(survey->context, &found));
	}
	found.inlined = NULL;
	MP_EACH(span, &unit->innermost) {
		if (span->start >= found.body.end)
			found.body = body_from(unit, span, outermost);
		found.outermost = function_of(units, unit, found.body.owner);
		for (found.code = *span; found.code.start < span->end; found.code.start = found.code.end) {
			found.code.end = span->end;
			MP_TRY(make_frame(units, unit, span->owner, row_at(unit, found.code.start, &found.code.end), &found.frame));
			MP_TRY(survey->visit_frame(survey->context, &found));
		}
	}
	return NULL;
}

static struct mp_error *survey_functions(struct mp_units *units, struct mp_unit *unit, const struct mp_survey *survey)
{
	MP_EACH(scope, &unit->scopes) {
		MP_TRY(mp_scope_find_function(units, unit, scope));
		MP_TRY(survey->visit_function(survey->context, &units->functions.items[scope->function]));
	}
	return NULL;
}

static enum mp_description describe(struct mp_unit *unit)
{
	// Vendors put their own names first, and -fno-ident leaves none.
	static const char *const marks[] = {"clang", "flang", "LLVM", "oneAPI"};
	Dwarf_Attribute attribute;
	struct mp_str producer = mp_str(dwarf_formstring(dwarf_attr(&unit->entries, DW_AT_producer, &attribute)));
	bool is_by_clang = !producer.size;
	for (size_t i = 0; i < MP_COUNT(marks); i++)
		is_by_clang |= mp_str_find(producer, marks[i]) != NULL;
	return unit->is_terse ? MP_TERSE : is_by_clang ? MP_BY_CLANG : MP_BY_OTHER_COMPILER;
}

static struct mp_error *survey_unit(struct mp_units *units, struct mp_unit *unit, struct mp_survey *survey)
{
	bool was_indexed = unit->is_indexed;
	MP_TRY(mp_unit_index(units, unit));
	Dwarf_Attribute attribute;
	survey->description = describe(unit);
	survey->directory = mp_str(dwarf_formstring(dwarf_attr(&unit->root, DW_AT_comp_dir, &attribute)));
	if (survey->visit_function)
		MP_TRY(survey_functions(units, unit, survey));
	if (survey->visit_frame)
		MP_TRY(survey_frames(units, unit, survey));
	if (!was_indexed)
		mp_unit_drop_index(unit);
	return NULL;
}

struct mp_error *mp_survey_source(struct mp_symbolizer *symbolizer, struct mp_survey *survey)
{
	struct mp_units *units = &symbolizer->units;
	MP_EACH(unit, &units->list)
		if (unit->has_code)
			MP_TRY(in_binary(symbolizer, survey_unit(units, unit, survey)));
	return NULL;
}
