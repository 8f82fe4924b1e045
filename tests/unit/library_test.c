// libmpconv, through its public functions.
#include "tests/unit/library_support.h"

#include <pthread.h>

struct heard {
	char rules[400];
};

static void hear(void *context, const struct mpconv_finding *finding)
{
	struct heard *heard = context;
	size_t used = strlen(heard->rules);
	snprintf(heard->rules + used, sizeof(heard->rules) - used, "%s ", finding->rule);
}

struct totals {
	uint64_t count, weight, cold_weight, callees;
};

static bool add_context(void *context, const struct mpconv_context *item)
{
	struct totals *totals = context;
	totals->count++;
	totals->weight += item->weight;
	totals->cold_weight += item->heat == MPCONV_COLD ? item->weight : 0;
	return true;
}

static struct totals totals_of(const struct mpconv_profile *profile)
{
	struct totals totals = {0};
	assert_done(mpconv_profile_each_context(profile, add_context, &totals));
	return totals;
}

static bool add_site(void *context, const struct mpconv_site *site)
{
	struct totals *totals = context;
	totals->count += site->is_allocation;
	totals->callees += site->callee_count;
	return true;
}

TEST(a_built_profile_reads_back_from_every_heap_format)
{
	HANDLE built = NULL;
	assert_done(build_example(&built, 4096));
	for (enum mpconv_format format = MPCONV_FORMAT_DEFAULT; format <= MPCONV_FORMAT_YAML; format++) {
		struct mpconv_write_options options = {sizeof(options), .format = format, .flags = MPCONV_WRITE_NAMES};
		HANDLE again = NULL;
		assert_done(write_and_read(built, &options, &again));
		struct totals contexts = totals_of(again), sites = {0};
		mpconv_profile_each_site(again, add_site, &sites);
		assert_int_equal(contexts.count, 1);
		assert_int_equal(contexts.cold_weight, 4096);
		assert_int_equal(sites.count, 2);
		assert_int_equal(sites.callees, 1);
		assert_string_equal(mpconv_profile_function_name(again, 0x5cf8c24cdb18bdac), "foo");
		assert_null(mpconv_profile_function_name(again, 1));
	}
}

TEST(a_sample_profile_reads_back_from_every_sample_format)
{
	HANDLE text = NULL;
	assert_done(mpconv_profile_read_memory(SAMPLE_TEXT, strlen(SAMPLE_TEXT), NULL, &text));
	for (enum mpconv_format format = MPCONV_FORMAT_SAMPLE_TEXT; format <= MPCONV_FORMAT_SAMPLE_BINARY; format++) {
		HANDLE again = NULL;
		assert_done(write_and_read(
			text, &(struct mpconv_write_options){sizeof(struct mpconv_write_options), .format = format}, &again));
		assert_int_equal(mpconv_profile_kind(again), MPCONV_SAMPLE_PROFILE);
		assert_int_equal(totals_of(again).weight, 700);
	}
	assert_refused(mpconv_profile_add_function(text, "f", &(uint64_t){0}), "only a heap profile");
}

TEST(reports_are_written)
{
	static const char *const starts[] = {"bar;foo 4096\n", "\x1f\x8b", "<!"};
	HANDLE built = NULL;
	assert_done(build_example(&built, 4096));
	for (enum mpconv_format format = MPCONV_FORMAT_FOLDED; format <= MPCONV_FORMAT_HTML; format++) {
		struct mpconv_write_options options = {sizeof(options), .format = format};
		MP_AUTO_FREE void *bytes = NULL;
		size_t size;
		assert_done(mpconv_profile_write_memory(built, &options, &bytes, &size));
		assert_true(mp_str_starts((struct mp_str){bytes, size}, starts[format - MPCONV_FORMAT_FOLDED]));
	}
}

