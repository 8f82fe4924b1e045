// profgen: from perf recordings to the sample profile that clang reads.
#include "base/clock.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/optimisers.h"
#include "cli/profgen_all.h"
#include "jobs/collect.h"
#include "jobs/merge.h"

static struct mp_error *expect_samples(enum mp_format format, const char *path)
{
	if (!format || mp_formats[format].content == MP_HOLDS_SAMPLES)
		return NULL;
	return mp_fail_as(MP_MISMATCH, MP_FILE(path),
					  "its format is %s, and --llvm-sample-profile takes a sample profile; give one, or name a "
					  "recording or counters without that flag",
					  mp_formats[format].name);
}

static struct mp_error *load_sample_profile(struct mp_profgen_job *job, struct mp_profile *profile)
{
	const struct mp_inputs *inputs = &job->session->inputs;
	MP_AUTO(mp_sum) sum = {0};
	MP_TRY(expect_samples(inputs->first_format, job->settings->sample_profile));
	MP_TRY(mp_merge_inputs(&sum, inputs, &(struct mp_sum_options){job->load}, &job->session->log));
	MP_EACH_FORMAT(format, sum.formats)
		MP_TRY(expect_samples(format, job->settings->sample_profile));
	job->formats = sum.formats;
	MP_SWAP(*profile, sum.total.profile);
	mp_end_phase(job, MP_READING);
	return NULL;
}

static struct mp_error *collect(struct mp_profgen_job *job, struct mp_subject *subject)
{
	struct mp_session *session = job->session;
	job->load.counter_base = mp_counter_base(job->settings, &subject->program);
	mp_suit_collecting_to_optimiser(&job->settings->collect, session);
	MP_TRY(mp_collect_inputs(&subject->counters, &subject->program, &session->inputs, &job->load,
							 &job->settings->collect, &job->formats, &session->log));
	mp_end_phase(job, MP_READING);
	return NULL;
}

static struct mp_error *profile_one_binary(struct mp_profgen_job *job, struct mp_subject *subject)
{
	struct mp_session *session = job->session;
	struct mp_profgen_settings *settings = job->settings;
	MP_TRY(mp_plan_output(session, &settings->write));
	MP_TRY(mp_prepare_profgen(job));
	if (settings->sample_profile)
		MP_TRY(load_sample_profile(job, &subject->profile));
	MP_TRY(mp_open_for_optimiser(subject, settings->program, session, &session->log));
	mp_end_phase(job, MP_OPENING);
	if (!settings->sample_profile)
		MP_TRY(collect(job, subject));
	return mp_write_subject(job, subject, &session->log);
}

static struct mp_error *note_times(const struct mp_profgen_job *job)
{
	return mp_note(&job->session->log, MP_RULE_PHASE_TIMES, MP_NOWHERE,
				   "opening the binary took %s s, reading the inputs %s s, making the profile %s s and writing it %s s",
				   mp_fixed(job->seconds[MP_OPENING], 3).text, mp_fixed(job->seconds[MP_READING], 3).text,
				   mp_fixed(job->seconds[MP_GENERATING], 3).text, mp_fixed(job->seconds[MP_WRITING], 3).text);
}

static struct mp_error *run(struct mp_session *session, void *untyped)
{
	static struct mp_subject subject; // left to the end of the process, which is quicker than freeing each node
	struct mp_profgen_settings *settings = untyped;
	struct mp_profgen_job job = {session, settings, .phase_start = mp_clock_seconds()};
	MP_TRY(mp_settle_profgen_settings(settings, session));
	MP_TRY(settings->wants_all_binaries ? mp_profile_all_binaries(&job) : profile_one_binary(&job, &subject));
	return settings->shows_times ? note_times(&job) : NULL;
}

const struct mp_command mp_profgen_command = {
	.name = "profgen",
	.summary = "Turn perf recordings into the sample profile that clang reads",
	.usage = "--binary FILE --perfdata FILE... -o OUTPUT [OPTION]...",
	.description = "Writes the file for clang's -fprofile-sample-use, with the flags and defaults of "
				   "llvm-profgen. It keeps samples that llvm-profgen loses, and says what it leaves out. perf need not "
				   "be installed.\n"
				   "The profile is by pseudo-probes if the binary has them, else by source lines. Samples with branch "
				   "stacks and call stacks give a context-sensitive, pre-inlined profile; branch stacks alone give a "
				   "plain one; samples with no branch stack give an estimated plain one. Turn a flag off with =0.\n"
				   "--to gcov writes the file for GCC's -fauto-profile, and --to bolt BOLT's pre-aggregated profile.",
	.examples = "mpconv profgen --binary app --perfdata perf.data -o app.prof\n"
				"mpconv profgen --binary app monday.data tuesday.data --csprof-max-context-depth 8 -o app.prof\n"
				"mpconv profgen --binary app --perfscript trace.txt --format text -o app.txt\n"
				"mpconv profgen --binary app --perfdata perf.data --to gcov -o app.afdo\n"
				"mpconv profgen --all-binaries perf.data -o profiles",
	.options = mp_profgen_options,
	.settings_size = sizeof(struct mp_profgen_settings),
	.default_settings = &mp_default_profgen_settings,
	.run = run,
};
