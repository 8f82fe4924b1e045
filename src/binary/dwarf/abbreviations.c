#include "binary/dwarf/abbreviations.h"

#include <inttypes.h>

static enum mp_attribute attribute_of(uint64_t name)
{
	switch (name) {
	case DW_AT_low_pc:
		return MP_ATTR_LOW_PC;
	case DW_AT_high_pc:
		return MP_ATTR_HIGH_PC;
	case DW_AT_ranges:
		return MP_ATTR_RANGES;
	case DW_AT_abstract_origin:
		return MP_ATTR_ORIGIN;
	case DW_AT_specification:
		return MP_ATTR_SPECIFICATION;
	case DW_AT_name:
		return MP_ATTR_NAME;
	case DW_AT_linkage_name:
	case DW_AT_MIPS_linkage_name:
		return MP_ATTR_LINKAGE_NAME;
	case DW_AT_decl_file:
		return MP_ATTR_FILE;
	case DW_AT_decl_line:
		return MP_ATTR_LINE;
	case DW_AT_call_file:
		return MP_ATTR_CALL_FILE;
	case DW_AT_call_line:
		return MP_ATTR_CALL_LINE;
	case DW_AT_call_column:
		return MP_ATTR_CALL_COLUMN;
	case DW_AT_GNU_discriminator:
		return MP_ATTR_DISCRIMINATOR;
	case DW_AT_comp_dir:
		return MP_ATTR_DIRECTORY;
	case DW_AT_producer:
		return MP_ATTR_PRODUCER;
	case DW_AT_language:
		return MP_ATTR_LANGUAGE;
	case DW_AT_stmt_list:
		return MP_ATTR_LINE_TABLE;
	case DW_AT_dwo_name:
	case DW_AT_GNU_dwo_name:
		return MP_ATTR_DWO_NAME;
	case DW_AT_GNU_dwo_id:
		return MP_ATTR_DWO_ID;
	case DW_AT_addr_base:
	case DW_AT_GNU_addr_base:
		return MP_ATTR_ADDRESSES_BASE;
	case DW_AT_str_offsets_base:
		return MP_ATTR_STRINGS_BASE;
	case DW_AT_rnglists_base:
		return MP_ATTR_RANGE_LISTS_BASE;
	case DW_AT_GNU_ranges_base:
		return MP_ATTR_SPLIT_RANGES_BASE;
	default:
		return MP_ATTR_OTHER;
	}
}

static uint8_t traits_of_tag(uint64_t tag)
{
	switch (tag) {
	case DW_TAG_compile_unit:
	case DW_TAG_partial_unit:
	case DW_TAG_skeleton_unit:
	case DW_TAG_type_unit:
		return MP_IS_ROOT;
	case DW_TAG_subprogram:
	case DW_TAG_entry_point:
		return MP_IS_FUNCTION;
	case DW_TAG_inlined_subroutine:
		return MP_IS_INLINED;
	case DW_TAG_class_type:
	case DW_TAG_structure_type:
		return MP_IS_CLASS;
	default:
		return 0;
	}
}

// What is known of an abbreviation while its attributes are read.
struct draft {
	bool is_read, varies, is_declaration;
	uint32_t attributes; // a bit for each
	uint64_t size;
	uint32_t bytes_since_field;
};

static bool has(const struct draft *draft, enum mp_attribute attribute)
{
	return draft->attributes & 1U << attribute;
}

static struct mp_error *add_attribute(struct mp_abbreviations *table, struct draft *draft, uint64_t name,
									  struct mp_field field)
{
	enum mp_attribute attribute = draft->is_read ? attribute_of(name) : MP_ATTR_OTHER;
	field.attribute = (uint8_t)(has(draft, attribute) ? MP_ATTR_OTHER : attribute);
	field.layout = (int8_t)mp_form_layout(field.form, table->encoding);
	field.bytes_before = draft->bytes_since_field;
	draft->attributes |= 1U << attribute;
	draft->is_declaration |= name == DW_AT_declaration;
	draft->varies |= field.layout < 0;
	draft->size += MP_MAX(field.layout, 0);
	if (field.layout >= 0 && field.attribute == MP_ATTR_OTHER) {
		draft->bytes_since_field += field.layout;
		return NULL;
	}
	draft->bytes_since_field = 0;
	return MP_PUSH(&table->fields, field);
}