TEST(wrong_ids_and_counters_are_refused)
{
	HANDLE profile = NULL;
	mpconv_stack_id stack;
	size_t depth;
	assert_done(build_example(&profile, 1));
	assert_refused(mpconv_profile_add_stack(profile, &(mpconv_frame_id){2}, 1, &stack), "no frame 2");
	assert_refused(mpconv_profile_add_stack(profile, NULL, 0, &stack), "no frames");
	assert_refused(mpconv_profile_add_call_site(profile, 1, 9, NULL, 0), "no call stack 9");
	assert_refused(mpconv_profile_add_alloc_site(profile, 1, 0, &(struct mpconv_counter){28, 1}, 1), "no metric 28");
	assert_refused(mpconv_profile_add_alloc_site(profile, 1, 0, (struct mpconv_counter[]){{1, 1}, {1, 1}}, 2), "twice");
	assert_refused(mpconv_profile_add_alloc_site(profile, 1, 0, &(struct mpconv_counter){1, 1ULL << 32}, 1), "at most");
	assert_null(mpconv_profile_stack(profile, 9, &depth));
	assert_false(mpconv_profile_frame(profile, 2, &(struct mpconv_frame){0}));
	assert_int_equal(totals_of(profile).count, 1);
}

TEST(options_of_older_and_newer_programs)
{
	struct {
		struct mpconv_write_options known;
		uint64_t added_later;
	} newer = {{sizeof(newer), .format = MPCONV_FORMAT_YAML}};
	struct mpconv_write_options older = {offsetof(struct mpconv_write_options, format), .clang = 3};
	HANDLE profile = NULL;
	assert_done(build_example(&profile, 1));
	assert_done(mpconv_profile_write(profile, "/dev/null", &older));
	assert_done(mpconv_profile_write(profile, "/dev/null", &newer.known));
	newer.added_later = 1;
	assert_refused(mpconv_profile_write(profile, "/dev/null", &newer.known), "upgrade");
	older.size = 0;
	assert_refused(mpconv_profile_write(profile, "/dev/null", &older), "sizeof");
	older.size = sizeof(older);
	assert_refused(mpconv_profile_write(profile, "/dev/null", &older), "clang 3 is unknown");
}

TEST(the_listener_hears_what_is_left_out)
{
	struct heard heard = {0};
	struct mpconv_write_options options = {sizeof(options), {hear, &heard}, .memprof_version = MPCONV_MEMPROF_V3};
	HANDLE profile = NULL;
	assert_done(build_example(&profile, 1));
	assert_done(mpconv_profile_write(profile, "/dev/null", &options));
	assert_string_equal(heard.rules, "callees-left-out ");
}

TEST(merge_applies_weights_and_keeps_kinds_apart)
{
	HANDLE heap = NULL;
	HANDLE samples = NULL;
	HANDLE heap_sum = NULL;
	HANDLE sample_sum = NULL;
	HANDLE mixed = NULL;
	struct mpconv_merge_options options = {sizeof(options), .weights = (const uint64_t[]){1, 2}};
	assert_done(build_example(&heap, 100));
	assert_done(mpconv_profile_read_memory(SAMPLE_TEXT, strlen(SAMPLE_TEXT), NULL, &samples));
	const struct mpconv_profile *inputs[] = {heap, heap, samples, samples};
	assert_done(mpconv_merge(inputs, 2, &options, &heap_sum));
	assert_done(mpconv_merge(inputs + 2, 2, &options, &sample_sum));
	assert_refused(mpconv_merge(inputs + 1, 2, NULL, &mixed), "of one kind");
	assert_int_equal(totals_of(heap_sum).weight, 300);
	assert_int_equal(totals_of(sample_sum).weight, 2100);
	assert_null(mixed);
}

static enum mpconv_error_kind kind_of(struct mpconv_error *error)
{
	assert_non_null(error);
	enum mpconv_error_kind kind = mpconv_error_kind_of(error);
	mpconv_error_destroy(error);
	return kind;
}

static enum mpconv_error_kind kind_of_reading(const char *bytes, size_t size)
{
	HANDLE profile = NULL;
	return kind_of(mpconv_profile_read_memory(bytes, size, NULL, &profile));
}

