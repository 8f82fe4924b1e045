// diff: what changed between two releases.
#include "output/diff.h"
#include "base/parallel.h"
#include "cli/commands.h"
#include "cli/job.h"
#include "cli/reports.h"
#include "jobs/compare.h"

struct settings {
	struct mp_job job;
	struct mp_read_settings sides[MP_SIDES]; // their binaries and lists
	struct mp_diff_options diff;
	mp_text_list fail_on;
	const char *budgets, *value;
	struct mp_gate gate;
	uint64_t top;
	bool is_exact;
};

#define FIELD(name) offsetof(struct settings, name)

static const struct mp_option_group output_options =
	MP_OUTPUT_OPTIONS(MP_GATE_FORMATS | MP_ONLY(MP_FORMAT_HTML), "text");

static const struct mp_option_group result_options = {
	"Result",
	(const struct mp_option[]){
		{"fail-on", MP_OPTION_LIST, FIELD(fail_on), "KINDS",
		 "Exit with 1 on these, separated by commas: grown, shrunk, new, removed, retained, flipped, total; or any."},
		{"budgets", MP_OPTION_TEXT, FIELD(budgets), "FILE",
		 "Exit with 1 if AFTER takes more than FILE allows, in lines such as '8MiB archive' and '15% parse'. What a "
		 "function's budget covers is left out of --fail-on."},
		{"top", MP_OPTION_COUNT, FIELD(top), "N",
		 "List this many changes as text, Markdown or annotations (default: 20), or with 0 all. Those that fail the "
		 "gate count apart."},
		{"exact", MP_OPTION_FLAG, FIELD(is_exact), NULL,
		 "List every difference in contents instead, whatever the formats, and exit with 1 if there is one."},
		{0},
	},
};

static const struct mp_option_group significance_options = {
	"What counts as a change",
	(const struct mp_option[]){
		{"value", MP_OPTION_TEXT, FIELD(value), "NAME",
		 "The amount to compare: bytes (the default) or allocations of a heap profile."},
		{"min-share", MP_OPTION_REAL, FIELD(diff.min_share_percent), "PERCENT",
		 "The least difference, as a share of the smaller total (default: 1, and 0.5 for CPU profiles)."},
		{"min-change", MP_OPTION_REAL, FIELD(diff.min_change_percent), "PERCENT",
		 "The least difference, as a share of the smaller of the two amounts (default: 20). If it is given, "
		 "--assumed-noise is 0 unless that is given too."},
		{"noise-sigmas", MP_OPTION_REAL, FIELD(diff.noise_sigmas), "N",
		 "The least difference, in standard deviations of the noise (default: 4). With 0, noise is ignored."},
		{"assumed-noise", MP_OPTION_REAL, FIELD(diff.assumed_noise_percent), "PERCENT",
		 "That standard deviation for a number of allocations, until several runs show the real one (default: 8)."},
		{"min-flip-share", MP_OPTION_REAL, FIELD(diff.min_flip_share_percent), "PERCENT",
		 "The least size of what flips between cold and not cold, as a share of the smaller total (default: 0.1)."},
		{"max-total-growth", MP_OPTION_REAL, FIELD(diff.max_total_growth_percent), "PERCENT",
		 "How much the total may grow, however thinly the growth is spread (default: 10)."},
		{"normalize", MP_OPTION_FLAG, FIELD(diff.normalizes), NULL,
		 "Allow for runs of unequal length. CPU profiles are always compared so."},
		{0},
	},
};

static const struct mp_option_group input_options = {
	"The two sides",
	(const struct mp_option[]){
		{"before-binary", MP_OPTION_LIST, FIELD(sides[MP_BEFORE].binaries), "PATH",
		 "As --binary, for the first side only."},
		{"after-binary", MP_OPTION_LIST, FIELD(sides[MP_AFTER].binaries), "PATH",
		 "As --binary, for the second side only."},
		{"before-files", MP_OPTION_LIST, FIELD(sides[MP_BEFORE].input_lists), "FILE",
		 "Read the names of the first side's runs from FILE, one a line, in place of BEFORE."},
		{"after-files", MP_OPTION_LIST, FIELD(sides[MP_AFTER].input_lists), "FILE", "The same in place of AFTER."},
		{0},
	},
};

struct side {
	struct mp_side_job job;
	struct mp_log log;
	bool is_loaded;
};

static void side_deinit(struct side *side)
{
	mp_log_deinit(&side->log);
	mp_side_job_deinit(&side->job);
}

