// The gates of verify and diff, built with libmpconv.
#include "tests/unit/library_support.h"

#include <math.h>

enum { MIB = 1 << 20 };

/** What the callbacks were told, a line each. */
struct record {
	struct mp_buffer text;
	struct mpconv_verdict verdict;
};

static void record_deinit(struct record *record)
{
	mp_buffer_deinit(&record->text);
}

static const char *taken(struct record *record)
{
	const char *text = mp_buffer_text(&record->text);
	record->text.size = 0;
	return text;
}

static bool see_change(void *context, const struct mpconv_change *change)
{
	struct record *record = context;
	mp_printf(&record->text, "%s %s %s:%u:%u", change->fails ? "fails" : "passes", change->function_name,
			  change->place.file ? change->place.file : "nowhere", change->place.line, change->place.column);
	if (change->former_name)
		mp_printf(&record->text, " was %s", change->former_name);
	if (change->budget)
		mp_printf(&record->text, " within %s", change->budget);
	mp_put_char(&record->text, '\n');
	return true;
}

static void see_budget(void *context, const struct mpconv_budget *budget)
{
	struct record *record = context;
	mp_printf(&record->text, "%s %s on line %u\n", budget->is_ok ? "kept" : "broken", budget->what,
			  (unsigned)budget->line);
}

static void see_verdict(void *context, const struct mpconv_verdict *verdict)
{
	((struct record *)context)->verdict = *verdict;
}

static bool see_loss(void *context, const struct mpconv_loss *loss)
{
	static const char *const kinds[] = {"lost", "never", "stale"};
	struct record *record = context;
	mp_printf(&record->text, "%s %s %s %s:%u\n", kinds[loss->kind], loss->cause, loss->function_name,
			  loss->place.file ? loss->place.file : "nowhere", loss->place.line);
	return true;
}

static void hear(void *context, const struct mpconv_finding *finding)
{
	if (finding->severity > MPCONV_NOTE)
		mp_printf(&((struct record *)context)->text, "%s on line %u\n", finding->rule, (unsigned)finding->line);
}

static struct mpconv_error *compare(const char *before, const char *after, const struct mpconv_diff_options *options,
									struct record *record, struct mpconv_diff_result *result)
{
	MP_AUTO(mp_buffer) first = {0}, second = {0};
	const char *earlier[] = {fixture(&first, before), NULL}, *later[] = {fixture(&second, after), NULL};
	*result = (struct mpconv_diff_result){sizeof(*result)};
	return mpconv_diff_runs(&(struct mpconv_side){sizeof(struct mpconv_side), .paths = earlier},
							&(struct mpconv_side){sizeof(struct mpconv_side), .paths = later}, options, see_change,
							record, result);
}

TEST(each_change_has_its_place_and_its_verdict)
{
	MP_AUTO(record) record = {0};
	struct mpconv_diff_result result;
	struct mpconv_diff_options options = {sizeof(options), .fail_on = MPCONV_ON_GROWN | MPCONV_ON_TOTAL,
										  .repository = getenv("MPCONV_FIXTURES")};
	assert_done(compare("releases/v1", "releases/v2", &options, &record, &result));
	assert_string_equal(
		taken(&record),
		"passes codec::decode_pixels(unsigned long) releases/gallery-2.cpp:46:42 was decode_pixels(unsigned long)\n"
		"fails take_scanlines(unsigned long) releases/gallery-2.cpp:32:15\n"
		"passes sign_request(unsigned long) releases/gallery-2.cpp:125:5\n"
		"fails log_request(int) releases/gallery-2.cpp:132:9\n");
	assert_true(!result.is_ok && result.runs_before == 2 && result.runs_after == 2);
	assert_int_equal(result.failed_on, MPCONV_ON_GROWN);
	assert_int_equal((uint64_t)result.weight_after / MIB, 33);

	options.fail_on = MPCONV_ON_ANY;
	assert_done(compare("releases/v1", "releases/v2-same", &options, &record, &result));
	assert_string_equal(taken(&record), "");
	assert_true(result.is_ok && result.similarity_percent > 95);
}

