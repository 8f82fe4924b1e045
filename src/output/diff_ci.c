// A diff for CI services: SARIF, the annotations of GitHub Actions, JUnit XML, and the job's log.
#include "base/escape.h"
#include "output/diff.h"
#include "output/diff_facts.h"
#include "output/junit.h"

enum { LOGGED_CHANGES = 10 };

#define ACCEPT "If that is meant, give the function a budget or renew the baseline."

// By condition.
static const struct mp_rule rules[MP_CONDITIONS + 1] = {
	[MP_GROWN] = {"grown", "diff", MP_WARNING, "Code that both releases have takes more memory or time.", ACCEPT},
	[MP_SHRUNK] = {"shrunk", "diff", MP_NOTE, "Code that both releases have takes less memory or time.", ACCEPT},
	[MP_NEW] = {"new", "diff", MP_WARNING, "A function or a call that only the later release has takes memory or time.",
				ACCEPT},
	[MP_REMOVED] = {"removed", "diff", MP_NOTE, "A function or a call that took memory or time is gone.", ACCEPT},
	[MP_FLIPPED] = {"flipped", "diff", MP_NOTE, "Memory is cold in one release and not in the other.",
					"Give clang a profile of the later release."},
	[MP_RETAINED] = {"retained", "diff", MP_WARNING, "Memory is kept alive for longer, as by a leak.", ACCEPT},
	[MP_ON_TOTAL] = {"total", "diff", MP_WARNING, "The total grew by more than --max-total-growth.",
					 "Start with the largest growth, or renew the baseline."},
	[MP_ON_BUDGET] = {"budget", "diff", MP_ERROR, "The contexts of a line of --budgets take more than it allows.",
					  "Undo the growth, or agree on a larger budget."},
};

struct remarker {
	const struct mp_diff *diff;
	const struct mp_diff_style *style;
	size_t top; // of the changes that fail, and of the others
	mp_remark_visitor *put;
	void *context;
	struct mp_buffer message;
};

static void remarker_deinit(struct remarker *remarker)
{
	mp_buffer_deinit(&remarker->message);
}

static struct mp_remark begin_remark(struct remarker *remarker, unsigned condition, enum mp_severity severity)
{
	remarker->message.size = 0;
	return (struct mp_remark){rules[condition].name, severity, .file = MP_FILE(remarker->style->names[MP_AFTER]),
							  .message = &remarker->message};
}

// A gate says what a team minds. What else has changed is a note, unless it helped to break a budget.
static enum mp_severity severity_of(const struct remarker *remarker, const struct mp_change *change)
{
	const struct mp_diff *diff = remarker->diff;
	if (mp_change_fails(change, remarker->style->gate))
		return MP_ERROR;
	bool is_minded = change->budget ? !diff->spending.items[change->budget - diff->options.budgets->list.items].is_ok
									: !remarker->style->gate.asked;
	return is_minded ? rules[change->kind].severity : MP_NOTE;
}

static struct mp_error *remark_on_changes(struct remarker *remarker, bool failing)
{
	size_t listed = 0;
	MP_EACH(change, &remarker->diff->changes) {
		if (mp_change_fails(change, remarker->style->gate) != failing || listed++ >= remarker->top)
			continue;
		struct mp_remark remark = begin_remark(remarker, change->kind, severity_of(remarker, change));
		const struct mp_label *label = mp_example_of(remarker->diff, change).label;
		remark.source = mp_place_of_change(remarker->diff, change);
		remark.subject = label ? label->full : mp_str("");
		mp_put_change(remark.message, remarker->diff, change);
		MP_TRY(remarker->put(remarker->context, &remark));
	}
	return NULL;
}

static struct mp_error *remark_on_total(struct remarker *remarker)
{
	const struct mp_diff *diff = remarker->diff;
	struct mp_gate gate = remarker->style->gate;
	struct mp_remark remark =
		begin_remark(remarker, MP_ON_TOTAL, gate.failed >> MP_ON_TOTAL & 1 ? MP_ERROR : MP_WARNING);
	mp_put_total_growth(remark.message, diff);
	MP_EACH(change, &diff->changes) {
		if (change->budget || (change->kind != MP_GROWN && change->kind != MP_NEW))
			continue;
		remark.source = mp_place_of_change(diff, change);
		mp_put_text(remark.message, "; most of all, ");
		mp_put_change(remark.message, diff, change);
		break;
	}
	return remarker->put(remarker->context, &remark);
}

static struct mp_error *remark_on_budget(struct remarker *remarker, const struct mp_spent *spent)
{
	struct mp_remark remark = begin_remark(remarker, MP_ON_BUDGET, spent->is_ok ? MP_NOTE : MP_ERROR);
	remark.file = MP_LINE(remarker->diff->options.budgets->path, spent->budget->line);
	remark.subject = mp_str(spent->budget->what);
	mp_printf(remark.message, "'%s' takes ", spent->budget->what);
	mp_put_spent(remark.message, spent);
	return remarker->put(remarker->context, &remark);
}

// What fails the gate comes first, since a service shows only so many.
static struct mp_error *put_remarks(const struct mp_diff *diff, const struct mp_diff_style *style, size_t top,
									mp_remark_visitor *put, void *context)
{
	MP_AUTO(remarker) remarker = {diff, style, top, put, context};
	MP_EACH(spent, &diff->spending)
		if (!spent->is_ok)
			MP_TRY(remark_on_budget(&remarker, spent));
	if (diff->total_grew)
		MP_TRY(remark_on_total(&remarker));
	MP_TRY(remark_on_changes(&remarker, true));
	return remark_on_changes(&remarker, false);
}

