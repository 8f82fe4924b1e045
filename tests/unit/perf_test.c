// The fast paths of the perf readers against their simple twins, and the tree of mappings against an array.
#include "formats/perf/script.h"
#include "tests/unit/support.h"

static void put_number(struct mp_buffer *text, struct chance *chance)
{
	static const char digits[] = "0123456789abcdefABCDEF";
	size_t size = any_below(chance, 30) ? 1 + any_below(chance, 16) : any_below(chance, 40);
	while (size--)
		mp_put_char(text, digits[any_below(chance, sizeof(digits) - 1)]);
}

static void put_branches(struct mp_buffer *text, struct chance *chance)
{
	static const char *const endings[] = {"", "/P/-/-/0", "/M/-/-/17/ ",
										  "/P/-/-/3/IND_CALL/NON_SPEC_CORRECT_PATH/and/more"};
	for (size_t count = any_below(chance, 8); count > 0; count--) {
		mp_put_text(text, " 0x");
		put_number(text, chance);
		mp_put_text(text, "/0x");
		put_number(text, chance);
		mp_put_text(text, endings[any_below(chance, MP_COUNT(endings))]);
	}
}

static void put_frames(struct mp_buffer *text, struct chance *chance)
{
	for (size_t count = any_below(chance, 8); count > 0; count--) {
		mp_put_char(text, '\t');
		mp_put_repeated(text, ' ', any_below(chance, 20));
		put_number(text, chance);
		mp_put_char(text, '\n');
	}
}

// Half of the texts get one byte changed, often to a neighbour of a digit.
static const char *finish_text(struct mp_buffer *text, struct chance *chance)
{
	static const char near_misses[] = "/:@G`gx \t\r\n\x10\xb0";
	if (text->size && any_below(chance, 2)) {
		char other = any_below(chance, 2) ? near_misses[any_below(chance, sizeof(near_misses))] : (char)any_u64(chance);
		text->data[any_below(chance, text->size)] = other;
	}
	mp_put_char(text, '\n');
	mp_put_repeated(text, 0, MP_SCAN_PADDING);
	return text->data;
}

TEST(a_known_line_gives_its_branches)
{
	char line[256] = " 0xffffffff8100aBcd/0x1/P/-/-/0  0x0/0x555555555ab0 rest\n";
	const struct mp_scanner *scanners[] = {&mp_portable_scanner, mp_fastest_scanner()};
	for (size_t i = 0; i < MP_COUNT(scanners); i++) {
		struct mp_branch branches[3], expected[] = {{0xffffffff8100abcd, 1}, {0, 0x555555555ab0}};
		const char *at = line;
		assert_int_equal(scanners[i]->branches(&at, branches, 3), 2);
		assert_memory_equal(branches, expected, sizeof(expected));
		assert_string_equal(at, "rest\n");
	}
}

TEST(the_scanners_agree_on_branches)
{
	struct chance chance = {1};
	for (int trial = 0; trial < 50000; trial++) {
		MP_AUTO(mp_buffer) text = {0};
		put_branches(&text, &chance);
		const char *slow_at = finish_text(&text, &chance), *fast_at = slow_at;
		struct mp_branch slow[6], fast[6];
		size_t count = mp_portable_scanner.branches(&slow_at, slow, MP_COUNT(slow));
		assert_int_equal(mp_fastest_scanner()->branches(&fast_at, fast, MP_COUNT(fast)), count);
		assert_ptr_equal(fast_at, slow_at);
		assert_memory_equal(fast, slow, count * sizeof(*slow));
	}
}

TEST(the_scanners_agree_on_frames)
{
	struct chance chance = {2};
	for (int trial = 0; trial < 50000; trial++) {
		MP_AUTO(mp_buffer) text = {0};
		put_frames(&text, &chance);
		const char *slow_at = finish_text(&text, &chance), *fast_at = slow_at;
		uint64_t slow[6], fast[6];
		size_t count = mp_portable_scanner.frames(&slow_at, slow, MP_COUNT(slow));
		assert_int_equal(mp_fastest_scanner()->frames(&fast_at, fast, MP_COUNT(fast)), count);
		assert_ptr_equal(fast_at, slow_at);
		assert_memory_equal(fast, slow, count * sizeof(*slow));
	}
}

TEST(the_scanners_count_the_lines_before_a_bracket)
{
	struct chance chance = {3};
	const struct mp_scanner *scanners[] = {&mp_portable_scanner, mp_fastest_scanner()};
	for (int trial = 0; trial < 5000; trial++) {
		char text[400];
		size_t size = any_below(&chance, sizeof(text)), bracket = any_below(&chance, sizeof(text)), lines = 0;
		for (size_t i = 0; i < sizeof(text); i++) {
			text[i] = "\nab["[i == bracket ? 3 : any_below(&chance, 3 + (i > bracket))];
			lines += text[i] == '\n' && i < MP_MIN(size, bracket);
		}
		const char *at = text;
		assert_int_equal(scanners[trial % 2]->lines_before_bracket(&at, text + size), lines);
		assert_ptr_equal(at, text + MP_MIN(size, bracket));
	}
}

struct digest {
	uint64_t visits, samples, sum;
};