// Takes the side's operand off `operands`, unless it has a list.
static struct mp_error *gather_side(struct mp_side_job *side, struct mp_session *session, struct settings *settings,
									enum mp_side which, mp_text_list *operands)
{
	struct mp_read_settings *own = &settings->sides[which], read = settings->job.read;
	const mp_text_list paths = {operands->items, !own->input_lists.count};
	side->name = paths.count ? *operands->items++ : own->input_lists.items[0];
	MP_TRY(mp_gather_inputs(session, &paths, own, &side->inputs));
	MP_TRY(MP_APPEND(&own->binaries, read.binaries.items, read.binaries.count));
	read.binaries = own->binaries;
	side->options = (struct mp_sum_options){.goal = settings->is_exact ? MP_AS_PROFILE : MP_AS_RUNS};
	MP_TRY(mp_prepare_loading(session, &read, &side->binaries, &side->options.load));
	side->options.load.thresholds = settings->job.thresholds.given;
	return NULL;
}

static struct mp_error *load_side(void *sides, size_t which, MP_UNUSED unsigned worker)
{
	struct side *side = ((struct side **)sides)[which];
	MP_TRY(mp_read_side(&side->job, (enum mp_side)which, &side->log));
	side->is_loaded = true;
	return NULL;
}

// Several inputs, a recording and a raw profile keep all threads busy on their own.
static bool leaves_threads_idle(const struct mp_side_job *side)
{
	enum mp_format format = side->inputs.first_format;
	return side->inputs.files.count == 1 && format != MP_FORMAT_RAW && mp_formats[format].content != MP_HOLDS_RECORDING;
}

static struct mp_error *load_sides(struct mp_session *session, struct side *before, struct side *after)
{
	bool are_read_together = leaves_threads_idle(&before->job) && leaves_threads_idle(&after->job);
	struct side *sides[MP_SIDES] = {before, after};
	for (size_t i = 0; i < (are_read_together ? 1 : MP_SIDES); i++)
		sides[i]->log = (struct mp_log){.progress = session->log.progress, session->log.progress_context};
	for (size_t i = 0; are_read_together && i < MP_SIDES; i++) {
		struct mp_side_job *job = &sides[i]->job;
		job->options.load.threads = job->binaries.threads = MP_MAX(job->binaries.threads / MP_SIDES, 1);
	}
	struct mp_error *error = mp_parallel_for(
		MP_SIDES, are_read_together ? mp_thread_count(session->threads, MP_SIDES) : 1, load_side, (void *)sides);
	// After a side that fails nothing more is said, whether or not the other was read meanwhile.
	struct mp_error *failure = mp_log_absorb(&session->log, &before->log);
	if (!failure && before->is_loaded)
		failure = mp_log_absorb(&session->log, &after->log);
	mp_error_destroy(error ? failure : NULL);
	return error ? error : failure;
}

static struct mp_error *compare(struct mp_session *session, struct settings *settings, struct mp_side_job *before,
								struct mp_side_job *after, struct mp_reports *reports)
{
	MP_AUTO(mp_diff) diff = {0};
	settings->diff.is_threaded = mp_thread_count(session->threads, MP_SIDES) > 1;
	MP_EACH(report, &reports->list)
		settings->diff.spells_all |= report->format == MP_FORMAT_HTML;
	MP_TRY(mp_compare_sides(&diff, &settings->gate, before, after, settings->value, settings->diff, &session->log));
	if (settings->gate.failed)
		session->status = MP_EXIT_FOUND;
	struct mp_diff_style style = {{before->name, after->name},
								  settings->top ? settings->top : SIZE_MAX,
								  .gate = settings->gate,
								  .repository = &reports->repository,
								  .log = &session->log};
	MP_EACH(report, &reports->list) {
		style.has_color = mp_uses_color(session, report->output.buffer.fd);
		MP_TRY(mp_diff_form_of(report->format)(&report->output.buffer, &diff, &style));
	}
	return reports->reason ? mp_put_diff_reason(reports->reason, &diff, &style) : NULL;
}

static struct mp_error *compare_exactly(struct mp_session *session, const struct mp_side_job *before,
										const struct mp_side_job *after, struct mp_reports *reports)
{
	MP_AUTO(mp_exact_diff) diff = {0};
	MP_TRY(mp_diff_exactly(&diff, &before->sum.total.profile, &after->sum.total.profile));
	size_t count = diff.differences.count;
	if (count)
		session->status = MP_EXIT_FOUND;
	if (count && reports->reason)
		mp_printf(reports->reason, "The contents are not the same: the report lists %s difference%s.\n",
				  mp_amount(MP_UNIT_COUNT, count).text, mp_plural(count));
	MP_EACH(report, &reports->list) {
		struct mp_buffer *out = &report->output.buffer;
		MP_TRY(report->format == MP_FORMAT_JSON ? mp_put_exact_json(out, &diff)
												: mp_put_exact_text(out, &diff, mp_uses_color(session, out->fd)));
	}
	return NULL;
}

