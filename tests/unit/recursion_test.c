// Recursion compression and the depth cut.
#include "profgen/recursion.h"
#include "tests/unit/support.h"

enum { LONGEST = 40 };

static void check(const char *input, int64_t max_width, int64_t max_depth, const char *expected)
{
	uint32_t frames[LONGEST];
	char result[LONGEST + 1] = {0};
	for (size_t i = 0; input[i]; i++)
		frames[i] = (unsigned char)input[i];
	size_t depth = mp_shorten_context(frames, strlen(input), max_width, max_depth);
	for (size_t i = 0; i < depth; i++)
		result[i] = (char)frames[i];
	assert_string_equal(result, expected);
}

TEST(narrow_repeats_go_first_and_are_not_tried_again)
{
	check("aaabb", -1, -1, "ab");
	check("aaabb", 0, -1, "aaabb");
	check("abbab", -1, -1, "ab");
	check("abbab", 1, -1, "abab");
	check("abcabcd", 2, -1, "abcabcd");
	check("ababcbabc", -1, -1, "abcbabc");
}

TEST(the_cut_follows_compression_and_keeps_the_innermost)
{
	check("xabbbb", -1, 2, "ab");
	check("xabbbb", 0, 2, "bb");
	check("abc", -1, 0, "");
}

static void compress_by_definition(char *text)
{
	for (size_t width = 1; width <= strlen(text) / 2; width++) {
		for (char *at = text; strlen(at) >= 2 * width;) {
			if (memcmp(at, at + width, width) == 0)
				memmove(at, at + width, strlen(at + width) + 1);
			else
				at++;
		}
	}
}

TEST(the_linear_method_equals_the_definition)
{
	struct chance chance = {1};
	for (int trial = 0; trial < 30000; trial++) {
		char input[LONGEST + 1] = {0}, expected[LONGEST + 1];
		for (size_t i = any_below(&chance, LONGEST); i-- > 0;)
			input[i] = (char)('a' + any_below(&chance, 3));
		memcpy(expected, input, sizeof(input));
		compress_by_definition(expected);
		check(input, -1, -1, expected);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(narrow_repeats_go_first_and_are_not_tried_again),
		cmocka_unit_test(the_cut_follows_compression_and_keeps_the_innermost),
		cmocka_unit_test(the_linear_method_equals_the_definition),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
