#include "binary/dwarf/survey.h"

#include "base/in_order.h"
#include "binary/dwarf/look_up.h"

struct naming {
	struct mp_symbolizer *symbolizer;
	struct mp_str **names; // by unit, then by function
};

static void naming_deinit(struct naming *naming)
{
	for (size_t i = 0; naming->names && i < naming->symbolizer->units.count; i++)
		free(naming->names[i]);
	free((void *)naming->names);
}

static struct mp_error *name_functions(void *context, size_t unit, MP_UNUSED unsigned worker)
{
	struct naming *naming = context;
	struct mp_unit_code *code = &naming->symbolizer->units.items[unit].code;
	MP_TRY(mp_list_unit_code(code, naming->symbolizer->dwarf));
	MP_TRY(MP_ALLOCATE(&naming->names[unit], code->functions.count));
	for (size_t i = 0; i < code->functions.count; i++) {
		struct mp_declaration declaration;
		MP_TRY(mp_read_declaration((struct mp_entry_link){code->unit, code->functions.items[i]}, &declaration));
		naming->names[unit][i] = declaration.name;
	}
	mp_unit_code_release(code, naming->symbolizer->dwarf);
	return NULL;
}

static struct mp_error *visit_functions(const struct mp_unit_code *code, const struct mp_str *names,
										mp_function_visitor *visit, void *context)
{
	const mp_span_vec *all = &code->ranges;
	for (size_t first = 0, end = 0; first < all->count; first = end) {
		uint32_t function = all->items[first].owner;
		while (end < all->count && all->items[end].owner == function)
			end++;
		MP_TRY(visit(context, names[function], &(mp_span_vec){all->items + first, end - first}));
	}
	return NULL;
}

struct mp_error *mp_each_function(struct mp_symbolizer *symbolizer, mp_function_visitor *visit, void *context)
{
	size_t count = symbolizer->units.count;
	MP_AUTO(naming) naming = {symbolizer};
	MP_TRY(MP_ALLOCATE(&naming.names, count));
	MP_TRY(mp_parallel_for(count, mp_workers_for(symbolizer, symbolizer->threads, count), name_functions, &naming));
	for (int of_split_units = 0; of_split_units < 2; of_split_units++)
		for (size_t i = 0; i < count; i++)
			if (symbolizer->units.items[i].code.skeleton->is_skeleton == of_split_units)
				MP_TRY(visit_functions(&symbolizer->units.items[i].code, naming.names[i], visit, context));
	return NULL;
}

// A unit with all its scopes read and described.
struct whole_unit {
	struct mp_unit_index index;
	mp_span_vec innermost;
	struct mp_describer *describer;
};

struct surveyor {
	struct mp_symbolizer *symbolizer;
	struct mp_survey *survey;
	struct whole_unit units[MP_MOST_THREADS_IN_ORDER]; // by worker
};

static void surveyor_deinit(struct surveyor *surveyor)
{
	for (size_t i = 0; i < MP_COUNT(surveyor->units); i++) {
		mp_unit_index_deinit(&surveyor->units[i].index);
		MP_VEC_FREE(&surveyor->units[i].innermost);
	}
}

static struct mp_error *read_unit(void *context, size_t number, unsigned worker)
{
	struct surveyor *surveyor = context;
	struct whole_unit *unit = &surveyor->units[worker];
	unit->describer = &surveyor->symbolizer->lookers.items[worker]->describer;
	MP_TRY(mp_index_unit(surveyor->symbolizer, (uint32_t)number, &unit->index));
	MP_TRY(mp_read_all_scopes(&unit->index, &unit->innermost));
	MP_EACH(scope, &unit->index.scopes)
		MP_TRY(mp_describe_scope(&unit->index, unit->describer, scope));
	return NULL;
}

static const struct mp_source_function *function_of(const struct mp_unit_index *index, uint32_t scope)
{
	return &index->functions.items[index->scopes.items[scope].function];
}

// The spans from `first` on that adjoin and belong to one function, whatever is inlined there.
static struct mp_span body_from(const mp_span_vec *innermost, const struct mp_span *first, const uint32_t *outermost)
{
	struct mp_span body = {first->start, first->start, outermost[first->owner]};
	for (const struct mp_span *span = first;
		 span < innermost->items + innermost->count && span->start == body.end && outermost[span->owner] == body.owner;
		 span++)
		body.end = span->end;
	return body;
}

