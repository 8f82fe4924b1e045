// Runs each kind of library job once for every allocation that it makes, and fails that one. This program replaces
// malloc, so the allocations of libc, libyaml, libelf and the compressors fail too. LeakSanitizer looks for leaks.
// Only those made within capstone are spared, since it does not survive all of them.
#include "base/hash.h"
#include "jobs/collect.h"
#include "jobs/save.h"
#include "profgen/generate.h"
#include "profgen/roll_call.h"
#include "rebase/rebase.h"
#include "tests/unit/library_support.h"
#include "tests/unit/loading.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <limits.h>

#define UNINSTRUMENTED __attribute__((no_sanitize("address", "thread", "undefined")))
#define REPLACEMENT UNINSTRUMENTED __attribute__((visibility("default")))

// NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
// A sanitizer's allocator, if there is one.
__attribute__((weak)) void *__interceptor_malloc(size_t size);
__attribute__((weak)) void *__interceptor_calloc(size_t count, size_t size);
__attribute__((weak)) void *__interceptor_realloc(void *block, size_t size);

static size_t allocations_to_failure; // 0 once it has happened

static bool is_spared(void)
{
	void *callers[16];
	Dl_info library;
	for (int i = backtrace(callers, MP_COUNT(callers)); i-- > 0;)
		if (dladdr(callers[i], &library) && strstr(library.dli_fname, "/libcapstone"))
			return true;
	return false;
}

UNINSTRUMENTED static bool fails_now(void)
{
	if (!allocations_to_failure)
		return false;
	if (--allocations_to_failure)
		return false;
	allocations_to_failure = is_spared();
	if (allocations_to_failure)
		return false;
	errno = ENOMEM;
	return true;
}

REPLACEMENT void *malloc(size_t size)
{
	return fails_now() ? NULL : (__interceptor_malloc ? __interceptor_malloc : __libc_malloc)(size);
}

REPLACEMENT void *calloc(size_t count, size_t size)
{
	return fails_now() ? NULL : (__interceptor_calloc ? __interceptor_calloc : __libc_calloc)(count, size);
}

REPLACEMENT void *realloc(void *block, size_t size)
{
	return fails_now() ? NULL : (__interceptor_realloc ? __interceptor_realloc : __libc_realloc)(block, size);
}
// NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)

struct job {
	const char *input, *other_input; // under fixtures/
	const char *binary;
	struct mpconv_error *(*run)(struct job *job);
	enum mpconv_format format;
	uint64_t digest; // of all that came out
	const char *paths[2], *binaries[2];
};

static void take_in(struct job *job, const void *bytes, size_t size)
{
	job->digest = mp_hash_pair(job->digest, mp_hash_bytes(bytes, size));
}

static void hear(void *job, const struct mpconv_finding *finding)
{
	take_in(job, finding->message, strlen(finding->message));
}

static struct mpconv_error *read_input(struct job *job, size_t which, struct mpconv_profile **profile)
{
	struct mpconv_read_options options = {sizeof(options), {hear, job}, job->binaries};
	return mpconv_profile_read(job->paths[which], &options, profile);
}

static struct mpconv_error *write_out(struct job *job, const struct mpconv_profile *profile)
{
	struct mpconv_write_options options = {sizeof(options), {hear, job}, job->format};
	MP_AUTO_FREE void *bytes = NULL;
	size_t size;
	TRY(mpconv_profile_write_memory(profile, &options, &bytes, &size));
	take_in(job, bytes, size);
	return NULL;
}

static bool see_context(void *job, const struct mpconv_context *item)
{
	take_in(job, &item->weight, sizeof(item->weight));
	return true;
}

static struct mpconv_error *build(struct job *job)
{
	HANDLE profile = NULL;
	TRY(build_example(&profile, 4096));
	TRY(mpconv_profile_each_context(profile, see_context, job));
	TRY(mpconv_profile_write(profile, "/dev/null", NULL));
	return write_out(job, profile);
}

static struct mpconv_error *convert(struct job *job)
{
	HANDLE profile = NULL;
	TRY(read_input(job, 0, &profile));
	return write_out(job, profile);
}

static struct mpconv_error *merge(struct job *job)
{
	HANDLE first = NULL;
	HANDLE second = NULL;
	HANDLE sum = NULL;
	TRY(read_input(job, 0, &first));
	TRY(read_input(job, 1, &second));
	TRY(mpconv_merge((const struct mpconv_profile *[]){first, second}, 2, NULL, &sum));
	return write_out(job, sum);
}

