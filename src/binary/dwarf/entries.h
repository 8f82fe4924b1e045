// A unit's tree of entries. They are stored parents first, and each list of children ends in a zero.
#ifndef MP_BINARY_DWARF_ENTRIES_H
#define MP_BINARY_DWARF_ENTRIES_H

#include "binary/dwarf/units.h"

/** Only roots, functions, inlined copies and classes have their values read. values.h says what they mean. */
struct mp_entry {
	const struct mp_unit *unit;
	uint64_t offset; // in .debug_info
	uint8_t traits;
	uint32_t attributes;                       // a bit for each that it has
	struct mp_value values[MP_ATTR_OTHER + 1]; // of those
};

static inline bool mp_entry_has(const struct mp_entry *entry, enum mp_attribute attribute)
{
	return entry->attributes & 1U << attribute;
}

static inline struct mp_dwarf_place mp_entry_place(const struct mp_entry *entry)
{
	return (struct mp_dwarf_place){&entry->unit->file->sections, MP_DEBUG_INFO, "entry", entry->offset};
}

/** `offset` lies within the unit. */
MP_MUST_USE struct mp_error *mp_read_entry(const struct mp_unit *unit, uint64_t offset, struct mp_entry *entry);

/** Goes through one entry and all below it, and reads only those that are wanted. */
struct mp_walk {
	// Set these first.
	const struct mp_unit *unit;
	uint64_t next;  // the entry's offset
	uint8_t wanted; // traits

	// Of the entry that was found last.
	int64_t depth;        // 0 for the entry that the walk began with
	int64_t closed_depth; // those found earlier at this depth or deeper do not enclose it

	uint8_t traits_seen; // of all entries so far
	int64_t next_depth;
	bool is_done;
};

/** Sets `entry->unit` to NULL at the end. */
MP_MUST_USE struct mp_error *mp_walk_on(struct mp_walk *walk, struct mp_entry *entry);

#endif
