#include "base/arena.h"
#include "base/compress.h"
#include "base/cursor.h"
#include "base/escape.h"
#include "base/hash.h"
#include "base/input.h"
#include "base/json.h"
#include "base/parallel.h"
#include "base/sorted.h"
#include "base/strings.h"
#include "tests/unit/support.h"

#include <stdio.h>

TEST(keys_are_numbered_in_order_of_arrival)
{
	MP_AUTO(mp_keys) keys = {0};
	for (uint64_t pass = 0; pass < 2; pass++) {
		for (uint64_t i = 0; i < 10000; i++) {
			uint32_t id;
			assert_ok(mp_keys_add(&keys, i << 50, &id));
			assert_int_equal(id, i);
		}
	}
	assert_int_equal(mp_keys_find(&keys, 1), MP_NO_ID);
	mp_keys_clear(&keys);
	assert_int_equal(mp_keys_find(&keys, 0), MP_NO_ID);
}

TEST(interned_strings_never_move)
{
	MP_AUTO(mp_strings) strings = {0};
	mp_string_id first, id;
	assert_ok(mp_strings_add(&strings, mp_str("first"), &first));
	const char *where = mp_strings_get(&strings, first).data;
	for (int i = 0; i < 5000; i++) {
		char text[16];
		snprintf(text, sizeof(text), "%d", i);
		assert_ok(mp_strings_add(&strings, mp_str(text), &id));
		assert_int_equal(id, i + 2);
	}
	assert_ptr_equal(mp_strings_get(&strings, mp_strings_find(&strings, mp_str("first"))).data, where);
	assert_string_equal(where, "first");
}

TEST(what_an_arena_hands_out_outlives_its_adoption)
{
	enum { BLOCKS = 3000 }; // which take the arena past its small blocks
	static uint64_t *blocks[BLOCKS + 1];
	MP_AUTO(mp_arena) arena = {0};
	MP_AUTO(mp_arena) other = {0};
	for (size_t size = 1; size <= BLOCKS; size++) {
		assert_ok(MP_ARENA_TAKE(size % 3 ? &arena : &other, &blocks[size], size));
		for (size_t i = 0; i < size; i++)
			blocks[size][i] = size;
		if (size % 1000 == 0) {
			mp_arena_adopt(&arena, &other);
			mp_arena_deinit(&other);
		}
	}
	for (size_t size = 1; size <= BLOCKS; size++)
		assert_true(blocks[size][0] == size && blocks[size][size - 1] == size);
}

TEST(a_sorted_list_counts_as_a_search_from_its_start_does)
{
	struct chance chance = {1};
	for (int trial = 0; trial < 1000; trial++) {
		MP_AUTO(mp_sorted) sorted = {0};
		for (size_t count = any_below(&chance, 200); count > 0; count--)
			assert_ok(
				MP_PUSH(&sorted.list, any_below(&chance, 50) ? 1000 + any_below(&chance, 300) : any_u64(&chance)));
		MP_SORT(&sorted.list, mp_compare_u64);
		assert_ok(mp_sorted_prepare(&sorted));
		const uint64_t asked[] = {0, UINT64_MAX, any_u64(&chance), 990 + any_below(&chance, 320), 1150};
		for (size_t i = 0; i < MP_COUNT(asked); i++) {
			size_t below = 0;
			MP_EACH(number, &sorted.list)
				below += *number < asked[i];
			assert_int_equal(mp_sorted_count_below(&sorted, asked[i]), below);
		}
	}
}

TEST(an_error_keeps_its_appendix_when_it_is_given_a_place)
{
	struct mp_error *error = mp_error_append(mp_fail(MP_NOWHERE, "cause"), "details");
	error = mp_error_locate(error, MP_LINE("f", 3));
	assert_string_equal(error->appendix, "details");
	assert_fails(error, "f:3: cause");
}

