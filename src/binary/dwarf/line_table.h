// One unit's table in .debug_line, DWARF 2 to 5. It is decoded here because libdw keeps 24 bits of a discriminator,
// and pseudo-probes use all 32.
#ifndef MP_BINARY_DWARF_LINE_TABLE_H
#define MP_BINARY_DWARF_LINE_TABLE_H

#include "base/cursor.h"
#include "binary/ranges.h"

struct mp_line_sections {
	const char *path; // for messages
	struct mp_str line, line_str, str;
};

struct mp_line_file {
	struct mp_str directory; // empty for that of the compilation
	struct mp_str name;
};

struct mp_line_row {
	uint64_t address;
	uint32_t file, line, column, discriminator;
};

struct mp_line_table {
	MP_VEC(struct mp_line_file) files; // by the number that rows and entries use
	MP_VEC(struct mp_line_row) rows;
	mp_span_vec sequences;
	mp_u32_vec sequence_ends; // in `rows`, by the owner of a sequence

	uint64_t offset;
	struct mp_cursor program;
	const uint8_t *operand_counts; // of the standard opcodes, from 1
	uint8_t instruction_size, line_range, opcode_base;
	int8_t line_base;
};

/** Reads the header, which has the files. The table points into the sections. */
MP_MUST_USE struct mp_error *mp_line_table_open(struct mp_line_table *table, const struct mp_line_sections *sections,
												uint64_t offset);
/** Reads the rows. Sequences that start below `code_start` are of functions that the linker discarded. */
MP_MUST_USE struct mp_error *mp_line_table_decode(struct mp_line_table *table, uint64_t code_start);
/** The row in force at `address`, or NULL. Lowers `*end` to where that answer stops holding. */
const struct mp_line_row *mp_line_table_find(const struct mp_line_table *table, uint64_t address, uint64_t *end);
/** Frees what decoding made, and keeps the files. */
void mp_line_table_drop_rows(struct mp_line_table *table);
void mp_line_table_deinit(struct mp_line_table *table);

#endif
