// The sample model, and damage to its files.
#include "formats/unsymbolized/unsymbolized.h"
#include "jobs/save.h"
#include "model/sample/discriminator.h"
#include "model/sample/sum.h"
#include "model/sample/summary.h"
#include "model/view/namesakes.h"
#include "tests/unit/loading.h"
#include "tests/unit/support.h"

static const char contexts_text[] = "[main:3 @ work]:60:2\n 1: 2\n 2.1: 58 leaf:30\n !CFGChecksum: 9\n !Attributes: 1\n"
									"[work]:5:1\n 1: 5\n !CFGChecksum: 9\n";
static const char nested_text[] = "main:300:1\n 1: 10\n 2.1: 200 work:150 aux:50\n 2.1: vtables _ZTV1A:3 \n"
								  " 3: inl:90\n  1: 90\n  !Attributes: 2\nwork:150:150\n 0: 150\n";

static void save(struct mp_buffer *out, const struct mp_profile *profile, enum mp_format format, bool compresses)
{
	MP_AUTO(mp_log) log = {0};
	assert_ok(
		mp_save_profile(out, profile, format, &(struct mp_save_options){.extbinary.compresses = compresses}, &log));
}

static void assert_text(const struct mp_profile *profile, const char *expected)
{
	MP_AUTO(mp_buffer) text = {0};
	save(&text, profile, MP_FORMAT_SAMPLE_TEXT, false);
	assert_string_equal(mp_buffer_text(&text), expected);
}

static bool is_odd(const struct mp_sample_entry *entry, MP_UNUSED const void *context)
{
	return entry->at.offset % 2;
}

TEST(a_table_agrees_with_an_array_however_it_is_filled)
{
	enum { OFFSETS = 3000, FUNCTIONS = 3 };
	static uint64_t expected[OFFSETS][FUNCTIONS];
	struct chance chance = {1};
	MP_AUTO(mp_sample_table) table = {0};
	for (size_t i = 0; i < 10000; i++) {
		struct mp_sample_location at = {any_below(&chance, OFFSETS)};
		uint32_t function = any_below(&chance, FUNCTIONS);
		struct mp_sample_entry *entry;
		assert_ok(mp_sample_touch(&table, at, function, &entry));
		assert_int_equal(entry->count++, expected[at.offset][function]++);
	}
	assert_true(table.has_tail);

	mp_sample_table_remove_if(&table, is_odd, NULL);
	for (uint32_t offset = 0; offset < OFFSETS; offset++) {
		for (uint32_t function = 0; function < FUNCTIONS; function++) {
			const struct mp_sample_entry *entry = mp_sample_find(&table, (struct mp_sample_location){offset}, function);
			assert_int_equal(entry ? entry->count : 0, offset % 2 ? 0 : expected[offset][function]);
		}
	}
}

TEST(tables_keep_their_entries_in_a_pool_and_out_of_it)
{
	enum { TABLES = 50, OFFSETS = 2 * MP_LARGEST_POOLED_TABLE };
	static uint64_t expected[TABLES][OFFSETS];
	struct chance chance = {2};
	struct mp_table_pool pool = {0};
	struct mp_sample_table tables[TABLES] = {0};
	for (size_t i = 0; i < 10000; i++) {
		uint32_t table = any_below(&chance, 1 + i * TABLES / 10000), offset = any_below(&chance, OFFSETS);
		struct mp_sample_entry *entry;
		assert_ok(mp_sample_touch_in(any_below(&chance, 20) ? &pool : NULL, &tables[table],
									 (struct mp_sample_location){offset}, 0, &entry));
		assert_int_equal(entry->count++, expected[table][offset]++);
	}
	assert_false(tables[0].is_pooled);
	assert_non_null(pool.arena.blocks);
	for (size_t table = 0; table < TABLES; table++)
		mp_sample_table_deinit(&tables[table]);
	mp_arena_deinit(&pool.arena);
}

