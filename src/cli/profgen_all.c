#include "cli/profgen_all.h"

#include "cli/optimisers.h"
#include "jobs/collect.h"
#include "jobs/profile_folder.h"
#include "profgen/roll_call.h"

static struct mp_error *open_candidate(void *context, struct mp_candidate *candidate)
{
	const struct mp_profgen_job *job = context;
	const struct mp_binary *binary = candidate->binary;
	struct mp_program_options options = job->settings->program;
	options.binary = binary->path;
	if (binary->dwarf_path && strcmp(binary->dwarf_path, binary->path) != 0)
		options.debug_binary = binary->dwarf_path;
	return mp_open_for_optimiser(&candidate->subject, options, job->session, &candidate->log);
}

static struct mp_error *plan_file(struct mp_profgen_job *job, const struct mp_candidate *candidate)
{
	struct mp_session *session = job->session;
	job->settings->write.output = candidate->output;
	mp_destination_deinit(&session->destination);
	MP_TRY(mp_plan_output(session, &job->settings->write));
	return mp_destination_guard(&session->destination, &session->inputs);
}

// A refused option or a full disk is no fault of the binary, and would stop the others too.
static struct mp_error *write_file(struct mp_profgen_job *job, struct mp_candidate *candidate)
{
	MP_TRY(plan_file(job, candidate));
	struct mp_error *error = mp_write_subject(job, &candidate->subject, &candidate->log);
	mp_subject_deinit(&candidate->subject);
	bool is_general = error && (error->kind == MP_BAD_REQUEST || error->kind == MP_SYSTEM_FAILURE);
	return is_general ? error : mp_pass_over(candidate, error);
}

static struct mp_error *write_files(struct mp_profgen_job *job, const mp_candidates *candidates)
{
	// If one may not be written, none is.
	MP_EACH(candidate, candidates)
		if (!(*candidate)->failure)
			MP_TRY(plan_file(job, *candidate));
	MP_EACH(candidate, candidates)
		if (!(*candidate)->failure)
			MP_TRY(write_file(job, *candidate));
	return NULL;
}

struct mp_error *mp_profile_all_binaries(struct mp_profgen_job *job)
{
	struct mp_session *session = job->session;
	struct mp_write_settings *write = &job->settings->write;
	MP_AUTO(mp_profile_folder) folder = {0};
	MP_TRY(mp_destination_plan_directory(&session->destination, write->output, write->only, write->asked));
	write->asked = session->destination.formats;
	MP_TRY(mp_profile_folder_open(&folder, write->output));
	MP_TRY(mp_prepare_profgen(job));
	mp_suit_collecting_to_optimiser(&job->settings->collect, session);

	MP_AUTO(mp_roster) roster = {&job->load, &job->settings->collect, open_candidate, job};
	mp_end_phase(job, MP_OPENING);
	MP_TRY(mp_collect_for_all(&roster, &session->inputs, &job->formats, &session->log));
	mp_end_phase(job, MP_READING);
	MP_TRY(mp_name_profiles(&folder, &roster.candidates, (enum mp_format)__builtin_ctzll(write->asked)));
	MP_TRY(write_files(job, &roster.candidates));
	return mp_call_roll(&roster, &session->log);
}
