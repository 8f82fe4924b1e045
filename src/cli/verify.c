// verify: checks profiles, and reports on each.
#include "jobs/verify.h"
#include "base/table.h"
#include "cli/commands.h"
#include "cli/job.h"
#include "cli/reports.h"
#include "cli/scopes.h"
#include "output/verify.h"

#include <unistd.h>

struct settings {
	struct mp_job job;
	struct mp_verify_options verify;
	mp_text_list ignored, before_binaries;
	const char *before_source, *source, *budgets;
	bool lists_rules;
};

#define FIELD(name) offsetof(struct settings, name)

static const struct mp_option_group output_options = MP_OUTPUT_OPTIONS(MP_GATE_FORMATS, "text");

static const struct mp_option_group verify_options = {
	"Checks",
	(const struct mp_option[]){
		{"for", MP_OPTION_CHOICES, FIELD(verify.clangs), "clang-N",
		 "Make it an error if this release cannot read a file. May be repeated.", mp_clang_word},
		{"min-hinted", MP_OPTION_REAL, FIELD(verify.min_hinted), "PERCENT",
		 "Make it an error if a smaller share of the cold bytes that could get a hint gets it in --binary. This is "
		 "the gate for a heap profile.",
		 .scope = &(const struct mp_option_scope){MP_ALL_WITH(MP_HOLDS_HEAP), .is_binding = true}},
		{"min-match", MP_OPTION_REAL, FIELD(verify.min_match), "PERCENT",
		 "Make it an error if a smaller share of the bytes or samples still matches --binary.",
		 .scope = &(const struct mp_option_scope){MP_PROFILE_FORMATS, .is_binding = true}},
		{"budgets", MP_OPTION_TEXT, FIELD(budgets), "FILE",
		 "Make it an error if a run takes more than FILE allows, in lines such as '8MiB archive' and '15% parse'.",
		 .scope = &(const struct mp_option_scope){MP_PROFILE_FORMATS, .is_binding = true}},
		{"strict", MP_OPTION_FLAG, FIELD(verify.is_strict), NULL, "Fail on warnings too."},
		{"ignore", MP_OPTION_LIST, FIELD(ignored), "RULE[:GLOB]",
		 "Leave out the findings of a rule, in all inputs or in those that GLOB matches, as in "
		 "no-cold-context:tests/*. May be repeated."},
		{"list-rules", MP_OPTION_FLAG, FIELD(lists_rules), NULL, "Print the rules and check nothing."},
		{0},
	},
};

static const struct mp_option_group history_options = {
	"The build that a sample profile by lines was made with",
	(const struct mp_option[]){
		{"before-binary", MP_OPTION_LIST, FIELD(before_binaries), "PATH", "As --binary, for that build."},
		{"before-source", MP_OPTION_TEXT, FIELD(before_source), "DIR",
		 "Its sources (default: where its debug information says)."},
		{"source", MP_OPTION_TEXT, FIELD(source), "DIR", "The sources of --binary (the same default)."},
		{0},
	},
	&(const struct mp_option_scope){MP_ALL_WITH(MP_HOLDS_SAMPLES)},
};

static struct mp_error *list_rules(struct mp_session *session, struct mp_write_settings *write)
{
	MP_AUTO(mp_output) output = {0};
	write->only = MP_ONLY(MP_FORMAT_TEXT);
	if (write->reports.count)
		return mp_refuse("--list-rules checks nothing; leave out either it or --report");
	MP_TRY(mp_plan_output(session, write));
	MP_TRY(mp_open_result(session, MP_FORMAT_TEXT, &output));
	MP_AUTO(mp_table) table = {"llll", mp_uses_color(session, output.buffer.fd)};
	MP_EACH_VERIFY_RULE(rule) {
		mp_table_text(&table, MP_BOLD, rule->name);
		mp_table_text(&table, MP_PLAIN, rule->layer);
		mp_table_text(&table, MP_PLAIN, mp_severity_name(rule->severity));
		mp_table_text(&table, MP_PLAIN, rule->summary);
	}
	MP_TRY(mp_put_table(&output.buffer, &table));
	return mp_output_commit(&output);
}

struct reporters {
	MP_VEC(struct mp_reporter) list;
};

static void reporters_deinit(struct reporters *reporters)
{
	MP_EACH(reporter, &reporters->list)
		mp_reporter_deinit(reporter);
	MP_VEC_FREE(&reporters->list);
}

static struct mp_error *begin_reporters(struct reporters *reporters, const struct mp_session *session,
										struct mp_reports *reports, const struct mp_outcome *outcome)
{
	MP_EACH(report, &reports->list) {
		struct mp_buffer *out = &report->output.buffer;
		MP_TRY(MP_PUSH(&reporters->list, (struct mp_reporter){mp_report_form_of(report->format),
															  {out, &reports->repository},
															  outcome,
															  mp_uses_color(session, out->fd),
															  session->is_quiet}));
	}
	if (reports->reason)
		MP_TRY(MP_PUSH(
			&reporters->list,
			(struct mp_reporter){&mp_reason_form, {reports->reason}, outcome, mp_uses_color(session, STDERR_FILENO)}));
	MP_EACH(reporter, &reporters->list)
		if (reporter->form->begin)
			reporter->form->begin(reporter);
	return NULL;
}