TEST(thresholds_decide_what_flips)
{
	MP_AUTO(record) record = {0};
	struct mpconv_diff_result result;
	struct mpconv_diff_options options = {sizeof(options), .fail_on = MPCONV_ON_FLIPPED};
	assert_done(compare("releases/v1", "releases/v2", &options, &record, &result));
	assert_true(result.is_ok);
	options.thresholds = &(struct mpconv_thresholds){sizeof(struct mpconv_thresholds), .cold_lifetime_seconds = 1};
	assert_done(compare("releases/v1", "releases/v2", &options, &record, &result));
	assert_int_equal(result.failed_on, MPCONV_ON_FLIPPED);
	assert_non_null(strstr(taken(&record), "fails load_fonts() gallery-2.cpp:"));
	options.min_flip_share_percent = 50;
	assert_done(compare("releases/v1", "releases/v2", &options, &record, &result));
	assert_true(result.is_ok);
}

TEST(budgets_stand_in_for_the_thresholds)
{
	MP_AUTO(record) record = {0};
	MP_AUTO(mp_buffer) path = {0};
	struct mpconv_diff_result result;
	struct mpconv_diff_options options = {sizeof(options), .fail_on = MPCONV_ON_GROWN | MPCONV_ON_NEW,
										  .budgets = fixture(&path, "budgets/gallery.budgets"),
										  .see_budget = see_budget};
	assert_done(compare("releases/v1", "releases/v2", &options, &record, &result));
	assert_true(result.is_ok);
	const char *told = taken(&record);
	assert_non_null(strstr(told, "passes sign_request(unsigned long) gallery-2.cpp:125:5 within sign_request\n"));
	assert_non_null(strstr(told, "kept total on line 2\nkept take_scanlines on line 3\n"));
}

// Each run makes one allocation of so many MiB.
static bool passes(const uint64_t before[3], const uint64_t after[3], struct mpconv_diff_options options)
{
	struct mpconv_profile *profiles[2][4] = {0};
	for (size_t run = 0; run < 3; run++) {
		assert_done(build_example(&profiles[0][run], before[run] * MIB));
		assert_done(build_example(&profiles[1][run], after[run] * MIB));
	}
	struct mpconv_side earlier = {sizeof(earlier), (const struct mpconv_profile *const *)profiles[0]};
	struct mpconv_side later = {sizeof(later), (const struct mpconv_profile *const *)profiles[1]};
	struct mpconv_diff_result result = {sizeof(result)};
	options.size = sizeof(options);
	options.fail_on = MPCONV_ON_GROWN;
	assert_done(mpconv_diff_runs(&earlier, &later, &options, NULL, NULL, &result));
	assert_int_equal(result.runs_after, 3);
	for (size_t run = 0; run < 3; run++) {
		mpconv_profile_destroy(profiles[0][run]);
		mpconv_profile_destroy(profiles[1][run]);
	}
	return result.is_ok;
}

TEST(the_spread_of_the_runs_is_the_noise)
{
	const uint64_t steady[] = {99, 100, 101}, more[] = {139, 140, 141}, erratic[] = {40, 110, 270};
	assert_false(passes(steady, more, (struct mpconv_diff_options){0}));
	assert_true(passes(steady, erratic, (struct mpconv_diff_options){0}));
	assert_false(passes(steady, erratic, (struct mpconv_diff_options){.noise_sigmas = -1}));
	assert_true(passes(steady, more, (struct mpconv_diff_options){.value = "allocations"}));
}

TEST(recordings_are_compared_too)
{
	MP_AUTO(record) record = {0};
	MP_AUTO(mp_buffer) first = {0}, second = {0}, folder = {0};
	const char *earlier[] = {fixture(&first, "cpu-releases/v1.perf.zst"), NULL};
	const char *later[] = {fixture(&second, "cpu-releases/v2.perf.zst"), NULL};
	const char *binaries[] = {fixture(&folder, "cpu-releases/bin"), NULL};
	struct mpconv_side before = {sizeof(before), .paths = earlier, .binaries = binaries};
	struct mpconv_side after = {sizeof(after), .paths = later, .binaries = binaries};
	struct mpconv_diff_options options = {sizeof(options), .listener = {hear, &record},
										  .fail_on = MPCONV_ON_GROWN | MPCONV_ON_RETAINED};
	struct mpconv_diff_result result = {sizeof(result)};
	assert_done(mpconv_diff_runs(&before, &after, &options, see_change, &record, &result));
	assert_true(result.kind == MPCONV_SAMPLE_PROFILE && result.failed_on == MPCONV_ON_GROWN);
	const char *told = taken(&record);
	assert_non_null(strstr(told, "unused-option on line 0\n"));
	assert_non_null(strstr(told, "ledger-2.c:"));
}

