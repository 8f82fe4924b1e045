// The header of a line table, with its directories and files.
#include "binary/dwarf/line_table.h"

#include <inttypes.h>

static struct mp_error *check_cursor(const struct mp_line_header *header, const struct mp_cursor *cursor)
{
	return mp_cursor_ok(cursor) ? NULL : mp_dwarf_damaged(header->place, "runs past its end");
}

static struct mp_error *take_parameters(struct mp_line_header *header, struct mp_cursor *cursor)
{
	header->instruction_size = mp_take_u8(cursor);
	if (header->encoding.version >= 4)
		mp_take_u8(cursor); // operations per instruction, for VLIW machines
	mp_take_u8(cursor);     // whether rows start out as statements
	header->line_base = (int8_t)mp_take_u8(cursor);
	header->line_range = mp_take_u8(cursor);
	header->opcode_base = mp_take_u8(cursor);
	MP_TRY(check_cursor(header, cursor));
	if (!header->line_range || !header->opcode_base)
		return mp_dwarf_damaged(header->place, "has an impossible header");
	header->operand_counts = mp_take_bytes(cursor, header->opcode_base - 1U);
	return check_cursor(header, cursor);
}

struct mp_error *mp_read_line_header(struct mp_line_header *header, const struct mp_dwarf_sections *sections,
									 uint64_t offset)
{
	struct mp_cursor section = mp_section_cursor(sections, MP_DEBUG_LINE, offset), *rest = &header->program;
	*header = (struct mp_line_header){{sections, MP_DEBUG_LINE, "table", offset}, {.address_size = 8}};
	*rest = mp_take_part(&section, mp_take_initial_length(&section, &header->encoding.offset_size));
	unsigned version = mp_take_u16(rest);
	MP_TRY(check_cursor(header, rest));
	if (version < 2 || version > 5)
		return mp_dwarf_unknown(header->place, "has version %u, and mpconv reads 2 to 5", version);
	header->encoding.version = (uint8_t)version;
	if (version == 5)
		mp_take_bytes(rest, 2); // the sizes of an address and a segment selector
	header->lists = mp_take_part(rest, mp_take(rest, header->encoding.offset_size));
	return take_parameters(header, &header->lists);
}

struct list_reader {
	const struct mp_line_header *header;
	struct mp_cursor cursor;
	mp_line_file_vec *files;
	MP_VEC(struct mp_str) directories;
};

// A file or a directory of a version 5 header.
struct item {
	struct mp_str path;
	uint64_t directory;
};

static void list_reader_deinit(struct list_reader *reader)
{
	MP_VEC_FREE(&reader->directories);
}

static struct mp_error *add_file(struct list_reader *reader, struct mp_str name, uint64_t directory)
{
	struct mp_line_file file = {.name = name};
	if (directory && directory < reader->directories.count && !mp_str_starts(name, "/"))
		file.directory = reader->directories.items[directory];
	return MP_PUSH(reader->files, file);
}

// Before version 5 both lists count from 1, and end with an empty name.
static struct mp_error *read_old_lists(struct list_reader *reader)
{
	struct mp_cursor *cursor = &reader->cursor;
	MP_TRY(MP_RESIZE(&reader->directories, 1));
	for (struct mp_str name; (name = mp_take_c_string(cursor)).size;)
		MP_TRY(MP_PUSH(&reader->directories, name));

	MP_TRY(MP_RESIZE(reader->files, 1));
	for (struct mp_str name; (name = mp_take_c_string(cursor)).size;) {
		uint64_t directory = mp_take_uleb128(cursor);
		mp_take_uleb128(cursor); // the time of modification
		mp_take_uleb128(cursor); // the size
		MP_TRY(add_file(reader, name, directory));
	}
	return NULL;
}

static struct mp_error *find_path(const struct mp_line_header *header, struct mp_value value, struct mp_str *path)
{
	enum mp_value_kind kind = mp_form_kind(value.form);
	enum mp_dwarf_section section = kind == MP_TEXT_OF_LINES ? MP_DEBUG_LINE_STR
									: kind == MP_TEXT_OFFSET ? MP_DEBUG_STR
															 : MP_DEBUG_LINE;
	if (section == MP_DEBUG_LINE && kind != MP_TEXT_IN_PLACE)
		return mp_dwarf_unknown(header->place, "gives a path in the form 0x%x (%s), which mpconv does not read as one",
								value.form, mp_form_name(value.form));
	if (mp_section_text(header->place.sections, section, value.number, path))
		return NULL;
	return mp_dwarf_damaged(header->place, "has the value 0x%" PRIx64 " of the form %s, which points outside %s",
							value.number, mp_form_name(value.form), mp_section_name(header->place.sections, section));
}

// `format` is at the list of what an item holds: a count, then pairs of a meaning and a form.
static struct mp_error *take_item(struct list_reader *reader, struct mp_cursor format, struct item *item)
{
	const struct mp_line_header *header = reader->header;
	for (unsigned fields = mp_take_u8(&format); fields; fields--) {
		uint64_t meaning = mp_take_uleb128(&format);
		struct mp_value value = {.form = mp_take_form(&format)};
		if (!mp_take_value(&reader->cursor, mp_form_layout(value.form, header->encoding), header->encoding, &value))
			return mp_dwarf_unknown(header->place, "has a value of the unknown form 0x%x", value.form);
		MP_TRY(check_cursor(header, &reader->cursor));
		if (meaning == DW_LNCT_path)
			MP_TRY(find_path(header, value, &item->path));
		else if (meaning == DW_LNCT_directory_index)
			item->directory = value.number;
	}
	return NULL;
}

static struct mp_error *read_described_list(struct list_reader *reader, bool is_of_files)
{
	struct mp_cursor *cursor = &reader->cursor;
	struct mp_cursor format = *cursor;
	for (unsigned numbers = 2U * mp_take_u8(cursor); numbers; numbers--)
		mp_take_uleb128(cursor);
	for (size_t left = mp_check_count(cursor, mp_take_uleb128(cursor), 1, "names"); left; left--) {
		struct item item = {0};
		MP_TRY(take_item(reader, format, &item));
		if (is_of_files)
			MP_TRY(add_file(reader, item.path, item.directory));
		else
			MP_TRY(MP_PUSH(&reader->directories, item.path));
	}
	return NULL;
}

struct mp_error *mp_read_line_files(const struct mp_line_header *header, mp_line_file_vec *files)
{
	MP_AUTO(list_reader) reader = {header, header->lists, files};
	files->count = 0;
	if (header->encoding.version == 5) {
		MP_TRY(read_described_list(&reader, false));
		MP_TRY(read_described_list(&reader, true));
	} else {
		MP_TRY(read_old_lists(&reader));
	}
	return check_cursor(header, &reader.cursor);
}