TEST(errors_have_a_kind_to_branch_on)
{
	static const char newer[64] = "\xfflprofi\x81\x63";
	char nested[200] = "<<: ";
	memset(nested + 4, '[', sizeof(nested) - 4);
	assert_int_equal(kind_of_reading("f:1:1\n x\n", 9), MPCONV_BAD_INPUT);
	assert_int_equal(kind_of_reading("\177ELF", 4), MPCONV_MISMATCH);
	assert_int_equal(kind_of_reading(newer, sizeof(newer)), MPCONV_UNSUPPORTED);
	assert_int_equal(kind_of_reading(nested, sizeof(nested)), MPCONV_OVER_LIMIT);

	HANDLE profile = NULL;
	assert_int_equal(kind_of(mpconv_profile_read("/no/such/file", NULL, &profile)), MPCONV_NOT_FOUND);
	assert_int_equal(kind_of(mpconv_profile_read_all(NULL, NULL, &profile)), MPCONV_BAD_REQUEST);
	assert_done(build_example(&profile, 1));
	assert_int_equal(kind_of(mpconv_profile_write(profile, "/dev/full", NULL)), MPCONV_SYSTEM_FAILURE);
}

TEST(files_directories_and_lists_add_up)
{
	MP_AUTO(mp_buffer) directory = {0};
	MP_AUTO(mp_buffer) run = {0};
	MP_AUTO(mp_buffer) list = {0};
	HANDLE one = NULL;
	HANDLE all = NULL;
	HANDLE weighted = NULL;
	assert_done(mpconv_profile_read(fixture(&run, "releases/v1/run1.profdata"), NULL, &one));
	assert_done(mpconv_profile_read(fixture(&directory, "releases/v1"), NULL, &all));
	assert_true(totals_of(all).weight > totals_of(one).weight);

	FILE *file = tmpfile();
	if (!file)
		abort();
	fprintf(file, "3,%s\n", mp_buffer_text(&run));
	fflush(file);
	mp_printf(&list, "/dev/fd/%d", fileno(file));
	struct mpconv_read_options options = {sizeof(options),
										  .input_lists = (const char *[]){mp_buffer_text(&list), NULL}};
	assert_done(mpconv_profile_read_all(NULL, &options, &weighted));
	fclose(file);
	assert_int_equal(totals_of(weighted).weight, 3 * totals_of(one).weight);

	bool is_ok = false;
	assert_done(mpconv_verify_file(mp_buffer_text(&directory), NULL, &is_ok));
	assert_true(is_ok);
}

static void *write_as_folded(void *text)
{
	HANDLE profile = NULL;
	MP_AUTO_FREE void *bytes = NULL;
	size_t size;
	struct mpconv_error *error = mpconv_profile_read_memory(text, strlen(text), NULL, &profile);
	return error ? error
				 : mpconv_profile_write_memory(profile,
											   &(struct mpconv_write_options){sizeof(struct mpconv_write_options),
																			  .format = MPCONV_FORMAT_FOLDED},
											   &bytes, &size);
}

TEST(the_stack_that_the_header_states_is_enough)
{
	MP_AUTO(mp_buffer) text = {0};
	mp_put_text(&text, "_Z1f");
	mp_put_repeated(&text, 'P', 4000);
	mp_put_text(&text, "i:1:0\n");
	for (size_t depth = 1; depth <= 4000; depth++)
		mp_printf(&text, "%*s1: %s\n", (int)depth, "", depth < 4000 ? "f:1" : "1");

	pthread_attr_t attributes;
	pthread_t thread;
	void *error;
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, 2048 << 10);
	assert_int_equal(pthread_create(&thread, &attributes, write_as_folded, (void *)mp_buffer_text(&text)), 0);
	pthread_join(thread, &error);
	pthread_attr_destroy(&attributes);
	assert_done(error);
}