TEST(thresholds_take_the_greatest_counts_up_to_the_cutoff)
{
	MP_AUTO(mp_profile) profile = {0};
	struct mp_sample_summary summary;
	assert_ok(load(&profile, mp_str(nested_text)));
	assert_ok(mp_sample_summarize(&profile.samples.roots, false, &summary));
	assert_int_equal(summary.sum, 450);
	assert_int_equal(summary.greatest_head, 150);
	assert_int_equal(mp_sample_threshold(&summary, 400000), 200);
	assert_int_equal(mp_sample_threshold(&summary, 400001), 150);
	assert_int_equal(mp_sample_threshold(&summary, MP_HOT_CUTOFF), 10);
}

TEST(a_summary_adds_up_the_contexts_of_a_function)
{
	MP_AUTO(mp_profile) profile = {0};
	struct mp_sample_summary summary;
	assert_ok(load(&profile, mp_str(contexts_text)));
	assert_ok(mp_sample_summarize(&profile.samples.roots, true, &summary));
	assert_int_equal(summary.functions, 1);
	assert_int_equal(summary.counts, 2);
	assert_int_equal(mp_sample_threshold(&summary, MP_COLD_CUTOFF), 7);
}

TEST(profiles_add_up_in_memory_and_only_with_their_kind)
{
	MP_AUTO(mp_profile) sum = {0};
	MP_AUTO(mp_profile) run = {0};
	MP_AUTO(mp_profile) contexts = {0};
	assert_ok(load(&run, mp_str("f:3:1\n 1: 2 g:2\n 2: h:1\n  1: 1\n")));
	assert_ok(load(&contexts, mp_str(contexts_text)));
	assert_ok(mp_add_sample_profile(&sum, &run, 1));
	assert_ok(mp_add_sample_profile(&sum, &run, 9));
	assert_fails(mp_check_comparable(mp_kind_of_profile(&sum), mp_kind_of_profile(&contexts)), "has calling contexts");
	assert_fails(mp_check_comparable(mp_kind_of_profile(&sum), mp_kind_of_profile(&(struct mp_profile){0})),
				 "is a heap profile");
	assert_text(&sum, "f:30:10\n 1: 20 g:20\n 2: h:10\n  1: 10\n");
}

static void cut_and_damage(const char *text, bool compresses)
{
	MP_AUTO(mp_profile) whole = {0};
	MP_AUTO(mp_profile) again = {0};
	MP_AUTO(mp_buffer) file = {0};
	assert_ok(load(&whole, mp_str(text)));
	save(&file, &whole, MP_FORMAT_SAMPLE_EXTBINARY, compresses);
	assert_ok(load(&again, mp_buffer_str(&file)));
	assert_text(&again, text);

	for (size_t at = 0; at < file.size; at++) {
		MP_AUTO(mp_profile) cut = {0};
		MP_AUTO(mp_profile) damaged = {0};
		assert_fails(load(&cut, (struct mp_str){file.data, at}), "input:");
		// There is no checksum, so damage may pass for another profile.
		file.data[at] = (char)~file.data[at];
		struct mp_error *error = load(&damaged, mp_buffer_str(&file));
		if (error)
			assert_fails(error, "input:");
		file.data[at] = (char)~file.data[at];
	}
}

TEST(every_cut_of_an_extbinary_file_is_an_error_with_a_place)
{
	cut_and_damage(nested_text, false);
	cut_and_damage(contexts_text, false);
	cut_and_damage(contexts_text, true);
}

TEST(the_version_of_extbinary_is_the_one_asked_for)
{
	enum { VERSION_BYTE = 9 };
	MP_AUTO(mp_profile) profile = {0};
	MP_AUTO(mp_buffer) usual = {0}, newer = {0};
	MP_AUTO(mp_log) log = {0};
	assert_ok(load(&profile, mp_str(contexts_text)));
	save(&usual, &profile, MP_FORMAT_SAMPLE_EXTBINARY, false);
	assert_fails(mp_extbinary_write(&newer, &profile, &(struct mp_extbinary_options){.version = 105}, &log), "105");
	assert_ok(mp_extbinary_write(&newer, &profile, &(struct mp_extbinary_options){.version = 104}, &log));
	assert_int_equal(usual.data[VERSION_BYTE]++, 103);
	assert_true(mp_str_equal(mp_buffer_str(&usual), mp_buffer_str(&newer)));
}

