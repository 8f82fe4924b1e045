#include "jobs/merge.h"
#include "cli/commands.h"
#include "cli/reading.h"
#include "cli/thresholds.h"
#include "cli/writing.h"
#include "formats/unsymbolized/unsymbolized.h"

enum failure_mode { FAIL_ON_ANY, FAIL_ON_ALL, ONLY_WARN };

struct settings {
	struct mp_read_settings read;
	struct mp_write_settings write;
	struct mp_threshold_settings threshold_options;
	struct mp_thresholds thresholds;
	bool keeps_going;
	int failure_mode;
	const char *counters;
	bool expects_samples, writes_text, writes_extbinary;
};

#define FIELD(name) offsetof(struct settings, name)

static const struct mp_option_group merge_options = {
	"Merging",
	(const struct mp_option[]){
		{"weighted-input", MP_OPTION_LIST, FIELD(read.weighted_inputs), "WEIGHT,FILE",
		 "An input that counts WEIGHT times. A line of --input-files may have this form too."},
		{"keep-going", MP_OPTION_FLAG, FIELD(keeps_going), NULL,
		 "Skip the inputs that cannot be read, naming each. Fail only if none is left."},
		{"failure-mode", MP_OPTION_CHOICE, FIELD(failure_mode), "any|all|warn",
		 "As in llvm-profdata: 'all' and 'warn' mean --keep-going."},
		{"counters", MP_OPTION_TEXT, FIELD(counters), "FILE",
		 "Take the PGO counters from this indexed file, in place of any that the inputs have."},
		{0},
	},
};

static const struct mp_option_group sample_options = {
	"llvm-profdata's spellings for sample profiles",
	(const struct mp_option[]){
		{"sample", MP_OPTION_FLAG, FIELD(expects_samples), NULL,
		 "Refuse heap profiles. The kind is otherwise told from the inputs."},
		{"text", MP_OPTION_FLAG, FIELD(writes_text), NULL, "The same as --to sample-text."},
		{"extbinary", MP_OPTION_FLAG, FIELD(writes_extbinary), NULL, "The same as --to sample-extbinary."},
		{0},
	},
};

static struct mp_error *settle_format(struct settings *settings)
{
	if (settings->writes_text + settings->writes_extbinary + (settings->write.format != MP_FORMAT_UNKNOWN) > 1)
		return mp_fail(MP_NOWHERE, "--text, --extbinary and --to each choose the format; give one of them");
	if (settings->writes_text)
		settings->write.format = MP_FORMAT_SAMPLE_TEXT;
	if (settings->writes_extbinary)
		settings->write.format = MP_FORMAT_SAMPLE_EXTBINARY;
	return NULL;
}

static struct mp_error *write_address_counters(const struct settings *settings, const struct mp_counters *counters)
{
	const struct mp_extbinary_options *extbinary = &settings->write.save.extbinary;
	enum mp_format asked = mp_asked_format(&settings->write);
	bool asks_for_text = settings->writes_text || (!settings->write.format && asked == MP_FORMAT_SAMPLE_TEXT);
	if ((asked && !asks_for_text) || extbinary->uses_md5 || extbinary->compresses)
		return mp_fail(MP_NOWHERE, "unsymbolized profiles add up to another one, which is always text; leave out the "
								   "format or the output's extension, and give the result to 'mpconv profgen'");
	MP_AUTO(mp_output) output = {0};
	MP_TRY(mp_open_result(&output, settings->write.output, false));
	MP_TRY(mp_unsymbolized_write(counters, 0, &output.buffer));
	return mp_output_commit(&output);
}

static struct mp_error *run(struct mp_session *session, void *untyped)
{
	struct settings *settings = untyped;
	MP_AUTO(mp_inputs) inputs = {0};
	MP_TRY(mp_gather_inputs(session, &settings->read, &inputs));
	MP_TRY(settle_format(settings));
	MP_TRY(mp_thresholds_of(&session->arguments, &settings->threshold_options, &settings->thresholds));
	settings->write.save.thresholds = &settings->thresholds;
	MP_TRY(mp_refuse_output_among_inputs(settings->write.output, &inputs));
	MP_TRY(mp_check_result(&settings->write));

	MP_AUTO(mp_counters) address_counters = {0};
	struct mp_merge_options options = {
		.load = mp_load_options_of(session, &settings->read),
		.keeps_going = settings->keeps_going || settings->failure_mode != FAIL_ON_ANY,
		.counters = settings->counters,
		.address_counters = &address_counters,
	};
	static struct mp_profile profile; // left to the end of the process, which is quicker than freeing each part
	MP_TRY(mp_merge_files(&profile, &inputs, &options, &session->log));
	if (mp_stack_count(&address_counters.contexts))
		return write_address_counters(settings, &address_counters);
	if (settings->expects_samples && profile.kind == MP_HEAP_PROFILE)
		return mp_fail(MP_NOWHERE, "the inputs are heap profiles; leave out --sample");
	return mp_write_result(session, &settings->write, &profile);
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
		"Or takes sample profiles of one kind, in text or binary, and adds them up as llvm-profdata does: counts "
		"saturate, and the first input that has a function decides its attributes and its probe checksum.\n"
		"Or takes the unsymbolized profiles of one binary, from 'profgen --skip-symbolization', and writes another.",
	.examples = "mpconv merge memprof.profraw.* --binary app -o app.profdata\n"
				"mpconv merge runs/ --binary bin/ --keep-going -o fleet.profdata\n"
				"mpconv merge --weighted-input=3,peak.profdata night.profdata -o app.profdata\n"
				"mpconv merge --sample monday.prof tuesday.prof --use-md5 -o app.prof",
	.options = (const struct mp_option_use[]){{&mp_output_options, FIELD(write)},
											  {&merge_options, 0},
											  {&mp_format_options, FIELD(write)},
											  {&mp_indexed_options, FIELD(write)},
											  {&mp_yaml_options, FIELD(write)},
											  {&mp_extbinary_options, FIELD(write)},
											  {&mp_export_options, FIELD(write)},
											  {&mp_threshold_options, FIELD(threshold_options)},
											  {&sample_options, 0},
											  {&mp_read_options, FIELD(read)},
											  {0}},
	.settings_size = sizeof(struct settings),
	.run = run,
};