static struct mp_error *verify_all(struct mp_session *session, const struct mp_write_settings *write,
								   struct mp_builds *builds, const struct mp_verify_options *options)
{
	MP_AUTO(mp_reports) reports = {0};
	MP_AUTO(reporters) reporters = {0};
	struct mp_outcome outcome = {options};
	mp_format_set formats = 0;
	bool has_probes = false, has_lines = false;
	MP_TRY(mp_open_reports(&reports, session, write, 0));
	MP_TRY(begin_reporters(&reporters, session, &reports, &outcome));
	MP_EACH(file, &session->inputs.files) {
		MP_AUTO(mp_verdict) verdict = {0};
		MP_TRY(mp_verify_file(&verdict, file->path, builds, options, &session->log));
		struct mp_error *misfit = mp_refuse_misfits(session, MP_ONLY(verdict.format), 0);
		formats |= misfit ? 0 : MP_ONLY(verdict.format);
		MP_TRY(mp_leave_unchecked(&verdict, mp_error_locate(misfit, MP_FILE(verdict.path)), builds));
		has_probes |= verdict.view.has_probes;
		has_lines |= verdict.view.kind == &mp_sample_kind && !verdict.view.has_probes;
		mp_count_verdict(&outcome, &verdict);
		MP_EACH(reporter, &reporters.list)
			MP_TRY(reporter->form->add(reporter, &verdict));
	}
	MP_EACH(reporter, &reporters.list)
		MP_TRY(reporter->form->end(reporter));
	MP_TRY(mp_check_scopes(session, formats, reports.list.items[0].format));
	if (mp_is_given(&builds->before) && has_probes && !has_lines)
		MP_TRY(mp_warn(
			&session->log, MP_RULE_UNUSED_OPTION, MP_NOWHERE,
			"--before-binary has no effect on a profile by probes, whose checksums tell what changed; leave it out"));
	session->status = (enum mp_exit_status)mp_outcome_status(&outcome);
	return mp_commit_reports(&reports);
}

static struct mp_error *run(struct mp_session *session, void *untyped)
{
	struct settings *settings = untyped;
	MP_AUTO(mp_verify_options) options = settings->verify;
	if (settings->lists_rules)
		return list_rules(session, &settings->job.write);

	session->inputs.keeps_going = true;
	MP_TRY(mp_job_begin(session, &settings->job));
	options.load = settings->job.sum.load;
	MP_EACH(text, &settings->ignored)
		MP_TRY(mp_mute(&options.muting, *text));
	MP_TRY(mp_warn_of_idle_globs(&options.muting, &session->inputs, &session->log));
	MP_AUTO(mp_budgets) budgets = {0};
	MP_TRY(mp_load_budgets(session, settings->budgets, &budgets));
	options.budgets = settings->budgets ? &budgets : NULL;
	MP_AUTO(mp_binaries) earlier = {.debug_option = "--before-binary", .threads = session->binaries.threads};
	MP_TRY(mp_add_binaries(&earlier, &settings->before_binaries, &settings->job.read.debug_dirs));
	MP_AUTO(mp_builds) builds = {{&earlier, .sources.directory = settings->before_source},
								 {&session->binaries, .sources.directory = settings->source},
								 .serves_many = session->inputs.files.count > 1};
	MP_TRY(mp_check_verify_options(&options, &builds));
	return verify_all(session, &settings->job.write, &builds, &options);
}

const struct mp_command mp_verify_command = {
	.name = "verify",
	.summary = "Check that profiles are sound, suit a compiler and still match a build",
	.usage = "INPUT... [--binary PATH]... [--for clang-N] [--min-hinted|--min-match PERCENT] [OPTION]...",
	.description = "Checks the bytes of each profile or recording and what they mean, and reports all that it finds. "
				   "With --binary it says which cold hints that build would get, and how much of the profile still "
				   "matches it. The build may be an ordinary optimised one with debug information.\n"
				   "The status is 1 if there is an error, or with --strict a warning. The format github prints "
				   "annotations for GitHub Actions.",
	.examples =
		"mpconv verify app.profdata --for clang-22 --binary app --min-hinted 90\n"
		"mpconv verify app.prof --binary app --before-binary old/app --before-source old --source . --min-match 90\n"
		"mpconv verify @mpconv.args profiles/ --format github --report summary.md --report profiles.sarif",
	.options = (const struct mp_option_use[]){{&verify_options, 0},
											  {&history_options, 0},
											  MP_USE(output_options, write),
											  MP_USE(mp_report_options, write),
											  MP_JOB_INPUT_OPTIONS,
											  MP_USE(mp_recording_options, read),
											  {0}},
	.settings_size = sizeof(struct settings),
	.shares_settings = true,
	.run = run,
};
