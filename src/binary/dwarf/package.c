#include "binary/dwarf/package.h"

#include "binary/dwarf/constants.h"

// A hash table from ids to rows, and two tables with a row for each unit and a column for each section.
struct package_index {
	struct mp_dwarf_place place;
	uint32_t version, columns, rows, slots;
	const uint8_t *ids, *row_numbers, *column_sections, *offsets, *sizes;
};

static struct mp_error *read_index(struct package_index *index, const struct mp_dwarf_sections *package)
{
	struct mp_cursor cursor = mp_section_cursor(package, MP_DEBUG_CU_INDEX, 0);
	index->place = (struct mp_dwarf_place){package, MP_DEBUG_CU_INDEX, "index"};
	index->version = mp_take_u32(&cursor);
	index->columns = mp_take_u32(&cursor);
	index->rows = mp_take_u32(&cursor);
	index->slots = mp_take_u32(&cursor);
	if (mp_cursor_ok(&cursor) && index->version != 2 && index->version != 5)
		return mp_dwarf_unknown(index->place, "has version %u, and mpconv reads 2 and 5", index->version);
	uint64_t table_size = mp_saturating_multiply(4 * (uint64_t)index->columns, index->rows);
	index->ids = mp_take_bytes(&cursor, 8 * (uint64_t)index->slots);
	index->row_numbers = mp_take_bytes(&cursor, 4 * (uint64_t)index->slots);
	index->column_sections = mp_take_bytes(&cursor, 4 * (uint64_t)index->columns);
	index->offsets = mp_take_bytes(&cursor, table_size);
	index->sizes = mp_take_bytes(&cursor, table_size);
	return mp_cursor_ok(&cursor) ? NULL : mp_dwarf_damaged(index->place, "runs past its end");
}

// Rows count from 1, and 0 means none.
static uint32_t row_of(const struct package_index *index, uint64_t id)
{
	uint64_t mask = index->slots - 1, slot = id & mask, step = (id >> 32 & mask) | 1;
	for (uint32_t tries = 0; tries < index->slots; tries++, slot = (slot + step) & mask) {
		uint32_t row = mp_load_u32(index->row_numbers + 4 * slot);
		if (!row || mp_load_u64(index->ids + 8 * slot) == id)
			return row;
	}
	return 0;
}

static enum mp_dwarf_section section_in(const struct package_index *index, uint64_t column)
{
	switch (mp_load_u32(index->column_sections + 4 * column)) {
	case DW_SECT_INFO:
		return MP_DEBUG_INFO;
	case DW_SECT_ABBREV:
		return MP_DEBUG_ABBREV;
	case DW_SECT_STR_OFFSETS:
		return MP_DEBUG_STR_OFFSETS;
	case DW_SECT_RNGLISTS:
		return index->version == 5 ? MP_DEBUG_RNGLISTS : MP_DWARF_SECTIONS;
	default:
		return MP_DWARF_SECTIONS;
	}
}

struct mp_error *mp_find_in_package(const struct mp_dwarf_sections *package, uint64_t dwo_id,
									struct mp_dwarf_sections *share)
{
	struct package_index index;
	share->path = NULL;
	MP_TRY(read_index(&index, package));
	uint32_t row = row_of(&index, dwo_id);
	if (!row)
		return NULL;
	if (row > index.rows)
		return mp_dwarf_damaged(index.place, "points at row %u of %u", row, index.rows);

	*share = (struct mp_dwarf_sections){package->path, .is_split = true};
	share->bytes[MP_DEBUG_STR] = package->bytes[MP_DEBUG_STR];
	for (uint64_t column = 0; column < index.columns; column++) {
		enum mp_dwarf_section section = section_in(&index, column);
		uint64_t cell = 4 * ((uint64_t)(row - 1) * index.columns + column);
		uint64_t offset = mp_load_u32(index.offsets + cell), size = mp_load_u32(index.sizes + cell);
		if (section == MP_DWARF_SECTIONS)
			continue;
		if (offset + size > package->bytes[section].size)
			return mp_dwarf_damaged(index.place, "points outside %s in row %u", mp_section_name(package, section), row);
		share->bytes[section] = (struct mp_str){package->bytes[section].data + offset, size};
		share->starts[section] = offset;
	}
	return NULL;
}