struct mp_error *mp_put_diff_annotations(struct mp_buffer *out, const struct mp_diff *diff,
										 const struct mp_diff_style *style)
{
	MP_AUTO(mp_remark_writer) writer = {out, style->repository};
	MP_AUTO(mp_buffer) verdict = {0};
	MP_TRY(put_remarks(diff, style, style->top, mp_put_annotation, &writer));
	mp_put_verdict(&verdict, diff, style->gate);
	mp_put_closing_notice(out, "diff", mp_buffer_str(&verdict));
	return mp_buffer_error(&verdict);
}

struct mp_error *mp_put_diff_sarif(struct mp_buffer *out, const struct mp_diff *diff, const struct mp_diff_style *style)
{
	MP_AUTO(mp_remark_writer) writer = {out, style->repository};
	MP_AUTO(mp_buffer) verdict = {0};
	mp_begin_sarif(&writer, rules);
	MP_TRY(put_remarks(diff, style, SIZE_MAX, mp_put_sarif_result, &writer));
	mp_put_verdict(&verdict, diff, style->gate);
	mp_end_sarif(&writer, style->gate.failed != 0, mp_buffer_str(&verdict));
	return mp_buffer_error(&verdict);
}

static struct mp_error *put_line(struct mp_buffer *out, const struct mp_remark *remark)
{
	mp_put_printable(out, mp_buffer_str(remark->message));
	mp_put_char(out, '\n');
	return mp_buffer_error(remark->message);
}

static struct mp_error *add_to_test(void *untyped, const struct mp_remark *remark)
{
	struct mp_junit_test *test = untyped;
	if (remark->severity != MP_ERROR)
		return put_line(&test->output, remark);
	if (!test->failed_on)
		mp_put_str(&test->reason, mp_buffer_str(remark->message));
	test->failed_on = remark->rule;
	return put_line(&test->failures, remark);
}

static struct mp_error *add_if_its_own(void *untyped, const struct mp_remark *remark)
{
	const struct mp_junit_test *test = untyped;
	return mp_str_is(test->name, remark->rule) ? add_to_test(untyped, remark) : NULL;
}

// With MP_CONDITIONS, the test has all that changed, and cannot fail.
static struct mp_error *put_condition_test(struct mp_buffer *out, const struct mp_diff *diff,
										   const struct mp_diff_style *style, unsigned condition)
{
	bool is_of_all = condition == MP_CONDITIONS;
	MP_AUTO(mp_junit_test) test = {"diff", mp_str(is_of_all ? "changes" : rules[condition].name)};
	MP_TRY(put_remarks(diff, style, SIZE_MAX, is_of_all ? add_to_test : add_if_its_own, &test));
	mp_put_verdict(&test.output, diff, style->gate);
	return mp_put_junit_test(out, &test);
}

static struct mp_error *put_budget_test(struct mp_buffer *out, const struct mp_diff *diff,
										const struct mp_diff_style *style, const struct mp_spent *spent)
{
	MP_AUTO(mp_buffer) name = {0};
	mp_printf(&name, "budget for %s", spent->budget->what);
	MP_TRY(mp_buffer_error(&name));
	MP_AUTO(mp_junit_test) test = {"diff", mp_buffer_str(&name)};
	MP_AUTO(remarker) remarker = {diff, style, .put = add_to_test, .context = &test};
	MP_TRY(remark_on_budget(&remarker, spent));
	return mp_put_junit_test(out, &test);
}

// The tests are what the gate asks, and not what changed, so that a service can follow each from run to run.
struct mp_error *mp_put_diff_junit(struct mp_buffer *out, const struct mp_diff *diff, const struct mp_diff_style *style)
{
	mp_begin_junit(out, "diff");
	for (unsigned condition = 0; condition < MP_ON_BUDGET; condition++)
		if (style->gate.asked >> condition & 1)
			MP_TRY(put_condition_test(out, diff, style, condition));
	MP_EACH(spent, &diff->spending)
		MP_TRY(put_budget_test(out, diff, style, spent));
	if (!style->gate.asked)
		MP_TRY(put_condition_test(out, diff, style, MP_CONDITIONS));
	mp_end_junit(out);
	return NULL;
}

static struct mp_error *log_if_failing(void *out, const struct mp_remark *remark)
{
	if (remark->severity != MP_ERROR)
		return NULL;
	mp_put_printable(out, mp_str(remark->file.path));
	if (remark->file.unit == MP_AT_LINE)
		mp_printf(out, ":%zu", (size_t)remark->file.at);
	mp_put_text(out, ": error: ");
	return put_line(out, remark);
}

struct mp_error *mp_put_diff_reason(struct mp_buffer *out, const struct mp_diff *diff,
									const struct mp_diff_style *style)
{
	if (!style->gate.failed)
		return NULL;
	MP_TRY(put_remarks(diff, style, LOGGED_CHANGES, log_if_failing, out));
	mp_put_verdict(out, diff, style->gate);
	mp_put_text(out, ".\n");
	return mp_buffer_error(out);
}
