// profgen: from perf recordings to the sample profile that clang reads.
#include "base/clock.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/optimisers.h"
#include "formats/bolt/bolt.h"
#include "formats/unsymbolized/unsymbolized.h"
#include "jobs/collect.h"
#include "jobs/merge.h"
#include "model/sample/summary.h"
#include "profgen/generate.h"

#include <malloc.h>
#include <unistd.h>

enum phase { OPENING, READING, GENERATING, WRITING, PHASE_COUNT };

struct job {
	struct mp_session *session;
	struct mp_profgen_settings *settings;
	struct mp_load_options load;
	mp_format_set formats; // of the inputs
	double seconds[PHASE_COUNT], phase_start;
};

static void end_phase(struct job *job, enum phase phase)
{
	double end = mp_clock_seconds();
	job->seconds[phase] += end - job->phase_start;
	job->phase_start = end;
}

static struct mp_error *commit(struct job *job, struct mp_output *output)
{
	MP_TRY(mp_output_commit(output));
	end_phase(job, WRITING);
	if (!job->settings->shows_times)
		return NULL;
	return mp_note(&job->session->log, MP_RULE_PHASE_TIMES, MP_NOWHERE,
				   "opening the binary took %s s, reading the inputs %s s, making the profile %s s and writing it %s s",
				   mp_fixed(job->seconds[OPENING], 3).text, mp_fixed(job->seconds[READING], 3).text,
				   mp_fixed(job->seconds[GENERATING], 3).text, mp_fixed(job->seconds[WRITING], 3).text);
}

static struct mp_error *collect(struct job *job, struct mp_counters *counters, struct mp_program *program)
{
	const struct mp_profgen_settings *settings = job->settings;
	struct mp_log *log = &job->session->log;
	if (settings->uses_offsets)
		job->load.counter_base =
			settings->counts_from_first_segment ? program->first_loadable_address : mp_preferred_base(program);
	MP_TRY(mp_collect_inputs(counters, program, &job->session->inputs, &job->load, &settings->collect, &job->formats,
							 log));
	end_phase(job, READING);
	if (counters->kind != MP_ADDRESS_SAMPLES)
		return NULL;
	return mp_note(log, MP_RULE_ADDRESS_SAMPLES, MP_NOWHERE,
				   "the samples have no branch stacks, so the counts are estimated from where the time went; where the "
				   "processor allows, record with 'perf record -b'");
}

static struct mp_error *write_counters(struct job *job, struct mp_program *program)
{
	MP_AUTO(mp_counters) counters = {0};
	MP_AUTO(mp_output) output = {0};
	enum mp_format format;
	MP_TRY(collect(job, &counters, program));
	MP_TRY(mp_account_for_counters(program, &counters, &job->session->log));
	enum mp_content content = mp_is_for_bolt(job->session) ? MP_HOLDS_EDGES : MP_HOLDS_COUNTERS;
	MP_TRY(mp_begin_output(job->session, job->formats, content, &format, &output));
	MP_TRY(format == MP_FORMAT_BOLT ? mp_bolt_write(&output.buffer, &counters, &program->code)
									: mp_unsymbolized_write(&counters, job->load.counter_base, &output.buffer));
	return commit(job, &output);
}

static struct mp_error *expect_samples(enum mp_format format, const char *path)
{
	if (!format || mp_formats[format].content == MP_HOLDS_SAMPLES)
		return NULL;
	return mp_fail_as(MP_MISMATCH, MP_FILE(path),
					  "its format is %s, and --llvm-sample-profile takes a sample profile; give one, or name a "
					  "recording or counters without that flag",
					  mp_formats[format].name);
}

static struct mp_error *load_sample_profile(struct job *job, struct mp_profile *profile)
{
	const struct mp_inputs *inputs = &job->session->inputs;
	MP_AUTO(mp_sum) sum = {0};
	MP_TRY(expect_samples(inputs->first_format, job->settings->sample_profile));
	MP_TRY(mp_merge_inputs(&sum, inputs, &(struct mp_sum_options){job->load}, &job->session->log));
	MP_EACH_FORMAT(format, sum.formats)
		MP_TRY(expect_samples(format, job->settings->sample_profile));
	job->formats = sum.formats;
	MP_SWAP(*profile, sum.total.profile);
	end_phase(job, READING);
	return NULL;
}

