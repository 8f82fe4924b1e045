#include "binary/dwarf/values.h"

#include <inttypes.h>

struct mp_error *mp_wrong_form(const struct mp_entry *entry, enum mp_attribute attribute, const char *expected)
{
	uint16_t form = entry->values[attribute].form;
	return mp_dwarf_unknown(mp_entry_place(entry), "gives %s in the form 0x%x (%s), which mpconv does not read as one",
							expected, form, mp_form_name(form));
}

struct mp_error *mp_points_outside(const struct mp_entry *entry, enum mp_attribute attribute, const char *what)
{
	const struct mp_value *value = &entry->values[attribute];
	return mp_dwarf_damaged(mp_entry_place(entry),
							"has the value 0x%" PRIx64 " of the form %s, which points outside %s", value->number,
							mp_form_name(value->form), what);
}

static struct mp_error *lacks_supplement(const struct mp_entry *entry, enum mp_attribute attribute)
{
	return mp_dwarf_damaged(mp_entry_place(entry),
							"has a value of the form %s, but no .gnu_debugaltlink or .debug_sup names the file for it",
							mp_form_name(entry->values[attribute].form));
}

static struct mp_error *refers_to_no_unit(const struct mp_entry *entry, enum mp_attribute attribute)
{
	if (!entry->unit->file->sections.is_split)
		return mp_points_outside(entry, attribute, "every unit");
	return mp_dwarf_unknown(
		mp_entry_place(entry),
		"has a value of the form %s that leads to no unit, as gcc writes for -flto with -gsplit-dwarf",
		mp_form_name(entry->values[attribute].form));
}

bool mp_section_item(const struct mp_dwarf_sections *sections, enum mp_dwarf_section section, uint64_t base,
					 uint64_t index, size_t size, uint64_t *number)
{
	uint64_t offset = mp_saturating_add(base, mp_saturating_multiply(index, size));
	if (mp_saturating_add(offset, size) > sections->bytes[section].size)
		return false;
	const char *item = sections->bytes[section].data + offset;
	*number = size == 4 ? mp_load_u32(item) : mp_load_u64(item);
	return true;
}

bool mp_indexed_address(const struct mp_unit *unit, uint64_t index, uint64_t *address)
{
	return mp_section_item(&unit->skeleton->file->sections, MP_DEBUG_ADDR, unit->skeleton->addresses_base, index,
						   unit->encoding.address_size, address);
}

struct mp_error *mp_entry_number(const struct mp_entry *entry, enum mp_attribute attribute, uint64_t *number)
{
	if (!mp_entry_has(entry, attribute))
		return NULL;
	if (mp_form_kind(entry->values[attribute].form) != MP_NUMBER)
		return mp_wrong_form(entry, attribute, "a number");
	*number = entry->values[attribute].number;
	return NULL;
}

struct mp_error *mp_entry_u32(const struct mp_entry *entry, enum mp_attribute attribute, uint32_t *number)
{
	uint64_t wide = *number;
	MP_TRY(mp_entry_number(entry, attribute, &wide));
	*number = (uint32_t)wide;
	return NULL;
}

struct mp_error *mp_entry_address(const struct mp_entry *entry, enum mp_attribute attribute, uint64_t *address)
{
	if (!mp_entry_has(entry, attribute))
		return NULL;
	const struct mp_value *value = &entry->values[attribute];
	switch (mp_form_kind(value->form)) {
	case MP_ADDRESS:
		*address = value->number;
		return NULL;
	case MP_ADDRESS_INDEX:
		if (!mp_indexed_address(entry->unit, value->number, address))
			return mp_points_outside(entry, attribute, ".debug_addr");
		// What the linker discarded stays where it put it.
		*address = *address ? mp_saturating_add(*address, value->addend) : 0;
		return NULL;
	default:
		return mp_wrong_form(entry, attribute, "an address");
	}
}

struct mp_error *mp_entry_text(const struct mp_entry *entry, enum mp_attribute attribute, struct mp_str *text)
{
	if (!mp_entry_has(entry, attribute))
		return NULL;
	const struct mp_unit *unit = entry->unit;
	const struct mp_dwarf_sections *sections = &unit->file->sections;
	enum mp_dwarf_section section = MP_DEBUG_STR;
	uint64_t offset = entry->values[attribute].number;
	switch (mp_form_kind(entry->values[attribute].form)) {
	case MP_TEXT_OFFSET:
		break;
	case MP_TEXT_IN_PLACE:
		section = MP_DEBUG_INFO;
		break;
	case MP_TEXT_OF_LINES:
		section = MP_DEBUG_LINE_STR;
		break;
	case MP_TEXT_IN_SUPPLEMENT:
		if (!unit->file->supplement)
			return lacks_supplement(entry, attribute);
		sections = &unit->file->supplement->sections;
		break;
	case MP_TEXT_INDEX:
		if (!mp_section_item(sections, MP_DEBUG_STR_OFFSETS, unit->strings_base, offset, unit->encoding.offset_size,
							 &offset))
			return mp_points_outside(entry, attribute, mp_section_name(sections, MP_DEBUG_STR_OFFSETS));
		break;
	default:
		return mp_wrong_form(entry, attribute, "a name");
	}
	if (!mp_section_text(sections, section, offset, text))
		return mp_points_outside(entry, attribute, mp_section_name(sections, section));
	return NULL;
}

struct mp_error *mp_entry_link(const struct mp_entry *entry, enum mp_attribute attribute, struct mp_entry_link *link)
{
	if (!mp_entry_has(entry, attribute))
		return NULL;
	const struct mp_unit *unit = entry->unit;
	uint64_t offset = entry->values[attribute].number;
	switch (mp_form_kind(entry->values[attribute].form)) {
	case MP_ENTRY_IN_UNIT:
		*link = (struct mp_entry_link){unit, mp_saturating_add(unit->start, offset)};
		if (link->offset < unit->root || link->offset >= unit->end)
			return mp_points_outside(entry, attribute, "its unit");
		return NULL;
	case MP_ENTRY_IN_FILE:
		*link = (struct mp_entry_link){mp_unit_at(unit->file, offset), offset};
		return link->unit ? NULL : refers_to_no_unit(entry, attribute);
	case MP_ENTRY_IN_SUPPLEMENT:
		if (!unit->file->supplement)
			return lacks_supplement(entry, attribute);
		*link = (struct mp_entry_link){mp_unit_at(unit->file->supplement, offset), offset};
		return link->unit ? NULL : mp_points_outside(entry, attribute, unit->file->supplement->sections.path);
	default:
		return mp_wrong_form(entry, attribute, "a reference");
	}
}
