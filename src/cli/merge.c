// merge: adds up the profiles of many runs.
#include "base/escape.h"
#include "cli/commands.h"
#include "cli/job.h"
#include "cli/reshaping.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum failure_mode { FAIL_ON_ANY, FAIL_ON_ALL, ONLY_WARN };

struct settings {
	struct mp_job job;
	bool keeps_going, is_dry_run;
	int failure_mode;
	bool expects_samples, expects_heaps, writes_text, writes_extbinary, keeps_vtables;
	struct mp_reshaping reshaping;
};

#define FIELD(name) offsetof(struct settings, name)

static const struct mp_option_group output_options = MP_OUTPUT_OPTIONS(
	MP_PROFILE_FORMATS | MP_ALL_WITH(MP_HOLDS_COUNTERS) | MP_ALL_WITH(MP_HOLDS_VIEW), MP_USUAL_PROFILE_FORMAT);

static const struct mp_option_group merge_options = {
	"Merging",
	(const struct mp_option[]){
		{"keep-going", MP_OPTION_FLAG, FIELD(keeps_going), NULL,
		 "Skip the inputs that cannot be read, naming each. Fail only if none is left."},
		{"failure-mode", MP_OPTION_CHOICE, FIELD(failure_mode), "any|all|warn",
		 "As in llvm-profdata: 'all' and 'warn' mean --keep-going."},
		{"dry-run dump-input-file-list", MP_OPTION_FLAG, FIELD(is_dry_run), NULL,
		 "Only check the inputs and the output, and print each file that would be read as a line of --input-files."},
		{"counters", MP_OPTION_TEXT, FIELD(job.sum.pgo_counters), "FILE",
		 "Take the PGO counters from this indexed file, in place of any that the inputs have.",
		 .scope = &(const struct mp_option_scope){MP_ALL_WITH(MP_HOLDS_HEAP), MP_ONLY(MP_FORMAT_INDEXED), true}},
		{0},
	},
};

static const struct mp_option_group llvm_options = {
	"llvm-profdata's spellings",
	(const struct mp_option[]){
		{"sample", MP_OPTION_FLAG, FIELD(expects_samples), NULL,
		 "Refuse heap profiles. The kind is otherwise told from the inputs.",
		 .scope = &(const struct mp_option_scope){MP_ALL_WITH(MP_HOLDS_SAMPLES) | MP_ALL_WITH(MP_HOLDS_COUNTERS),
												  .is_binding = true}},
		{"instr", MP_OPTION_FLAG, FIELD(expects_heaps), NULL, "Refuse all but heap profiles.",
		 .scope = &(const struct mp_option_scope){MP_ALL_WITH(MP_HOLDS_HEAP), .is_binding = true}},
		{"text", MP_OPTION_FLAG, FIELD(writes_text), NULL, "The same as --to text."},
		{"extbinary", MP_OPTION_FLAG, FIELD(writes_extbinary), NULL, "The same as --to extbinary."},
		{"split-layout", MP_OPTION_FLAG, FIELD(job.write.save.extbinary.splits), NULL,
		 "Store the functions without inlinees apart, so that ThinLTO's backends can skip them.",
		 .scope =
			 &(const struct mp_option_scope){MP_ALL_WITH(MP_HOLDS_SAMPLES), MP_ONLY(MP_FORMAT_SAMPLE_EXTBINARY), true}},
		{"keep-vtable-symbols extbinary-write-vtable-type-prof", MP_OPTION_FLAG, FIELD(keeps_vtables), NULL,
		 "Have no effect: what the inputs say of vtables is always kept."},
		{0},
	},
};

static const struct mp_foreign_option foreign_options[] = {
	{"gcc", "llvm-profdata cannot write that format either; for GCC's -fauto-profile, give --to gcov"},
	{"sparse binary-file correlate debug-info debuginfod instr-prof-cold-threshold max-debug-info-correlation-warnings "
	 "suppl-min-size-threshold supplement-instr-with-sample temporal-profile-max-trace-length "
	 "temporal-profile-trace-reservoir-size write-prev-version zero-counter-threshold",
	 "it concerns PGO counters, so leave it out, or merge those with llvm-profdata"},
	{"memprof-random-hotness memprof-random-hotness-seed", "choose the cold contexts with 'mpconv edit --cold'"},
	{"profile-summary-cutoff-hot profile-summary-hot-count", "it changes nothing in a merge, so give it to clang"},
	{"profile-summary-contextless", "leave it out, since a summary always adds up the call paths of a function"},
	{"profile-symbol-list-cutoff", "give a shorter list with --drop-profile-symbol-list and --prof-sym-list"},
	{0},
};

static bool is_flag(const char *word, const char *name)
{
	return word[0] == '-' && strcmp(word + (word[1] == '-' ? 2 : 1), name) == 0;
}