TEST(verify_gives_findings_and_a_verdict)
{
	struct heard heard = {0};
	struct mpconv_verify_options options = {sizeof(options), {hear, &heard}, .clang = 19};
	MP_AUTO(mp_buffer) path = {0};
	HANDLE profile = NULL;
	bool is_ok = false;
	assert_done(build_example(&profile, 4096));
	assert_done(mpconv_profile_verify(profile, NULL, &is_ok));
	assert_true(is_ok);
	assert_done(mpconv_verify_file(fixture(&path, "heap/catalog.v3.profdata"), &options, &is_ok));
	assert_false(is_ok);
	assert_non_null(strstr(heard.rules, "wrong-compiler"));
	options.ignored_rules = (const char *const[]){"wrong-compiler", NULL};
	assert_done(mpconv_verify_file(mp_buffer_text(&path), &options, &is_ok));
	assert_true(is_ok);
}

static bool keep_change(void *context, const struct mpconv_change *change)
{
	*(struct mpconv_change *)context = *change;
	assert_string_equal(change->function_name, "foo");
	return false;
}

TEST(diff_finds_a_growth_above_its_thresholds)
{
	HANDLE before = NULL;
	HANDLE after = NULL;
	struct mpconv_change change = {0};
	struct mpconv_diff_options lenient = {sizeof(lenient), .min_change_percent = 1000,
										  .max_total_growth_percent = 1000};
	assert_done(build_example(&before, 1 << 20));
	assert_done(build_example(&after, 4 << 20));
	assert_done(mpconv_diff(before, after, &lenient, keep_change, &change));
	assert_int_equal(change.context_count, 0);
	assert_done(mpconv_diff(before, after, NULL, keep_change, &change));
	assert_int_equal(change.kind, MPCONV_GROWN);
	assert_int_equal((uint64_t)change.weight_after, 4 << 20);
}

static struct mpconv_error *build_with_lifetime(struct mpconv_profile **profile, uint64_t milliseconds)
{
	struct mpconv_frame foo = {0, 20, 5, false};
	const struct mpconv_counter counters[] = {
		{MPCONV_ALLOC_COUNT, 100}, {MPCONV_TOTAL_SIZE, 1 << 20}, {MPCONV_TOTAL_LIFETIME, 100 * milliseconds}};
	mpconv_frame_id frame;
	mpconv_stack_id stack;
	TRY(mpconv_profile_create(profile));
	TRY(mpconv_profile_add_function(*profile, "foo", &foo.function));
	TRY(mpconv_profile_add_frame(*profile, &foo, &frame));
	TRY(mpconv_profile_add_stack(*profile, &frame, 1, &stack));
	return mpconv_profile_add_alloc_site(*profile, foo.function, stack, counters, MP_COUNT(counters));
}

TEST(diff_tells_of_a_leak_those_who_know_that_kind)
{
	HANDLE sound = NULL;
	HANDLE leaky = NULL;
	struct mpconv_change change = {0};
	struct mpconv_diff_options options = {sizeof(options), .finds_retained = 1};
	assert_done(build_with_lifetime(&sound, 0));
	assert_done(build_with_lifetime(&leaky, 5000));
	assert_done(mpconv_diff(sound, leaky, NULL, keep_change, &change));
	assert_int_equal(change.context_count, 0);
	assert_done(mpconv_diff(sound, leaky, &options, keep_change, &change));
	assert_int_equal(change.kind, MPCONV_RETAINED);
	assert_int_equal((uint64_t)change.live_bytes_after, 1 << 20);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_built_profile_reads_back_from_every_heap_format),
		cmocka_unit_test(a_sample_profile_reads_back_from_every_sample_format),
		cmocka_unit_test(reports_are_written),
		cmocka_unit_test(wrong_ids_and_counters_are_refused),
		cmocka_unit_test(options_of_older_and_newer_programs),
		cmocka_unit_test(the_listener_hears_what_is_left_out),
		cmocka_unit_test(merge_applies_weights_and_keeps_kinds_apart),
		cmocka_unit_test(errors_have_a_kind_to_branch_on),
		cmocka_unit_test(files_directories_and_lists_add_up),
		cmocka_unit_test(the_stack_that_the_header_states_is_enough),
		cmocka_unit_test(verify_gives_findings_and_a_verdict),
		cmocka_unit_test(diff_finds_a_growth_above_its_thresholds),
		cmocka_unit_test(diff_tells_of_a_leak_those_who_know_that_kind),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