static struct mpconv_error *verify(struct job *job)
{
	struct mpconv_verify_options options = {sizeof(options), {hear, job}, job->binaries, .clang = 16};
	bool is_ok;
	TRY(mpconv_verify_file(job->paths[0], &options, &is_ok));
	take_in(job, &is_ok, sizeof(is_ok));
	return NULL;
}

static bool see_change(void *job, const struct mpconv_change *change)
{
	take_in(job, &change->weight_after, sizeof(change->weight_after));
	take_in(job, change->place.file, mp_str(change->place.file).size);
	take_in(job, change->function_name, mp_str(change->function_name).size);
	return true;
}

static struct mpconv_error *compare(struct job *job)
{
	HANDLE before = NULL;
	HANDLE after = NULL;
	TRY(read_input(job, 0, &before));
	TRY(read_input(job, 1, &after));
	return mpconv_diff(before, after, NULL, see_change, job);
}

static bool see_loss(void *job, const struct mpconv_loss *loss)
{
	take_in(job, loss->place.file, mp_str(loss->place.file).size);
	take_in(job, &loss->context_id, sizeof(loss->context_id));
	return true;
}

static struct mpconv_error *gate_a_build(struct job *job)
{
	const char *ignored[] = {"no-checksum,no-cold-context:heap/*", NULL};
	struct mpconv_verify_options options = {sizeof(options),         {hear, job},
											job->binaries,           .ignored_rules = ignored,
											.min_match_percent = 90, .see_loss = see_loss};
	bool is_ok;
	return mpconv_verify_file(job->paths[0], &options, &is_ok);
}

static struct mpconv_error *gate_a_release(struct job *job)
{
	const char *earlier[] = {job->paths[0], NULL}, *later[] = {job->paths[1], NULL};
	struct mpconv_side before = {sizeof(before), .paths = earlier}, after = {sizeof(after), .paths = later};
	struct mpconv_diff_options options = {sizeof(options), .listener = {hear, job}, .fail_on = MPCONV_ON_ANY,
										  .repository = job->paths[1]};
	return mpconv_diff_runs(&before, &after, &options, see_change, job, NULL);
}

static struct mpconv_error *rebase_heap(struct job *job)
{
	HANDLE profile = NULL;
	struct mpconv_rebase_options options = {sizeof(options), {hear, job}, job->binaries};
	TRY(mpconv_profile_read(job->paths[0], NULL, &profile));
	TRY(mpconv_profile_rebase(profile, &options, NULL));
	return write_out(job, profile);
}

static struct mp_error *run_profgen(struct job *job, bool ignores_stacks)
{
	struct mp_program_options binary = {job->binaries[0], .loads_symbol_functions = true};
	struct mp_collect_options input = {.ignores_stacks = ignores_stacks,
									   .max_recursion_width = -1,
									   .max_context_depth = -1,
									   .max_unsymbolized_depth = -1,
									   .threads = 1};
	struct mp_generator_options generator = {.infers_missing_frames = true,
											 .max_tail_calls = UINT64_MAX,
											 .max_recursion_width = -1,
											 .max_context_depth = -1,
											 .threads = 1};
	struct mp_finish_options finish = MP_DEFAULT_FINISH_OPTIONS;
	MP_AUTO(mp_log) log = {0};
	MP_AUTO(mp_profile) profile = {0};
	MP_AUTO(mp_program) program = {0};
	MP_AUTO(mp_counters) counters = {0};
	MP_AUTO(mp_buffer) text = {0};
	MP_TRY(mp_program_open(&program, &binary, &profile.names, &log));
	MP_AUTO(mp_inputs) inputs = {0};
	mp_format_set formats = 0;
	MP_TRY(mp_inputs_add(&inputs, job->paths[0], &log));
	MP_TRY(mp_collect_inputs(&counters, &program, &inputs, &(struct mp_load_options){0}, &input, &formats, &log));
	MP_TRY(mp_generate_profile(&profile, &program, &counters, &generator, &finish, &log));
	MP_TRY(mp_save_profile(&text, &profile, MP_FORMAT_SAMPLE_TEXT, &(struct mp_save_options){0}, &log));
	MP_TRY(mp_buffer_error(&text));
	take_in(job, text.data, text.size);
	return NULL;
}