TEST(a_cursor_keeps_its_first_fault)
{
	struct mp_cursor cursor = mp_cursor_over("\x84\x03\0\0\0\0\0\0abcd", 12, "f");
	assert_int_equal(mp_take_count(&cursor, 8, "stacks"), 0);
	assert_int_equal(mp_take_u32(&cursor), 0);
	assert_fails(mp_cursor_error(&cursor), "f: byte 8: 900 stacks are declared, but only 4 bytes remain");
}

TEST(a_cursor_reads_leb128_and_strings)
{
	struct mp_cursor cursor = mp_cursor_over("\xe5\x8e\x26\xc0\xbb\x78hi\0no", 11, "f");
	assert_int_equal(mp_take_uleb128(&cursor), 624485);
	assert_int_equal(mp_take_sleb128(&cursor), -123456);
	assert_true(mp_str_is(mp_take_c_string(&cursor), "hi"));
	assert_int_equal(mp_take_c_string(&cursor).size, 0);
	assert_false(mp_cursor_ok(&cursor));
}

TEST(digests_match_known_values)
{
	assert_int_equal(mp_md5_64("main", 4), 0xdb956436e78dd5fa);
	assert_int_equal(mp_blake3_64(NULL, 0), 0xa6a1f9f5b94913af);
	assert_int_equal(mp_hash_bytes(NULL, 0), 0x2d06800538d394c2);

	uint8_t two_chunks[200 * 8];
	for (size_t i = 0; i < 200; i++)
		mp_store(two_chunks + 8 * i, 0xcb6483d76ecadad9, 8);
	assert_int_equal(mp_blake3_64(two_chunks, sizeof(two_chunks)), 0xb0c391b039e7d116);
}

static void assert_escapes(void (*put)(struct mp_buffer *, struct mp_str), const char *text, const char *expected)
{
	MP_AUTO(mp_buffer) out = {0};
	put(&out, mp_str(text));
	assert_string_equal(mp_buffer_text(&out), expected);
}

TEST(users_text_stays_text)
{
	assert_escapes(mp_put_printable, "é\x1b[2J\n\xff\xc2\x9b", "é\\x1b[2J\\x0a\\xff\\xc2\\x9b");
	assert_escapes(mp_put_json_string, "v<a>\"\\</x\n\xff", "\"v<a>\\\"\\\\\\u003c/x\\u000a\\ufffd\"");
	assert_escapes(mp_put_markup, "<a b='&'>\x01", "&#60;a b=&#39;&#38;&#39;&#62;\\x01");
	assert_escapes(mp_put_shell_word, "a/b.c", "a/b.c");
	assert_escapes(mp_put_shell_word, "it's $x", "'it'\\''s $x'");
}

TEST(json_places_commas)
{
	MP_AUTO(mp_buffer) out = {0};
	struct mp_json json = {.out = &out, .indented_levels = 1};
	mp_json_begin_object(&json, NULL);
	mp_json_begin_array(&json, "list");
	mp_json_real(&json, NULL, -0.05);
	mp_json_real(&json, NULL, 1.9999999);
	mp_json_id(&json, NULL, 255);
	mp_json_end_array(&json);
	mp_json_bool(&json, "ok", true);
	mp_json_end_object(&json);
	assert_string_equal(mp_buffer_text(&out), "{\n  \"list\": [-0.05,2.0,\"0xff\"],\n  \"ok\": true\n}\n");
}

TEST(gzip_members_in_a_row_stand_for_their_contents)
{
	MP_AUTO(mp_buffer) packed = {0};
	MP_AUTO(mp_input) whole = {0};
	MP_AUTO(mp_input) cut = {0};
	assert_ok(mp_deflate(&packed, MP_GZIP, 6, mp_str("one ")));
	assert_ok(mp_deflate(&packed, MP_GZIP, 6, mp_str("two")));
	assert_ok(mp_input_open_memory(&whole, "f", mp_buffer_str(&packed)));
	assert_ok(mp_input_fill_all(&whole));
	assert_true(mp_str_is(whole.window, "one two"));

	assert_ok(mp_input_open_memory(&cut, "f", (struct mp_str){packed.data, packed.size - 1}));
	assert_fails(mp_input_fill_all(&cut), "cut short");
}

