// The lines of the functions that GCC makes for a class. It gives a lambda's body and an implicit constructor no line
// in the debug information, and yet counts the lines of a profile from that of their class.
#ifndef MP_BINARY_DWARF_CLASS_LINES_H
#define MP_BINARY_DWARF_CLASS_LINES_H

#include "binary/dwarf/values.h"

/** For one thread. An entry does not lead to its parent, so each unit that is asked about is gone through once. */
struct mp_class_lines {
	struct mp_keys units, members; // by where they lie
	mp_u32_vec lines;              // beside the members
};

/** `member` is the entry that declares a function with no line. `*line` becomes 0 if that is in no class. */
MP_MUST_USE struct mp_error *mp_class_line_of(struct mp_class_lines *known, struct mp_entry_link member,
											  uint32_t *line);
void mp_class_lines_deinit(struct mp_class_lines *known);

#endif
