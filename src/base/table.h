// Aligned, coloured text for a terminal. Whatever goes through here is made printable.
#ifndef MP_BASE_TABLE_H
#define MP_BASE_TABLE_H

#include "base/buffer.h"
#include "base/vec.h"

enum mp_style { MP_PLAIN, MP_BOLD, MP_DIM, MP_RED, MP_GREEN, MP_YELLOW, MP_MAGENTA, MP_CYAN };

void mp_put_styled(struct mp_buffer *out, bool has_color, enum mp_style style, struct mp_str text);

enum { MP_MAX_COLUMNS = 12 };

struct mp_table_span {
	size_t start; // in the table's text
	enum mp_style style;
	bool starts_cell;
};

/** Set the first two fields, add the cells row by row, then print it. Like a buffer, it remembers a failure. */
struct mp_table {
	const char *alignments; // a letter for each column: 'l' for left, 'r' for right
	bool has_color;

	struct mp_buffer text;
	MP_VEC(struct mp_table_span) spans;
};

/** Starts the next cell, and returns the buffer for its text. */
struct mp_buffer *mp_table_cell(struct mp_table *table, enum mp_style style);
/** Goes on with the same cell in another style. */
struct mp_buffer *mp_table_span(struct mp_table *table, enum mp_style style);
/** A whole cell. */
void mp_table_text(struct mp_table *table, enum mp_style style, const char *text);
/** Cells in bold, with "|" between their texts. */
void mp_table_headings(struct mp_table *table, const char *headings);
/** Empty cells. */
void mp_table_skip(struct mp_table *table, size_t count);
/** The text of the cell that starts at `span`, which moves on to the next. It is empty past the last. */
struct mp_str mp_take_table_cell(const struct mp_table *table, size_t *span);
/** Columns are two spaces apart, and no line ends in padding. */
MP_MUST_USE struct mp_error *mp_put_table(struct mp_buffer *out, const struct mp_table *table);
void mp_table_deinit(struct mp_table *table);

#endif
