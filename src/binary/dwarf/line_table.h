// One unit's table in .debug_line: a header, a list of files, and a program that yields rows.
#ifndef MP_BINARY_DWARF_LINE_TABLE_H
#define MP_BINARY_DWARF_LINE_TABLE_H

#include "binary/dwarf/forms.h"
#include "binary/dwarf/sections.h"
#include "binary/ranges.h"

/** It points into the sections. */
struct mp_line_header {
	struct mp_dwarf_place place;
	struct mp_encoding encoding;
	struct mp_cursor lists, program;
	const uint8_t *operand_counts; // of the standard opcodes, from 1
	uint8_t instruction_size, line_range, opcode_base;
	int8_t line_base;
};

MP_MUST_USE struct mp_error *mp_read_line_header(struct mp_line_header *header,
												 const struct mp_dwarf_sections *sections, uint64_t offset);

struct mp_line_file {
	struct mp_str directory; // empty for that of the compilation
	struct mp_str name;
};

typedef MP_VEC(struct mp_line_file) mp_line_file_vec;

/** Fills `files` by the number that rows and entries use. */
MP_MUST_USE struct mp_error *mp_read_line_files(const struct mp_line_header *header, mp_line_file_vec *files);

struct mp_line_row {
	uint64_t address;
	uint32_t file, line, column, discriminator;
};

struct mp_line_rows {
	MP_VEC(struct mp_line_row) list;
	mp_span_vec sequences;
	mp_u32_vec sequence_ends; // in `list`, by the owner of a sequence
};

/** Replaces the rows. Sequences that start below `code_start` are of functions that the linker discarded. */
MP_MUST_USE struct mp_error *mp_read_line_rows(const struct mp_line_header *header, uint64_t code_start,
											   struct mp_line_rows *rows);
/** The row in force at `address`, or NULL. Lowers `*end` to where that answer stops holding. */
const struct mp_line_row *mp_line_row_at(const struct mp_line_rows *rows, uint64_t address, uint64_t *end);
void mp_line_rows_deinit(struct mp_line_rows *rows);

#endif
