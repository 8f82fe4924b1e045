#include "binary/dwarf/range_lists.h"

#include "binary/dwarf/values.h"

struct list_reader {
	const struct mp_unit *unit;
	struct mp_dwarf_place place;
	struct mp_cursor cursor;
	uint64_t base;
	bool lacks_address;

	uint64_t code_start;
	uint32_t owner;
	mp_span_vec *ranges;
};

static struct mp_error *add_range(struct list_reader *reader, uint64_t start, uint64_t end)
{
	if (start < reader->code_start || start >= end)
		return NULL;
	return MP_PUSH(reader->ranges, (struct mp_span){start, end, reader->owner});
}

// Some linkers point discarded code at the highest address, and an offset from there must not wrap into real code.
static struct mp_error *add_offsets(struct list_reader *reader, uint64_t base, uint64_t start, uint64_t end)
{
	return add_range(reader, mp_saturating_add(base, start), mp_saturating_add(base, end));
}

static uint64_t take_address(struct list_reader *reader)
{
	return reader->unit->encoding.address_size == 8 ? mp_take_u64(&reader->cursor) : mp_take_u32(&reader->cursor);
}

static uint64_t take_indexed_address(struct list_reader *reader)
{
	uint64_t address = 0;
	reader->lacks_address |= !mp_indexed_address(reader->unit, mp_take_uleb128(&reader->cursor), &address);
	return address;
}

// Before DWARF 5, a list is pairs of offsets. The highest first one makes the second the base.
static struct mp_error *read_pairs(struct list_reader *reader)
{
	uint64_t highest = reader->unit->encoding.address_size == 8 ? UINT64_MAX : UINT32_MAX;
	for (;;) {
		uint64_t start = take_address(reader), end = take_address(reader);
		if (!start && !end)
			return NULL;
		if (start == highest)
			reader->base = end;
		else
			MP_TRY(add_offsets(reader, reader->base, start, end));
	}
}

static struct mp_error *read_item(struct list_reader *reader, unsigned kind)
{
	struct mp_cursor *cursor = &reader->cursor;
	uint64_t start;
	switch (kind) {
	case DW_RLE_offset_pair:
		start = mp_take_uleb128(cursor);
		return add_offsets(reader, reader->base, start, mp_take_uleb128(cursor));
	case DW_RLE_base_address:
		reader->base = take_address(reader);
		return NULL;
	case DW_RLE_base_addressx:
		reader->base = take_indexed_address(reader);
		return NULL;
	case DW_RLE_start_end:
		start = take_address(reader);
		return add_range(reader, start, take_address(reader));
	case DW_RLE_startx_endx:
		start = take_indexed_address(reader);
		return add_range(reader, start, take_indexed_address(reader));
	case DW_RLE_start_length:
		start = take_address(reader);
		return add_offsets(reader, start, 0, mp_take_uleb128(cursor));
	case DW_RLE_startx_length:
		start = take_indexed_address(reader);
		return add_offsets(reader, start, 0, mp_take_uleb128(cursor));
	default:
		return mp_dwarf_unknown(reader->place, "has a range of the unknown kind %u", kind);
	}
}

static struct mp_error *read_items(struct list_reader *reader)
{
	for (unsigned kind; (kind = mp_take_u8(&reader->cursor)) != DW_RLE_end_of_list;)
		MP_TRY(read_item(reader, kind));
	return NULL;
}

static struct mp_error *find_list(const struct mp_entry *entry, struct mp_dwarf_place *place)
{
	const struct mp_unit *unit = entry->unit;
	const struct mp_value *value = &entry->values[MP_ATTR_RANGES];
	*place = (struct mp_dwarf_place){&unit->file->sections, MP_DEBUG_RNGLISTS, "list", value->number};
	if (unit->encoding.version < 5) {
		place->sections = &unit->skeleton->file->sections;
		place->section = MP_DEBUG_RANGES;
		if (unit != unit->skeleton)
			place->offset += unit->skeleton->split_ranges_base;
	}
	if (mp_form_kind(value->form) == MP_RANGES_INDEX) {
		bool is_listed = mp_section_item(place->sections, place->section, unit->range_lists_base, value->number,
										 unit->encoding.offset_size, &place->offset);
		place->offset = is_listed ? mp_saturating_add(unit->range_lists_base, place->offset) : MP_NO_OFFSET;
	} else if (mp_form_kind(value->form) != MP_NUMBER) {
		return mp_wrong_form(entry, MP_ATTR_RANGES, "a list of ranges");
	}
	if (place->offset >= place->sections->bytes[place->section].size)
		return mp_points_outside(entry, MP_ATTR_RANGES, mp_section_name(place->sections, place->section));
	return NULL;
}

static struct mp_error *read_list(struct list_reader *reader, const struct mp_entry *entry)
{
	struct mp_dwarf_place *place = &reader->place;
	MP_TRY(find_list(entry, place));
	reader->cursor = mp_section_cursor(place->sections, place->section, place->offset);
	reader->base = entry->unit->skeleton->base_address;
	MP_TRY(place->section == MP_DEBUG_RANGES ? read_pairs(reader) : read_items(reader));
	if (!mp_cursor_ok(&reader->cursor))
		return mp_dwarf_damaged(*place, "runs past the end");
	if (reader->lacks_address)
		return mp_dwarf_damaged(*place, "has an index that points outside .debug_addr");
	// Entries may share a list, but were all to share a long one, a small file would fill the memory.
	if (reader->ranges->count >
		place->sections->bytes[place->section].size + entry->unit->file->sections.bytes[MP_DEBUG_INFO].size)
		return mp_dwarf_damaged(*place, "is shared by more entries than any compiler writes");
	return NULL;
}

struct mp_error *mp_entry_ranges(const struct mp_entry *entry, uint64_t code_start, uint32_t owner, mp_span_vec *ranges)
{
	struct list_reader reader = {entry->unit, .code_start = code_start, .owner = owner, .ranges = ranges};
	if (!mp_entry_has(entry, MP_ATTR_LOW_PC) || !mp_entry_has(entry, MP_ATTR_HIGH_PC))
		return mp_entry_has(entry, MP_ATTR_RANGES) ? read_list(&reader, entry) : NULL;

	uint64_t start = 0, end = 0;
	MP_TRY(mp_entry_address(entry, MP_ATTR_LOW_PC, &start));
	// The end is an address or, since DWARF 4, a length.
	if (mp_form_kind(entry->values[MP_ATTR_HIGH_PC].form) == MP_NUMBER)
		return add_offsets(&reader, start, 0, entry->values[MP_ATTR_HIGH_PC].number);
	MP_TRY(mp_entry_address(entry, MP_ATTR_HIGH_PC, &end));
	return add_range(&reader, start, end);
}
