#include "binary/dwarf/line_table.h"

#include <dwarf.h>
#include <inttypes.h>

struct header_reader {
	struct mp_line_table *table;
	const struct mp_line_sections *sections;
	struct mp_cursor cursor;
	size_t offset_size;
	MP_VEC(struct mp_str) directories;
};

// A file or a directory of a version 5 header.
struct entry {
	struct mp_str path;
	uint64_t directory;
};

static void header_reader_deinit(struct header_reader *reader)
{
	MP_VEC_FREE(&reader->directories);
}

static struct mp_error *damaged(const struct mp_line_table *table, const char *cause)
{
	return mp_fail(MP_FILE(table->program.path),
				   "the table at byte %" PRIu64 " of .debug_line %s; the binary is damaged, so copy or link it again",
				   table->offset, cause);
}

static struct mp_error *check_cursor(const struct mp_line_table *table, const struct mp_cursor *cursor)
{
	return mp_cursor_ok(cursor) ? NULL : damaged(table, "runs past its end");
}

static struct mp_error *add_file(struct header_reader *reader, struct mp_str name, uint64_t directory)
{
	struct mp_line_file file = {.name = name};
	if (directory && directory < reader->directories.count && !mp_str_starts(name, "/"))
		file.directory = reader->directories.items[directory];
	return MP_PUSH(&reader->table->files, file);
}

// Before version 5 both lists count from 1, and end with an empty name.
static struct mp_error *read_old_lists(struct header_reader *reader)
{
	struct mp_cursor *cursor = &reader->cursor;
	MP_TRY(MP_RESIZE(&reader->directories, 1));
	for (struct mp_str name; (name = mp_take_c_string(cursor)).size;)
		MP_TRY(MP_PUSH(&reader->directories, name));

	MP_TRY(MP_RESIZE(&reader->table->files, 1));
	for (struct mp_str name; (name = mp_take_c_string(cursor)).size;) {
		uint64_t directory = mp_take_uleb128(cursor);
		mp_take_uleb128(cursor); // the time of modification
		mp_take_uleb128(cursor); // the size
		MP_TRY(add_file(reader, name, directory));
	}
	return NULL;
}

static struct mp_error *take_string_in(struct header_reader *reader, struct mp_str section, struct mp_str *text)
{
	struct mp_cursor strings = mp_cursor_over(section.data, section.size, NULL);
	mp_cursor_seek(&strings, mp_take(&reader->cursor, reader->offset_size), "a name");
	*text = mp_take_c_string(&strings);
	return mp_cursor_ok(&strings) ? NULL : damaged(reader->table, "has a file name outside the strings");
}

static struct mp_error *take_value(struct header_reader *reader, uint64_t form, struct mp_str *text, uint64_t *number)
{
	struct mp_cursor *cursor = &reader->cursor;
	switch (form) {
	case DW_FORM_line_strp:
		return take_string_in(reader, reader->sections->line_str, text);
	case DW_FORM_strp:
		return take_string_in(reader, reader->sections->str, text);
	case DW_FORM_string:
		*text = mp_take_c_string(cursor);
		return NULL;
	case DW_FORM_udata:
		*number = mp_take_uleb128(cursor);
		return NULL;
	case DW_FORM_data1:
		*number = mp_take_u8(cursor);
		return NULL;
	case DW_FORM_data2:
		*number = mp_take_u16(cursor);
		return NULL;
	case DW_FORM_data4:
		*number = mp_take_u32(cursor);
		return NULL;
	case DW_FORM_data8:
		*number = mp_take_u64(cursor);
		return NULL;
	case DW_FORM_data16:
		mp_take_bytes(cursor, 16);
		return NULL;
	case DW_FORM_block:
		mp_take_bytes(cursor, mp_take_uleb128(cursor));
		return NULL;
	default:
		return damaged(reader->table, "describes its files in an unknown form");
	}
}

// `format` is at the list of what an entry holds: a count, then pairs of a meaning and a form.
static struct mp_error *take_entry(struct header_reader *reader, struct mp_cursor format, struct entry *entry)
{
	for (unsigned fields = mp_take_u8(&format); fields; fields--) {
		uint64_t meaning = mp_take_uleb128(&format), number = 0;
		struct mp_str text = {0};
		MP_TRY(take_value(reader, mp_take_uleb128(&format), &text, &number));
		if (meaning == DW_LNCT_path)
			entry->path = text;
		else if (meaning == DW_LNCT_directory_index)
			entry->directory = number;
	}
	return check_cursor(reader->table, &reader->cursor);
}

