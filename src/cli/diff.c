#include "output/diff.h"
#include "cli/binaries.h"
#include "cli/commands.h"
#include "cli/thresholds.h"
#include "cli/writing.h"
#include "diff/exact.h"
#include "jobs/inputs.h"
#include "jobs/load_view.h"
#include "symbolize/naming.h"

enum { AS_TEXT, AS_JSON, AS_MARKDOWN, AS_HTML };

/** --fail-on is a set of bits: one for each kind of change, and this one. */
enum { ON_TOTAL = MP_CHANGE_KINDS, CONDITIONS };

struct settings {
	mp_text_list side_binaries[MP_SIDES];
	struct mp_binary_settings binaries;
	struct mp_write_settings write;
	struct mp_threshold_settings thresholds;
	struct mp_diff_options diff;
	const char *event;
	mp_text_list fail_on;
	uint64_t top;
	int format;
	bool is_exact;
};

#define FIELD(name) offsetof(struct settings, name)

static const struct mp_option_group result_options = {
	"Result",
	(const struct mp_option[]){
		{"format", MP_OPTION_CHOICE, FIELD(format), "text|json|markdown|html",
		 "How to write it. By default it follows the output's extension, or else is text."},
		{"fail-on", MP_OPTION_LIST, FIELD(fail_on), "KINDS",
		 "Exit with 1 on these, separated by commas: grown, shrunk, new, removed, flipped, total; or any."},
		{"top", MP_OPTION_COUNT, FIELD(top), "N",
		 "List this many changes as text or Markdown (default: 20), or with 0 all."},
		{"exact", MP_OPTION_FLAG, FIELD(is_exact), NULL,
		 "List every difference in contents instead, whatever the formats, and exit with 1 if there is one."},
		{0},
	},
};

static const struct mp_option_group significance_options = {
	"What counts as a change",
	(const struct mp_option[]){
		{"min-share", MP_OPTION_REAL, FIELD(diff.min_share_percent), "PERCENT",
		 "The least difference, as a share of the smaller total (default: 1)."},
		{"min-change", MP_OPTION_REAL, FIELD(diff.min_change_percent), "PERCENT",
		 "The least difference, as a share of the smaller of the two amounts (default: 20)."},
		{"noise-sigmas", MP_OPTION_REAL, FIELD(diff.noise_sigmas), "N",
		 "The least difference, in standard deviations of the noise (default: 4). With 0, noise is ignored."},
		{"assumed-noise", MP_OPTION_REAL, FIELD(diff.assumed_noise_percent), "PERCENT",
		 "That standard deviation for a heap amount, until several runs show the real one (default: 8)."},
		{"min-flip-share", MP_OPTION_REAL, FIELD(diff.min_flip_share_percent), "PERCENT",
		 "The least size of what flips between cold and not cold, as a share of the smaller total (default: 0.1)."},
		{"max-total-growth", MP_OPTION_REAL, FIELD(diff.max_total_growth_percent), "PERCENT",
		 "How much the total bytes may grow, however thinly the growth is spread (default: 10)."},
		{"normalize", MP_OPTION_FLAG, FIELD(diff.normalizes), NULL,
		 "Allow for runs of unequal length. CPU profiles are always compared so."},
		{0},
	},
};

static const struct mp_option_group input_options = {
	"Input",
	(const struct mp_option[]){
		{"before-binary", MP_OPTION_LIST, FIELD(side_binaries[MP_BEFORE]), "PATH",
		 "As --binary, for the first side only."},
		{"after-binary", MP_OPTION_LIST, FIELD(side_binaries[MP_AFTER]), "PATH",
		 "As --binary, for the second side only."},
		MP_BINARY_OPTION(FIELD(binaries.paths)),
		MP_DEBUG_DIR_OPTION(FIELD(binaries.debug_dirs)),
		{"event", MP_OPTION_TEXT, FIELD(event), "NAME", "Use only this event of recordings that have several."},
		{0},
	},
};

static const char *condition_name(unsigned condition)
{
	return condition == ON_TOTAL ? "total" : mp_change_kind_name((enum mp_change_kind)condition);
}

static struct mp_error *add_condition(struct mp_str word, unsigned *conditions)
{
	unsigned named = 0;
	for (unsigned condition = 0; condition < CONDITIONS; condition++)
		if (mp_str_is(word, condition_name(condition)) || mp_str_is(word, "any"))
			named |= 1U << condition;
	*conditions |= named;
	if (named)
		return NULL;
	return mp_fail(MP_NOWHERE,
				   "--fail-on does not know '%.*s'; use any, or some of grown, shrunk, new, removed, flipped and total",
				   MP_SHOW(word));
}

