// What a function is called, and where it and its files are.
#ifndef MP_BINARY_DWARF_DECLARATIONS_H
#define MP_BINARY_DWARF_DECLARATIONS_H

#include "base/strings.h"
#include "binary/dwarf/class_lines.h"
#include "binary/dwarf/line_table.h"
#include "binary/dwarf/symbolizer.h"
#include "binary/dwarf/values.h"

struct mp_declaration {
	struct mp_str name; // the linkage name, else the plain one, else empty
	bool has_linkage_name, has_line;
	bool has_origin; // its compiler described it once for several copies
	uint32_t line, file;
	struct mp_entry_link first;      // the entry that the others complete
	const struct mp_unit *file_unit; // after link-time optimisation or dwz, not that of the code; NULL with no file
};

/** Looks in the entry and in those that it completes, nearest first. */
MP_MUST_USE struct mp_error *mp_read_declaration(struct mp_entry_link link, struct mp_declaration *found);

/** What one thread has found out about any unit. The text that it hands out lives as long as it does. */
struct mp_describer {
	struct mp_keys file_list_keys;
	MP_VEC(struct mp_file_list *) file_lists; // beside them
	const struct mp_unit *last_unit;          // that mp_describe_file was asked about
	struct mp_file_list *last_list;
	struct mp_strings paths;

	struct mp_keys names; // where they lie, since the linker stores each once
	mp_u64_vec guids;     // beside them
	struct mp_class_lines class_lines;
};

void mp_describer_deinit(struct mp_describer *describer);

/** The path of the unit's file with that number; empty if there is none. */
MP_MUST_USE struct mp_error *mp_describe_file(struct mp_describer *describer, const struct mp_unit *unit, uint32_t file,
											  struct mp_str *path);
/** Frees the unit's list of files, but not the paths. */
void mp_describer_forget(struct mp_describer *describer, const struct mp_unit *unit);

/** `user` is the unit with the code, which GCC may have made. */
MP_MUST_USE struct mp_error *mp_describe_function(struct mp_describer *describer, const struct mp_unit *user,
												  bool is_by_gcc, struct mp_entry_link entry,
												  struct mp_source_function *function);

#endif
