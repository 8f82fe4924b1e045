// Address ranges, and the corners of line tables that compilers seldom write.
#include "base/buffer.h"
#include "binary/dwarf/line_table.h"
#include "support.h"

#define BYTES(literal) ((struct mp_str){(literal), sizeof(literal) - 1})

#define SET_ADDRESS(byte) "\0\x09\x02" byte "\0\0\0\0\0\0\0"
#define END_SEQUENCE "\0\x01\x01"
#define COPY "\x01"
#define ADVANCE "\x02"
#define ADD_LINES "\x03"

enum { CODE_START = 0x10, LINE_RANGE_AT = 14, SPACE = 40 };

// A version 4 table whose instructions have 4 bytes, with one opcode more than the standard, of two operands.
static void put_table(struct mp_buffer *out, struct mp_str program)
{
	struct mp_str header = BYTES("\x04\x01\x01\xfb\x0e\x0e"
								 "\0\x01\x01\x01\x01\0\0\0\x01\0\0\x01\x02"
								 "lib\0\0"
								 "main.c\0\0\0\0"
								 "list.h\0\x01\0\0"
								 "/usr/io.h\0\x01\0\0\0");
	mp_put_u32(out, (uint32_t)(6 + header.size + program.size));
	mp_put_integer(out, 4, 2);
	mp_put_u32(out, (uint32_t)header.size);
	mp_put_str(out, header);
	mp_put_str(out, program);
}

struct table {
	mp_line_file_vec files;
	struct mp_line_rows rows;
};

static void table_deinit(struct table *table)
{
	MP_VEC_FREE(&table->files);
	mp_line_rows_deinit(&table->rows);
}

static struct mp_error *decode(struct table *table, struct mp_str bytes)
{
	struct mp_dwarf_sections sections = {"app", {[MP_DEBUG_LINE] = bytes}};
	struct mp_line_header header;
	MP_TRY(mp_read_line_header(&header, &sections, 0));
	MP_TRY(mp_read_line_files(&header, &table->files));
	return mp_read_line_rows(&header, CODE_START, &table->rows);
}

static struct mp_line_row row_at(const struct table *table, uint64_t address)
{
	uint64_t end = UINT64_MAX;
	const struct mp_line_row *row = mp_line_row_at(&table->rows, address, &end);
	return row ? *row : (struct mp_line_row){0};
}

TEST(files_count_from_one_before_version_5)
{
	MP_AUTO(mp_buffer) bytes = {0};
	MP_AUTO(table) table = {0};
	put_table(&bytes, BYTES(""));
	assert_ok(decode(&table, mp_buffer_str(&bytes)));
	assert_int_equal(table.files.count, 4);
	assert_true(mp_str_is(table.files.items[1].name, "main.c"));
	assert_true(mp_str_is(table.files.items[1].directory, ""));
	assert_true(mp_str_is(table.files.items[2].directory, "lib"));
	assert_true(mp_str_is(table.files.items[3].directory, ""));
}

TEST(rare_opcodes_are_obeyed_or_skipped)
{
	MP_AUTO(mp_buffer) bytes = {0};
	MP_AUTO(table) table = {0};
	put_table(&bytes, BYTES(SET_ADDRESS("\x20") "\0\x06\x04\xff\xff\xff\xff\x0f" COPY // all bits of a discriminator
												"\x0d\x81\x01\x02"                    // the extra opcode
												"\0\x03\x80\x01\x01"                  // a vendor's extended one
												"\x09\x06\0" ADD_LINES "\x09" COPY    // 6 bytes on, unscaled
							ADD_LINES "\x7f" COPY                                     // the same address again
							ADVANCE "\x02" END_SEQUENCE));
	assert_ok(decode(&table, mp_buffer_str(&bytes)));
	assert_int_equal(row_at(&table, 0x25).line, 1);
	assert_int_equal(row_at(&table, 0x25).discriminator, UINT32_MAX);
	assert_int_equal(row_at(&table, 0x26).discriminator, 0);
	assert_int_equal(row_at(&table, 0x26).line, 9);
	assert_int_equal(row_at(&table, 0x2d).line, 9);
	assert_int_equal(row_at(&table, 0x2e).line, 0);
}

TEST(discarded_sequences_are_dropped_and_the_first_folded_one_wins)
{
#define SEQUENCE(address, lines) SET_ADDRESS(address) ADD_LINES lines COPY ADVANCE "\x10" END_SEQUENCE
	MP_AUTO(mp_buffer) bytes = {0};
	MP_AUTO(table) table = {0};
	put_table(&bytes, BYTES(SEQUENCE("\0", "\x01") SEQUENCE("\x20", "\x02") SEQUENCE("\x20", "\x03")));
	assert_ok(decode(&table, mp_buffer_str(&bytes)));
	assert_int_equal(row_at(&table, 0x18).line, 0);
	assert_int_equal(row_at(&table, 0x20).line, 3);
}

TEST(damage_is_named)
{
	MP_AUTO(mp_buffer) bytes = {0};
	MP_AUTO(table) table = {0};
	put_table(&bytes, BYTES(ADVANCE));
	assert_fails(decode(&table, mp_buffer_str(&bytes)),
				 "app: the table at offset 0x0 of .debug_line runs past its end");
	for (size_t size = 0; size < bytes.size; size++)
		assert_fails(decode(&table, (struct mp_str){bytes.data, size}), "runs past its end");
	bytes.data[LINE_RANGE_AT] = 0;
	assert_fails(decode(&table, mp_buffer_str(&bytes)), "impossible header");
	bytes.data[4] = 6;
	assert_fails(decode(&table, mp_buffer_str(&bytes)), "version 6");
}

// The spans are in the order of their owners.
static uint32_t plain_owner(const mp_span_vec *spans, uint64_t address, enum mp_span_tie tie)
{
	const struct mp_span *best = NULL;
	MP_EACH(span, spans) {
		if (address < span->start || address >= span->end)
			continue;
		if (!best || span->start > best->start || (span->start == best->start && tie == MP_HIGHEST_OWNER_WINS))
			best = span;
	}
	return best ? best->owner : MP_NO_ID;
}

TEST(flattened_spans_agree_with_a_plain_search)
{
	struct chance chance = {1};
	for (unsigned round = 0; round < 400; round++) {
		enum mp_span_tie tie = round % 2 ? MP_HIGHEST_OWNER_WINS : MP_LOWEST_OWNER_WINS;
		MP_AUTO_FREE mp_span_vec spans = {0};
		MP_AUTO_FREE mp_span_vec flat = {0};
		for (uint32_t owner = 0; owner < round % 13; owner++) {
			uint64_t start = any_below(&chance, SPACE / 2);
			assert_ok(MP_PUSH(&spans, (struct mp_span){start, start + 1 + any_below(&chance, SPACE / 2), owner}));
		}
		assert_ok(MP_APPEND(&flat, spans.items, spans.count));
		assert_ok(mp_flatten_spans(&flat, tie));
		for (uint64_t address = 0; address < SPACE; address++) {
			uint64_t end = SPACE;
			uint32_t owner = mp_span_owner(&flat, address, &end);
			assert_true(end > address);
			for (uint64_t later = address; later < end; later++)
				assert_int_equal(owner, plain_owner(&spans, later, tie));
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(files_count_from_one_before_version_5),
		cmocka_unit_test(rare_opcodes_are_obeyed_or_skipped),
		cmocka_unit_test(discarded_sequences_are_dropped_and_the_first_folded_one_wins),
		cmocka_unit_test(damage_is_named),
		cmocka_unit_test(flattened_spans_agree_with_a_plain_search),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
