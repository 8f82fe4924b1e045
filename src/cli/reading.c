#include "cli/reading.h"

#include <sys/stat.h>

#define FIELD(name) offsetof(struct mp_read_settings, name)

const struct mp_option_group mp_read_options = {
	"Input",
	(const struct mp_option[]){
		MP_BINARY_OPTION(FIELD(binaries.paths)),
		MP_DEBUG_DIR_OPTION(FIELD(binaries.debug_dirs)),
		{"input-files f", MP_OPTION_LIST, FIELD(input_lists), "FILE",
		 "Read the names of inputs from FILE, one a line."},
		{"no-fast-yaml", MP_OPTION_FLAG, FIELD(uses_libyaml_only), NULL,
		 "Read YAML with libyaml alone. The result is the same, only slower."},
		{0},
	},
};

const struct mp_option_group mp_recording_options = {
	"Perf recordings",
	(const struct mp_option[]){
		{"event", MP_OPTION_TEXT, FIELD(event), "NAME", "Use only this event of a perf.data that has several."},
		{"pid", MP_OPTION_INTEGER, FIELD(pid), "PID", "Use only this process."},
		{0},
	},
};

static struct mp_error *check_standard_input(const struct mp_read_settings *settings, const struct mp_inputs *inputs)
{
	size_t uses = 0;
	MP_EACH(list, &settings->input_lists)
		uses += strcmp(*list, "-") == 0;
	MP_EACH(file, &inputs->files)
		uses += strcmp(file->path, "-") == 0;
	return uses > 1 ? mp_fail(MP_NOWHERE, "standard input can be read only once; give - once, and files for the rest")
					: NULL;
}

struct mp_error *mp_gather_inputs(struct mp_session *session, const struct mp_read_settings *settings,
								  struct mp_inputs *inputs)
{
	if (settings->pid != (int32_t)settings->pid)
		return mp_fail(MP_NOWHERE, "--pid is too large for a process id; 'perf script -F pid' prints those recorded");
	MP_TRY(mp_gather_binaries(&settings->binaries, &session->binaries));
	MP_EACH(path, &session->arguments.operands)
		MP_TRY(mp_inputs_add(inputs, mp_str(*path), 1, &session->log));
	MP_EACH(text, &settings->weighted_inputs)
		MP_TRY(mp_inputs_add_weighted(inputs, mp_str(*text), &session->log));
	MP_EACH(list, &settings->input_lists)
		MP_TRY(mp_inputs_add_listed(inputs, *list, &session->log));
	MP_TRY(check_standard_input(settings, inputs));
	return inputs->files.count ? NULL : mp_fail(MP_NOWHERE, "no input is given; name a file, or - for standard input");
}

// Repeating "merge runs -o runs/total" would count every run twice, and passing the total over could lose old runs.
struct mp_error *mp_refuse_output_among_inputs(const char *output, const struct mp_inputs *inputs)
{
	struct stat old, input;
	if (!output || strcmp(output, "-") == 0 || stat(output, &old) != 0)
		return NULL;
	MP_EACH(file, &inputs->files)
		if (file->is_from_directory && stat(file->path, &input) == 0 && input.st_dev == old.st_dev &&
			input.st_ino == old.st_ino)
			return mp_fail(MP_FILE(output),
						   "this output lies in a directory of inputs, so what it holds would be added again; remove "
						   "it, or move it out and, for a running total, name it as an input");
	return NULL;
}

struct mp_load_options mp_load_options_of(struct mp_session *session, const struct mp_read_settings *settings)
{
	return (struct mp_load_options){
		.threads = session->threads,
		.uses_libyaml_only = settings->uses_libyaml_only,
		.binaries = &session->binaries,
		.event = settings->event,
		.has_pid = mp_option_given(&session->arguments, "pid"),
		.pid = (int32_t)settings->pid,
	};
}