static struct mp_error *parse_conditions(const struct settings *settings, unsigned *conditions)
{
	*conditions = 0;
	MP_EACH(list, &settings->fail_on) {
		struct mp_str rest = mp_str(*list);
		do
			MP_TRY(add_condition(mp_str_trim(mp_str_split(&rest, ',')), conditions));
		while (rest.size);
	}
	return NULL;
}

static int format_of(const struct mp_session *session, const struct settings *settings)
{
	static const char *const extensions[] = {".txt", ".json", ".md", ".html", NULL};
	return mp_report_format(session, &settings->write, settings->format, extensions);
}

struct side {
	struct mp_inputs inputs;
	struct mp_binaries binaries;
	struct mp_load_options options;
};

static void side_deinit(struct side *side)
{
	mp_inputs_deinit(&side->inputs);
	mp_binaries_deinit(&side->binaries);
}

static struct mp_error *open_side(struct side *side, struct mp_session *session, const struct settings *settings,
								  enum mp_side which)
{
	MP_AUTO_FREE mp_text_list paths = {0};
	MP_TRY(MP_APPEND(&paths, settings->side_binaries[which].items, settings->side_binaries[which].count));
	MP_TRY(MP_APPEND(&paths, settings->binaries.paths.items, settings->binaries.paths.count));
	MP_TRY(mp_gather_binaries(&(struct mp_binary_settings){paths, settings->binaries.debug_dirs}, &side->binaries));
	side->options =
		(struct mp_load_options){.threads = session->threads, .binaries = &side->binaries, .event = settings->event};
	return mp_inputs_add(&side->inputs, mp_str(session->arguments.operands.items[which]), 1, &session->log);
}

static struct mp_error *load_runs(struct mp_runs *runs, struct mp_session *session, const struct settings *settings,
								  enum mp_side which, const struct mp_thresholds *thresholds)
{
	MP_AUTO(side) side = {0};
	MP_TRY(open_side(&side, session, settings, which));
	MP_EACH(file, &side.inputs.files) {
		MP_AUTO(mp_view) view = {0};
		MP_TRY(mp_load_view(&view, file->path, &side.options, thresholds, &session->log));
		MP_TRY(mp_error_locate(mp_runs_add(runs, &view), MP_FILE(file->path)));
	}
	if (!runs->view.functions.unnamed)
		return NULL;
	return mp_note(&session->log, MP_RULE_NO_NAMES, MP_FILE(session->arguments.operands.items[which]),
				   "%zu of %zu functions have no name, so they appear as GUIDs and may be blamed although they are the "
				   "standard library's; give the program with --%s-binary",
				   runs->view.functions.unnamed, runs->view.functions.list.count,
				   which == MP_BEFORE ? "before" : "after");
}

static struct mp_error *compare(struct mp_session *session, const struct settings *settings)
{
	static struct mp_error *(*const printers[])(struct mp_buffer *, const struct mp_diff *,
												const struct mp_diff_style *) = {[AS_TEXT] = mp_put_diff_text,
																				 [AS_JSON] = mp_put_diff_json,
																				 [AS_MARKDOWN] = mp_put_diff_markdown,
																				 [AS_HTML] = mp_put_diff_html};
	unsigned conditions;
	struct mp_diff_options options = settings->diff;
	MP_TRY(parse_conditions(settings, &conditions));
	MP_TRY(mp_thresholds_of(&session->arguments, &settings->thresholds, &options.thresholds));

	MP_AUTO(mp_runs) before = {0};
	MP_AUTO(mp_runs) after = {0};
	MP_AUTO(mp_diff) diff = {0};
	MP_TRY(load_runs(&before, session, settings, MP_BEFORE, &options.thresholds));
	MP_TRY(load_runs(&after, session, settings, MP_AFTER, &options.thresholds));
	MP_TRY(mp_diff_runs(&diff, &before, &after, &options));
	if (conditions == 1U << ON_TOTAL && diff.options.normalizes)
		return mp_fail(MP_NOWHERE, "--fail-on total could never fail, since totals are not compared with --normalize "
								   "or for CPU profiles; use --fail-on grown,new");
	unsigned found = (unsigned)diff.total_grew << ON_TOTAL;
	MP_EACH(change, &diff.changes)
		found |= 1U << change->kind;
	if (found & conditions)
		session->status = MP_EXIT_FOUND;

