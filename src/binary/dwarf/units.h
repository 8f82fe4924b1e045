// The compilation units of a binary and the index of each, which the symbolizer is built on.
#ifndef MP_BINARY_DWARF_UNITS_H
#define MP_BINARY_DWARF_UNITS_H

#include "base/strings.h"
#include "binary/dwarf/entries.h"
#include "binary/dwarf/line_table.h"
#include "binary/dwarf/symbolizer.h"

/** The code of a function, or an inlined copy of it. */
struct mp_scope {
	void *entry;       // its address, as libdw has it
	uint32_t caller;   // the scope that it is inlined into, which comes earlier; or MP_NO_ID
	uint32_t function; // MP_NO_ID until it is asked for
	uint32_t call_file, call_line, call_column, discriminator;
};

struct mp_unit {
	Dwarf_Die root;
	Dwarf_Die entries; // the root of its functions, once found: for a split unit, in a .dwo or .dwp file
	bool is_split, has_code, has_files, is_indexed;
	bool is_terse; // compiled with -gmlt alone, so with no start lines or linkage names

	struct mp_line_table lines;
	mp_u32_vec paths_plus_one; // string ids, beside the table's files
	MP_VEC(struct mp_scope) scopes;
	mp_span_vec innermost; // owned by scopes
};

struct mp_units {
	Dwarf *dwarf;
	struct mp_line_sections sections;
	uint64_t code_start; // the linker points what it discards below this
	MP_VEC(struct mp_unit) list;
	mp_span_vec ranges; // owned by units

	struct mp_keys handles; // libdw's; a split unit has two
	mp_u32_vec unit_of_handle;
	struct mp_keys function_entries;
	MP_VEC(struct mp_source_function) functions; // beside `function_entries`
	struct mp_strings paths;
};

struct mp_symbolizer {
	struct mp_image *image;
	struct mp_units units;
	MP_VEC(struct mp_source_frame) frames; // of the last look-up
	struct mp_unit *terse_unit;            // the first that a look-up fell in
};

// An error here may have no place.

/** Lists the units and their ranges, and reads nothing below their roots. */
MP_MUST_USE struct mp_error *mp_units_open(struct mp_units *units, struct mp_image *image, bool keeps_discarded);
void mp_units_deinit(struct mp_units *units);

/** Sets `unit->entries`. */
MP_MUST_USE struct mp_error *mp_unit_find_entries(struct mp_units *units, struct mp_unit *unit);
/** Reads the unit's rows and scopes, unless it has them. */
MP_MUST_USE struct mp_error *mp_unit_index(struct mp_units *units, struct mp_unit *unit);
void mp_unit_drop_index(struct mp_unit *unit);

/** The path of the file with that number; empty if there is none. */
MP_MUST_USE struct mp_error *mp_unit_path(struct mp_units *units, struct mp_unit *unit, uint32_t file,
										  struct mp_str *path);
MP_MUST_USE struct mp_error *mp_describe_function_uncached(struct mp_units *units, Dwarf_Die entry,
														   struct mp_source_function *function);
/** Sets `scope->function`, describing each function once for all its inlined copies. */
MP_MUST_USE struct mp_error *mp_scope_find_function(struct mp_units *units, const struct mp_unit *unit,
													struct mp_scope *scope);

#endif