static bool is_sample_profile(const char *path)
{
	struct stat status;
	enum mp_format format = MP_FORMAT_UNKNOWN;
	// A pipe can be read only once.
	if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
		mp_error_destroy(mp_format_of_file(path, &format));
	return format && mp_formats[format].content == MP_HOLDS_SAMPLES;
}

// In "--sample --binary", llvm-profdata's scripts ask for the older format. It is ours only if a program may follow.
static void respell(mp_word_list *words)
{
	bool expects_samples = false;
	MP_EACH(word, words)
		expects_samples |= is_flag(word->text, "sample");
	for (size_t i = 0; expects_samples && i < words->count && strcmp(words->items[i].text, "--") != 0; i++) {
		const char *next = i + 1 < words->count ? words->items[i + 1].text : "-";
		if (is_flag(words->items[i].text, "binary") && (next[0] == '-' || is_sample_profile(next)))
			words->items[i].text = "--to=sample-binary";
	}
}

static struct mp_error *reshape(struct mp_session *session, struct mp_job *job, struct mp_profile *profile,
								enum mp_format format)
{
	const struct mp_reshaping *reshaping = &((const struct settings *)job)->reshaping;
	MP_TRY(mp_check_reshaped_output(reshaping, session, format));
	return mp_reshape_samples(profile, reshaping, format, &job->write.save, &session->log);
}

static struct mp_error *list_inputs(struct mp_session *session, struct mp_job *job)
{
	MP_AUTO(mp_output) output = {0};
	MP_TRY(mp_job_begin(session, job));
	MP_TRY(mp_output_open(&output, "-"));
	output.buffer.encode = isatty(output.buffer.fd) ? mp_put_printable_lines : NULL;
	MP_EACH(file, &session->inputs.files) {
		struct mp_str path = mp_str(file->path);
		if (mp_line_length(path) < path.size || mp_str_trim(path).size < path.size)
			return mp_fail(MP_FILE(file->path),
						   "a list cannot hold a name with a line end in it, or a blank at its end; rename the file");
		mp_printf(&output.buffer, "%" PRIu64 ",%s\n", file->weight, file->path);
	}
	return mp_output_commit(&output);
}

static struct mp_error *run(struct mp_session *session, void *untyped)
{
	struct settings *settings = untyped;
	struct mp_job *job = &settings->job;
	if (settings->writes_text + settings->writes_extbinary + (job->write.asked != 0) > 1)
		return mp_refuse("--text, --extbinary and --to each choose the format; give one of them");
	if (settings->writes_text || settings->writes_extbinary)
		job->write.asked = mp_formats_named(settings->writes_text ? "text" : "extbinary");
	session->inputs.keeps_going = settings->keeps_going || settings->failure_mode != FAIL_ON_ANY;
	job->sum.merges_one = true;
	job->reshape = reshape;
	settings->reshaping.is_like_llvm = job->read.is_like_llvm;
	struct mp_error *error = mp_settle_reshaping(&settings->reshaping, session);
	if (!error)
		error = settings->is_dry_run ? list_inputs(session, job) : mp_job_convert(session, job);
	mp_reshaping_deinit(&settings->reshaping);
	return error;
}

const struct mp_command mp_merge_command = {
	.name = "merge",
	.summary = "Add up profiles of many runs",
	.usage = "INPUT... -o OUTPUT [OPTION]...",
	.description =
		"Takes any mix of raw, YAML and indexed heap profiles, from one build or several. Equal contexts "
		"are added up, and call sites are united. The result has the four fields that clang uses and those "
		"others that every input has. The PGO counters of one input are carried over.\n"
		"Any order of the inputs, and any tree of merges, gives the same bytes. In a tree, keep --for and "
		"--plain for the last step.\n"
		"Or takes sample profiles of one kind, in text or binary, and adds up their counts. Profiles by probes must be "
		"of one build. llvm-profdata's flags rename, filter, trim, nest and mark the sum.\n"
		"Or takes the unsymbolized profiles of one binary, from 'profgen --skip-symbolization', and writes another.",
	.examples = "mpconv merge memprof.profraw.* --binary app -o app.profdata\n"
				"mpconv merge runs/ --binary bin/ --keep-going -o fleet.profdata\n"
				"mpconv merge --weighted-input=3,peak.profdata night.profdata -o app.profdata\n"
				"mpconv merge --sample monday.prof tuesday.prof --use-md5 -o app.prof",
	.options = (const struct mp_option_use[]){MP_USE(output_options, write),
											  {&merge_options, 0},
											  MP_JOB_FORMAT_OPTIONS,
											  {&llvm_options, 0},
											  {&mp_reshaping_options, FIELD(reshaping)},
											  MP_JOB_INPUT_OPTIONS,
											  MP_USE(mp_like_llvm_options, read),
											  MP_JOB_RECORDING_OPTIONS,
											  {0}},
	.foreign_options = foreign_options,
	.settings_size = sizeof(struct settings),
	.default_settings = &(const struct settings){.reshaping = MP_NO_RESHAPING},
	.respell = respell,
	.run = run,
};
