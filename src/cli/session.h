// What every command has: its arguments, inputs and output, the log, the terminal and the exit status.
#ifndef MP_CLI_SESSION_H
#define MP_CLI_SESSION_H

#include "binary/binaries.h"
#include "cli/arguments.h"
#include "jobs/destination.h"

enum mp_exit_status { MP_EXIT_DONE, MP_EXIT_FOUND, MP_EXIT_FAILED };

struct mp_session {
	struct mp_arguments arguments;
	mp_text_list response_files;
	bool is_llvm_profgen; // by the name that the program was run under
	struct mp_inputs inputs;
	struct mp_binaries binaries;
	struct mp_destination destination;
	MP_VEC(struct mp_destination) reports; // of a gate, besides that
	struct mp_buffer reason;               // why a gate fails, in printable lines; it follows the log
	struct mp_log log;                     // printed when the command returns
	enum mp_exit_status status;            // a check that finds something sets MP_EXIT_FOUND

	uint64_t threads; // as asked for; see mp_thread_count
	int color;
	bool is_quiet, wants_help, wants_version;
};

/** The options that every command takes; their fields are in the session. */
extern const struct mp_option_group mp_session_options;

/** Call once the options are parsed. Shows progress on a terminal. */
void mp_session_start(struct mp_session *session);
/** Prints the log and then `error`, which may be NULL and is destroyed. Returns the exit status. */
int mp_session_finish(struct mp_session *session, struct mp_error *error);

/** Opens the destination for the result. Commit it with mp_output_commit. */
MP_MUST_USE struct mp_error *mp_open_result(struct mp_session *session, enum mp_format format,
											struct mp_output *output);
/** Refuses to let any output replace a file that the job reads. `role` is such as "the file of --budgets". */
MP_MUST_USE struct mp_error *mp_spare_file(const struct mp_session *session, const char *path, const char *role);
bool mp_uses_color(const struct mp_session *session, int fd);

#endif