static struct mp_error *settle(struct settings *settings, const struct mp_arguments *arguments)
{
	size_t sides = arguments->operands.count;
	MP_EACH_SIDE(side)
		sides += settings->sides[side].input_lists.count > 0;
	if (sides != MP_SIDES)
		return mp_refuse("diff takes two inputs, BEFORE and AFTER, not %zu; for several runs of a side, name their "
						 "directory, or list them for --before-files or --after-files",
						 sides);
	MP_TRY(mp_settle_thresholds(&settings->job.thresholds, arguments));
	settings->diff.thresholds = settings->job.thresholds.settled;
	MP_EACH(words, &settings->fail_on)
		MP_TRY(mp_ask_conditions(&settings->gate, *words));
	// A guess at the noise does not override a threshold that the user gives, and what real noise overrides is listed.
	if (mp_option_given(arguments, "min-change") && !mp_option_given(arguments, "assumed-noise"))
		settings->diff.assumed_noise_percent = 0;
	settings->diff.lists_excused = mp_option_given(arguments, "min-change") || mp_option_given(arguments, "min-share");
	if (!settings->is_exact)
		return NULL;
	if (settings->budgets)
		return mp_refuse("--exact tolerates nothing; leave out either it or --budgets");
	settings->job.write.only = MP_ONLY(MP_FORMAT_TEXT) | MP_ONLY(MP_FORMAT_JSON);
	MP_EACH_OPTION(option, &significance_options)
		if (mp_option_given(arguments, option->names))
			return mp_refuse("--exact tolerates nothing; leave out either it or --%s", option->names);
	return NULL;
}

static struct mp_error *run(struct mp_session *session, void *untyped)
{
	struct settings *settings = untyped;
	MP_TRY(settle(settings, &session->arguments));
	MP_TRY(mp_plan_output(session, &settings->job.write));
	MP_AUTO(mp_budgets) budgets = {0};
	MP_TRY(mp_load_budgets(session, settings->budgets, &budgets));
	settings->diff.budgets = settings->budgets ? &budgets : NULL;

	MP_AUTO(side) before = {0};
	MP_AUTO(side) after = {0};
	mp_text_list operands = session->arguments.operands;
	MP_TRY(gather_side(&before.job, session, settings, MP_BEFORE, &operands));
	after.job.inputs.uses_standard_input = before.job.inputs.uses_standard_input;
	MP_TRY(gather_side(&after.job, session, settings, MP_AFTER, &operands));
	MP_TRY(load_sides(session, &before, &after));

	MP_AUTO(mp_reports) reports = {0};
	MP_TRY(mp_open_reports(&reports, session, &settings->job.write, before.job.sum.formats | after.job.sum.formats));
	MP_TRY(settings->is_exact ? compare_exactly(session, &before.job, &after.job, &reports)
							  : compare(session, settings, &before.job, &after.job, &reports));
	return mp_commit_reports(&reports);
}

const struct mp_command mp_diff_command = {
	.name = "diff",
	.summary = "Say what changed between two releases, and which function to look at",
	.usage = "BEFORE AFTER [--fail-on KINDS] [OPTION]...",
	.description =
		"Compares heap profiles, sample profiles or perf recordings. Each side is a file, or a directory or a list of "
		"runs, whose spread then shows the noise. Moved lines, renamed functions and added or removed "
		"frames are no change, and contexts that changed for one cause are one entry.\n"
		"CPU profiles are compared by their shares of the total, with sampling error as the noise.",
	.examples = "mpconv diff v1.profdata v2.profdata --fail-on grown,new,retained,total --budgets heap.budgets\n"
				"mpconv diff v1/runs v2/runs --before-binary v1/app --after-binary v2/app -o diff.html\n"
				"mpconv diff @mpconv.args v1 v2 --format github --report summary.md\n"
				"mpconv diff --exact app.yaml app.profdata",
	.options = (const struct mp_option_use[]){{&result_options, 0},
											  {&significance_options, 0},
											  MP_USE(output_options, write),
											  MP_USE(mp_report_options, write),
											  {&input_options, 0},
											  MP_USE(mp_read_options, read),
											  MP_USE(mp_threshold_options, thresholds),
											  MP_JOB_RECORDING_OPTIONS,
											  {0}},
	.settings_size = sizeof(struct settings),
	.default_settings = &(const struct settings){.diff = {MP_DIFF_DEFAULTS}, .top = 20},
	.shares_settings = true,
	.run = run,
};