// Whether there are call paths is known only once the inputs are read, so no scope can say this.
static struct mp_error *refuse_zeros_in_contexts(struct mp_session *session)
{
	const char *text = "--fill-zero-for-all-funcs cannot apply to samples with call stacks; leave it out, or add "
					   "--ignore-stack-samples";
	return session->is_llvm_profgen ? mp_warn(&session->log, MP_RULE_UNUSED_OPTION, MP_NOWHERE, "%s", text)
									: mp_refuse("%s", text);
}

static struct mp_error *make_profile(struct job *job, struct mp_profile *profile, struct mp_program *program)
{
	struct mp_profgen_settings *settings = job->settings;
	struct mp_log *log = &job->session->log;
	if (settings->sample_profile)
		return mp_finish_loaded(profile, program, &settings->finish, log);
	MP_AUTO(mp_counters) counters = {0};
	MP_TRY(collect(job, &counters, program));
	if (settings->generator.fills_all_functions && mp_kind_has_contexts(counters.kind))
		MP_TRY(refuse_zeros_in_contexts(job->session));
	return mp_generate_profile(profile, program, &counters, &settings->generator, &settings->finish, log);
}

static struct mp_error *report_density(const struct mp_profile *profile, const struct mp_profgen_settings *settings,
									   struct mp_session *session)
{
	struct mp_log *log = &session->log;
	double density;
	MP_TRY(mp_sample_density(&profile->samples, settings->density_cutoff, &density));
	if (density > 0 && density < settings->enough_density)
		MP_TRY(mp_warn(log, MP_RULE_LOW_DENSITY, MP_NOWHERE,
					   "the profile is sparse (density %.1f); clang would optimise better with %.1f times as many "
					   "samples, so record for longer or at a higher rate",
					   density, settings->enough_density / density));
	if (!settings->shows_density)
		return NULL;

	// Scripts read this line of llvm-profgen's on standard output, unless the profile is there.
	MP_AUTO(mp_output) output = {0};
	MP_TRY(mp_output_open(&output, "-"));
	if (session->destination.is_standard)
		output.buffer.fd = STDERR_FILENO;
	mp_printf(&output.buffer, "Functions with density >= %.1f account for %.2f%% total sample counts.\n", density,
			  100.0 * (double)settings->density_cutoff / (double)MP_CUTOFF_SCALE);
	return mp_output_commit(&output);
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

static struct mp_error *run(struct mp_session *session, void *untyped)
{
	struct mp_profgen_settings *settings = untyped;
	struct job job = {session, settings, .phase_start = mp_clock_seconds()};
	MP_TRY(mp_settle_profgen_settings(settings, session));
	MP_TRY(mp_plan_output(session, &settings->write));
	MP_TRY(mp_gather_inputs(session, &settings->inputs, &settings->read, &session->inputs));
	MP_TRY(mp_prepare_loading(session, &settings->read, &session->binaries, &job.load));
	tune_glibc_malloc();

	static struct mp_profile profile; // left to the end of the process, which is quicker than freeing each node
	if (settings->sample_profile)
		MP_TRY(load_sample_profile(&job, &profile));
	{
		// Released before writing, to lower the peak of memory.
		MP_AUTO(mp_program) program = {0};
		settings->program.threads = session->binaries.threads;
		MP_TRY(mp_open_for_optimiser(&program, &profile, settings, session));
		end_phase(&job, OPENING);
		if (settings->skips_symbolization || mp_is_for_bolt(session))
			return write_counters(&job, &program);
		MP_TRY(make_profile(&job, &profile, &program));
		if (settings->lists_symbols)
			MP_TRY(mp_add_symbol_list(&profile, &program));
	}
	end_phase(&job, GENERATING);

	MP_AUTO(mp_output) output = {0};
	enum mp_format format;
	MP_TRY(mp_begin_output(session, job.formats, MP_HOLDS_SAMPLES, &format, &output));
	MP_TRY(report_density(&profile, settings, session));
	MP_TRY(mp_save_profile(&output.buffer, &profile, format, &settings->write.save, &session->log));
	return commit(&job, &output);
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
				   "plain one; samples with no branch stack give a coarser plain one. Turn a flag off with =0.",
	.examples = "mpconv profgen --binary app --perfdata perf.data -o app.prof\n"
				"mpconv profgen --binary app monday.data tuesday.data --csprof-max-context-depth 8 -o app.prof\n"
				"mpconv profgen --binary app --perfscript trace.txt --format text -o app.txt",
	.options = mp_profgen_options,
	.settings_size = sizeof(struct mp_profgen_settings),
	.default_settings = &mp_default_profgen_settings,
	.run = run,
};
