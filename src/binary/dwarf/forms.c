#include "binary/dwarf/forms.h"

uint16_t mp_take_form(struct mp_cursor *cursor)
{
	uint64_t form = mp_take_uleb128(cursor);
	return (uint16_t)MP_MIN(form, UINT16_MAX);
}

// NOLINTBEGIN(bugprone-branch-clone)
static int listed_layout(uint16_t form)
{
	switch (form) {
#define MP_FORM(name, number, layout, kind) \
	case number: \
		return layout;
#include "binary/dwarf/forms.def"
	default:
		return MP_UNKNOWN_LAYOUT;
	}
}

enum mp_value_kind mp_form_kind(uint16_t form)
{
	switch (form) {
#define MP_FORM(name, number, layout, kind) \
	case number: \
		return kind;
#include "binary/dwarf/forms.def"
	default:
		return MP_OTHER_VALUE;
	}
}
// NOLINTEND(bugprone-branch-clone)

const char *mp_form_name(uint16_t form)
{
	switch (form) {
#define MP_FORM(name, number, layout, kind) \
	case number: \
		return "DW_FORM_" #name;
#include "binary/dwarf/forms.def"
	default:
		return "unknown";
	}
}

int mp_form_layout(uint16_t form, struct mp_encoding encoding)
{
	int layout = listed_layout(form);
	if (layout == MP_REFERENCE_SIZED)
		layout = encoding.version == 2 ? MP_ADDRESS_SIZED : MP_OFFSET_SIZED;
	if (layout == MP_ADDRESS_SIZED)
		return encoding.address_size;
	return layout == MP_OFFSET_SIZED ? encoding.offset_size : layout;
}

bool mp_take_value(struct mp_cursor *cursor, int layout, struct mp_encoding encoding, struct mp_value *value)
{
	while (layout == MP_FORM_FIRST) {
		value->form = mp_take_form(cursor);
		layout = mp_form_layout(value->form, encoding);
	}
	switch (layout) {
	case MP_UNKNOWN_LAYOUT:
		return false;
	case MP_ULEB128:
		value->number = mp_take_uleb128(cursor);
		break;
	case MP_SLEB128:
		value->number = (uint64_t)mp_take_sleb128(cursor);
		break;
	case MP_INDEX_AND_OFFSET:
		value->number = mp_take_uleb128(cursor);
		value->addend = mp_take_u32(cursor);
		break;
	case MP_C_STRING:
		value->number = mp_cursor_offset(cursor);
		mp_take_c_string(cursor);
		break;
	case MP_BLOCK:
		mp_take_bytes(cursor, mp_take_uleb128(cursor));
		break;
	case MP_BLOCK_1:
		mp_take_bytes(cursor, mp_take_u8(cursor));
		break;
	case MP_BLOCK_2:
		mp_take_bytes(cursor, mp_take_u16(cursor));
		break;
	case MP_BLOCK_4:
		mp_take_bytes(cursor, mp_take_u32(cursor));
		break;
	case 0:
		break;
	case 16:
		mp_take_bytes(cursor, 16);
		break;
	default:
		value->number = mp_take(cursor, (size_t)layout);
	}
	return true;
}

uint64_t mp_take_initial_length(struct mp_cursor *cursor, uint8_t *offset_size)
{
	uint32_t length = mp_take_u32(cursor);
	*offset_size = length == UINT32_MAX ? 8 : 4;
	return length == UINT32_MAX ? mp_take_u64(cursor) : length;
}
