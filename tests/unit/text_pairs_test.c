// The diff of two versions of a function, on made-up texts.
#include "match/text_pairs.h"
#include "tests/unit/support.h"

// Each word is an item, and "/" ends a line. A word is its hash, and for a place its column and its discriminator.
static void fill(struct mp_text *text, const char *words, bool is_source)
{
	int32_t line = 0;
	text->is_source = is_source;
	for (struct mp_str rest = mp_str(words); rest.size;) {
		struct mp_str word = mp_str_split(&rest, ' ');
		uint32_t number = (uint32_t)text->items.count;
		line += word.data[0] == '/';
		if (word.data[0] == '/')
			continue;
		struct mp_item item = {(uint8_t)word.data[0], .line = line};
		if (!is_source) {
			item = (struct mp_item){item.hash, 0, line, (uint8_t)word.data[1], 0, number, 1};
			assert_ok(MP_PUSH(&text->spots, (struct mp_spot){number, word.size > 2 ? (uint8_t)word.data[2] : 0}));
		}
		assert_ok(MP_PUSH(&text->items, item));
	}
}

// `partners` has a digit for each old item, or a dash for none.
static void check(bool is_source, const char *old, const char *new, const char *partners, bool are_related)
{
	MP_AUTO(mp_text_pairs) pairs = {0};
	char found[16] = "";
	fill(&pairs.old, old, is_source);
	fill(&pairs.new, new, is_source);
	assert_ok(mp_pair_texts(&pairs));
	for (size_t i = 0; i < pairs.partners.count; i++)
		found[i] = pairs.partners.items[i] == MP_NO_ID ? '-' : (char)('0' + pairs.partners.items[i]);
	assert_string_equal(found, partners);
	assert_int_equal(mp_are_related(&pairs), are_related);
}

TEST(tokens_pair_in_whole_lines_and_one_for_one)
{
	check(true, "x / a b / y", "p q / a b c / a b / r s", "-56-", false);
	check(true, "a b c d e x f", "a b c d e y f", "0123456", true);
	check(true, "a b c d e x f", "a b c d e y z f", "01234-7", true);
	check(true, "a x b c", "a y b c", "0123", true);
}

TEST(places_pair_by_column_shape_and_discriminator)
{
	check(false, "x7 / a3 / y7", "p8 q9 / a5 / a3 / r8 s9", "-3-", false);
	check(false, "x7 / a3 b4 / y7", "p8 q9 / a1 b2 c6 / a1 b2 / r8 s9", "-56-", true);
	check(false, "x7 / a31 / y7", "p8 q9 / a30 / a31 / r8 s9", "-3-", false);
	check(false, "a1 b2 c3", "x4 / y5 / z6", "012", true);
}

TEST(a_long_text_pairs_across_a_large_insertion)
{
	enum { COUNT = 30000, ADDED = 10000 };
	MP_AUTO(mp_text_pairs) pairs = {{.is_source = true}, {.is_source = true}};
	// No line is the only one of its kind, and neither end is as it was.
	struct chance chance = {1};
	for (uint32_t i = 0; i < ADDED + COUNT; i++) {
		struct mp_item item = {any_below(&chance, 50), .line = (int32_t)i};
		if (i >= ADDED)
			assert_ok(MP_PUSH(&pairs.old.items, item));
		item.hash += i == ADDED + COUNT - 1;
		assert_ok(MP_PUSH(&pairs.new.items, item));
	}
	assert_ok(mp_pair_texts(&pairs));
	for (uint32_t i = COUNT / 100; i < COUNT; i++)
		assert_int_equal(pairs.partners.items[i], ADDED + i);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(tokens_pair_in_whole_lines_and_one_for_one),
		cmocka_unit_test(places_pair_by_column_shape_and_discriminator),
		cmocka_unit_test(a_long_text_pairs_across_a_large_insertion),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