static void put_odd_name(struct mp_buffer *name, struct chance *chance)
{
	static const char *const pieces[] = {"a",
										 "f",
										 "1",
										 "0x",
										 "7.1",
										 ":",
										 ":1",
										 " ",
										 " ",
										 " @ ",
										 "@",
										 "[",
										 "]",
										 "#",
										 "!",
										 "\t",
										 "\r",
										 "\n",
										 "\f",
										 "-",
										 "---",
										 "{",
										 "vtables ",
										 "\xff\xfe",
										 "\xef\xbb\xbf",
										 "\xc3\xa9",
										 "\x1b",
										 "\x1f\x8b\x08",
										 "(\xb5/\xfd"};
	for (size_t left = 1 + any_below(chance, 4); left; left--)
		mp_put_text(name, pieces[any_below(chance, MP_COUNT(pieces))]);
}

// The function "Q" gets the name. extbinary holds any name, so it shows whether the text is of the same profile.
static bool reads_back(const char *text, struct mp_str name)
{
	MP_AUTO(mp_profile) profile = {0}, again = {0};
	MP_AUTO(mp_buffer) written = {0}, before = {0}, after = {0};
	MP_AUTO(mp_log) log = {0};
	assert_ok(load(&profile, mp_str(text)));
	assert_ok(mp_names_add(&profile.names, mp_guid(mp_str("Q")), &(struct mp_function){name, mp_str("module")}));
	struct mp_error *error =
		mp_save_profile(&written, &profile, MP_FORMAT_SAMPLE_TEXT, &(struct mp_save_options){0}, &log);
	if (error) {
		assert_fails(error, "cannot hold the name");
		return false;
	}
	assert_ok(load(&again, mp_buffer_str(&written)));
	save(&before, &profile, MP_FORMAT_SAMPLE_EXTBINARY, false);
	save(&after, &again, MP_FORMAT_SAMPLE_EXTBINARY, false);
	if (!mp_str_equal(mp_buffer_str(&before), mp_buffer_str(&after)))
		fail_msg("this reads back as something else: %s", mp_buffer_text(&written));
	return true;
}

TEST(a_name_reads_back_from_text_or_is_refused)
{
	static const char *const texts[] = {"Q:9:1\n 1: 9\n",
										"X:9:1\nQ:1:1\n",
										"X:9:1\n 1: Q:9\n  1: 9\n",
										"X:9:1\n 1: 9 Y:3 Q:2 Z:1\n",
										"X:9:1\n 1: 9 Q:2\n",
										"X:9:1\n 1: vtables Q:2\n",
										"[Q]:9:1\n",
										"[Q:1 @ X]:9:1\n",
										"[X:1 @ Q:1 @ Y]:9:1\n",
										"[X:1 @ Q]:9:1\n"};
	enum { NAMES = 3000 };
	struct chance chance = {13};
	for (size_t i = 0; i < MP_COUNT(texts); i++) {
		size_t written = 0;
		for (size_t left = NAMES; left; left--) {
			MP_AUTO(mp_buffer) name = {0};
			put_odd_name(&name, &chance);
			written += reads_back(texts[i], mp_buffer_str(&name));
		}
		assert_in_range(written, NAMES / 5, NAMES - 1);
		assert_true(reads_back(texts[i], mp_str("-[Book take:from:]")));
	}
}

TEST(address_counters_refuse_a_name_that_would_not_read_back)
{
	static const char *const names[] = {"0xab", "a @ b", "a:1", "12", "a\nb", "a::b(int, char)"};
	for (size_t i = 0; i < MP_COUNT(names); i++) {
		MP_AUTO(mp_counters) counters = {MP_LINE_CONTEXTS};
		MP_AUTO(mp_buffer) text = {0};
		struct mp_frame frame = {0};
		uint32_t id;
		assert_ok(mp_sample_guid(&counters.names, mp_str(names[i]), &frame.function));
		assert_ok(mp_add_frame(&counters.contexts, &frame, &id));
		assert_ok(mp_counters_add_context(&counters, &id, 1, false, &(mp_stack_id){0}));
		assert_ok(mp_counters_finish(&counters));
		struct mp_error *error = mp_unsymbolized_write(&counters, 0, &text);
		if (i + 1 < MP_COUNT(names)) {
			assert_fails(error, "cannot hold the name");
			continue;
		}
		assert_ok(error);
		assert_string_equal(mp_buffer_text(&text), "[a::b(int, char)]\n  0\n  0\n");
	}
}

