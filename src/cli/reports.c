#include "cli/reports.h"

#include "base/identity.h"

#include <unistd.h>

#define FIELD(name) offsetof(struct mp_write_settings, name)

const struct mp_option_group mp_report_options = {
	"Reports for CI",
	(const struct mp_option[]){
		{"report", MP_OPTION_LIST, FIELD(reports), "FILE",
		 "Write the report to FILE too, in the format of its extension, such as .md, .json, .sarif or .xml. May be "
		 "repeated."},
		{"repository", MP_OPTION_TEXT, FIELD(repository), "DIR",
		 "Annotations and SARIF give paths from DIR (default: the nearest directory with a .git, or the current one)."},
		{0},
	},
};

// A pipe or a terminal has a reader, who has the report itself.
static bool reaches_log(const struct mp_destination *destination, int fd)
{
	struct stat output, log;
	if (fstat(fd, &output) != 0 || fstat(STDERR_FILENO, &log) != 0)
		return false;
	return mp_same_file(&output, &log) ||
		   (destination->is_standard && (S_ISFIFO(output.st_mode) || S_ISSOCK(output.st_mode)));
}

struct mp_error *mp_open_reports(struct mp_reports *reports, struct mp_session *session,
								 const struct mp_write_settings *settings, mp_format_set inputs)
{
	MP_TRY(mp_repository_open(&reports->repository, settings->repository));
	MP_TRY(MP_RESIZE(&reports->list, 1 + session->reports.count));
	struct mp_open_report *report = reports->list.items;
	MP_TRY(mp_begin_output(session, inputs, MP_HOLDS_REPORT, &report->format, &report->output));
	reports->reason = reaches_log(&session->destination, report->output.buffer.fd) ? NULL : &session->reason;
	MP_EACH(destination, &session->reports) {
		report++;
		MP_TRY(mp_destination_format(destination, MP_HOLDS_REPORT, &report->format));
		MP_TRY(mp_destination_open(destination, report->format, &report->output));
	}
	return NULL;
}

struct mp_error *mp_commit_reports(struct mp_reports *reports)
{
	MP_EACH(report, &reports->list)
		MP_TRY(mp_output_commit(&report->output));
	return NULL;
}

void mp_reports_deinit(struct mp_reports *reports)
{
	MP_EACH(report, &reports->list)
		mp_output_deinit(&report->output);
	MP_VEC_FREE(&reports->list);
	mp_repository_deinit(&reports->repository);
}
