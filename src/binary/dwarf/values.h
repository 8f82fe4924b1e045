// What the values of an entry stand for. Each getter leaves its result alone if the entry lacks the attribute.
#ifndef MP_BINARY_DWARF_VALUES_H
#define MP_BINARY_DWARF_VALUES_H

#include "binary/dwarf/entries.h"

MP_MUST_USE struct mp_error *mp_entry_number(const struct mp_entry *entry, enum mp_attribute attribute,
											 uint64_t *number);
MP_MUST_USE struct mp_error *mp_entry_u32(const struct mp_entry *entry, enum mp_attribute attribute, uint32_t *number);
MP_MUST_USE struct mp_error *mp_entry_address(const struct mp_entry *entry, enum mp_attribute attribute,
											  uint64_t *address);
/** The text lives as long as the file does. */
MP_MUST_USE struct mp_error *mp_entry_text(const struct mp_entry *entry, enum mp_attribute attribute,
										   struct mp_str *text);

struct mp_entry_link {
	const struct mp_unit *unit;
	uint64_t offset;
};

MP_MUST_USE struct mp_error *mp_entry_link(const struct mp_entry *entry, enum mp_attribute attribute,
										   struct mp_entry_link *link);

/** Sets `*number` and returns true if a section has an item of `size` bytes at that index from `base`. */
bool mp_section_item(const struct mp_dwarf_sections *sections, enum mp_dwarf_section section, uint64_t base,
					 uint64_t index, size_t size, uint64_t *number);
/** The same for the unit's list in .debug_addr. */
bool mp_indexed_address(const struct mp_unit *unit, uint64_t index, uint64_t *address);

/** For a value whose form does not suit its attribute. `expected` is such as "an address". */
MP_MAKES_ERROR struct mp_error *mp_wrong_form(const struct mp_entry *entry, enum mp_attribute attribute,
											  const char *expected);
MP_MAKES_ERROR struct mp_error *mp_points_outside(const struct mp_entry *entry, enum mp_attribute attribute,
												  const char *what);

#endif
