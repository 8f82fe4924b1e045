// merge: adds up the profiles of many runs.
#include "base/escape.h"
#include "cli/commands.h"
#include "cli/job.h"

#include <inttypes.h>
#include <unistd.h>

enum failure_mode { FAIL_ON_ANY, FAIL_ON_ALL, ONLY_WARN };

struct settings {
	struct mp_job job;
	bool keeps_going, is_dry_run;
	int failure_mode;
	bool expects_samples, writes_text, writes_extbinary;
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
		{"dry-run", MP_OPTION_FLAG, FIELD(is_dry_run), NULL,
		 "Only check the inputs and the output, and print each file that would be read as a line of --input-files."},
		{"counters", MP_OPTION_TEXT, FIELD(job.sum.pgo_counters), "FILE",
		 "Take the PGO counters from this indexed file, in place of any that the inputs have.",
		 .scope = &(const struct mp_option_scope){MP_ALL_WITH(MP_HOLDS_HEAP), MP_ONLY(MP_FORMAT_INDEXED), true}},
		{0},
	},
};

static const struct mp_option_group sample_options = {
	"llvm-profdata's spellings for sample profiles",
	(const struct mp_option[]){
		{"sample", MP_OPTION_FLAG, FIELD(expects_samples), NULL,
		 "Refuse heap profiles. The kind is otherwise told from the inputs.",
		 .scope = &(const struct mp_option_scope){MP_ALL_WITH(MP_HOLDS_SAMPLES) | MP_ALL_WITH(MP_HOLDS_COUNTERS),
												  .is_binding = true}},
		{"text", MP_OPTION_FLAG, FIELD(writes_text), NULL, "The same as --to text."},
		{"extbinary", MP_OPTION_FLAG, FIELD(writes_extbinary), NULL, "The same as --to extbinary."},
		{0},
	},
};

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
	return settings->is_dry_run ? list_inputs(session, job) : mp_job_convert(session, job);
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
		"of one build.\n"
		"Or takes the unsymbolized profiles of one binary, from 'profgen --skip-symbolization', and writes another.",
	.examples = "mpconv merge memprof.profraw.* --binary app -o app.profdata\n"
				"mpconv merge runs/ --binary bin/ --keep-going -o fleet.profdata\n"
				"mpconv merge --weighted-input=3,peak.profdata night.profdata -o app.profdata\n"
				"mpconv merge --sample monday.prof tuesday.prof --use-md5 -o app.prof",
	.options = (const struct mp_option_use[]){MP_USE(output_options, write),
											  {&merge_options, 0},
											  MP_JOB_FORMAT_OPTIONS,
											  {&sample_options, 0},
											  MP_JOB_INPUT_OPTIONS,
											  MP_USE(mp_like_llvm_options, read),
											  MP_JOB_RECORDING_OPTIONS,
											  {0}},
	.settings_size = sizeof(struct settings),
	.run = run,
};