// The copies of a function that are inlined elsewhere keep the described name, so the body gets an entry of its own.
static struct mp_error *name_bodies(struct whole_unit *unit, const uint32_t *outermost, const struct mp_survey *survey)
{
	struct mp_unit_index *index = &unit->index;
	struct mp_span body = {0};
	MP_EACH(span, &unit->innermost) {
		if (span->start < body.end)
			continue;
		body = body_from(&unit->innermost, span, outermost);
		struct mp_source_function function = *function_of(index, body.owner);
		MP_TRY(survey->name_body(survey->context, body.start, &function));
		if (function.guid == function_of(index, body.owner)->guid)
			continue;
		index->scopes.items[body.owner].function = (uint32_t)index->functions.count;
		MP_TRY(MP_PUSH(&index->functions, function));
	}
	return NULL;
}

static struct mp_error *survey_frames(struct whole_unit *unit, const struct mp_survey *survey)
{
	struct mp_unit_index *index = &unit->index;
	MP_AUTO_FREE uint32_t *outermost = NULL;
	struct mp_surveyed_frame found = {0};
	MP_TRY(MP_ALLOCATE(&outermost, index->scopes.count));
	for (uint32_t id = 0; id < index->scopes.count; id++) {
		const struct mp_scope *scope = &index->scopes.items[id];
		outermost[id] = scope->caller == MP_NO_ID ? id : outermost[scope->caller];
	}
	if (survey->name_body && index->code->gcc_release)
		MP_TRY(name_bodies(unit, outermost, survey));
	for (uint32_t id = 0; id < index->scopes.count; id++) {
		const struct mp_scope *scope = &index->scopes.items[id];
		if (scope->caller == MP_NO_ID)
			continue;
		MP_TRY(mp_make_frame(index, unit->describer, scope->caller, mp_call_of(scope), &found.frame));
		found.inlined = function_of(index, id);
		MP_TRY(survey->visit_frame(survey->context, &found));
	}
	found.inlined = NULL;
	MP_EACH(span, &unit->innermost) {
		if (span->start >= found.body.end)
			found.body = body_from(&unit->innermost, span, outermost);
		found.outermost = function_of(index, found.body.owner);
		for (found.code = *span; found.code.start < span->end; found.code.start = found.code.end) {
			found.code.end = span->end;
			struct mp_line_row row = mp_row_at(index, found.code.start, &found.code.end);
			MP_TRY(mp_make_frame(index, unit->describer, span->owner, row, &found.frame));
			MP_TRY(survey->visit_frame(survey->context, &found));
		}
	}
	return NULL;
}

static void describe_unit(const struct mp_unit_code *code, struct mp_survey *survey)
{
	// Vendors put their own names first, and -fno-ident leaves none.
	static const char *const marks[] = {"clang", "flang", "LLVM", "oneAPI"};
	bool is_by_clang = !code->producer.size;
	for (size_t i = 0; i < MP_COUNT(marks); i++)
		is_by_clang |= mp_str_find(code->producer, marks[i]) != NULL;
	survey->description = code->is_terse ? MP_TERSE : is_by_clang ? MP_BY_CLANG : MP_BY_OTHER_COMPILER;
	survey->directory = code->skeleton->directory;
}

static struct mp_error *visit_unit(void *context, MP_UNUSED size_t number, unsigned worker)
{
	struct surveyor *surveyor = context;
	struct mp_survey *survey = surveyor->survey;
	struct whole_unit *unit = &surveyor->units[worker];
	describe_unit(unit->index.code, survey);
	for (uint32_t scope = 0; survey->visit_function && scope < unit->index.scopes.count; scope++)
		MP_TRY(survey->visit_function(survey->context, function_of(&unit->index, scope)));
	if (survey->visit_frame)
		MP_TRY(survey_frames(unit, survey));
	mp_leave_unit(surveyor->symbolizer, unit->describer, unit->index.code);
	return NULL;
}

struct mp_error *mp_survey_source(struct mp_symbolizer *symbolizer, struct mp_survey *survey)
{
	size_t count = symbolizer->units.count;
	unsigned workers = mp_workers_for(symbolizer, symbolizer->threads, count);
	MP_AUTO(surveyor) surveyor = {symbolizer, survey};
	MP_TRY(mp_add_lookers(symbolizer, workers));
	return mp_parallel_in_order(count, workers, read_unit, visit_unit, &surveyor);
}