	MP_AUTO(mp_output) output = {0};
	MP_TRY(mp_open_result(&output, settings->write.output, false));
	const char *const *operands = session->arguments.operands.items;
	struct mp_diff_style style = {.names = {operands[MP_BEFORE], operands[MP_AFTER]},
								  .top = settings->top ? settings->top : SIZE_MAX,
								  .has_color = mp_uses_color(session, output.buffer.fd)};
	MP_TRY(printers[format_of(session, settings)](&output.buffer, &diff, &style));
	return mp_output_commit(&output);
}

static struct mp_error *load_whole(struct mp_profile *profile, struct mp_session *session,
								   const struct settings *settings, enum mp_side which)
{
	MP_AUTO(side) side = {0};
	MP_TRY(open_side(&side, session, settings, which));
	if (side.inputs.files.count != 1)
		return mp_fail(MP_FILE(session->arguments.operands.items[which]),
					   "--exact compares two files, and here are %zu; name one, or combine them with 'mpconv merge'",
					   side.inputs.files.count);
	MP_TRY(mp_load_profile(profile, side.inputs.files.items[0].path, &side.options, &session->log));
	return mp_name_functions(profile, &side.binaries, &session->log);
}

static struct mp_error *compare_exactly(struct mp_session *session, const struct settings *settings)
{
	int format = format_of(session, settings);
	if (format != AS_TEXT && format != AS_JSON)
		return mp_fail(MP_NOWHERE, "--exact writes text or JSON; choose one with --format");
	MP_EACH_OPTION(option, &significance_options)
		if (mp_option_given(&session->arguments, option->names))
			return mp_fail(MP_NOWHERE, "--exact tolerates nothing; leave out either it or --%s", option->names);

	MP_AUTO(mp_profile) before = {0};
	MP_AUTO(mp_profile) after = {0};
	MP_AUTO(mp_exact_diff) diff = {0};
	MP_TRY(load_whole(&before, session, settings, MP_BEFORE));
	MP_TRY(load_whole(&after, session, settings, MP_AFTER));
	MP_TRY(mp_diff_exactly(&diff, &before, &after));
	if (diff.differences.count)
		session->status = MP_EXIT_FOUND;

	MP_AUTO(mp_output) output = {0};
	MP_TRY(mp_open_result(&output, settings->write.output, false));
	if (format == AS_JSON)
		MP_TRY(mp_put_exact_json(&output.buffer, &diff));
	else
		MP_TRY(mp_put_exact_text(&output.buffer, &diff, mp_uses_color(session, output.buffer.fd)));
	return mp_output_commit(&output);
}

static struct mp_error *run(struct mp_session *session, void *untyped)
{
	const struct settings *settings = untyped;
	const mp_text_list *operands = &session->arguments.operands;
	if (operands->count != MP_SIDES)
		return mp_fail(
			MP_NOWHERE,
			"diff takes two inputs, BEFORE and AFTER, not %zu; for several runs of a side, name their directory",
			operands->count);
	if (strcmp(operands->items[MP_BEFORE], "-") == 0 && strcmp(operands->items[MP_AFTER], "-") == 0)
		return mp_fail(MP_NOWHERE, "standard input can be only one of the sides; name a file for the other");
	MP_TRY(mp_check_result(&settings->write));
	return settings->is_exact ? compare_exactly(session, settings) : compare(session, settings);
}

const struct mp_command mp_diff_command = {
	.name = "diff",
	.summary = "Say what changed between two releases, and which function to look at",
	.usage = "BEFORE AFTER [--fail-on KINDS] [OPTION]...",
	.description = "Compares heap profiles, sample profiles or perf recordings. Each side is a file or a directory of "
				   "runs, whose spread then shows the noise. Moved lines, renamed functions and added or removed "
				   "frames are no change, and contexts that changed for one cause are one entry.\n"
				   "CPU profiles are compared by their shares of the total, with sampling error as the noise.",
	.examples = "mpconv diff v1.profdata v2.profdata --fail-on grown,new,total\n"
				"mpconv diff v1/runs v2/runs --before-binary v1/app --after-binary v2/app -o diff.html\n"
				"mpconv diff --exact app.yaml app.profdata",
	.options = (const struct mp_option_use[]){{&result_options, 0},
											  {&significance_options, 0},
											  {&mp_output_options, FIELD(write)},
											  {&input_options, 0},
											  {&mp_threshold_options, FIELD(thresholds)},
											  {0}},
	.settings_size = sizeof(struct settings),
	.default_settings = &(const struct settings){.diff = {MP_DIFF_DEFAULTS}, .top = 20},
	.run = run,
};
