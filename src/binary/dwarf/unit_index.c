#include "binary/dwarf/unit_index.h"

#include "binary/dwarf/range_lists.h"

// A scope around the entry that a walk is at.
struct mp_open_scope {
	int64_t depth;
	uint32_t scope; // MP_NO_ID inside another function, which is read on its own
};

static uint32_t first_of_group(struct mp_indexed_function *groups, uint32_t function)
{
	while (groups[function].group != function)
		function = groups[function].group = groups[groups[function].group].group;
	return function;
}

// `bodies` is sorted and not yet flattened.
static void group_functions(struct mp_unit_index *index, const struct mp_unit *unit)
{
	struct mp_indexed_function *groups = index->groups.items;
	// DWARF 2 makes a function's cold part another function, and leaves what is inlined there with the first.
	bool is_one_group = unit->encoding.version == 2;
	for (uint32_t i = 0; i < index->groups.count; i++)
		groups[i] = (struct mp_indexed_function){is_one_group ? 0 : i, MP_NO_ID};
	struct mp_span furthest = {0};
	MP_EACH(body, &index->bodies) {
		if (body->start < furthest.end) {
			uint32_t one = first_of_group(groups, body->owner), other = first_of_group(groups, furthest.owner);
			groups[MP_MAX(one, other)].group = MP_MIN(one, other);
		}
		if (body->end > furthest.end)
			furthest = *body;
	}
	for (uint32_t i = (uint32_t)index->groups.count; i-- > 0;) {
		uint32_t first = groups[i].group = first_of_group(groups, i);
		if (first != i) {
			groups[i].next_in_group = groups[first].next_in_group;
			groups[first].next_in_group = i;
		}
	}
}

static void close_index(struct mp_unit_index *index)
{
	MP_EACH(group, &index->groups)
		MP_VEC_FREE(&group->innermost);
	index->code = NULL;
	index->rows.sequences.count = index->bodies.count = index->groups.count = 0;
	index->scopes.count = index->functions.count = 0;
	mp_keys_clear(&index->declarations);
}

struct mp_error *mp_unit_index_open(struct mp_unit_index *index, const struct mp_unit_code *code)
{
	const struct mp_unit *skeleton = code->skeleton;
	close_index(index);
	if (skeleton->line_table != MP_NO_OFFSET) {
		struct mp_line_header header;
		MP_TRY(mp_read_line_header(&header, &skeleton->file->sections, skeleton->line_table));
		MP_TRY(mp_read_line_rows(&header, code->code_start, &index->rows));
	}
	MP_TRY(MP_RESIZE(&index->groups, code->functions.count));
	MP_TRY(MP_APPEND(&index->bodies, code->ranges.items, code->ranges.count));
	MP_TRY(mp_sort_spans(&index->bodies, MP_HIGHEST_OWNER_WINS));
	group_functions(index, code->unit);
	MP_TRY(mp_flatten_spans(&index->bodies, MP_HIGHEST_OWNER_WINS));
	index->code = code;
	return NULL;
}

void mp_unit_index_deinit(struct mp_unit_index *index)
{
	close_index(index);
	mp_line_rows_deinit(&index->rows);
	MP_VEC_FREE(&index->bodies);
	MP_VEC_FREE(&index->groups);
	MP_VEC_FREE(&index->scopes);
	MP_VEC_FREE(&index->open);
	mp_keys_deinit(&index->declarations);
	MP_VEC_FREE(&index->functions);
}

static struct mp_error *add_scope(struct mp_unit_index *index, const struct mp_entry *entry, uint32_t caller,
								  mp_span_vec *spans)
{
	struct mp_scope scope = {{entry->unit, entry->offset}, caller, MP_NO_ID};
	if (caller != MP_NO_ID) {
		MP_TRY(mp_entry_link(entry, MP_ATTR_ORIGIN, &scope.declaration));
		MP_TRY(mp_entry_u32(entry, MP_ATTR_CALL_FILE, &scope.call_file));
		MP_TRY(mp_entry_u32(entry, MP_ATTR_CALL_LINE, &scope.call_line));
		MP_TRY(mp_entry_u32(entry, MP_ATTR_CALL_COLUMN, &scope.call_column));
		MP_TRY(mp_entry_u32(entry, MP_ATTR_DISCRIMINATOR, &scope.discriminator));
	}
	MP_TRY(mp_entry_ranges(entry, index->code->code_start, (uint32_t)index->scopes.count, spans));
	return MP_PUSH(&index->scopes, scope);
}

