// The helpers that present a view, and `verify` on a profile that was never a file.
#include "base/demangle.h"
#include "base/table.h"
#include "config.h"
#include "jobs/verify.h"
#include "model/view/labels.h"
#include "tests/unit/support.h"

TEST(amounts_are_readable)
{
	assert_string_equal(mp_amount(MP_UNIT_BYTES, 1023).text, "1023 B");
	assert_string_equal(mp_amount(MP_UNIT_BYTES, 1536).text, "1.5 KiB");
	assert_string_equal(mp_amount(MP_UNIT_BYTES, (1 << 20) - 1).text, "1.0 MiB");
	assert_string_equal(mp_amount(MP_UNIT_BYTES, UINT64_MAX).text, "16.0 EiB");
	assert_string_equal(mp_amount(MP_UNIT_COUNT, 1002003).text, "1,002,003");
	assert_string_equal(mp_amount(MP_UNIT_COUNT, UINT64_MAX).text, "18,446,744,073,709,551,615");
	assert_string_equal(mp_amount(MP_UNIT_MILLISECONDS, 199999).text, "199.9 s");
	assert_string_equal(mp_fixed(-0.9996, 3).text, "-1.000");
}

TEST(only_nothing_and_everything_are_round_shares)
{
	assert_string_equal(mp_share(0, 0).text, "0%");
	assert_string_equal(mp_share(1, 1000000).text, "<0.1%");
	assert_string_equal(mp_share(1, 8).text, "12.5%");
	assert_string_equal(mp_share(999999, 1000000).text, "99.9%");
	assert_string_equal(mp_share(7, 7).text, "100%");
}

TEST(tables_align_characters_as_they_are_printed)
{
	MP_AUTO(mp_table) table = {"rll"};
	MP_AUTO(mp_buffer) out = {0};
	const char *cells[] = {"1", "é", "x", "100", "\n", "y", "", "end", ""};
	for (size_t i = 0; i < MP_COUNT(cells); i++)
		mp_table_text(&table, MP_BOLD, cells[i]);
	assert_ok(mp_put_table(&out, &table));
	assert_string_equal(mp_buffer_text(&out), "  1  é     x\n"
											  "100  \\x0a  y\n"
											  "     end\n");
}

static void assert_shortened(const char *name, const char *expected)
{
	MP_AUTO(mp_buffer) out = {0};
	mp_put_shortened(&out, mp_str(name));
	assert_string_equal(mp_buffer_text(&out), expected);
}

TEST(long_lists_are_shortened_and_operators_kept)
{
	assert_shortened("Pool<int>::take", "Pool<int>::take");
	assert_shortened("std::vector<int, std::allocator<int> >::resize", "std::vector<...>::resize");
	assert_shortened("std::operator<< <std::char_traits<char> >", "std::operator<< <...>");
	assert_shortened("Set<&Key::operator<, unsigned long>::operator->", "Set<...>::operator->");
	assert_shortened("(anonymous namespace)::run(char const*, unsigned long)::{lambda()#1}::operator()",
					 "(anonymous namespace)::run(...)::{lambda()#1}::operator()");
	assert_shortened("never<closed, whatever follows it", "never<closed, whatever follows it");
}

static void assert_label(const char *symbol, const char *brief, bool is_library)
{
	MP_AUTO(mp_names) names = {0};
	MP_AUTO(mp_labels) labels = {0};
	uint32_t number;
	assert_ok(mp_names_add(&names, 0xab, &(struct mp_function){mp_str(symbol)}));
	assert_ok(mp_labels_add(&labels, &names, 0xab, &number));
	mp_find_owners(&labels, (struct mp_library_globs){0});
	assert_int_equal(labels.list.items[number].owner != MP_OWN_CODE, is_library);
#ifndef HAVE_LIBIBERTY
	brief = *symbol ? symbol : brief;
#endif
	assert_string_equal(labels.list.items[number].brief.data, brief);
}

TEST(functions_are_labelled)
{
	assert_label("", "0xab", false);
	assert_label("_Zebra", "_Zebra", false);
	assert_label("malloc", "malloc", true);
	assert_label("_Znam", "operator new[]", true);
	assert_label("_ZNKSt6vectorIiSaIiEE4sizeEv", "std::vector<...>::size", true);
	assert_label("_Z4loadSt6vectorIiSaIiEE", "load", false);
	assert_label("_ZN5Stack4pushEi.llvm.123", "Stack::push", false);
	assert_label("_ZN3app5parse17h0123456789abcdefE", "app::parse", false);
}

TEST(a_symbol_that_doubles_with_each_parameter_stays_mangled)
{
	MP_AUTO(mp_buffer) symbol = {0}, out = {0};
	mp_put_text(&symbol, "_Z1f1AIiE");
	for (const char *previous = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *previous; previous++)
		mp_printf(&symbol, "S_IS%c_S%c_E", *previous, *previous);
	mp_put_demangled(&out, mp_buffer_str(&symbol), MP_WITH_PARAMETERS);
	assert_string_equal(mp_buffer_text(&out), mp_buffer_text(&symbol));
}

static void add_cold_site(struct mp_profile *profile, uint64_t record_function, uint64_t frame_function)
{
	struct mp_block block = {{[MP_ALLOC_COUNT] = 1, [MP_TOTAL_SIZE] = 8, [MP_TOTAL_LIFETIME] = 900000}};
	struct mp_alloc_site site = {0};
	struct mp_heap_record *record;
	mp_frame_id frame;
	assert_ok(mp_heap_widen_schema(&profile->heap, MP_SCHEMA_CLANG));
	assert_ok(mp_add_frame(&profile->stacks, &(struct mp_frame){frame_function}, &frame));
	assert_ok(mp_add_stack(&profile->stacks, &frame, 1, &site.stack));
	assert_ok(mp_heap_add_block(&profile->heap, &block, &site.block));
	assert_ok(mp_heap_record(&profile->heap, record_function, &record));
	assert_ok(MP_PUSH(&record->alloc_sites, site));
}

TEST(a_profile_in_memory_is_verified)
{
	MP_AUTO(mp_profile) profile = {0};
	MP_AUTO(mp_verdict) sound = {0}, faulty = {0};
	add_cold_site(&profile, 1, 1);
	assert_ok(
		mp_verify_profile(&sound, &profile, &(struct mp_builds){0}, &(struct mp_verify_options){.is_strict = true}));
	assert_true(sound.is_ok);
	assert_int_equal(sound.log.findings.count, 0);

	add_cold_site(&profile, 1, 2);
	assert_ok(mp_verify_profile(&faulty, &profile, &(struct mp_builds){0}, &(struct mp_verify_options){0}));
	assert_false(faulty.is_ok);
	assert_int_equal(faulty.log.findings.count, 1);
	assert_string_equal(mp_finding_rule(&faulty.log.findings.items[0]), "site-in-wrong-record");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(amounts_are_readable),
		cmocka_unit_test(only_nothing_and_everything_are_round_shares),
		cmocka_unit_test(tables_align_characters_as_they_are_printed),
		cmocka_unit_test(long_lists_are_shortened_and_operators_kept),
		cmocka_unit_test(functions_are_labelled),
		cmocka_unit_test(a_symbol_that_doubles_with_each_parameter_stays_mangled),
		cmocka_unit_test(a_profile_in_memory_is_verified),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
