// Runs the program of a line table, and finds the row of an address.
#include "binary/dwarf/line_table.h"

struct machine {
	const struct mp_line_header *header;
	struct mp_line_rows *rows;
	struct mp_cursor cursor;
	struct mp_line_row row;
	uint64_t code_start;
	struct {
		uint16_t bytes;
		int16_t lines;
	} steps[256]; // of the special opcodes
};

static const struct mp_line_row first_row = {.file = 1, .line = 1};

static size_t first_row_of(const struct mp_line_rows *rows, size_t sequence)
{
	return sequence ? rows->sequence_ends.items[sequence - 1] : 0;
}

static struct mp_error *check_cursor(const struct machine *machine, const struct mp_cursor *cursor)
{
	return mp_cursor_ok(cursor) ? NULL : mp_dwarf_damaged(machine->header->place, "runs past its end");
}

static inline struct mp_error *emit_row(struct machine *machine)
{
	MP_TRY(MP_PUSH(&machine->rows->list, machine->row));
	machine->row.discriminator = 0;
	return NULL;
}

static struct mp_error *end_sequence(struct machine *machine)
{
	struct mp_line_rows *rows = machine->rows;
	size_t first = first_row_of(rows, rows->sequence_ends.count);
	struct mp_span span = {.end = machine->row.address, .owner = (uint32_t)rows->sequence_ends.count};
	span.start = first < rows->list.count ? rows->list.items[first].address : span.end;
	machine->row = first_row;
	if (span.start < machine->code_start || span.start >= span.end) {
		rows->list.count = first;
		return NULL;
	}
	if (rows->list.count >= UINT32_MAX)
		return mp_dwarf_damaged(machine->header->place, "has more rows than any compiler writes");
	MP_TRY(MP_PUSH(&rows->sequence_ends, (uint32_t)rows->list.count));
	return MP_PUSH(&rows->sequences, span);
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
		return check_cursor(machine, &operation);
	default:
		return NULL;
	}
}

static struct mp_error *run_standard(struct machine *machine, unsigned opcode)
{
	const struct mp_line_header *header = machine->header;
	struct mp_cursor *cursor = &machine->cursor;
	switch (opcode) {
	case DW_LNS_extended_op:
		return run_extended(machine);
	case DW_LNS_copy:
		return emit_row(machine);
	case DW_LNS_advance_pc:
		machine->row.address += mp_take_uleb128(cursor) * header->instruction_size;
		break;
	case DW_LNS_const_add_pc:
		machine->row.address += machine->steps[255].bytes;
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
		for (unsigned operands = header->operand_counts[opcode - 1]; operands; operands--)
			mp_take_uleb128(cursor);
	}
	return NULL;
}

static struct mp_error *run_special(struct machine *machine, unsigned opcode)
{
	machine->row.address += machine->steps[opcode].bytes;
	machine->row.line += (uint32_t)machine->steps[opcode].lines;
	return emit_row(machine);
}

static void tabulate_steps(struct machine *machine)
{
	const struct mp_line_header *header = machine->header;
	for (unsigned opcode = header->opcode_base; opcode < MP_COUNT(machine->steps); opcode++) {
		int step = (int)opcode - header->opcode_base;
		machine->steps[opcode].bytes = (uint16_t)(step / header->line_range * header->instruction_size);
		machine->steps[opcode].lines = (int16_t)(header->line_base + step % header->line_range);
	}
}

struct mp_error *mp_read_line_rows(const struct mp_line_header *header, uint64_t code_start, struct mp_line_rows *rows)
{
	struct machine machine = {header, rows, header->program, first_row, code_start};
	rows->list.count = rows->sequences.count = rows->sequence_ends.count = 0;
	tabulate_steps(&machine);
	while (mp_cursor_left(&machine.cursor)) {
		unsigned opcode = mp_take_u8(&machine.cursor);
		MP_TRY(opcode >= header->opcode_base ? run_special(&machine, opcode) : run_standard(&machine, opcode));
	}
	MP_TRY(check_cursor(&machine, &machine.cursor));
	// Functions that the linker folded or discarded keep a sequence each. LLVM reads the first that ends.
	return mp_flatten_spans(&rows->sequences, MP_SHORTEST_WINS);
}

const struct mp_line_row *mp_line_row_at(const struct mp_line_rows *rows, uint64_t address, uint64_t *end)
{
	uint32_t sequence = mp_span_owner(&rows->sequences, address, end);
	if (sequence == MP_NO_ID)
		return NULL;
	const struct mp_line_row *list = rows->list.items;
	size_t low = first_row_of(rows, sequence), high = rows->sequence_ends.items[sequence];
	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;
		if (list[middle].address <= address)
			low = middle;
		else
			high = middle;
	}
	if (high < rows->sequence_ends.items[sequence])
		*end = MP_MIN(*end, list[high].address);
	return &list[low];
}

void mp_line_rows_deinit(struct mp_line_rows *rows)
{
	MP_VEC_FREE(&rows->list);
	MP_VEC_FREE(&rows->sequences);
	MP_VEC_FREE(&rows->sequence_ends);
}