static struct mpconv_error *generate_contexts(struct job *job)
{
	return (struct mpconv_error *)run_profgen(job, false);
}

static struct mpconv_error *generate_plain(struct job *job)
{
	return (struct mpconv_error *)run_profgen(job, true);
}

static struct mp_error *open_candidate(MP_UNUSED void *context, struct mp_candidate *candidate)
{
	struct mp_subject *subject = &candidate->subject;
	return mp_program_open(&subject->program, &(struct mp_program_options){candidate->binary->path},
						   &subject->profile.names, &candidate->log);
}

static struct mp_error *count_for_all(struct job *job)
{
	MP_AUTO(mp_log) log = {0};
	MP_AUTO(mp_binaries) binaries = {0};
	MP_AUTO(mp_inputs) inputs = {0};
	struct mp_load_options load = {.binaries = &binaries};
	struct mp_collect_options options = {.ignores_stacks = true, .threads = 1};
	MP_AUTO(mp_roster) roster = {&load, &options, open_candidate};
	mp_format_set formats = 0;
	MP_TRY(mp_binaries_add(&binaries, job->binaries[0]));
	MP_TRY(mp_inputs_add(&inputs, job->paths[0], &log));
	MP_TRY(mp_collect_for_all(&roster, &inputs, &formats, &log));
	struct mp_candidate *candidate = roster.candidates.items[0];
	candidate->output = "profile";
	MP_TRY(mp_call_roll(&roster, &log));
	MP_EACH(range, &candidate->subject.counters.ranges.list)
		take_in(job, &range->count, sizeof(range->count));
	return NULL;
}

static struct mpconv_error *count_for_all_binaries(struct job *job)
{
	return (struct mpconv_error *)count_for_all(job);
}

static struct mp_error *digest_samples(const struct mp_profile *profile, uint64_t *digest)
{
	MP_AUTO(mp_log) log = {0};
	MP_AUTO(mp_buffer) text = {0};
	MP_TRY(mp_save_profile(&text, profile, MP_FORMAT_SAMPLE_TEXT, &(struct mp_save_options){0}, &log));
	MP_TRY(mp_buffer_error(&text));
	*digest = mp_hash_bytes(text.data, text.size);
	return NULL;
}

// The other input is the earlier binary. The sources lie beside the profile.
static struct mp_error *run_rebase(struct job *job)
{
	MP_AUTO(mp_log) log = {0};
	MP_AUTO(mp_input) input = {0};
	MP_AUTO(mp_profile) profile = {0};
	MP_AUTO(mp_binaries) earlier = {0}, later = {0};
	MP_AUTO(mp_fates) fates = {0};
	char folder[PATH_MAX];
	snprintf(folder, sizeof(folder), "%.*s", (int)(strrchr(job->paths[0], '/') - job->paths[0]), job->paths[0]);
	MP_AUTO(mp_builds) builds = {{&earlier, .sources.directory = folder}, {&later, .sources.directory = folder}};
	uint64_t before;
	MP_TRY(mp_input_open_text(&input, job->paths[0]));
	MP_TRY(load(&profile, input.window));
	MP_TRY(mp_binaries_add(&earlier, job->paths[1]));
	MP_TRY(mp_binaries_add(&later, job->binaries[0]));
	MP_TRY(mp_strings_add(&profile.samples.symbols, mp_str("main"), &(mp_string_id){0}));
	MP_TRY(digest_samples(&profile, &before));
	struct mp_error *error = mp_rebase_profile(&profile, &(struct mp_rebase){&builds, NULL, &fates, &log});
	if (!error)
		return digest_samples(&profile, &job->digest);
	assert_ok(digest_samples(&profile, &job->digest));
	assert_int_equal(job->digest, before);
	return error;
}

static struct mpconv_error *rebase_samples(struct job *job)
{
	return (struct mpconv_error *)run_rebase(job);
}

