// profgen: from perf recordings to the sample profile that clang reads.
#include "cli/commands.h"
#include "cli/profgen_options.h"
#include "cli/reading.h"
#include "formats/unsymbolized/unsymbolized.h"
#include "jobs/load.h"
#include "model/sample/summary.h"

#include <malloc.h>

static struct mp_error *gather_inputs(struct mp_inputs *inputs, const struct mp_profgen_settings *settings,
									  struct mp_session *session)
{
	MP_EACH(path, &settings->recordings)
		MP_TRY(mp_inputs_add(inputs, mp_str(*path), 1, &session->log));
	MP_TRY(mp_gather_inputs(session, &(struct mp_read_settings){.input_lists = settings->input_lists}, inputs));
	MP_EACH(file, &inputs->files)
		if (file->weight != 1)
			return mp_fail(MP_FILE(file->path), "profgen takes no weights; write counters with --skip-symbolization, "
												"and weigh those in 'mpconv merge'");
	return mp_refuse_output_among_inputs(settings->write.output, inputs);
}

static struct mp_error *collect(struct mp_counters *counters, struct mp_program *program,
								const struct mp_profgen_settings *settings, struct mp_session *session)
{
	struct mp_log *log = &session->log;
	MP_AUTO(mp_inputs) inputs = {0};
	MP_AUTO_FREE mp_text_list paths = {0};
	MP_TRY(gather_inputs(&inputs, settings, session));
	MP_EACH(file, &inputs.files)
		MP_TRY(MP_PUSH(&paths, file->path));
	struct mp_collect_options options = settings->collect;
	options.paths = paths.items;
	options.path_count = paths.count;
	MP_TRY(mp_collect(counters, program, &options, log));
	if (counters->kind != MP_ADDRESS_SAMPLES)
		return NULL;
	return mp_note(log, MP_RULE_ADDRESS_SAMPLES, MP_NOWHERE,
				   "the samples have no branch stacks, so the profile is coarser: it tells where time went, by lines, "
				   "with no call counts; where the processor allows, record with 'perf record -b'");
}

static struct mp_error *write_counters(struct mp_program *program, const struct mp_profgen_settings *settings,
									   struct mp_session *session)
{
	MP_AUTO(mp_counters) counters = {0};
	MP_AUTO(mp_output) output = {0};
	MP_TRY(collect(&counters, program, settings, session));
	MP_TRY(mp_open_result(&output, settings->write.output, false));
	MP_TRY(mp_unsymbolized_write(&counters, settings->collect.unsymbolized_base, &output.buffer));
	return mp_output_commit(&output);
}

static struct mp_error *load_sample_profile(struct mp_profile *profile, const char *path, struct mp_session *session)
{
	MP_AUTO(mp_input) input = {0};
	enum mp_format format;
	MP_TRY(mp_input_open(&input, path, &session->log));
	MP_TRY(mp_detect_format(&input, &format));
	if (format == MP_FORMAT_UNKNOWN)
		MP_TRY(mp_refuse_foreign_input(&input));
	if (mp_formats[format].content != MP_HOLDS_SAMPLES)
		return mp_fail(MP_FILE(input.path),
					   "its format is %s, and --llvm-sample-profile takes a sample profile; give one, or name a "
					   "recording or counters without that flag",
					   mp_formats[format].name);
	return mp_load_input(profile, &input, &(struct mp_load_options){session->threads}, &session->log);
}

static struct mp_error *make_profile(struct mp_profile *profile, struct mp_program *program,
									 struct mp_profgen_settings *settings, struct mp_session *session)
{
	struct mp_log *log = &session->log;
	if (!settings->sample_profile) {
		MP_AUTO(mp_counters) counters = {0};
		MP_TRY(collect(&counters, program, settings, session));
		return mp_generate_profile(profile, program, &counters, &settings->generator, &settings->finish, log);
	}
	MP_TRY(load_sample_profile(profile, settings->sample_profile, session));
	return mp_finish_loaded(profile, program, &settings->finish, log);
}

static struct mp_error *report_density(const struct mp_profile *profile, const struct mp_profgen_settings *settings,
									   struct mp_log *log)
{
	double density;
	MP_TRY(mp_sample_density(&profile->samples, settings->density_cutoff, &density));
	if (density == 0)
		MP_TRY(mp_warn(log, MP_RULE_EMPTY_PROFILE, MP_NOWHERE,
					   "the profile has no counts; record for longer, or trim less of what is cold"));
	else if (density < settings->enough_density)
		MP_TRY(mp_warn(log, MP_RULE_LOW_DENSITY, MP_NOWHERE,
					   "the profile is sparse (density %.1f); clang would optimise better with %.1f times as many "
					   "samples, so record for longer or at a higher rate",
					   density, settings->enough_density / density));
	if (!settings->shows_density)
		return NULL;

	// Scripts read this line of llvm-profgen's.
	MP_AUTO(mp_output) output = {0};
	MP_TRY(mp_output_open(&output, "-"));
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

// Recipes pass these whatever the format, and llvm-profgen lets them.
static struct mp_error *ignore_extbinary_flags(struct mp_profgen_settings *settings, struct mp_log *log)
{
	struct mp_extbinary_options *extbinary = &settings->write.save.extbinary;
	bool has_any = extbinary->uses_md5 || extbinary->compresses || settings->lists_symbols;
	if (!has_any || settings->write.format == MP_FORMAT_SAMPLE_EXTBINARY)
		return NULL;
	*extbinary = (struct mp_extbinary_options){0};
	settings->lists_symbols = false;
	return mp_warn(log, MP_RULE_EXTBINARY_ONLY, MP_NOWHERE,
				   "--use-md5, --compress-all-sections and --populate-profile-symbol-list "
				   "are ignored in this format; use --format=extbinary for them");
}

static struct mp_error *run(struct mp_session *session, void *untyped)
{
	struct mp_profgen_settings *settings = untyped;
	MP_TRY(mp_settle_profgen_settings(settings, session));
	MP_TRY(ignore_extbinary_flags(settings, &session->log));
	MP_TRY(mp_check_result(&settings->write));

	tune_glibc_malloc();
	static struct mp_profile profile; // left to the end of the process, which is quicker than freeing each node
	{
		// Released before writing, to lower the peak of memory.
		MP_AUTO(mp_program) program = {0};
		MP_TRY(mp_program_open(&program, &settings->program, &profile.names, &session->log));
		if (settings->uses_offsets)
			settings->collect.unsymbolized_base =
				settings->counts_from_first_segment ? program.first_loadable_address : mp_preferred_base(&program);
		if (settings->skips_symbolization)
			return write_counters(&program, settings, session);
		MP_TRY(make_profile(&profile, &program, settings, session));
		if (settings->lists_symbols)
			MP_TRY(mp_add_symbol_list(&profile, &program));
	}
	MP_TRY(report_density(&profile, settings, &session->log));
	return mp_write_result(session, &settings->write, &profile);
}

const struct mp_command mp_profgen_command = {
	.name = "profgen",
	.summary = "Turn perf recordings into the sample profile that clang reads",
	.usage = "--binary FILE --perfdata FILE... -o OUTPUT [OPTION]...",
	.description = "Writes the file for clang's -fprofile-sample-use, with the flags, defaults and results of "
				   "llvm-profgen 22. perf need not be installed.\n"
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