TEST(namesakes_in_other_modules_and_files_stay_apart)
{
	static const struct {
		const char *name, *module, *file;
		uint32_t line;
		const char *brief;
	} cases[] = {{"init", "liba.so", "a.c", 3, "init [liba.so]"},
				 {"init", "app", "src/x.c", 3, "init [app] [x.c:3]"},
				 {"init", "app", "y.c", 3, "init [app] [y.c:3]"},
				 {"init", "app", "y.c", 9, "init [app] [y.c:9]"},
				 {"_ZN2nsL4workEl", "app", "a/u.cc", 1, "ns::work [a/u.cc]"},
				 {"_ZN2nsL4workEl", "app", "b/u.cc", 1, "ns::work [b/u.cc]"},
				 {"main", "app", "include/../x.c", 1, "main"},
				 {"main", "app", "x.c", 1, "main"}};
	MP_AUTO(mp_names) names = {0};
	MP_AUTO(mp_labels) labels = {0};
	uint32_t numbers[MP_COUNT(cases)];
	for (size_t i = 0; i < MP_COUNT(cases); i++) {
		struct mp_function function = {mp_str(cases[i].name), mp_str(cases[i].module), mp_str(cases[i].file),
									   cases[i].line};
		assert_ok(mp_names_add(&names, mp_namesake_key(&function), &function));
		assert_ok(mp_labels_add(&labels, &names, mp_namesake_key(&function), &numbers[i]));
	}
	assert_ok(mp_settle_namesakes(&labels));
	assert_ok(mp_tell_labels_apart(&labels));
	for (size_t i = 0; i < MP_COUNT(cases); i++)
		assert_string_equal(labels.list.items[numbers[i]].brief.data, cases[i].brief);
	assert_int_equal(labels.list.items[labels.list.count - 1].guid, mp_guid(mp_str("main")));
}

static void a_discriminator_of_gcc_keeps_its_meaning(MP_UNUSED void **state)
{
	for (uint32_t plain = 0; plain < 4096; plain++) {
		struct mp_discriminator found = mp_decode_discriminator(mp_restate_gcc_discriminator(plain, 15, false), false);
		assert_int_equal(found.base, plain);
		assert_int_equal(found.factor, 1);

		uint32_t base = plain % 256, factor = plain % 127, copy = plain % 2048;
		found =
			mp_decode_discriminator(mp_restate_gcc_discriminator(base | factor << 8 | copy << 15, 16, false), false);
		assert_int_equal(found.base, base);
		assert_int_equal(found.factor, factor ? factor : 1);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_table_agrees_with_an_array_however_it_is_filled),
		cmocka_unit_test(tables_keep_their_entries_in_a_pool_and_out_of_it),
		cmocka_unit_test(a_discriminator_of_gcc_keeps_its_meaning),
		cmocka_unit_test(thresholds_take_the_greatest_counts_up_to_the_cutoff),
		cmocka_unit_test(a_summary_adds_up_the_contexts_of_a_function),
		cmocka_unit_test(profiles_add_up_in_memory_and_only_with_their_kind),
		cmocka_unit_test(every_cut_of_an_extbinary_file_is_an_error_with_a_place),
		cmocka_unit_test(the_version_of_extbinary_is_the_one_asked_for),
		cmocka_unit_test(a_name_reads_back_from_text_or_is_refused),
		cmocka_unit_test(address_counters_refuse_a_name_that_would_not_read_back),
		cmocka_unit_test(namesakes_in_other_modules_and_files_stay_apart),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