TEST(a_gate_that_cannot_measure_is_an_error)
{
	MP_AUTO(record) record = {0};
	struct mpconv_diff_result result;
	struct mpconv_diff_options options = {sizeof(options), .fail_on = MPCONV_ON_RETAINED};
	assert_refused(compare("samples/lines.txt", "samples/lines.txt", &options, &record, &result), "could never fail");
	assert_false(result.is_ok);
	options.fail_on = MPCONV_ON_BUDGET;
	assert_refused(compare("releases/v1", "releases/v2", &options, &record, &result), "nothing to measure");
	options.fail_on = 1 << 20;
	assert_refused(compare("releases/v1", "releases/v2", &options, &record, &result), "upgrade");
	options = (struct mpconv_diff_options){sizeof(options), .min_change_percent = NAN};
	assert_refused(compare("releases/v1", "releases/v2", &options, &record, &result), "not a number");
	assert_refused(compare("releases/v1", "samples/lines.txt", NULL, &record, &result), "sample profile");
	assert_refused(mpconv_diff_runs(NULL, NULL, NULL, NULL, NULL, NULL), "no input");

	HANDLE empty = NULL;
	HANDLE some = NULL;
	assert_done(mpconv_profile_create(&empty));
	assert_done(build_example(&some, MIB));
	options = (struct mpconv_diff_options){sizeof(options), .fail_on = MPCONV_ON_GROWN};
	assert_refused(mpconv_diff(some, empty, &options, see_change, &record), "nothing to compare");
}

// A program of an earlier release passes shorter structs, with anything at all behind them.
TEST(nothing_past_the_size_of_a_struct_is_read_or_written)
{
	HANDLE before = NULL;
	HANDLE after = NULL;
	MP_AUTO(record) record = {0};
	struct mpconv_diff_options comparing;
	struct mpconv_verify_options checking;
	struct mpconv_diff_result result;
	bool is_ok;
	assert_done(build_example(&before, MIB));
	assert_done(build_example(&after, 2 * (uint64_t)MIB));
	memset(&comparing, 0xff, sizeof(comparing));
	memset(&comparing, 0, offsetof(struct mpconv_diff_options, finds_retained));
	comparing.size = offsetof(struct mpconv_diff_options, finds_retained);
	assert_done(mpconv_diff(before, after, &comparing, see_change, &record));
	assert_non_null(strstr(taken(&record), "passes "));

	memset(&checking, 0xff, sizeof(checking));
	memset(&checking, 0, offsetof(struct mpconv_verify_options, min_hinted_percent));
	checking.size = offsetof(struct mpconv_verify_options, min_hinted_percent);
	assert_done(mpconv_profile_verify(before, &checking, &is_ok));
	assert_true(is_ok);

	struct mpconv_side side = {sizeof(side), (const struct mpconv_profile *[]){before, NULL}};
	result = (struct mpconv_diff_result){offsetof(struct mpconv_diff_result, runs_after), .runs_after = 7};
	assert_done(mpconv_diff_runs(&side, &side, NULL, NULL, NULL, &result));
	assert_true(result.is_ok && result.runs_before == 1 && result.runs_after == 7);
}

TEST(verify_gives_its_figures)
{
	MP_AUTO(record) record = {0};
	MP_AUTO(mp_buffer) profile = {0}, program = {0};
	const char *binaries[] = {fixture(&program, "example/tiles"), NULL};
	struct mpconv_verify_options options = {
		sizeof(options),     {hear, &record}, binaries, .min_hinted_percent = 90, .see_verdict = see_verdict,
		.see_loss = see_loss};
	bool is_ok;
	assert_done(mpconv_verify_file(fixture(&profile, "example/run1.memprofraw"), &options, &is_ok));
	assert_true(is_ok && record.verdict.is_ok && record.verdict.has_hints && record.verdict.has_freshness);
	assert_true(record.verdict.hinted_percent == 100 && record.verdict.match_percent == 100);
	assert_int_equal(record.verdict.hinted_bytes, 6 * MIB);
	assert_int_equal(record.verdict.runs, 1);
	assert_string_equal(taken(&record), "");

	options.thresholds = &(struct mpconv_thresholds){sizeof(struct mpconv_thresholds), .cold_lifetime_seconds = 100000};
	assert_done(mpconv_verify_file(mp_buffer_text(&profile), &options, &is_ok));
	assert_false(is_ok);
	assert_string_equal(taken(&record), "no-cold-context on line 0\ncannot-measure on line 0\n");
}

