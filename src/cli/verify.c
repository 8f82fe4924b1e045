#include "cli/verify.h"

#include "base/table.h"
#include "cli/commands.h"
#include "cli/reading.h"
#include "cli/thresholds.h"
#include "cli/writing.h"

struct settings {
	struct mp_read_settings read;
	struct mp_write_settings write;
	struct mp_threshold_settings thresholds;
	struct mp_verify_options verify;
	mp_text_list ignored;
	int form;
	bool lists_rules;
};

#define FIELD(name) offsetof(struct settings, name)

// In the order of the words of --format.
static const struct mp_report_form *const forms[] = {&mp_text_form, &mp_json_form, &mp_sarif_form, &mp_junit_form,
													 &mp_github_form};
static const char *const extensions[] = {".txt", ".json", ".sarif", ".xml", NULL};

static const struct mp_option_group verify_options = {
	"Checks",
	(const struct mp_option[]){
		{"for", MP_OPTION_CHOICE, FIELD(verify.clang), "clang-N",
		 "Make it an error if this release cannot read a file.", mp_clang_word},
		{"min-match", MP_OPTION_REAL, FIELD(verify.min_match), "PERCENT",
		 "Make it an error if a smaller share of the bytes or samples still matches --binary."},
		{"strict", MP_OPTION_FLAG, FIELD(verify.is_strict), NULL, "Fail on warnings too."},
		{"ignore", MP_OPTION_LIST, FIELD(ignored), "RULE", "Leave out the findings of a rule. May be repeated."},
		{"format", MP_OPTION_CHOICE, FIELD(form), "text|json|sarif|junit|github",
		 "How to report. By default it follows the output's extension (.json, .sarif, .xml), or else is text. 'github' "
		 "prints annotations for GitHub Actions."},
		{"list-rules", MP_OPTION_FLAG, FIELD(lists_rules), NULL, "Print the rules and check nothing."},
		{0},
	},
};

static struct mp_error *list_rules(struct mp_session *session, const struct settings *settings)
{
	MP_AUTO(mp_output) output = {0};
	MP_TRY(mp_open_result(&output, settings->write.output, false));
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

static struct mp_error *verify_file(const struct mp_session *session, const char *path,
									const struct mp_verify_options *options, const struct mp_report_form *form,
									struct mp_reporter *reporter)
{
	MP_AUTO(mp_verdict) verdict = {.log.progress = session->log.progress};
	MP_AUTO(mp_input) input = {0};
	MP_TRY(mp_input_open(&input, path, &verdict.log));
	MP_TRY(mp_verify_input(&verdict, &input, options));
	reporter->files++;
	reporter->failed_files += !verdict.is_ok;
	return form->add(reporter, input.path, &verdict);
}

static struct mp_error *run(struct mp_session *session, void *untyped)
{
	const struct settings *settings = untyped;
	if (settings->lists_rules)
		return list_rules(session, settings);

	MP_AUTO(mp_inputs) inputs = {0};
	struct mp_thresholds thresholds;
	struct mp_verify_options options = settings->verify;
	MP_TRY(mp_thresholds_of(&session->arguments, &settings->thresholds, &thresholds));
	MP_TRY(mp_gather_inputs(session, &settings->read, &inputs));
	options.load = mp_load_options_of(session, &settings->read);
	options.thresholds = &thresholds;
	options.ignored = settings->ignored.items;
	options.ignored_count = settings->ignored.count;
	MP_TRY(mp_check_verify_options(&options));

	MP_AUTO(mp_output) output = {0};
	MP_TRY(mp_open_result(&output, settings->write.output, false));
	const struct mp_report_form *form = forms[mp_report_format(session, &settings->write, settings->form, extensions)];
	struct mp_reporter reporter = {.out = &output.buffer,
								   .json = {&output.buffer},
								   .has_color = mp_uses_color(session, output.buffer.fd),
								   .is_strict = options.is_strict,
								   .hides_notes = session->is_quiet};
	if (form->begin)
		form->begin(&reporter);
	MP_EACH(file, &inputs.files)
		MP_TRY(verify_file(session, file->path, &options, form, &reporter));
	if (form->end)
		form->end(&reporter);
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
				   "The status is 1 if there is an error, or with --strict a warning.",
	.examples = "mpconv verify app.profdata --for clang-19\n"
				"mpconv verify app.profdata --binary app --min-match 90\n"
				"mpconv verify profiles/ --strict --format sarif -o profiles.sarif",
	.options = (const struct mp_option_use[]){{&verify_options, 0},
											  {&mp_output_options, FIELD(write)},
											  {&mp_read_options, FIELD(read)},
											  {&mp_recording_options, FIELD(read)},
											  {&mp_threshold_options, FIELD(thresholds)},
											  {0}},
	.settings_size = sizeof(struct settings),
	.run = run,
};
