#include "cli/reading.h"

#include "base/parallel.h"
#include "cli/scopes.h"

#define FIELD(name) offsetof(struct mp_read_settings, name)

const struct mp_option_group mp_list_options = {
	"More inputs",
	(const struct mp_option[]){
		{"input-files f", MP_OPTION_LIST, FIELD(input_lists), "FILE",
		 "Read the names of inputs from FILE, one a line."},
		{"weighted-input", MP_OPTION_LIST, FIELD(weighted_inputs), "WEIGHT,FILE",
		 "An input that counts WEIGHT times. A line of --input-files may have this form too."},
		{0},
	},
};

const struct mp_option_group mp_read_options = {
	"Reading",
	(const struct mp_option[]){
		{"binary profiled-binary", MP_OPTION_LIST, FIELD(binaries), "PATH",
		 "An executable, a shared library, a debug file or a directory of them. May be repeated."},
		MP_DEBUG_DIR_OPTION(FIELD(debug_dirs)),
		{"library", MP_OPTION_LIST, FIELD(libraries), "GLOB",
		 "Pass over the code of these source paths or modules in naming the function to look at, as is done for the "
		 "standard library, third_party, vendor, external and /usr/include. May be repeated.",
		 .scope = &(const struct mp_option_scope){.outputs = MP_ALL_WITH(MP_HOLDS_REPORT) | MP_ONLY(MP_FORMAT_HTML)}},
		{"no-fast-yaml", MP_OPTION_FLAG, FIELD(uses_libyaml_only), NULL,
		 "Read YAML with libyaml alone. The result is the same, only slower."},
		{0},
	},
};

const struct mp_option_group mp_like_llvm_options = {
	"For users of llvm-profdata",
	(const struct mp_option[]){
		{"like-llvm", MP_OPTION_FLAG, FIELD(is_like_llvm), NULL,
		 "Do as llvm-profdata does, to compare the two: give frames to stray words of a raw profile's stacks, and in "
		 "merge neither rename nor filter a list of symbols."},
		{0},
	},
};

const struct mp_option_group mp_recording_options = {
	"The samples of perf recordings",
	(const struct mp_option[]){
		{"event", MP_OPTION_TEXT, FIELD(event), "NAME", "Use only this event of a perf.data that has several."},
		{"pid", MP_OPTION_INTEGER, FIELD(pid), "PID", "Use only this process."},
		{0},
	},
	&(const struct mp_option_scope){.inputs = MP_ALL_WITH(MP_HOLDS_RECORDING), .is_binding = true},
};

const struct mp_option_group mp_finding_options = {
	"The binaries of perf recordings",
	(const struct mp_option[]){
		{"no-find-binaries", MP_OPTION_FLAG, FIELD(finds_no_binaries), NULL,
		 "Use only --binary. Otherwise each file that a recording names is opened too, if it is still of that build. "
		 "For folded and pprof output --binary implies this, and =false undoes it."},
		{0},
	},
	&(const struct mp_option_scope){.inputs = MP_ALL_WITH(MP_HOLDS_RECORDING)},
};

struct mp_error *mp_gather_inputs(struct mp_session *session, const mp_text_list *paths,
								  const struct mp_read_settings *settings, struct mp_inputs *inputs)
{
	MP_EACH(path, paths)
		MP_TRY(mp_inputs_add(inputs, *path, &session->log));
	MP_EACH(text, &settings->weighted_inputs)
		MP_TRY(mp_inputs_add_weighted(inputs, *text, &session->log));
	MP_EACH(list, &settings->input_lists)
		MP_TRY(mp_inputs_add_listed(inputs, *list, &session->log));
	if (!inputs->files.count && inputs->lists.count)
		return mp_fail(MP_FILE(inputs->lists.items[0]), "this list names no input; check the step that wrote it");
	if (!inputs->files.count)
		return mp_refuse("no input is given; name a file, or - for standard input");
	MP_EACH(report, &session->reports)
		MP_TRY(mp_destination_guard(report, inputs));
	MP_TRY(mp_destination_guard(&session->destination, inputs));
	mp_inputs_peek(inputs);
	// Of several formats that would do, the inputs choose.
	enum mp_format first = inputs->keeps_going && inputs->files.count > 1 ? MP_FORMAT_UNKNOWN : inputs->first_format;
	enum mp_format output = MP_FORMAT_UNKNOWN;
	mp_format_set offered = session->destination.formats;
	mp_error_destroy(mp_destination_format(&session->destination, mp_formats[first].content, &output));
	return mp_refuse_misfits(session, MP_ONLY(first), __builtin_popcountll(offered) > 1 ? MP_ONLY(output) : offered);
}

struct mp_error *mp_add_binaries(struct mp_binaries *binaries, const mp_text_list *paths,
								 const mp_text_list *debug_dirs)
{
	MP_EACH(directory, debug_dirs)
		MP_TRY(mp_binaries_add_debug_dir(binaries, *directory));
	MP_EACH(path, paths)
		MP_TRY(mp_binaries_add(binaries, *path));
	return NULL;
}

struct mp_error *mp_load_budgets(const struct mp_session *session, const char *path, struct mp_budgets *budgets)
{
	if (!path)
		return NULL;
	MP_TRY(mp_read_budgets(budgets, path));
	return mp_spare_file(session, path, "the file of --budgets");
}

struct mp_error *mp_prepare_loading(const struct mp_session *session, const struct mp_read_settings *settings,
									struct mp_binaries *binaries, struct mp_load_options *options)
{
	if (settings->pid != (int32_t)settings->pid)
		return mp_refuse("--pid is too large for a process id; 'perf script -F pid' prints those recorded");
	*options = (struct mp_load_options){
		.threads = session->threads,
		.uses_libyaml_only = settings->uses_libyaml_only,
		.is_like_llvm = settings->is_like_llvm,
		.binaries = binaries,
		.libraries = {settings->libraries.items, settings->libraries.count},
		.event = settings->event,
		.has_pid = mp_option_given(&session->arguments, "pid"),
		.pid = (int32_t)settings->pid,
		.finds_binaries = !settings->finds_no_binaries,
	};
	binaries->threads = mp_thread_count(session->threads, SIZE_MAX);
	return mp_add_binaries(binaries, &settings->binaries, &settings->debug_dirs);
}