struct shifter {
	const struct mpconv_profile *from;
	struct mpconv_profile *to;
};

// Copies an allocation as if its call had stood a line higher.
static bool copy_shifted(void *context, const struct mpconv_site *site)
{
	const struct shifter *shifter = context;
	mpconv_frame_id copies[16];
	mpconv_stack_id stack;
	size_t depth;
	const mpconv_frame_id *frames = mpconv_profile_stack(shifter->from, site->stack, &depth);
	assert_true(depth <= MP_COUNT(copies));
	for (size_t level = 0; level < depth; level++) {
		struct mpconv_frame frame;
		assert_true(mpconv_profile_frame(shifter->from, frames[level], &frame));
		frame.line_offset -= site->is_allocation && !level;
		assert_done(mpconv_profile_add_function(
			shifter->to, mpconv_profile_function_name(shifter->from, frame.function), &frame.function));
		assert_done(mpconv_profile_add_frame(shifter->to, &frame, &copies[level]));
	}
	assert_done(mpconv_profile_add_stack(shifter->to, copies, depth, &stack));
	assert_done(
		site->is_allocation
			? mpconv_profile_add_alloc_site(shifter->to, site->function, stack, site->counters, site->counter_count)
			: mpconv_profile_add_call_site(shifter->to, site->function, stack, site->callees, site->callee_count));
	return true;
}

TEST(verify_places_each_lost_hint_in_the_build)
{
	MP_AUTO(record) record = {0};
	MP_AUTO(mp_buffer) path = {0}, program = {0};
	HANDLE fresh = NULL;
	HANDLE stale = NULL;
	const char *binaries[] = {fixture(&program, "example/tiles"), NULL};
	assert_done(mpconv_profile_read(
		fixture(&path, "example/run1.memprofraw"),
		&(struct mpconv_read_options){sizeof(struct mpconv_read_options), .binaries = binaries}, &fresh));
	assert_done(mpconv_profile_create(&stale));
	mpconv_profile_each_site(fresh, copy_shifted, &(struct shifter){fresh, stale});

	struct mpconv_verify_options options = {sizeof(options),
											{hear, &record},
											binaries,
											.min_hinted_percent = 90,
											.repository = getenv("MPCONV_FIXTURES"),
											.see_verdict = see_verdict,
											.see_loss = see_loss};
	bool is_ok;
	assert_done(mpconv_profile_verify(stale, &options, &is_ok));
	assert_true(!is_ok && record.verdict.hinted_percent == 0);
	assert_int_equal(record.verdict.lost_bytes, 6 * MIB);
	assert_true(mp_str_starts(mp_str(taken(&record)), "few-hints on line 0\n"
													  "lost lines-moved load_place_names() example/tiles.cpp:26\n"
													  "stale lines-moved render_tile("));
}

TEST(verify_takes_budgets_and_mutes_by_path)
{
	MP_AUTO(record) record = {0};
	MP_AUTO(mp_buffer) profiles = {0}, budgets = {0};
	const char *ignored[] = {"no-cold-context:run1.*", NULL};
	struct mpconv_verify_options options = {sizeof(options),
											{hear, &record},
											.ignored_rules = ignored,
											.budgets = fixture(&budgets, "budgets/gallery.budgets"),
											.see_budget = see_budget};
	bool is_ok;
	assert_done(mpconv_verify_file(fixture(&profiles, "releases/v2"), &options, &is_ok));
	const char *told = taken(&record), *warning = strstr(told, "no-cold-context");
	assert_true(mp_str_starts(mp_str(told), "kept total on line 2\n"));
	assert_true(warning && !strstr(warning + 1, "no-cold-context"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_change_has_its_place_and_its_verdict),
		cmocka_unit_test(thresholds_decide_what_flips),
		cmocka_unit_test(budgets_stand_in_for_the_thresholds),
		cmocka_unit_test(the_spread_of_the_runs_is_the_noise),
		cmocka_unit_test(recordings_are_compared_too),
		cmocka_unit_test(a_gate_that_cannot_measure_is_an_error),
		cmocka_unit_test(nothing_past_the_size_of_a_struct_is_read_or_written),
		cmocka_unit_test(verify_gives_its_figures),
		cmocka_unit_test(verify_places_each_lost_hint_in_the_build),
		cmocka_unit_test(verify_takes_budgets_and_mutes_by_path),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
