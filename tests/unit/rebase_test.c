// Rebasing with libmpconv.
#include "tests/unit/library_support.h"

enum { MIB = 1 << 20 };

static bool see_loss(void *text, const struct mpconv_lost_part *loss)
{
	mp_printf(text, "%s %s %u\n", loss->function_name, loss->cause, (unsigned)loss->share.weight);
	return true;
}

static struct mpconv_error *read_fixture(const char *name, struct mpconv_profile **profile)
{
	MP_AUTO(mp_buffer) path = {0};
	return mpconv_profile_read(fixture(&path, name), NULL, profile);
}

TEST(a_heap_profile_gets_its_hints_back_and_tells_what_it_lost)
{
	HANDLE profile = NULL;
	MP_AUTO(mp_buffer) program = {0}, losses = {0};
	const char *binaries[] = {fixture(&program, "example/tiles"), NULL};
	struct mpconv_verify_options gate = {sizeof(gate), .binaries = binaries, .min_hinted_percent = 100};
	struct mpconv_rebase_options options = {sizeof(options), {NULL, &losses}, binaries, .see_loss = see_loss};
	struct mpconv_rebase_result result = {sizeof(result)};
	bool is_ok;
	assert_done(read_fixture("rebase/earlier-tiles.profdata", &profile));
	assert_done(mpconv_profile_verify(profile, &gate, &is_ok));
	assert_false(is_ok);

	assert_done(mpconv_profile_rebase(profile, &options, &result));
	assert_int_equal(result.unchanged.contexts, 0);
	assert_int_equal(result.moved.weight, 200 * 128 * 128 * 4);
	assert_int_equal(result.renamed.cold_weight, 6 * MIB);
	assert_int_equal(result.rerouted.weight, 200 * 128 * 128);
	assert_int_equal(result.lost.weight, 99);
	assert_string_equal(mp_buffer_text(&losses), "say_goodbye() function-gone 99\n");
	assert_done(mpconv_profile_verify(profile, &gate, &is_ok));
	assert_true(is_ok);

	assert_done(mpconv_profile_rebase(profile, &options, &result));
	assert_int_equal(result.unchanged.contexts, 3);
}

TEST(a_sample_profile_needs_the_earlier_build)
{
	HANDLE profile = NULL;
	MP_AUTO(mp_buffer) first = {0}, second = {0};
	const char *earlier[] = {fixture(&first, "cpu-releases/bin/v1"), NULL};
	const char *later[] = {fixture(&second, "cpu-releases/bin/v2"), NULL};
	struct mpconv_rebase_options options = {sizeof(options), .binaries = later};
	struct mpconv_rebase_result result = {sizeof(result)};
	assert_done(read_fixture("cpu-releases/v1.lines.txt", &profile));
	assert_refused(mpconv_profile_rebase(profile, &options, &result), "--before-binary");
	options.before_binaries = earlier;
	assert_done(mpconv_profile_rebase(profile, &options, &result));
	assert_true(result.moved.weight + result.renamed.weight > result.lost.weight);
}

TEST(another_program_or_none_is_refused_with_an_empty_result)
{
	HANDLE profile = NULL;
	MP_AUTO(mp_buffer) program = {0};
	const char *binaries[] = {fixture(&program, "raw/bin/pantry-22"), NULL};
	struct mpconv_rebase_options options = {sizeof(options), .binaries = binaries};
	struct mpconv_rebase_result result = {sizeof(result), .lost = {7}};
	assert_done(read_fixture("rebase/earlier-tiles.profdata", &profile));
	assert_refused(mpconv_profile_rebase(profile, &options, &result), "another program");
	assert_int_equal(result.lost.contexts, 0);
	assert_refused(mpconv_profile_rebase(profile, NULL, NULL), "--binary");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_heap_profile_gets_its_hints_back_and_tells_what_it_lost),
		cmocka_unit_test(a_sample_profile_needs_the_earlier_build),
		cmocka_unit_test(another_program_or_none_is_refused_with_an_empty_result),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