static struct mp_error *read_described_list(struct header_reader *reader, bool is_of_files)
{
	struct mp_cursor *cursor = &reader->cursor;
	struct mp_cursor format = *cursor;
	for (unsigned numbers = 2U * mp_take_u8(cursor); numbers; numbers--)
		mp_take_uleb128(cursor);
	for (size_t left = mp_check_count(cursor, mp_take_uleb128(cursor), 1, "names"); left; left--) {
		struct entry entry = {0};
		MP_TRY(take_entry(reader, format, &entry));
		if (is_of_files)
			MP_TRY(add_file(reader, entry.path, entry.directory));
		else
			MP_TRY(MP_PUSH(&reader->directories, entry.path));
	}
	return NULL;
}

static struct mp_error *read_parameters(struct mp_line_table *table, struct mp_cursor *header, unsigned version)
{
	table->instruction_size = mp_take_u8(header);
	if (version >= 4)
		mp_take_u8(header); // operations per instruction, for VLIW machines
	mp_take_u8(header);     // whether rows start out as statements
	table->line_base = (int8_t)mp_take_u8(header);
	table->line_range = mp_take_u8(header);
	table->opcode_base = mp_take_u8(header);
	MP_TRY(check_cursor(table, header));
	if (!table->line_range || !table->opcode_base)
		return damaged(table, "has an impossible header");
	table->operand_counts = mp_take_bytes(header, table->opcode_base - 1U);
	return NULL;
}

struct mp_error *mp_line_table_open(struct mp_line_table *table, const struct mp_line_sections *sections,
									uint64_t offset)
{
	MP_AUTO(header_reader) reader = {table, sections, .offset_size = 4};
	struct mp_cursor section = mp_cursor_over(sections->line.data, sections->line.size, sections->path);
	mp_cursor_seek(&section, offset, "a line table");
	uint64_t size = mp_take_u32(&section);
	if (size == UINT32_MAX) {
		reader.offset_size = 8;
		size = mp_take_u64(&section);
	}
	*table = (struct mp_line_table){.offset = offset, .program = mp_take_part(&section, size)};

	unsigned version = mp_take_u16(&table->program);
	MP_TRY(check_cursor(table, &table->program));
	if (version < 2 || version > 5)
		return mp_fail(
			MP_FILE(sections->path),
			"a line table has version %u, and mpconv reads 2 to 5; if the binary is sound, build with -gdwarf-5",
			version);
	if (version == 5)
		mp_take_bytes(&table->program, 2); // the sizes of an address and a segment selector
	reader.cursor = mp_take_part(&table->program, mp_take(&table->program, reader.offset_size));
	MP_TRY(read_parameters(table, &reader.cursor, version));
	if (version == 5) {
		MP_TRY(read_described_list(&reader, false));
		MP_TRY(read_described_list(&reader, true));
	} else {
		MP_TRY(read_old_lists(&reader));
	}
	return check_cursor(table, &reader.cursor);
}

struct machine {
	struct mp_line_table *table;
	struct mp_cursor cursor;
	struct mp_line_row row;
	uint64_t code_start;
};

static const struct mp_line_row first_row = {.file = 1, .line = 1};

static size_t first_row_of(const struct mp_line_table *table, size_t sequence)
{
	return sequence ? table->sequence_ends.items[sequence - 1] : 0;
}

static struct mp_error *emit_row(struct machine *machine)
{
	MP_TRY(MP_PUSH(&machine->table->rows, machine->row));
	machine->row.discriminator = 0;
	return NULL;
}

static struct mp_error *end_sequence(struct machine *machine)
{
	struct mp_line_table *table = machine->table;
	size_t first = first_row_of(table, table->sequence_ends.count);
	struct mp_span span = {.end = machine->row.address, .owner = (uint32_t)table->sequence_ends.count};
	span.start = first < table->rows.count ? table->rows.items[first].address : span.end;
	machine->row = first_row;
	if (span.start < machine->code_start || span.start >= span.end) {
		table->rows.count = first;
		return NULL;
	}
	if (table->rows.count >= UINT32_MAX)
		return damaged(table, "has more rows than any compiler writes");
	MP_TRY(MP_PUSH(&table->sequence_ends, (uint32_t)table->rows.count));
	return MP_PUSH(&table->sequences, span);
}

