// The units of one file with DWARF, as their headers and roots describe them. Nothing here changes once it is read,
// so any number of threads may use it.
#ifndef MP_BINARY_DWARF_UNITS_H
#define MP_BINARY_DWARF_UNITS_H

#include "binary/dwarf/abbreviations.h"

#define MP_NO_OFFSET UINT64_MAX

struct mp_unit {
	const struct mp_dwarf_file *file;
	const struct mp_unit *skeleton;   // has the addresses and the line table; itself, unless it is split off
	const struct mp_unit *joint_part; // a skeleton's entries, if they are in a file with those of others; or NULL
	const struct mp_abbreviations *abbreviations;
	uint64_t start, root, end; // in .debug_info
	uint64_t abbreviations_offset;
	struct mp_encoding encoding;
	uint8_t type;
	bool is_skeleton;
	uint64_t dwo_id;

	uint64_t base_address;
	uint64_t addresses_base, strings_base, range_lists_base, split_ranges_base;
	uint64_t line_table;     // or MP_NO_OFFSET
	struct mp_str directory; // of its compilation
	struct mp_str dwo_name;  // of a skeleton
};

/** It must not move once it has units. */
struct mp_dwarf_file {
	struct mp_dwarf_sections sections;
	const struct mp_dwarf_file *supplement; // or NULL
	MP_VEC(struct mp_unit) units;           // in the order of the section, without those of types
	MP_VEC(struct mp_abbreviations) tables;
};

/** Set the sections and the supplement first. Afterwards, give a split unit its skeleton. */
MP_MUST_USE struct mp_error *mp_read_units(struct mp_dwarf_file *file, unsigned threads);
void mp_dwarf_file_deinit(struct mp_dwarf_file *file);

/** The unit with entries at that offset of .debug_info, or NULL. */
const struct mp_unit *mp_unit_at(const struct mp_dwarf_file *file, uint64_t offset);

#endif
