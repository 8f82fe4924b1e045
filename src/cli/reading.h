// The options and steps that commands share for reading profiles.
#ifndef MP_CLI_READING_H
#define MP_CLI_READING_H

#include "cli/binaries.h"
#include "cli/session.h"
#include "jobs/inputs.h"
#include "jobs/load.h"

struct mp_read_settings {
	struct mp_binary_settings binaries;
	mp_text_list weighted_inputs; // only `merge` has the option
	mp_text_list input_lists;
	bool uses_libyaml_only;
	const char *event;
	int64_t pid;
};

extern const struct mp_option_group mp_read_options;
/** For the commands that take perf recordings. Its fields are in the same settings. */
extern const struct mp_option_group mp_recording_options;

/** Appends what the operands, --weighted-input and --input-files stand for, in that order. Fails if `inputs` is then
 * empty. Also adds what --binary names to the session's binaries. */
MP_MUST_USE struct mp_error *mp_gather_inputs(struct mp_session *session, const struct mp_read_settings *settings,
											  struct mp_inputs *inputs);
/** Fails if `output`, which may be NULL, was found in a directory of inputs. */
MP_MUST_USE struct mp_error *mp_refuse_output_among_inputs(const char *output, const struct mp_inputs *inputs);
struct mp_load_options mp_load_options_of(struct mp_session *session, const struct mp_read_settings *settings);

#endif