TEST(a_block_must_inflate_to_its_declared_size)
{
	MP_AUTO(mp_buffer) packed = {0};
	MP_AUTO(mp_buffer) plain = {0};
	assert_ok(mp_deflate(&packed, MP_ZLIB, 9, mp_str("abc")));
	assert_ok(mp_inflate(&plain, MP_ZLIB, mp_buffer_str(&packed), 3));
	assert_string_equal(mp_buffer_text(&plain), "abc");
	assert_fails(mp_inflate(&plain, MP_ZLIB, mp_buffer_str(&packed), 2), "declared size");
	assert_fails(mp_inflate(&plain, MP_ZLIB, mp_buffer_str(&packed), UINT64_MAX), "declared size");
}

TEST(a_log_counts_repeats_and_only_an_audit_reads_on)
{
	MP_AUTO(mp_log) log = {0};
	for (int i = 0; i < 3; i++)
		assert_ok(mp_warn(&log, MP_RULE_OCTAL_NUMBER, MP_LINE("a", i + 1), "number %d", i));
	assert_int_equal(log.findings.count, 1);
	assert_int_equal(log.findings.items[0].count, 3);
	assert_string_equal(log.findings.items[0].detail->message, "a:1: number 0");

	assert_fails(mp_tolerate(&log, MP_RULE_MALFORMED, mp_fail(MP_FILE("a"), "broken")), "a: broken");
	log.audit = true;
	assert_ok(mp_tolerate(&log, MP_RULE_MALFORMED, mp_fail(MP_FILE("a"), "broken")));
	assert_int_equal(log.findings.items[1].severity, MP_ERROR);
}

static struct mp_error *fail_from_fifty(MP_UNUSED void *context, size_t item, MP_UNUSED unsigned worker)
{
	return item >= 50 ? mp_fail(MP_NOWHERE, "item %zu.", item) : NULL;
}

TEST(a_parallel_loop_reports_its_lowest_failure)
{
	for (int i = 0; i < 20; i++)
		assert_fails(mp_parallel_for(1000, 4, fail_from_fifty, NULL), "item 50.");
}

TEST(the_nearest_word_must_be_near)
{
	struct mp_nearest close = {mp_str("outptu")}, far = {mp_str("zebra")};
	mp_nearest_offer(&close, "input");
	mp_nearest_offer(&close, "output");
	mp_nearest_offer(&far, "output");
	assert_string_equal(close.best, "output");
	assert_null(far.best);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(keys_are_numbered_in_order_of_arrival),
		cmocka_unit_test(interned_strings_never_move),
		cmocka_unit_test(what_an_arena_hands_out_outlives_its_adoption),
		cmocka_unit_test(a_sorted_list_counts_as_a_search_from_its_start_does),
		cmocka_unit_test(an_error_keeps_its_appendix_when_it_is_given_a_place),
		cmocka_unit_test(a_cursor_keeps_its_first_fault),
		cmocka_unit_test(a_cursor_reads_leb128_and_strings),
		cmocka_unit_test(digests_match_known_values),
		cmocka_unit_test(users_text_stays_text),
		cmocka_unit_test(json_places_commas),
		cmocka_unit_test(gzip_members_in_a_row_stand_for_their_contents),
		cmocka_unit_test(a_block_must_inflate_to_its_declared_size),
		cmocka_unit_test(a_log_counts_repeats_and_only_an_audit_reads_on),
		cmocka_unit_test(a_parallel_loop_reports_its_lowest_failure),
		cmocka_unit_test(the_nearest_word_must_be_near),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
