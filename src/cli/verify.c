// verify: checks profiles, and reports on each.
#include "jobs/verify.h"
#include "base/table.h"
#include "cli/commands.h"
#include "cli/job.h"
#include "cli/scopes.h"
#include "output/verify.h"

struct settings {
	struct mp_job job;
	struct mp_verify_options verify;
	mp_text_list ignored;
	bool lists_rules;
};

#define FIELD(name) offsetof(struct settings, name)

static const struct mp_option_group output_options =
	MP_OUTPUT_OPTIONS(MP_ONLY(MP_FORMAT_TEXT) | MP_ONLY(MP_FORMAT_JSON) | MP_ONLY(MP_FORMAT_SARIF) |
						  MP_ONLY(MP_FORMAT_JUNIT) | MP_ONLY(MP_FORMAT_GITHUB),
					  "text");

static const struct mp_option_group verify_options = {
	"Checks",
	(const struct mp_option[]){
		{"for", MP_OPTION_CHOICE, FIELD(verify.clang), "clang-N",
		 "Make it an error if this release cannot read a file.", mp_clang_word},
		{"min-match", MP_OPTION_REAL, FIELD(verify.min_match), "PERCENT",
		 "Make it an error if a smaller share of the bytes or samples still matches --binary.",
		 .scope = &(const struct mp_option_scope){MP_PROFILE_FORMATS, .is_binding = true}},
		{"strict", MP_OPTION_FLAG, FIELD(verify.is_strict), NULL, "Fail on warnings too."},
		{"ignore", MP_OPTION_LIST, FIELD(ignored), "RULE", "Leave out the findings of a rule. May be repeated."},
		{"list-rules", MP_OPTION_FLAG, FIELD(lists_rules), NULL, "Print the rules and check nothing."},
		{0},
	},
};

static struct mp_error *list_rules(struct mp_session *session, struct mp_write_settings *write)
{
	MP_AUTO(mp_output) output = {0};
	write->only = MP_ONLY(MP_FORMAT_TEXT);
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

static struct mp_error *run(struct mp_session *session, void *untyped)
{
	struct settings *settings = untyped;
	struct mp_verify_options *options = &settings->verify;
	if (settings->lists_rules)
		return list_rules(session, &settings->job.write);

	MP_TRY(mp_job_begin(session, &settings->job));
	options->load = settings->job.sum.load;
	options->thresholds = settings->job.thresholds.given;
	options->ignored = settings->ignored.items;
	options->ignored_count = settings->ignored.count;
	MP_TRY(mp_check_verify_options(options));

	MP_AUTO(mp_output) output = {0};
	enum mp_format format;
	MP_TRY(mp_begin_output(session, 0, MP_HOLDS_REPORT, &format, &output));
	const struct mp_report_form *form = mp_report_form_of(format);
	struct mp_reporter reporter = {&output.buffer,
								   {&output.buffer},
								   mp_uses_color(session, output.buffer.fd),
								   options->is_strict,
								   .hides_notes = session->is_quiet};
	MP_AUTO(mp_inventories) inventories = {.serves_many = session->inputs.files.count > 1};
	mp_format_set formats = 0;
	if (form->begin)
		form->begin(&reporter);
	MP_EACH(file, &session->inputs.files) {
		MP_AUTO(mp_verdict) verdict = {0};
		MP_TRY(mp_verify_file(&verdict, file->path, &inventories, options, &session->log));
		formats |= MP_ONLY(verdict.format);
		MP_TRY(mp_error_locate(mp_refuse_misfits(session, formats, 0), MP_FILE(verdict.path)));
		reporter.files++;
		reporter.failed_files += !verdict.is_ok;
		MP_TRY(form->add(&reporter, verdict.path, &verdict));
	}
	if (form->end)
		form->end(&reporter);
	MP_TRY(mp_check_scopes(session, formats, format));
	if (reporter.failed_files)
		session->status = MP_EXIT_FOUND;
	return mp_output_commit(&output);
}

const struct mp_command mp_verify_command = {
	.name = "verify",
	.summary = "Check that profiles are sound, suit a compiler and still match a build",
	.usage = "INPUT... [--binary PATH]... [--for clang-N] [--min-match PERCENT] [OPTION]...",
	.description = "Checks the bytes of each profile or recording and what they mean, and reports all that it finds. "
				   "With --binary it measures how much of the profile still matches that build, which may be an "
				   "ordinary optimised one with debug information.\n"
				   "The status is 1 if there is an error, or with --strict a warning. The format github prints "
				   "annotations for GitHub Actions.",
	.examples = "mpconv verify app.profdata --for clang-19\n"
				"mpconv verify app.profdata --binary app --min-match 90\n"
				"mpconv verify profiles/ --strict --format sarif -o profiles.sarif",
	.options = (const struct mp_option_use[]){{&verify_options, 0},
											  MP_USE(output_options, write),
											  MP_JOB_INPUT_OPTIONS,
											  MP_USE(mp_recording_options, read),
											  {0}},
	.settings_size = sizeof(struct settings),
	.run = run,
};
