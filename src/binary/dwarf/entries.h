// What symbolizing reads from DWARF's tree of entries, through libdw. Errors have no place: the caller knows it.
#ifndef MP_BINARY_DWARF_ENTRIES_H
#define MP_BINARY_DWARF_ENTRIES_H

#include "binary/ranges.h"

#include <elfutils/libdw.h>

/** libdw's last failure on this thread. */
MP_MAKES_ERROR struct mp_error *mp_libdw_error(void);

/** A function or an inlined copy of one. */
struct mp_scope_entry {
	Dwarf_Die entry;
	size_t depth;        // in the tree; the children of the root have 1
	size_t closed_depth; // the scopes visited earlier at this depth or below it do not enclose this one
	bool is_inlined;
	bool is_fully_described; // a definition with a start line or a linkage name of its own
	uint32_t call_file, call_line, call_column, discriminator;
	mp_span_vec ranges; // none for a declaration, an abstract entry or discarded code
};

typedef struct mp_error *mp_scope_visitor(void *context, struct mp_scope_entry *scope);

struct mp_scope_walk {
	uint64_t code_start; // ranges that start below it are of discarded code
	bool skips_inlined;
	mp_scope_visitor *visit;
	void *context;
};

/** Visits the scopes at any depth below a unit's root, parents first. */
MP_MUST_USE struct mp_error *mp_walk_scopes(Dwarf_Die root, const struct mp_scope_walk *walk);
/** Appends the entry's ranges that are not empty or below `code_start`. */
MP_MUST_USE struct mp_error *mp_entry_ranges(Dwarf_Die *entry, uint64_t code_start, uint32_t owner,
											 mp_span_vec *ranges);

struct mp_declaration {
	const char *name; // the linkage name, else the plain one, else NULL
	bool has_linkage_name;
	bool has_origin; // its compiler described it once for several copies
	uint32_t line, file;
	Dwarf_CU *file_unit; // whose line table numbers the file; NULL if no file is given
};

/** Moves from an inlined copy to the entry that all copies share. */
MP_MUST_USE struct mp_error *mp_follow_to_origin(Dwarf_Die *entry);
/** Looks in the entry and in those that it completes, nearest first. */
MP_MUST_USE struct mp_error *mp_read_declaration(Dwarf_Die entry, struct mp_declaration *declaration);

#endif
