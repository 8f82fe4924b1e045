#include "binary/dwarf/units.h"

#include "base/parallel.h"
#include "binary/dwarf/values.h"

enum { ABBREVIATION_BYTES_PER_THREAD = 256 << 10 };

static struct mp_dwarf_place place_of(const struct mp_unit *unit)
{
	return (struct mp_dwarf_place){&unit->file->sections, MP_DEBUG_INFO, "unit", unit->start};
}

static struct mp_error *take_header(struct mp_unit *unit, struct mp_cursor *header)
{
	struct mp_encoding *encoding = &unit->encoding;
	unsigned version = mp_take_u16(header);
	if (mp_cursor_ok(header) && (version < 2 || version > 5))
		return mp_dwarf_unknown(place_of(unit), "has version %u, and mpconv reads 2 to 5", version);
	encoding->version = (uint8_t)version;
	unit->type = version == 5 ? mp_take_u8(header) : DW_UT_compile;
	if (version == 5)
		encoding->address_size = mp_take_u8(header);
	unit->abbreviations_offset = mp_take(header, encoding->offset_size);
	if (version < 5)
		encoding->address_size = mp_take_u8(header);
	if (unit->type == DW_UT_skeleton || unit->type == DW_UT_split_compile)
		unit->dwo_id = mp_take_u64(header);
	unit->root = mp_cursor_offset(header);

	if (!mp_cursor_ok(header))
		return mp_dwarf_damaged(place_of(unit), "runs past its end");
	if (unit->type < DW_UT_compile || unit->type > DW_UT_split_type)
		return mp_dwarf_unknown(place_of(unit), "is of the unknown kind %u", unit->type);
	if (encoding->address_size != 4 && encoding->address_size != 8)
		return mp_dwarf_damaged(place_of(unit), "has addresses of %u bytes", encoding->address_size);
	return NULL;
}

static struct mp_error *read_headers(struct mp_dwarf_file *file)
{
	struct mp_cursor section = mp_section_cursor(&file->sections, MP_DEBUG_INFO, 0);
	while (mp_cursor_left(&section)) {
		struct mp_unit unit = {file, .start = mp_cursor_offset(&section)};
		struct mp_cursor header = mp_take_part(&section, mp_take_initial_length(&section, &unit.encoding.offset_size));
		unit.end = mp_cursor_offset(&section);
		// A linker may pad the section with zeros.
		if (mp_cursor_ok(&header) && !mp_cursor_left(&header))
			continue;
		MP_TRY(take_header(&unit, &header));
		if (unit.type != DW_UT_type && unit.type != DW_UT_split_type && unit.root < unit.end)
			MP_TRY(MP_PUSH(&file->units, unit));
	}
	return NULL;
}

static int compare_tables(const void *first, const void *second)
{
	const struct mp_abbreviations *a = first, *b = second;
	return a->offset != b->offset ? MP_ORDER(a->offset, b->offset)
								  : memcmp(&a->encoding, &b->encoding, sizeof(a->encoding));
}

static struct mp_abbreviations table_wanted_by(const struct mp_unit *unit)
{
	return (struct mp_abbreviations){unit->abbreviations_offset, MP_NO_OFFSET, unit->encoding};
}

// Thousands of units may share a table, so each is listed once.
static struct mp_error *list_tables(struct mp_dwarf_file *file)
{
	MP_EACH(unit, &file->units)
		MP_TRY(MP_PUSH(&file->tables, table_wanted_by(unit)));
	MP_SORT(&file->tables, compare_tables);
	struct mp_abbreviations *tables = file->tables.items;
	size_t kept = 0;
	MP_EACH(table, &file->tables)
		if (!kept || compare_tables(table, &tables[kept - 1]) != 0)
			tables[kept++] = *table;
	file->tables.count = kept;
	for (size_t i = kept; i-- > 1;)
		tables[i - 1].limit = tables[i].offset > tables[i - 1].offset ? tables[i].offset : tables[i].limit;

	MP_EACH(unit, &file->units) {
		struct mp_abbreviations wanted = table_wanted_by(unit);
		unit->abbreviations = &tables[MP_COUNT_LEADING(table, &file->tables, compare_tables(table, &wanted) < 0)];
	}
	return NULL;
}

static struct mp_error *read_table(void *context, size_t item, MP_UNUSED unsigned worker)
{
	struct mp_dwarf_file *file = context;
	return mp_abbreviations_read(&file->tables.items[item], &file->sections);
}

// A split unit names no bases: its lists of offsets begin right after their headers.
static void imply_bases(struct mp_unit *unit)
{
	bool is_wide = unit->encoding.offset_size == 8;
	if (unit->encoding.version == 5) {
		unit->strings_base = is_wide ? 16 : 8;
		unit->range_lists_base = is_wide ? 20 : 12;
	}
}

static struct mp_error *read_root(struct mp_unit *unit)
{
	struct mp_entry root;
	unit->skeleton = unit;
	unit->line_table = MP_NO_OFFSET;
	MP_TRY(mp_read_entry(unit, unit->root, &root));
	if (!(root.traits & MP_IS_ROOT))
		return mp_dwarf_damaged(place_of(unit), "does not begin with the entry of a unit");
	MP_TRY(mp_entry_number(&root, MP_ATTR_DWO_ID, &unit->dwo_id));
	if (unit->file->sections.is_split) {
		imply_bases(unit);
		return NULL;
	}
	unit->is_skeleton = mp_entry_has(&root, MP_ATTR_DWO_NAME);
	MP_TRY(mp_entry_number(&root, MP_ATTR_ADDRESSES_BASE, &unit->addresses_base));
	MP_TRY(mp_entry_number(&root, MP_ATTR_STRINGS_BASE, &unit->strings_base));
	MP_TRY(mp_entry_number(&root, MP_ATTR_RANGE_LISTS_BASE, &unit->range_lists_base));
	MP_TRY(mp_entry_number(&root, MP_ATTR_SPLIT_RANGES_BASE, &unit->split_ranges_base));
	MP_TRY(mp_entry_number(&root, MP_ATTR_LINE_TABLE, &unit->line_table));
	MP_TRY(mp_entry_address(&root, MP_ATTR_LOW_PC, &unit->base_address));
	MP_TRY(mp_entry_text(&root, MP_ATTR_DWO_NAME, &unit->dwo_name));
	return mp_entry_text(&root, MP_ATTR_DIRECTORY, &unit->directory);
}

struct mp_error *mp_read_units(struct mp_dwarf_file *file, unsigned threads)
{
	size_t shares = file->sections.bytes[MP_DEBUG_ABBREV].size / ABBREVIATION_BYTES_PER_THREAD;
	MP_TRY(read_headers(file));
	MP_TRY(list_tables(file));
	MP_TRY(mp_parallel_for(file->tables.count, mp_thread_count(threads, shares), read_table, file));
	MP_EACH(unit, &file->units)
		MP_TRY(read_root(unit));
	return NULL;
}

void mp_dwarf_file_deinit(struct mp_dwarf_file *file)
{
	MP_EACH(table, &file->tables)
		mp_abbreviations_deinit(table);
	MP_VEC_FREE(&file->tables);
	MP_VEC_FREE(&file->units);
}

const struct mp_unit *mp_unit_at(const struct mp_dwarf_file *file, uint64_t offset)
{
	size_t at = MP_COUNT_LEADING(unit, &file->units, unit->end <= offset);
	return at < file->units.count && file->units.items[at].root <= offset ? &file->units.items[at] : NULL;
}
