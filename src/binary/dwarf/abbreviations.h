// A table in .debug_abbrev, compiled so that an entry is passed over in one step and read in a few.
#ifndef MP_BINARY_DWARF_ABBREVIATIONS_H
#define MP_BINARY_DWARF_ABBREVIATIONS_H

#include "base/index.h"
#include "binary/dwarf/forms.h"
#include "binary/dwarf/sections.h"

/** The attributes that we read. A standard one and its forerunner are one. */
enum mp_attribute {
	MP_ATTR_LOW_PC,
	MP_ATTR_HIGH_PC,
	MP_ATTR_RANGES,
	MP_ATTR_ORIGIN,
	MP_ATTR_SPECIFICATION,
	MP_ATTR_NAME,
	MP_ATTR_LINKAGE_NAME,
	MP_ATTR_FILE,
	MP_ATTR_LINE,
	MP_ATTR_CALL_FILE,
	MP_ATTR_CALL_LINE,
	MP_ATTR_CALL_COLUMN,
	MP_ATTR_DISCRIMINATOR,
	MP_ATTR_DIRECTORY,
	MP_ATTR_PRODUCER,
	MP_ATTR_LANGUAGE,
	MP_ATTR_LINE_TABLE,
	MP_ATTR_DWO_NAME,
	MP_ATTR_DWO_ID,
	MP_ATTR_ADDRESSES_BASE,
	MP_ATTR_STRINGS_BASE,
	MP_ATTR_RANGE_LISTS_BASE,
	MP_ATTR_SPLIT_RANGES_BASE,
	MP_ATTR_OTHER
};

enum mp_entry_trait {
	MP_IS_ROOT = 1 << 0,
	MP_IS_FUNCTION = 1 << 1,
	MP_IS_INLINED = 1 << 2,
	MP_PLACES_FUNCTION = 1 << 3, // a function with addresses, if perhaps of discarded code
	MP_DESCRIBES_FULLY = 1 << 4, // a function's definition with a start line or a linkage name of its own
	MP_VARIES_IN_SIZE = 1 << 5,
	MP_IS_CLASS = 1 << 6,
	MP_LACKS_LINE = 1 << 7, // a function that has no start line, and completes no other entry
};

/** A value that we read, or one whose size varies. The last field of an entry is an empty one with no form. */
struct mp_field {
	uint32_t bytes_before;
	uint32_t constant; // for DW_FORM_implicit_const
	uint16_t form;
	uint8_t attribute;
	int8_t layout;
};

struct mp_abbreviation {
	uint32_t first_field; // only entries with traits have fields
	uint16_t size;        // unless it varies
	int8_t depth_change;
	uint8_t traits;
};

struct mp_abbreviations {
	// Set these first.
	uint64_t offset, limit; // it ends before the next table
	struct mp_encoding encoding;

	MP_VEC(struct mp_abbreviation) by_code; // code 0 ends a list of children
	struct mp_keys other_codes;             // those that do not just count up
	MP_VEC(struct mp_abbreviation) others;  // beside `other_codes.list`
	MP_VEC(struct mp_field) fields;
};

MP_MUST_USE struct mp_error *mp_abbreviations_read(struct mp_abbreviations *table,
												   const struct mp_dwarf_sections *sections);
void mp_abbreviations_deinit(struct mp_abbreviations *table);

/** NULL if the table has none of that code. */
static inline const struct mp_abbreviation *mp_abbreviation_of(const struct mp_abbreviations *table, uint64_t code)
{
	if (code < table->by_code.count)
		return &table->by_code.items[code];
	uint32_t id = mp_keys_find(&table->other_codes, code);
	return id == MP_NO_ID ? NULL : &table->others.items[id];
}

#endif