static struct mp_error *read_function(struct mp_unit_index *index, uint32_t function, mp_span_vec *spans)
{
	struct mp_walk walk = {index->code->unit, index->code->functions.items[function], MP_IS_FUNCTION | MP_IS_INLINED};
	index->open.count = 0;
	for (struct mp_entry entry;;) {
		MP_TRY(mp_walk_on(&walk, &entry));
		if (!entry.unit)
			return NULL;
		while (index->open.count && index->open.items[index->open.count - 1].depth >= walk.closed_depth)
			index->open.count--;
		uint32_t caller = index->open.count ? index->open.items[index->open.count - 1].scope : MP_NO_ID;
		bool is_own = !walk.depth || (entry.traits & MP_IS_INLINED && caller != MP_NO_ID);
		MP_TRY(MP_PUSH(&index->open,
					   (struct mp_open_scope){walk.depth, is_own ? (uint32_t)index->scopes.count : MP_NO_ID}));
		if (is_own)
			MP_TRY(add_scope(index, &entry, caller, spans));
	}
}

static struct mp_error *read_group(struct mp_unit_index *index, uint32_t first)
{
	MP_AUTO_FREE mp_span_vec spans = {0};
	for (uint32_t function = first; function != MP_NO_ID; function = index->groups.items[function].next_in_group)
		MP_TRY(read_function(index, function, &spans));
	MP_TRY(mp_flatten_spans(&spans, MP_HIGHEST_OWNER_WINS));
	MP_SWAP(spans, index->groups.items[first].innermost);
	return NULL;
}

struct mp_error *mp_scope_at(struct mp_unit_index *index, uint64_t address, uint64_t *end, uint32_t *scope)
{
	uint32_t function = mp_span_owner(&index->bodies, address, end);
	*scope = MP_NO_ID;
	if (function == MP_NO_ID)
		return NULL;
	uint32_t first = index->groups.items[function].group;
	if (!index->groups.items[first].innermost.count)
		MP_TRY(read_group(index, first));
	*scope = mp_span_owner(&index->groups.items[first].innermost, address, end);
	return NULL;
}

struct mp_error *mp_read_all_scopes(struct mp_unit_index *index, mp_span_vec *innermost)
{
	innermost->count = 0;
	for (uint32_t function = 0; function < index->groups.count; function++)
		MP_TRY(read_function(index, function, innermost));
	return mp_flatten_spans(innermost, MP_HIGHEST_OWNER_WINS);
}

struct mp_error *mp_describe_scope(struct mp_unit_index *index, struct mp_describer *describer, struct mp_scope *scope)
{
	if (scope->function != MP_NO_ID)
		return NULL;
	struct mp_entry_link entry = scope->declaration;
	uint64_t key = (uintptr_t)(entry.unit->file->sections.bytes[MP_DEBUG_INFO].data + entry.offset);
	uint32_t id = mp_keys_find(&index->declarations, key);
	if (id == MP_NO_ID) {
		MP_TRY(MP_RESERVE(&index->functions, index->functions.count + 1));
		MP_TRY(mp_describe_function(describer, index->code->unit, index->code->gcc_release, entry,
									&index->functions.items[index->functions.count]));
		MP_TRY(mp_keys_add(&index->declarations, key, &id));
		index->functions.count++;
	}
	scope->function = id;
	return NULL;
}

struct mp_error *mp_make_frame(struct mp_unit_index *index, struct mp_describer *describer, uint32_t scope,
							   struct mp_line_row row, struct mp_source_frame *frame)
{
	MP_TRY(mp_describe_scope(index, describer, &index->scopes.items[scope]));
	frame->function = index->functions.items[index->scopes.items[scope].function];
	frame->line = row.line;
	frame->column = row.column;
	frame->discriminator = row.discriminator;
	frame->gcc_release = index->code->gcc_release;
	return mp_describe_file(describer, index->code->unit, row.file, &frame->file);
}
