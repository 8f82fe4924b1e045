#include "base/table.h"

#include "base/escape.h"

#include <errno.h>

enum { COLUMN_GAP = 2 };

void mp_put_styled(struct mp_buffer *out, bool has_color, enum mp_style style, struct mp_str text)
{
	static const int codes[] = {[MP_BOLD] = 1,    [MP_DIM] = 2,      [MP_RED] = 31, [MP_GREEN] = 32,
								[MP_YELLOW] = 33, [MP_MAGENTA] = 35, [MP_CYAN] = 36};
	bool is_styled = has_color && style != MP_PLAIN && text.size;
	if (is_styled)
		mp_printf(out, "\033[%dm", codes[style]);
	mp_put_printable(out, text);
	if (is_styled)
		mp_put_text(out, "\033[0m");
}

static struct mp_buffer *add_span(struct mp_table *table, enum mp_style style, bool starts_cell)
{
	struct mp_error *error = MP_PUSH(&table->spans, (struct mp_table_span){table->text.size, style, starts_cell});
	if (error)
		table->text.failure = ENOMEM;
	mp_error_destroy(error);
	return &table->text;
}

struct mp_buffer *mp_table_cell(struct mp_table *table, enum mp_style style)
{
	return add_span(table, style, true);
}

struct mp_buffer *mp_table_span(struct mp_table *table, enum mp_style style)
{
	return add_span(table, style, false);
}

void mp_table_text(struct mp_table *table, enum mp_style style, const char *text)
{
	mp_put_text(mp_table_cell(table, style), text);
}

void mp_table_headings(struct mp_table *table, const char *headings)
{
	for (struct mp_str rest = mp_str(headings); rest.size;)
		mp_put_str(mp_table_cell(table, MP_BOLD), mp_str_split(&rest, '|'));
}

void mp_table_skip(struct mp_table *table, size_t count)
{
	for (size_t i = 0; i < count; i++)
		mp_table_cell(table, MP_PLAIN);
}

static size_t start_of(const struct mp_table *table, size_t span)
{
	return span < table->spans.count ? table->spans.items[span].start : table->text.size;
}

struct mp_str mp_take_table_cell(const struct mp_table *table, size_t *span)
{
	size_t start = start_of(table, (*span)++);
	while (*span < table->spans.count && !table->spans.items[*span].starts_cell)
		++*span;
	return (struct mp_str){start < table->text.size ? table->text.data + start : "", start_of(table, *span) - start};
}

// Puts the cell that starts at span `first`, and returns the span after it.
static size_t put_cell(struct mp_buffer *out, const struct mp_table *table, size_t first, bool has_color)
{
	size_t next = first;
	do {
		const struct mp_table_span *span = &table->spans.items[next++];
		size_t end = start_of(table, next);
		if (end > span->start)
			mp_put_styled(out, has_color, span->style,
						  (struct mp_str){table->text.data + span->start, end - span->start});
	} while (next < table->spans.count && !table->spans.items[next].starts_cell);
	return next;
}

// Counts characters, and leaves in `first` the span after the cell.
static size_t measure_cell(struct mp_buffer *scratch, const struct mp_table *table, size_t *first)
{
	scratch->size = 0;
	*first = put_cell(scratch, table, *first, false);
	size_t width = 0;
	for (size_t i = 0; i < scratch->size; i++)
		width += (scratch->data[i] & 0xc0) != 0x80;
	return width;
}

struct mp_error *mp_put_table(struct mp_buffer *out, const struct mp_table *table)
{
	MP_TRY(mp_buffer_error(&table->text));
	MP_AUTO(mp_buffer) scratch = {0};
	size_t columns = strlen(table->alignments), widths[MP_MAX_COLUMNS] = {0};
	for (size_t span = 0, cell = 0; span < table->spans.count; cell++) {
		size_t width = measure_cell(&scratch, table, &span);
		widths[cell % columns] = MP_MAX(widths[cell % columns], width);
	}

	size_t owed = 0; // padding, which is put only once text follows it
	for (size_t span = 0, cell = 0; span < table->spans.count; cell++) {
		size_t column = cell % columns, first = span;
		size_t width = measure_cell(&scratch, table, &span);
		size_t padding = widths[column] - width;
		bool is_right = table->alignments[column] == 'r';
		owed += is_right ? padding : 0;
		if (width) {
			mp_put_repeated(out, ' ', owed);
			put_cell(out, table, first, table->has_color);
			owed = 0;
		}
		owed += COLUMN_GAP + (is_right ? 0 : padding);
		if (column + 1 == columns || span == table->spans.count) {
			mp_put_char(out, '\n');
			owed = 0;
		}
	}
	return mp_buffer_error(&scratch);
}

void mp_table_deinit(struct mp_table *table)
{
	mp_buffer_deinit(&table->text);
	MP_VEC_FREE(&table->spans);
}
