#include "cli/session.h"

#include "base/escape.h"
#include "cli/progress.h"

#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { COLOR_AUTO, COLOR_ALWAYS, COLOR_NEVER };

#define FIELD(name) offsetof(struct mp_session, name)

const struct mp_option_group mp_session_options = {
	"General options",
	(const struct mp_option[]){
		{"num-threads j", MP_OPTION_COUNT, FIELD(threads), "N",
		 "Threads to use (default: one a core, within the CPU quota). Output never depends on it."},
		{"color", MP_OPTION_CHOICE, FIELD(color), "auto|always|never",
		 "By default, colour appears only on a terminal and when NO_COLOR is not set. With no value: always.",
		 .is_also_flag = true},
		{"quiet q", MP_OPTION_FLAG, FIELD(is_quiet), NULL, "Print no notes and no progress. Warnings stay."},
		{"help h", MP_OPTION_FLAG, FIELD(wants_help), NULL, "Print this help."},
		{"version", MP_OPTION_FLAG, FIELD(wants_version), NULL, "Print mpconv's version."},
		{0},
	},
};

static char unfinished_file[PATH_MAX];

static void remove_unfinished_file(int signal_number)
{
	unlink(unfinished_file);
	signal(signal_number, SIG_DFL);
	raise(signal_number);
}

static void remove_on_interrupt(const char *path)
{
	static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP};
	snprintf(unfinished_file, sizeof(unfinished_file), "%s", path);
	for (size_t i = 0; i < MP_COUNT(interrupts); i++)
		if (signal(interrupts[i], remove_unfinished_file) == SIG_IGN)
			signal(interrupts[i], SIG_IGN);
}

struct mp_error *mp_open_result(struct mp_session *session, enum mp_format format, struct mp_output *output)
{
	MP_TRY(mp_destination_open(&session->destination, format, output));
	// Only on a file system that has no files without a name. The next writer would remove it too.
	if (output->replacement.temporary)
		remove_on_interrupt(output->replacement.temporary);
	if (isatty(output->buffer.fd))
		mp_progress_stop();
	return NULL;
}

struct mp_error *mp_spare_file(const struct mp_session *session, const char *path, const char *role)
{
	MP_EACH(report, &session->reports)
		MP_TRY(mp_destination_spare(report, path, role));
	return mp_destination_spare(&session->destination, path, role);
}

bool mp_uses_color(const struct mp_session *session, int fd)
{
	if (session->color != COLOR_AUTO)
		return session->color == COLOR_ALWAYS;
	return isatty(fd) && !mp_str(getenv("NO_COLOR")).size && !mp_str_is(mp_str(getenv("TERM")), "dumb");
}

// Binaries are mapped, so one that is cut short meanwhile faults.
static void report_lost_binary(MP_UNUSED int signal_number)
{
	static const char message[] = "mpconv: error: a binary or a debug file changed while it was read, or its disk "
								  "failed; try again when the build has finished\n";
	MP_UNUSED ssize_t written = write(STDERR_FILENO, message, sizeof(message) - 1);
	_exit(MP_EXIT_FAILED);
}

void mp_session_start(struct mp_session *session)
{
	signal(SIGBUS, report_lost_binary);
	signal(SIGXFSZ, SIG_IGN); // so that a file-size limit is a failed write like any other
	if (!session->is_quiet && isatty(STDERR_FILENO) && !mp_str_is(mp_str(getenv("TERM")), "dumb"))
		session->log.progress = mp_progress_show;
}

// Unlike stdio, a buffer waits for a pipe that does not block.
static void print_lines(struct mp_buffer *lines)
{
	if (lines->failure)
		fputs("mpconv: error: out of memory\n", stderr);
	lines->path = "standard error";
	lines->fd = STDERR_FILENO;
	mp_buffer_drain(lines);
}

static void print_message(const struct mp_session *session, enum mp_severity severity, const struct mp_error *detail,
						  uint64_t count)
{
	static const char *const colors[] = {[MP_NOTE] = "\033[36m", [MP_WARNING] = "\033[33m", [MP_ERROR] = "\033[31m"};
	bool has_color = mp_uses_color(session, STDERR_FILENO);
	MP_AUTO(mp_buffer) line = {0};
	struct mp_str place = {detail->message, (size_t)(detail->cause - detail->message)};
	mp_put_printable(&line, place.size ? place : mp_str("mpconv: "));
	mp_printf(&line, "%s%s:%s ", has_color ? colors[severity] : "", mp_severity_name(severity),
			  has_color ? "\033[0m" : "");
	mp_put_printable(&line, mp_str(detail->cause));
	if (count > 1)
		mp_printf(&line, " (%" PRIu64 " times)", count);
	for (struct mp_str rest = mp_str(detail->appendix); rest.size;) {
		mp_put_char(&line, '\n');
		mp_put_printable(&line, mp_str_split(&rest, '\n'));
	}
	mp_put_char(&line, '\n');
	print_lines(&line);
}

int mp_session_finish(struct mp_session *session, struct mp_error *error)
{
	mp_progress_stop();
	MP_EACH(finding, &session->log.findings)
		if (finding->severity != MP_NOTE || !session->is_quiet)
			print_message(session, finding->severity, finding->detail, finding->count);
	print_lines(&session->reason);
	if (error) {
		print_message(session, MP_ERROR, error, 1);
		session->status = MP_EXIT_FAILED;
	}
	mp_error_destroy(error);
	mp_log_deinit(&session->log);
	mp_destination_deinit(&session->destination);
	MP_EACH(report, &session->reports)
		mp_destination_deinit(report);
	MP_VEC_FREE(&session->reports);
	mp_buffer_deinit(&session->reason);
	mp_binaries_deinit(&session->binaries);
	mp_inputs_deinit(&session->inputs);
	MP_VEC_FREE(&session->response_files);
	mp_arguments_deinit(&session->arguments);
	return (int)session->status;
}