static struct mp_error *digest_sample(void *context, const struct mp_perf_sample *sample)
{
	struct digest *digest = context;
	uint64_t hash = sample->address;
	for (size_t i = 0; i < sample->depth; i++)
		hash = mp_hash_pair(hash, sample->frames[i]);
	for (size_t i = 0; i < sample->branch_count; i++)
		hash = mp_hash_pair(mp_hash_pair(hash, sample->branches[i].from), sample->branches[i].to);
	digest->visits++;
	digest->samples += sample->count;
	digest->sum += hash * sample->count;
	return NULL;
}

static struct digest parse(const struct mp_batch *batch, bool has_stacks, bool counts_repeats, uint64_t *unreadable)
{
	struct digest digest = {0};
	MP_AUTO_FREE struct mp_script_parser *parser = NULL;
	assert_ok(MP_ALLOCATE(&parser, 1));
	*parser = (struct mp_script_parser){"text", has_stacks, mp_fastest_scanner(), digest_sample, &digest};
	if (counts_repeats)
		assert_ok(mp_repeats_init(&parser->repeats));
	assert_ok(mp_script_parse(parser, batch));
	assert_ok(mp_script_visit_repeats(parser));
	mp_repeats_deinit(&parser->repeats);
	*unreadable = parser->unreadable.count;
	return digest;
}

TEST(counting_repeats_equals_parsing_them)
{
	static const char *const oddities[] = {"7\n", "0\n", "\n", "junk\n", "\t12 main (/bin/app)\n", " 44\n"};
	enum { DISTINCT = 25000 }; // more than can be kept at once
	MP_AUTO(mp_buffer) text = {0};
	struct chance chance = {3};
	for (uint64_t i = 0; i < 6 * (uint64_t)DISTINCT; i++) {
		struct chance same = {i / 6 + any_below(&chance, 3)};
		if (!any_below(&chance, 20))
			mp_put_text(&text, oddities[any_below(&chance, MP_COUNT(oddities))]);
		mp_printf(&text, "\t%x\n 0x%x/0x1/P", any_below(&same, 99), any_below(&same, 999999));
		mp_put_text(&text, any_below(&same, 50) ? "\n" : " bad\n");
	}
	MP_AUTO(mp_batch) batch = {0};
	assert_ok(MP_PUSH(&batch.spans, (struct mp_text_span){0, text.size}));
	mp_put_str(&batch.text, mp_buffer_str(&text));
	mp_put_repeated(&batch.text, 0, MP_SCAN_PADDING);

	for (int has_stacks = 0; has_stacks < 2; has_stacks++) {
		uint64_t slow_faults, fast_faults;
		struct digest slow = parse(&batch, has_stacks, false, &slow_faults);
		struct digest fast = parse(&batch, has_stacks, true, &fast_faults);
		assert_int_equal(fast.samples, slow.samples);
		assert_int_equal(fast.sum, slow.sum);
		assert_int_equal(fast_faults, slow_faults);
		assert_true(!has_stacks || fast.visits < slow.visits * 3 / 4);
	}
}

enum { ADDRESSES = 200, VERSIONS = 400 };

static void check_tree(const struct mp_mapping_tree *tree, const uint32_t *files)
{
	for (uint64_t address = 0; address < ADDRESSES; address++) {
		uint64_t start = 0, end = ADDRESSES;
		const struct mp_perf_mapping *mapping = mp_mappings_find_extent(tree, address, &start, &end);
		assert_ptr_equal(mapping, mp_mappings_find(tree, address));
		assert_int_equal(mapping ? mapping->file : 0, files[address]);
		assert_in_range(address, start, end - 1);
		assert_int_equal(files[start], files[address]);
		assert_int_equal(files[end - 1], files[address]);
	}
}

TEST(a_frozen_tree_of_mappings_never_changes)
{
	static uint32_t files[VERSIONS][ADDRESSES];
	struct mp_mapping_tree *trees[VERSIONS] = {NULL};
	MP_AUTO(mp_mapping_pool) pool = {0};
	struct chance chance = {4};
	uint32_t file = 0;
	for (size_t version = 1; version < VERSIONS; version++) {
		size_t parent = version - 1 - any_below(&chance, MP_MIN(version, 3));
		trees[version] = trees[parent];
		memcpy(files[version], files[parent], sizeof(files[0]));
		for (size_t changes = any_below(&chance, 4); changes > 0; changes--) {
			struct mp_perf_mapping mapping = {.start = any_below(&chance, ADDRESSES - 30), .file = ++file};
			mapping.end = mapping.start + any_below(&chance, 30);
			assert_ok(mp_mappings_add(&pool, &trees[version], mapping));
			for (uint64_t address = mapping.start; address < mapping.end; address++)
				files[version][address] = file;
		}
		mp_mappings_freeze(&pool);
	}
	for (size_t version = 0; version < VERSIONS; version++)
		check_tree(trees[version], files[version]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_known_line_gives_its_branches),
		cmocka_unit_test(the_scanners_agree_on_branches),
		cmocka_unit_test(the_scanners_agree_on_frames),
		cmocka_unit_test(the_scanners_count_the_lines_before_a_bracket),
		cmocka_unit_test(counting_repeats_equals_parsing_them),
		cmocka_unit_test(a_frozen_tree_of_mappings_never_changes),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
