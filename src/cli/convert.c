// convert and its shorthands, which differ only in the format that they write.
#include "cli/commands.h"
#include "cli/job.h"

static struct mp_error *run(struct mp_session *session, void *job)
{
	return mp_job_convert(session, job);
}

static const struct mp_option_group any_output =
	MP_OUTPUT_OPTIONS(MP_PROFILE_FORMATS | MP_ALL_WITH(MP_HOLDS_VIEW), MP_USUAL_PROFILE_FORMAT);
static const struct mp_option_group indexed_output = MP_OUTPUT_OPTIONS(MP_ONLY(MP_FORMAT_INDEXED), "indexed");
static const struct mp_option_group yaml_output = MP_OUTPUT_OPTIONS(MP_ONLY(MP_FORMAT_YAML), "yaml");
static const struct mp_option_group html_output = MP_OUTPUT_OPTIONS(MP_ONLY(MP_FORMAT_HTML), "html");

static const struct mp_option_use to_indexed_options[] = {MP_USE(indexed_output, write),
														  MP_USE(mp_indexed_options, write),
														  MP_JOB_INPUT_OPTIONS,
														  MP_USE(mp_like_llvm_options, read),
														  {0}};
static const struct mp_option_use to_yaml_options[] = {MP_USE(yaml_output, write),
													   MP_USE(mp_yaml_options, write),
													   MP_JOB_INPUT_OPTIONS,
													   MP_USE(mp_like_llvm_options, read),
													   {0}};

const struct mp_command mp_convert_command = {
	.name = "convert",
	.summary = "Write a profile in another format or version",
	.usage = "INPUT... -o OUTPUT [--to FORMAT] [OPTION]...",
	.description = "Reads a profile in any format and writes it in another. Sites stay as they are, in their order; "
				   "several inputs are added up, as by merge. "
				   "Whatever the output cannot hold is named in a warning.",
	.examples = "mpconv convert app.yaml.gz -o app.profdata\n"
				"mpconv convert app.profdata --for clang-19 -o app-19.profdata\n"
				"mpconv convert app.profdata --binary app -o app.pb.gz",
	.options =
		(const struct mp_option_use[]){
			MP_USE(any_output, write), MP_JOB_FORMAT_OPTIONS, MP_JOB_INPUT_OPTIONS, MP_JOB_RECORDING_OPTIONS, {0}},
	.settings_size = sizeof(struct mp_job),
	.run = run,
};

const struct mp_command mp_yaml2idx_command = {
	.name = "yaml2idx",
	.summary = "Turn a YAML heap profile into the indexed file that clang reads",
	.usage = "INPUT... -o OUTPUT [OPTION]...",
	.description = "Writes the file for clang's -fmemory-profile-use. The YAML may be in any layout, JSON included, "
				   "in LLVM's form or the compact one, and may name functions by their mangled names or by GUID. What "
				   "would cost a hint gets a warning with its line.",
	.examples = "mpconv yaml2idx app.yaml -o app.profdata\n"
				"mpconv yaml2idx app.yaml --for clang-22 --plain -o same-as-llvm.profdata",
	.options = to_indexed_options,
	.settings_size = sizeof(struct mp_job),
	.run = run,
};

const struct mp_command mp_idx2yaml_command = {
	.name = "idx2yaml",
	.summary = "Print an indexed heap profile as YAML",
	.usage = "INPUT... [-o OUTPUT] [OPTION]...",
	.description = "Prints what 'llvm-profdata show --memory' prints, for a file from any LLVM release since 15.",
	.examples = "mpconv idx2yaml app.profdata -o app.yaml\n"
				"mpconv idx2yaml app.profdata --compact -o to-edit.yaml",
	.options = to_yaml_options,
	.settings_size = sizeof(struct mp_job),
	.run = run,
};

const struct mp_command mp_raw2idx_command = {
	.name = "raw2idx",
	.summary = "Turn a raw heap profile into the indexed file that clang reads",
	.usage = "INPUT... --binary PATH -o OUTPUT [OPTION]...",
	.description = "Symbolizes what a program built with -fmemory-profile wrote, with the runtime of any LLVM release "
				   "since 14. Name its shared libraries too, and stacks run through them. Bytes that have "
				   "no frame are reported, and the file keeps an account of them. Several runs are added up.",
	.examples = "mpconv raw2idx memprof.profraw.1234 --binary app -o app.profdata\n"
				"mpconv raw2idx memprof.profraw.1234 --binary app --binary lib/ --for clang-22 -o app.profdata",
	.options = to_indexed_options,
	.settings_size = sizeof(struct mp_job),
	.run = run,
};

const struct mp_command mp_raw2yaml_command = {
	.name = "raw2yaml",
	.summary = "Print a raw heap profile as YAML",
	.usage = "INPUT... --binary PATH [-o OUTPUT] [OPTION]...",
	.description = "Symbolizes as raw2idx does, and prints YAML that both mpconv and llvm-profdata read.",
	.examples = "mpconv raw2yaml memprof.profraw.1234 --binary app --names",
	.options = to_yaml_options,
	.settings_size = sizeof(struct mp_job),
	.run = run,
};

const struct mp_command mp_report_command = {
	.name = "report",
	.summary = "Write a flame graph and a table of a profile, as one HTML file",
	.usage = "INPUT... -o OUTPUT [--binary PATH]... [OPTION]...",
	.description =
		"Takes a heap profile, a sample profile or a perf recording. The page works offline and says all that "
		"show does. It has each function's lines, callers and callees, zoom, search and a switch of measure, and keeps "
		"the view in its address. "
		"To compare two profiles, use diff with --format html.",
	.examples = "mpconv report app.profdata -o heap.html\n"
				"mpconv report perf.data --binary app -o cpu.html",
	.options = (const struct mp_option_use[]){MP_USE(html_output, write),
											  MP_USE(mp_export_options, write),
											  MP_JOB_INPUT_OPTIONS,
											  MP_JOB_RECORDING_OPTIONS,
											  {0}},
	.settings_size = sizeof(struct mp_job),
	.shares_settings = true,
	.run = run,
};
