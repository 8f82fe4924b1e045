// The sample model, and damage to its files.
#include "jobs/save.h"
#include "model/sample/sum.h"
#include "model/sample/summary.h"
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
	MP_AUTO(mp_log) log = {0};
	assert_ok(load(&run, mp_str("f:3:1\n 1: 2 g:2\n 2: h:1\n  1: 1\n")));
	assert_ok(load(&contexts, mp_str(contexts_text)));
	assert_ok(mp_add_sample_profile(&sum, &run, 1, &log));
	assert_ok(mp_add_sample_profile(&sum, &run, 9, &log));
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

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_table_agrees_with_an_array_however_it_is_filled),
		cmocka_unit_test(thresholds_take_the_greatest_counts_up_to_the_cutoff),
		cmocka_unit_test(a_summary_adds_up_the_contexts_of_a_function),
		cmocka_unit_test(profiles_add_up_in_memory_and_only_with_their_kind),
		cmocka_unit_test(every_cut_of_an_extbinary_file_is_an_error_with_a_place),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