static struct mp_error *run_extended(struct machine *machine)
{
	struct mp_cursor operation = mp_take_part(&machine->cursor, mp_take_uleb128(&machine->cursor));
	switch (mp_take_u8(&operation)) {
	case DW_LNE_end_sequence:
		return end_sequence(machine);
	case DW_LNE_set_address:
		machine->row.address = mp_take(&operation, MP_MIN(mp_cursor_left(&operation), 8));
		return NULL;
	case DW_LNE_set_discriminator:
		machine->row.discriminator = (uint32_t)mp_take_uleb128(&operation);
		return check_cursor(machine->table, &operation);
	default:
		return NULL;
	}
}

static void advance(struct machine *machine, uint64_t instructions)
{
	machine->row.address += instructions * machine->table->instruction_size;
}

static struct mp_error *run_standard(struct machine *machine, unsigned opcode)
{
	const struct mp_line_table *table = machine->table;
	struct mp_cursor *cursor = &machine->cursor;
	switch (opcode) {
	case 0:
		return run_extended(machine);
	case DW_LNS_copy:
		return emit_row(machine);
	case DW_LNS_advance_pc:
		advance(machine, mp_take_uleb128(cursor));
		break;
	case DW_LNS_const_add_pc:
		advance(machine, (255U - table->opcode_base) / table->line_range);
		break;
	case DW_LNS_fixed_advance_pc:
		machine->row.address += mp_take_u16(cursor);
		break;
	case DW_LNS_advance_line:
		machine->row.line += (uint32_t)mp_take_sleb128(cursor);
		break;
	case DW_LNS_set_file:
		machine->row.file = (uint32_t)mp_take_uleb128(cursor);
		break;
	case DW_LNS_set_column:
		machine->row.column = (uint32_t)mp_take_uleb128(cursor);
		break;
	default:
		for (unsigned operands = table->operand_counts[opcode - 1]; operands; operands--)
			mp_take_uleb128(cursor);
	}
	return NULL;
}

static struct mp_error *run_special(struct machine *machine, unsigned opcode)
{
	const struct mp_line_table *table = machine->table;
	unsigned steps = opcode - table->opcode_base;
	advance(machine, steps / table->line_range);
	machine->row.line += (uint32_t)table->line_base + steps % table->line_range;
	return emit_row(machine);
}

struct mp_error *mp_line_table_decode(struct mp_line_table *table, uint64_t code_start)
{
	struct machine machine = {table, table->program, first_row, code_start};
	mp_line_table_drop_rows(table);
	while (mp_cursor_left(&machine.cursor)) {
		unsigned opcode = mp_take_u8(&machine.cursor);
		MP_TRY(opcode >= table->opcode_base ? run_special(&machine, opcode) : run_standard(&machine, opcode));
	}
	MP_TRY(check_cursor(table, &machine.cursor));
	// Functions that the linker folded or discarded keep a sequence each. LLVM reads the first that ends.
	return mp_flatten_spans(&table->sequences, MP_SHORTEST_WINS);
}

const struct mp_line_row *mp_line_table_find(const struct mp_line_table *table, uint64_t address, uint64_t *end)
{
	uint32_t sequence = mp_span_owner(&table->sequences, address, end);
	if (sequence == MP_NO_ID)
		return NULL;
	const struct mp_line_row *rows = table->rows.items;
	size_t low = first_row_of(table, sequence), high = table->sequence_ends.items[sequence];
	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;
		if (rows[middle].address <= address)
			low = middle;
		else
			high = middle;
	}
	if (high < table->sequence_ends.items[sequence])
		*end = MP_MIN(*end, rows[high].address);
	return &rows[low];
}

void mp_line_table_drop_rows(struct mp_line_table *table)
{
	MP_VEC_FREE(&table->rows);
	MP_VEC_FREE(&table->sequences);
	MP_VEC_FREE(&table->sequence_ends);
}

void mp_line_table_deinit(struct mp_line_table *table)
{
	mp_line_table_drop_rows(table);
	MP_VEC_FREE(&table->files);
}