static struct mp_error *take_attributes(struct mp_abbreviations *table, struct mp_cursor *cursor, struct draft *draft)
{
	for (;;) {
		uint64_t name = mp_take_uleb128(cursor);
		struct mp_field field = {.form = mp_take_form(cursor)};
		if (!name && !field.form)
			return NULL;
		if (field.form == DW_FORM_implicit_const)
			field.constant = (uint32_t)mp_take_sleb128(cursor);
		MP_TRY(add_attribute(table, draft, name, field));
	}
}

static struct mp_error *take_abbreviation(struct mp_abbreviations *table, struct mp_cursor *cursor,
										  struct mp_abbreviation *made)
{
	uint64_t tag = mp_take_uleb128(cursor);
	*made = (struct mp_abbreviation){(uint32_t)table->fields.count, .traits = traits_of_tag(tag)};
	made->depth_change = mp_take_u8(cursor) ? 1 : 0;
	struct draft draft = {.is_read = made->traits};
	MP_TRY(take_attributes(table, cursor, &draft));

	made->size = (uint16_t)draft.size;
	if (draft.varies || draft.size > UINT16_MAX)
		made->traits |= MP_VARIES_IN_SIZE;
	if (tag == DW_TAG_subprogram && (has(&draft, MP_ATTR_RANGES) || has(&draft, MP_ATTR_HIGH_PC)))
		made->traits |= MP_PLACES_FUNCTION;
	if (tag == DW_TAG_subprogram && !has(&draft, MP_ATTR_LINE) && !has(&draft, MP_ATTR_ORIGIN) &&
		!has(&draft, MP_ATTR_SPECIFICATION))
		made->traits |= MP_LACKS_LINE;
	// Even -gmlt gives a line to the declarations of the functions that are called.
	if ((has(&draft, MP_ATTR_LINE) || has(&draft, MP_ATTR_LINKAGE_NAME)) && !draft.is_declaration &&
		!(made->traits & MP_IS_CLASS))
		made->traits |= MP_DESCRIBES_FULLY;
	if (!made->traits)
		return NULL;
	return MP_PUSH(&table->fields, (struct mp_field){draft.bytes_since_field, .attribute = MP_ATTR_OTHER});
}

static struct mp_error *add_abbreviation(struct mp_abbreviations *table, uint64_t code, struct mp_abbreviation added)
{
	if (code == table->by_code.count)
		return MP_PUSH(&table->by_code, added);
	MP_TRY(MP_PUSH(&table->others, added));
	return mp_keys_add(&table->other_codes, code, NULL);
}

struct mp_error *mp_abbreviations_read(struct mp_abbreviations *table, const struct mp_dwarf_sections *sections)
{
	struct mp_dwarf_place place = {sections, MP_DEBUG_ABBREV, "table", table->offset};
	struct mp_cursor section = mp_section_cursor(sections, MP_DEBUG_ABBREV, table->offset);
	// The bound of 256 MiB keeps every sum of sizes within 32 bits.
	uint64_t size = MP_MIN(MP_MIN(table->limit - table->offset, mp_cursor_left(&section)), 1 << 28);
	struct mp_cursor cursor = mp_take_part(&section, size);
	MP_TRY(add_abbreviation(table, 0, (struct mp_abbreviation){.depth_change = -1}));
	for (uint64_t code; mp_cursor_left(&cursor) && (code = mp_take_uleb128(&cursor));) {
		struct mp_abbreviation abbreviation;
		if (mp_abbreviation_of(table, code))
			return mp_dwarf_damaged(place, "has the abbreviation %" PRIu64 " twice", code);
		MP_TRY(take_abbreviation(table, &cursor, &abbreviation));
		MP_TRY(add_abbreviation(table, code, abbreviation));
	}
	return mp_cursor_ok(&cursor) ? NULL : mp_dwarf_damaged(place, "runs past its end");
}

void mp_abbreviations_deinit(struct mp_abbreviations *table)
{
	MP_VEC_FREE(&table->by_code);
	mp_keys_deinit(&table->other_codes);
	MP_VEC_FREE(&table->others);
	MP_VEC_FREE(&table->fields);
}
