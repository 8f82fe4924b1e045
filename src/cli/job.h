// The steps of a command that adds up its operands: the checks before the work, and conversion.
#ifndef MP_CLI_JOB_H
#define MP_CLI_JOB_H

#include "cli/reading.h"
#include "cli/thresholds.h"
#include "cli/writing.h"
#include "jobs/merge.h"

/** The first member of such a command's settings. */
struct mp_job {
	struct mp_read_settings read;
	struct mp_write_settings write;
	struct mp_threshold_settings thresholds;
	struct mp_sum_options sum;
	/** For mp_job_convert: what is done to the sum before it is written. May be NULL. */
	struct mp_error *(*change)(struct mp_session *session, struct mp_job *job, struct mp_profile *profile);
	/** The same for a command that changes only sample profiles, and must know the output's format. */
	struct mp_error *(*reshape)(struct mp_session *session, struct mp_job *job, struct mp_profile *profile,
								enum mp_format format);
};

/** Rows for a command's list of options. */
#define MP_USE(group, member) {&(group), offsetof(struct mp_job, member)}
#define MP_JOB_INPUT_OPTIONS \
	MP_USE(mp_list_options, read), MP_USE(mp_read_options, read), MP_USE(mp_threshold_options, thresholds)
#define MP_JOB_FORMAT_OPTIONS \
	MP_USE(mp_indexed_options, write), MP_USE(mp_yaml_options, write), MP_USE(mp_extbinary_options, write), \
		MP_USE(mp_gcov_options, write), MP_USE(mp_export_options, write)
#define MP_JOB_RECORDING_OPTIONS MP_USE(mp_recording_options, read), MP_USE(mp_finding_options, read)
#define MP_USUAL_PROFILE_FORMAT \
	"indexed for a heap profile, and for a sample profile sample-extbinary, or sample-text without -o"

/** Plans the output, gathers the session's inputs and binaries, and fills in `job->sum`. */
MP_MUST_USE struct mp_error *mp_job_begin(struct mp_session *session, struct mp_job *job);
/** The whole of a job that writes the sum of its inputs as a profile or an export. */
MP_MUST_USE struct mp_error *mp_job_convert(struct mp_session *session, struct mp_job *job);
/** What `show` and the page say of a sum that was made as a view. The options are left to set. */
struct mp_show mp_show_of_sum(const struct mp_session *session, const struct mp_sum *sum);
/** For a `change`. The result goes to the compiler that read the input, or to the person who wrote it. */
MP_MUST_USE struct mp_error *mp_suit_output_to_input(const struct mp_session *session, struct mp_job *job,
													 const struct mp_profile *profile);

#endif
