// From an address to a unit's scopes and rows. What is inlined into a function is read when an address first falls in
// it.
#ifndef MP_BINARY_DWARF_UNIT_INDEX_H
#define MP_BINARY_DWARF_UNIT_INDEX_H

#include "binary/dwarf/declarations.h"
#include "binary/dwarf/unit_code.h"

/** The code of a function, or an inlined copy of it. */
struct mp_scope {
	struct mp_entry_link declaration;
	uint32_t caller;   // the scope that it is inlined into, which comes earlier; or MP_NO_ID
	uint32_t function; // MP_NO_ID until it is asked for
	uint32_t call_file, call_line, call_column, discriminator;
};

/** Functions whose code the linker folded are read together, as a group that is known by its first. */
struct mp_indexed_function {
	uint32_t group, next_in_group;
	mp_span_vec innermost; // of a group's first: owned by scopes, and empty until it is read
};

/** For one thread at a time. All zeros is one that is not open. */
struct mp_unit_index {
	const struct mp_unit_code *code;
	struct mp_line_rows rows;
	mp_span_vec bodies;                        // owned by functions
	MP_VEC(struct mp_indexed_function) groups; // beside the functions of `code`
	MP_VEC(struct mp_scope) scopes;
	MP_VEC(struct mp_open_scope) open;

	struct mp_keys declarations;
	MP_VEC(struct mp_source_function) functions; // beside them
};

/** `code` is listed. An index may be opened again, for any unit, and then uses the memory that it has. */
MP_MUST_USE struct mp_error *mp_unit_index_open(struct mp_unit_index *index, const struct mp_unit_code *code);
void mp_unit_index_deinit(struct mp_unit_index *index);

/** Sets `*scope` to the innermost at `address`, or MP_NO_ID. Lowers `*end` to where that answer stops holding. */
MP_MUST_USE struct mp_error *mp_scope_at(struct mp_unit_index *index, uint64_t address, uint64_t *end, uint32_t *scope);
/** Reads every scope of an index that was just opened, and gives the innermost at each address. */
MP_MUST_USE struct mp_error *mp_read_all_scopes(struct mp_unit_index *index, mp_span_vec *innermost);

/** Sets `scope->function`, describing each function once for all its inlined copies. */
MP_MUST_USE struct mp_error *mp_describe_scope(struct mp_unit_index *index, struct mp_describer *describer,
											   struct mp_scope *scope);
/** The frame of a scope at a row of its code, or at the call of a scope inside it. */
MP_MUST_USE struct mp_error *mp_make_frame(struct mp_unit_index *index, struct mp_describer *describer, uint32_t scope,
										   struct mp_line_row row, struct mp_source_frame *frame);

/** Where in its caller a scope was inlined. */
static inline struct mp_line_row mp_call_of(const struct mp_scope *scope)
{
	return (struct mp_line_row){0, scope->call_file, scope->call_line, scope->call_column, scope->discriminator};
}

static inline struct mp_line_row mp_row_at(const struct mp_unit_index *index, uint64_t address, uint64_t *end)
{
	const struct mp_line_row *row = mp_line_row_at(&index->rows, address, end);
	return row ? *row : (struct mp_line_row){.file = MP_NO_ID};
}

#endif
