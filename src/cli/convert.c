// convert and its shorthands, which differ only in the format that they write.
#include "cli/convert.h"

#include "cli/commands.h"
#include "cli/thresholds.h"
#include "jobs/load_view.h"
#include "symbolize/naming.h"

struct settings {
	struct mp_read_settings read;
	struct mp_write_settings write;
	struct mp_threshold_settings thresholds;
};

#define READ offsetof(struct settings, read)
#define WRITE offsetof(struct settings, write)

struct mp_error *mp_convert(struct mp_session *session, const struct mp_read_settings *read,
							const struct mp_write_settings *write)
{
	MP_AUTO(mp_inputs) inputs = {0};
	MP_TRY(mp_gather_inputs(session, read, &inputs));
	if (inputs.files.count > 1)
		return mp_fail(MP_NOWHERE,
					   "a conversion takes one input, and there are %zu; put -o before the output and --binary "
					   "before a program, or combine the inputs with 'mpconv merge'",
					   inputs.files.count);
	if (inputs.files.items[0].weight != 1)
		return mp_fail(MP_NOWHERE, "a conversion keeps the counters as they are; 'mpconv merge' applies weights");
	MP_TRY(mp_check_result(write));

	const char *path = inputs.files.items[0].path;
	struct mp_load_options options = mp_load_options_of(session, read);
	if (mp_formats[mp_asked_format(write)].content == MP_HOLDS_VIEW) {
		MP_AUTO(mp_view) view = {0};
		MP_TRY(mp_load_view(&view, path, &options, write->save.thresholds, &session->log));
		struct mp_write_settings titled = *write;
		titled.save.title = strcmp(path, "-") == 0 ? NULL : mp_base_name(mp_str(path)).data;
		return mp_write_view(session, &titled, &view);
	}
	MP_AUTO(mp_profile) profile = {0};
	MP_TRY(mp_load_profile(&profile, path, &options, &session->log));
	MP_TRY(mp_name_functions(&profile, &session->binaries, &session->log));
	bool expects_names = write->save.uses_names || session->binaries.list.count;
	if (expects_names && profile.heap.records.count && !profile.names.functions.count)
		MP_TRY(mp_warn(&session->log, MP_RULE_NO_NAMES, MP_FILE(profile.origin.path),
					   "no function's name is known, so all stay GUIDs; give --binary the program that was profiled"));
	return mp_write_result(session, write, &profile);
}

static struct mp_error *run(struct mp_session *session, void *untyped)
{
	const struct settings *settings = untyped;
	struct mp_thresholds thresholds;
	struct mp_write_settings write = settings->write;
	MP_TRY(mp_thresholds_of(&session->arguments, &settings->thresholds, &thresholds));
	write.save.thresholds = &thresholds;
	return mp_convert(session, &settings->read, &write);
}

static const struct mp_option_use to_indexed_options[] = {
	{&mp_output_options, WRITE}, {&mp_indexed_options, WRITE}, {&mp_read_options, READ}, {0}};
static const struct mp_option_use to_yaml_options[] = {
	{&mp_output_options, WRITE}, {&mp_yaml_options, WRITE}, {&mp_read_options, READ}, {0}};
static const struct settings to_indexed = {.write.format = MP_FORMAT_INDEXED};
static const struct settings to_yaml = {.write.format = MP_FORMAT_YAML};

const struct mp_command mp_convert_command = {
	.name = "convert",
	.summary = "Write a profile in another format or version",
	.usage = "INPUT -o OUTPUT [--to FORMAT] [OPTION]...",
	.description = "Reads a profile in any format and writes it in another. Sites stay as they are, in their order. "
				   "Whatever the output cannot hold is named in a warning.",
	.examples = "mpconv convert app.yaml.gz -o app.profdata\n"
				"mpconv convert app.profdata --for clang-19 -o app-19.profdata\n"
				"mpconv convert app.profdata --binary app -o app.pb.gz",
	.options = (const struct mp_option_use[]){{&mp_output_options, WRITE},
											  {&mp_format_options, WRITE},
											  {&mp_indexed_options, WRITE},
											  {&mp_yaml_options, WRITE},
											  {&mp_extbinary_options, WRITE},
											  {&mp_export_options, WRITE},
											  {&mp_threshold_options, offsetof(struct settings, thresholds)},
											  {&mp_read_options, READ},
											  {&mp_recording_options, READ},
											  {0}},
	.settings_size = sizeof(struct settings),
	.run = run,
};