// A job may get by without the memory, as qsort does, but then its result must be whole.
static void fail_each_allocation(void **state)
{
	struct job *job = *state;
	MP_AUTO(mp_buffer) first = {0};
	MP_AUTO(mp_buffer) second = {0};
	MP_AUTO(mp_buffer) binary = {0};
	job->paths[0] = job->input ? fixture(&first, job->input) : NULL;
	job->paths[1] = job->other_input ? fixture(&second, job->other_input) : NULL;
	job->binaries[0] = job->binary ? fixture(&binary, job->binary) : NULL;
	assert_ok((struct mp_error *)job->run(job));
	uint64_t whole = job->digest;

	size_t refusals = 0;
	for (size_t number = 1;; number++) {
		job->digest = 0;
		allocations_to_failure = number;
		struct mpconv_error *error = job->run(job);
		bool has_failed = !allocations_to_failure;
		allocations_to_failure = 0;
		if (error && !mpconv_error_is_out_of_memory(error))
			fail_msg("allocation %zu was reported as: %s", number, mpconv_error_message(error));
		if (!error && job->digest != whole)
			fail_msg("allocation %zu changed the result, with no error", number);
		refusals += error != NULL;
		mpconv_error_destroy(error);
		if (!has_failed)
			break;
	}
	assert_true(refusals > 10);
}

#define JOB(...) \
	{ \
		#__VA_ARGS__, fail_each_allocation, NULL, NULL, &(struct job) \
		{ \
			__VA_ARGS__ \
		} \
	}

int main(void)
{
	const struct CMUnitTest tests[] = {
		JOB(.run = build),
		JOB("heap/typed.yaml", .run = convert, MPCONV_FORMAT_YAML),
		JOB("heap/typed.yaml", .run = convert, MPCONV_FORMAT_INDEXED),
		JOB("heap/typed.yaml", .run = convert, MPCONV_FORMAT_PPROF),
		JOB("heap/catalog.yaml", .run = convert, MPCONV_FORMAT_FOLDED),
		JOB("heap/released-annex-1.profdata", .run = convert, MPCONV_FORMAT_HTML),
		JOB("heap/catalog.by16-v0.profdata", .run = convert),
		JOB("heap/catalog.v2.profdata", .run = convert),
		JOB("heap/catalog.combined.profdata", .run = convert),
		JOB("raw/pantry-22.memprofraw", .binary = "raw/bin", convert),
		JOB("samples/contexts.txt", .run = convert, MPCONV_FORMAT_SAMPLE_EXTBINARY),
		JOB("samples/contexts.compressed.prof", .run = convert, MPCONV_FORMAT_SAMPLE_TEXT),
		JOB("samples/lines.old.prof", .run = convert, MPCONV_FORMAT_SAMPLE_BINARY),
		JOB("samples/vtables.prof", .run = convert, MPCONV_FORMAT_HTML),
		JOB("samples/for-gcc-16.afdo", .run = convert, MPCONV_FORMAT_GCOV),
		JOB("heap/typed.yaml", "heap/catalog.combined.profdata", .run = merge),
		JOB("samples/lines.txt", "samples/lines.symbols.prof", .run = merge),
		JOB("heap/catalog.v4-full.profdata", .run = verify),
		JOB("raw/pantry-22.memprofraw", .binary = "raw/bin/pantry-22", verify),
		JOB("samples/lines.txt", .binary = "raw/bin/pantry-22", verify),
		JOB("samples/lines.txt", .binary = "symbols/dwz.debug", verify),
		JOB("samples/lines.txt", .binary = "symbols/zlib.debug", verify),
		JOB("samples/lines.txt", .binary = "symbols/zstd.debug", verify),
		JOB("samples/lines.txt", .binary = "symbols/split.debug", verify),
		JOB("heap/typed.yaml", "heap/catalog.yaml", .run = compare),
		JOB("samples/lines.txt", "samples/vtables.txt", .run = compare),
		JOB("heap/catalog.yaml", .binary = "example/tiles", gate_a_build),
		JOB("releases/v1", "releases/v2", .run = gate_a_release),
		JOB("rebase/earlier-tiles.profdata", .binary = "example/tiles", rebase_heap),
		JOB("profgen/relay-lines.script", .binary = "profgen/relay-lines", generate_plain),
		JOB("profgen/relay-lines.script", .binary = "profgen/relay-lines", generate_contexts),
		JOB("profgen/relay-probes.script", .binary = "profgen/relay-probes", generate_plain),
		JOB("profgen/relay-probes.script", .binary = "profgen/relay-probes", generate_contexts),
		JOB("profgen/relay-lines.script", .binary = "profgen/relay-lines", count_for_all_binaries),
		JOB("cpu-releases/v1.lines.txt", "cpu-releases/bin/v1", "cpu-releases/bin/v2", rebase_samples),
		JOB("profgen/relay-probes.txt", "profgen/relay-probes", "profgen/relay-probes", rebase_samples),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
