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
};

#define MP_JOB_READ offsetof(struct mp_job, read)
#define MP_JOB_WRITE offsetof(struct mp_job, write)
/** Rows for a command's list of options. */
#define MP_JOB_INPUT_OPTIONS \
	{&mp_list_options, MP_JOB_READ}, {&mp_read_options, MP_JOB_READ}, \
	{ \
		&mp_threshold_options, offsetof(struct mp_job, thresholds) \
	}

#define MP_JOB_FORMAT_OPTIONS \
	{&mp_indexed_options, MP_JOB_WRITE}, {&mp_yaml_options, MP_JOB_WRITE}, {&mp_extbinary_options, MP_JOB_WRITE}, \
	{ \
		&mp_export_options, MP_JOB_WRITE \
	}
#define MP_JOB_RECORDING_OPTIONS \
	{&mp_recording_options, MP_JOB_READ}, \
	{ \
		&mp_finding_options, MP_JOB_READ \
	}
#define MP_USUAL_PROFILE_FORMAT \
	"indexed for a heap profile, and for a sample profile sample-extbinary, or sample-text without -o"

/** Plans the output, gathers the session's inputs and binaries, and fills in `job->sum`. */
MP_MUST_USE struct mp_error *mp_job_begin(struct mp_session *session, struct mp_job *job);
/** The whole of a job that writes the sum of its inputs as a profile or an export. */
MP_MUST_USE struct mp_error *mp_job_convert(struct mp_session *session, struct mp_job *job);

#endif
