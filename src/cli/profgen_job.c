#include "cli/profgen_job.h"

#include "base/clock.h"
#include "base/escape.h"
#include "cli/optimisers.h"
#include "formats/bolt/bolt.h"
#include "formats/unsymbolized/unsymbolized.h"
#include "model/sample/summary.h"

#include <malloc.h>
#include <math.h>
#include <unistd.h>

void mp_end_phase(struct mp_profgen_job *job, enum mp_profgen_phase phase)
{
	double end = mp_clock_seconds();
	job->seconds[phase] += end - job->phase_start;
	job->phase_start = end;
}

static void tune_glibc_malloc(void)
{
#ifdef M_MMAP_THRESHOLD
	// Else, once a large block is freed, its like go on the heap, where each thread's tables would stay resident
	// through the later, larger steps.
	mallopt(M_MMAP_THRESHOLD, 512 << 10);
	// Contexts are freed by the million, and glibc would sweep its fast bins again and again.
	mallopt(M_MXFAST, 0);
#endif
}

struct mp_error *mp_prepare_profgen(struct mp_profgen_job *job)
{
	struct mp_session *session = job->session;
	struct mp_profgen_settings *settings = job->settings;
	MP_TRY(mp_gather_inputs(session, &settings->inputs, &settings->read, &session->inputs));
	MP_TRY(mp_prepare_loading(session, &settings->read, &session->binaries, &job->load));
	settings->program.threads = session->binaries.threads;
	tune_glibc_malloc();
	return NULL;
}

// What is said of the options is said once.
static struct mp_error *begin_output(struct mp_profgen_job *job, enum mp_content content, struct mp_output *output)
{
	return job->format ? mp_open_result(job->session, job->format, output)
					   : mp_begin_output(job->session, job->formats, content, &job->format, output);
}

static struct mp_error *commit(struct mp_profgen_job *job, struct mp_output *output)
{
	MP_TRY(mp_output_commit(output));
	mp_end_phase(job, MP_WRITING);
	return NULL;
}

uint64_t mp_counter_base(const struct mp_profgen_settings *settings, const struct mp_program *program)
{
	if (!settings->uses_offsets)
		return 0;
	return settings->counts_from_first_segment ? program->first_loadable_address : mp_preferred_base(program);
}

static struct mp_error *note_timer_samples(struct mp_profgen_job *job)
{
	job->has_noted_timer = true;
	return mp_note(&job->session->log, MP_RULE_ADDRESS_SAMPLES, MP_NOWHERE,
				   "the samples have no branch stacks, so the counts are estimated from where the time went; where the "
				   "processor allows, record with 'perf record -b'");
}

static struct mp_error *write_counters(struct mp_profgen_job *job, struct mp_subject *subject, struct mp_log *log)
{
	struct mp_program *program = &subject->program;
	MP_AUTO(mp_output) output = {0};
	MP_TRY(mp_account_for_counters(program, &subject->counters, log));
	if (mp_is_for_bolt(job->session))
		MP_TRY(mp_estimate_edges(&subject->counters, program, log));
	MP_TRY(begin_output(job, mp_is_for_bolt(job->session) ? MP_HOLDS_EDGES : MP_HOLDS_COUNTERS, &output));
	if (job->format == MP_FORMAT_BOLT)
		MP_TRY(mp_bolt_write(&output.buffer, &subject->counters, &program->code));
	else
		MP_TRY(mp_unsymbolized_write(&subject->counters, mp_counter_base(job->settings, program), &output.buffer));
	return commit(job, &output);
}

// Whether there are call paths is known only once the inputs are read, so no scope can say this.
static struct mp_error *refuse_zeros_in_contexts(struct mp_session *session)
{
	const char *text = "--fill-zero-for-all-funcs cannot apply to samples with call stacks; leave it out, or add "
					   "--ignore-stack-samples";
	return session->is_llvm_profgen ? mp_warn(&session->log, MP_RULE_UNUSED_OPTION, MP_NOWHERE, "%s", text)
									: mp_refuse("%s", text);
}

static struct mp_error *make_profile(struct mp_profgen_job *job, struct mp_subject *subject, struct mp_log *log)
{
	struct mp_profgen_settings *settings = job->settings;
	if (settings->sample_profile)
		return mp_finish_loaded(&subject->profile, &subject->program, &settings->finish, log);
	if (settings->generator.fills_all_functions && mp_kind_has_contexts(subject->counters.kind))
		MP_TRY(refuse_zeros_in_contexts(job->session));
	return mp_generate_profile(&subject->profile, &subject->program, &subject->counters, &settings->generator,
							   &settings->finish, log);
}

static struct mp_error *report_density(const struct mp_profile *profile, const struct mp_profgen_settings *settings,
									   const struct mp_session *session, struct mp_log *log)
{
	double density;
	MP_TRY(mp_sample_density(&profile->samples, settings->density_cutoff, &density));
	if (density > 0 && density < settings->enough_density)
		MP_TRY(
			mp_warn(log, MP_RULE_LOW_DENSITY, MP_NOWHERE,
					"the profile is sparse (density %.1f); the compiler would optimise better with %.1f times as many "
					"samples, so record for longer or at a higher rate",
					density, ceil(10 * settings->enough_density / density) / 10));
	if (!settings->shows_density)
		return NULL;

	// Scripts read this line of llvm-profgen's on standard output, unless the profile is there.
	MP_AUTO(mp_output) output = {0};
	MP_TRY(mp_output_open(&output, "-"));
	if (session->destination.is_standard)
		output.buffer.fd = STDERR_FILENO;
	if (settings->wants_all_binaries) {
		mp_put_printable(&output.buffer, mp_str(session->destination.path));
		mp_put_text(&output.buffer, ": ");
	}
	mp_printf(&output.buffer, "Functions with density >= %.1f account for %.2f%% total sample counts.\n", density,
			  100.0 * (double)settings->density_cutoff / (double)MP_CUTOFF_SCALE);
	return mp_output_commit(&output);
}

struct mp_error *mp_write_subject(struct mp_profgen_job *job, struct mp_subject *subject, struct mp_log *log)
{
	struct mp_profgen_settings *settings = job->settings;
	if (subject->counters.kind == MP_ADDRESS_SAMPLES && !job->has_noted_timer)
		MP_TRY(note_timer_samples(job));
	if (settings->skips_symbolization || mp_is_for_bolt(job->session))
		return write_counters(job, subject, log);
	MP_TRY(make_profile(job, subject, log));
	if (settings->lists_symbols)
		MP_TRY(mp_add_symbol_list(&subject->profile, &subject->program));
	mp_subject_close(subject); // to lower the peak of memory
	mp_end_phase(job, MP_GENERATING);

	MP_AUTO(mp_output) output = {0};
	MP_TRY(begin_output(job, MP_HOLDS_SAMPLES, &output));
	MP_TRY(report_density(&subject->profile, settings, job->session, log));
	MP_TRY(mp_save_profile(&output.buffer, &subject->profile, job->format, &settings->write.save, log));
	return commit(job, &output);
}