const struct mp_command mp_yaml2idx_command = {
	.name = "yaml2idx",
	.summary = "Turn a YAML heap profile into the indexed file that clang reads",
	.usage = "INPUT -o OUTPUT [OPTION]...",
	.description = "Writes the file for clang's -fmemory-profile-use. The YAML may be in any layout, JSON included, "
				   "and may name functions by their mangled names or by GUID.",
	.examples = "mpconv yaml2idx app.yaml -o app.profdata\n"
				"mpconv yaml2idx app.yaml --for clang-22 --plain -o same-as-llvm.profdata",
	.options = to_indexed_options,
	.settings_size = sizeof(struct settings),
	.default_settings = &to_indexed,
	.run = run,
};

const struct mp_command mp_idx2yaml_command = {
	.name = "idx2yaml",
	.summary = "Print an indexed heap profile as YAML",
	.usage = "INPUT [-o OUTPUT] [OPTION]...",
	.description = "Prints what 'llvm-profdata show --memory' prints, for a file from any LLVM release since 15.",
	.examples = "mpconv idx2yaml app.profdata -o app.yaml\n"
				"mpconv idx2yaml app.profdata --names",
	.options = to_yaml_options,
	.settings_size = sizeof(struct settings),
	.default_settings = &to_yaml,
	.run = run,
};

const struct mp_command mp_raw2idx_command = {
	.name = "raw2idx",
	.summary = "Turn a raw heap profile into the indexed file that clang reads",
	.usage = "INPUT --binary PATH -o OUTPUT [OPTION]...",
	.description = "Symbolizes what a program built with -fmemory-profile wrote, with the runtime of any LLVM release "
				   "since 14. Name its shared libraries too, and stacks run through them. The share of the bytes that "
				   "had no frame is always reported. For several runs, use merge.",
	.examples = "mpconv raw2idx memprof.profraw.1234 --binary app -o app.profdata\n"
				"mpconv raw2idx memprof.profraw.1234 --binary app --binary lib/ --for clang-22 -o app.profdata",
	.options = to_indexed_options,
	.settings_size = sizeof(struct settings),
	.default_settings = &to_indexed,
	.run = run,
};

const struct mp_command mp_raw2yaml_command = {
	.name = "raw2yaml",
	.summary = "Print a raw heap profile as YAML",
	.usage = "INPUT --binary PATH [-o OUTPUT] [OPTION]...",
	.description = "Symbolizes as raw2idx does, and prints YAML that both mpconv and llvm-profdata read.",
	.examples = "mpconv raw2yaml memprof.profraw.1234 --binary app --names",
	.options = to_yaml_options,
	.settings_size = sizeof(struct settings),
	.default_settings = &to_yaml,
	.run = run,
};

const struct mp_command mp_report_command = {
	.name = "report",
	.summary = "Write a flame graph and a table of a profile, as one HTML file",
	.usage = "INPUT -o OUTPUT [--binary PATH]... [OPTION]...",
	.description = "Takes a heap profile, a sample profile or a perf recording. The page works offline, and has zoom, "
				   "search and a switch for the standard library's frames. To compare two profiles, use diff with "
				   "--format html.",
	.examples = "mpconv report app.profdata -o heap.html\n"
				"mpconv report perf.data --binary app -o cpu.html",
	.options = (const struct mp_option_use[]){{&mp_output_options, WRITE},
											  {&mp_export_options, WRITE},
											  {&mp_threshold_options, offsetof(struct settings, thresholds)},
											  {&mp_read_options, READ},
											  {&mp_recording_options, READ},
											  {0}},
	.settings_size = sizeof(struct settings),
	.default_settings = &(const struct settings){.write.format = MP_FORMAT_HTML},
	.run = run,
};
