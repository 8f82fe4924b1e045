// show: what a profile is, and where the memory or the time goes.
#include "output/show.h"
#include "cli/commands.h"
#include "cli/job.h"

struct settings {
	struct mp_job job;
	struct mp_context_filter filter;
	uint64_t top, frames;
	int order;
	bool prints_yaml, expects_samples;
};

#define FIELD(name) offsetof(struct settings, name)
#define REPORT_FORMATS (MP_ONLY(MP_FORMAT_TEXT) | MP_ONLY(MP_FORMAT_JSON) | MP_ONLY(MP_FORMAT_CSV))

static const char *order_word(size_t number)
{
	static const char *const words[] = {"",         "bytes",   "live",    "allocations",
										"lifetime", "density", "samples", "inclusive"};
	return number < MP_COUNT(words) ? words[number] : NULL;
}

static const char *class_word(size_t number)
{
	if (!number)
		return "";
	return number - 1 <= MP_HOT ? mp_heat_name((enum mp_heat)(number - 1)) : NULL;
}

static const struct mp_option_group output_options =
	MP_OUTPUT_OPTIONS(REPORT_FORMATS | MP_ONLY(MP_FORMAT_YAML), "text, or yaml with --memory");
static const struct mp_option_scope of_classes = {MP_ALL_WITH(MP_HOLDS_HEAP), MP_ALL_WITH(MP_HOLDS_REPORT), true};

static const struct mp_option_group show_options = {
	"What to show",
	(const struct mp_option[]){
		{"top topn", MP_OPTION_COUNT, FIELD(top), "N", "List this many (default: 10, and as CSV all), or with 0 all."},
		{"by", MP_OPTION_CHOICE, FIELD(order), "VALUE",
		 "Rank a heap profile by bytes (the default), the bytes that are alive on average, allocations, mean lifetime "
		 "or mean access density, and a CPU profile by own samples (the default) or inclusive ones.",
		 order_word},
		{"function", MP_OPTION_TEXT, FIELD(filter.function), "TEXT",
		 "Only contexts with a function, anywhere in their stack, whose name holds TEXT."},
		{"class", MP_OPTION_CHOICE, FIELD(filter.heat_plus_one), "CLASS", "Only contexts of this class.", class_word,
		 .scope = &of_classes},
		{"context", MP_OPTION_TEXT, FIELD(filter.id), "ID",
		 "Print one context in full and explain its class. ID is the start of an id as listed (0x...), or the "
		 "decimal id that clang prints.",
		 .scope = &of_classes},
		{"frames", MP_OPTION_COUNT, FIELD(frames), "N",
		 "Frames to print of each stack, apart from the libraries' (default: 3); with 0, whole stacks."},
		{"memory", MP_OPTION_FLAG, FIELD(prints_yaml), NULL,
		 "Print the whole heap profile as YAML instead, as llvm-profdata does.",
		 .scope = &(const struct mp_option_scope){0}},
		{"sample", MP_OPTION_FLAG, FIELD(expects_samples), NULL,
		 "Refuse all but sample profiles, as llvm-profdata does.",
		 .scope = &(const struct mp_option_scope){MP_ALL_WITH(MP_HOLDS_SAMPLES), .is_binding = true}},
		{0},
	},
	&(const struct mp_option_scope){.outputs = MP_ALL_WITH(MP_HOLDS_REPORT), .is_binding = true},
};

static const struct mp_foreign_option foreign_options[] = {
	{"json show-format", "give --format json, which has mpconv's own fields"},
	{"all-functions hot-func-list",
	 "--top 0 ranks every function, and 'mpconv convert --to sample-text' prints every count"},
	{"text counts", "'mpconv convert --to sample-text' prints every count of a sample profile"},
	{"detailed-summary detailed-summary-cutoffs show-prof-sym-list show-sec-info-only",
	 "use llvm-profdata, which reads the files that mpconv writes"},
	{"instr binary-ids covered debug-info ic-targets list-below-cutoff memop-sizes profile-version show-vtables showcs "
	 "temporal-profile-traces value-cutoff",
	 "it concerns PGO counters, so leave it out, or show those with llvm-profdata"},
	{0},
};

static struct mp_error *run(struct mp_session *session, void *untyped)
{
	struct settings *settings = untyped;
	struct mp_job *job = &settings->job;
	job->write.only = settings->prints_yaml ? MP_ONLY(MP_FORMAT_YAML) : REPORT_FORMATS;
	if (settings->prints_yaml)
		return mp_job_convert(session, job);

	MP_AUTO(mp_sum) sum = {0};
	MP_AUTO(mp_output) output = {0};
	enum mp_format format;
	MP_TRY(mp_job_begin(session, job));
	MP_TRY(mp_merge_inputs(&sum, &session->inputs, &job->sum, &session->log));
	MP_TRY(mp_note_missing_names(&sum.total.view, &session->log));
	MP_TRY(mp_begin_output(session, sum.formats, MP_HOLDS_REPORT, &format, &output));

	MP_AUTO(mp_show) show = mp_show_of_sum(session, &sum);
	show.thresholds = job->thresholds.settled;
	show.filter = settings->filter;
	show.order = order_word((size_t)settings->order);
	show.top = settings->top ? settings->top : SIZE_MAX;
	show.frames = settings->frames;
	show.has_color = mp_uses_color(session, output.buffer.fd);
	MP_TRY(mp_show_gather(&show));
	if (format == MP_FORMAT_JSON)
		mp_put_show_json(&output.buffer, &show);
	else if (format == MP_FORMAT_CSV)
		MP_TRY(
			mp_put_show_csv(&output.buffer, &show, mp_option_given(&session->arguments, "top") ? show.top : SIZE_MAX));
	else
		MP_TRY(mp_put_show_text(&output.buffer, &show));
	return mp_output_commit(&output);
}

const struct mp_command mp_show_command = {
	.name = "show",
	.summary = "Say what a profile is, and where the memory or the time goes",
	.usage = "INPUT... [--binary PATH]... [OPTION]...",
	.description = "Prints the format, the totals and the largest contexts of a heap profile, classed exactly as clang "
				   "does; or the hottest functions, calling contexts and lines of a sample profile or a perf "
				   "recording. Each context counts once, and several inputs are added up.\n"
				   "Names come from the profile, if mpconv wrote it, or from --binary.",
	.examples = "mpconv show app.profdata --binary app\n"
				"mpconv show app.profdata --class cold --function Parser\n"
				"mpconv show app.profdata --context 0x7cabf73a\n"
				"mpconv show app.profdata -o functions.csv\n"
				"mpconv show perf.data --binary app --by inclusive",
	.options =
		(const struct mp_option_use[]){
			{&show_options, 0}, MP_USE(output_options, write), MP_JOB_INPUT_OPTIONS, MP_JOB_RECORDING_OPTIONS, {0}},
	.foreign_options = foreign_options,
	.settings_size = sizeof(struct settings),
	.default_settings = &(const struct settings){.top = 10, .frames = 3},
	.shares_settings = true,
	.run = run,
};
