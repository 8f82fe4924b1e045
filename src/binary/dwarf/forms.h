// How a value is stored in an entry or in the header of a line table.
#ifndef MP_BINARY_DWARF_FORMS_H
#define MP_BINARY_DWARF_FORMS_H

#include "base/cursor.h"
#include "binary/dwarf/constants.h"

/** What the sizes of values depend on. */
struct mp_encoding {
	uint8_t version, address_size, offset_size;
};

/** A layout is a number of bytes, or one of these. */
enum {
	MP_ULEB128 = -1,
	MP_SLEB128 = -2,
	MP_C_STRING = -3,
	MP_BLOCK = -4, // its size, then its bytes
	MP_BLOCK_1 = -5,
	MP_BLOCK_2 = -6,
	MP_BLOCK_4 = -7,
	MP_INDEX_AND_OFFSET = -8,
	MP_FORM_FIRST = -9, // the form, then a value of it
	MP_UNKNOWN_LAYOUT = -10,
	// An encoding turns these into numbers of bytes.
	MP_ADDRESS_SIZED = -11,
	MP_OFFSET_SIZED = -12,
	MP_REFERENCE_SIZED = -13,
};

/** What the number of a value stands for. */
enum mp_value_kind {
	MP_OTHER_VALUE,
	MP_NUMBER,
	MP_ADDRESS,
	MP_ADDRESS_INDEX,
	MP_RANGES_INDEX,
	MP_TEXT_IN_PLACE, // at that offset of the cursor that it was taken from
	MP_TEXT_OFFSET,
	MP_TEXT_INDEX,
	MP_TEXT_OF_LINES,
	MP_TEXT_IN_SUPPLEMENT,
	MP_ENTRY_IN_UNIT,
	MP_ENTRY_IN_FILE,
	MP_ENTRY_IN_SUPPLEMENT,
};

struct mp_value {
	uint64_t number;
	uint32_t addend; // to the address that `number` is the index of
	uint16_t form;
};

/** Numbers past 16 bits become one that no form has. */
uint16_t mp_take_form(struct mp_cursor *cursor);
int mp_form_layout(uint16_t form, struct mp_encoding encoding);
enum mp_value_kind mp_form_kind(uint16_t form);
/** "DW_FORM_strp", or "unknown". */
const char *mp_form_name(uint16_t form);

/** Reads a value of `value->form`, which has that layout. Returns false if the form that it ends up with is unknown. */
bool mp_take_value(struct mp_cursor *cursor, int layout, struct mp_encoding encoding, struct mp_value *value);
/** The length that units and line tables begin with, which also tells the size of their offsets. */
uint64_t mp_take_initial_length(struct mp_cursor *cursor, uint8_t *offset_size);

#endif
