// The verdicts of `verify` for CI services: SARIF, the annotations of GitHub Actions, JUnit XML, and the job's log.
#include "base/escape.h"
#include "output/junit.h"
#include "output/verify.h"

enum { LOGGED_FINDINGS = 20, LOGGED_LOSSES = 3 };

struct remarker {
	const struct mp_verdict *verdict;
	struct mp_reporter *reporter;
	mp_remark_visitor *put;
	struct mp_buffer message;
};

static void remarker_deinit(struct remarker *remarker)
{
	mp_buffer_deinit(&remarker->message);
}

// A finding may be about a binary or the budgets, or about no file in particular.
static struct mp_remark begin_remark(struct remarker *remarker, const struct mp_finding *finding,
									 enum mp_severity severity)
{
	struct mp_place place = finding->detail->place;
	remarker->message.size = 0;
	return (struct mp_remark){mp_finding_rule(finding), severity,
							  .file = place.path ? place : MP_FILE(remarker->verdict->path),
							  .message = &remarker->message};
}

static struct mp_error *remark_on_losses(struct remarker *remarker, const struct mp_finding *finding,
										 enum mp_severity severity, enum mp_loss_kind kind)
{
	const struct mp_verdict *verdict = remarker->verdict;
	size_t count = mp_loss_count(verdict, kind), listed = MP_MIN(count, MP_LISTED_LOSSES);
	// What failed a gate is no mere note.
	MP_EACH(other, &verdict->log.findings)
		severity = mp_losses_behind(verdict, other) == kind ? MP_MAX(severity, MP_WARNING) : severity;
	for (size_t rank = 0; rank < listed; rank++) {
		struct mp_remark remark = begin_remark(remarker, finding, severity);
		struct mp_loss loss = mp_loss_of(verdict, kind, rank);
		remark.source = loss.place;
		remark.subject = loss.label->full;
		mp_printf(remark.message, "%s: ", verdict->path);
		MP_TRY(mp_put_loss(remark.message, verdict, kind, rank));
		mp_printf(remark.message, "; %s", loss.remedy);
		if (rank + 1 == listed && count > listed)
			mp_printf(remark.message, " (and %zu smaller losses)", count - listed);
		MP_TRY(remarker->put(&remarker->reporter->writer, &remark));
	}
	return NULL;
}

static struct mp_error *remark_on(struct remarker *remarker, const struct mp_finding *finding,
								  enum mp_severity severity)
{
	const struct mp_verdict *verdict = remarker->verdict;
	if (finding->rule == MP_RULE_LOST_HINTS || finding->rule == MP_RULE_STALE_CONTEXTS)
		return remark_on_losses(remarker, finding, severity,
								finding->rule == MP_RULE_LOST_HINTS ? MP_LOSS_OF_HINTS : MP_LOSS_OF_MATCH);
	struct mp_remark remark = begin_remark(remarker, finding, severity);
	enum mp_loss_kind kind = mp_losses_behind(verdict, finding);
	bool is_elsewhere = kind != MP_LOSS_KINDS || strcmp(remark.file.path, verdict->path) != 0;
	if (is_elsewhere)
		mp_printf(remark.message, "%s: ", verdict->path);
	if (kind != MP_LOSS_KINDS) {
		remark.source = mp_loss_of(verdict, kind, 0).place;
		MP_TRY(mp_put_loss(remark.message, verdict, kind, 0));
		mp_put_text(remark.message, ". In all, ");
	}
	// It comes last, since it may end in a command to copy.
	mp_put_finding_message(remark.message, finding);
	return remarker->put(&remarker->reporter->writer, &remark);
}

// Whatever fails the file is an error. Those come first, since a service shows only so many.
static struct mp_error *put_remarks(struct mp_reporter *reporter, const struct mp_verdict *verdict,
									mp_remark_visitor *put)
{
	MP_AUTO(remarker) remarker = {verdict, reporter, put};
	bool is_strict = reporter->outcome->options->is_strict;
	MP_EACH(finding, &verdict->log.findings)
		if (mp_finding_fails(finding, is_strict))
			MP_TRY(remark_on(&remarker, finding, MP_ERROR));
	MP_EACH(finding, &verdict->log.findings) {
		bool is_hidden = finding->severity == MP_NOTE && reporter->hides_notes && put == mp_put_annotation;
		if (!mp_finding_fails(finding, is_strict) && !is_hidden)
			MP_TRY(remark_on(&remarker, finding, finding->severity));
	}
	return NULL;
}

static void begin_sarif(struct mp_reporter *reporter)
{
	mp_begin_sarif(&reporter->writer, mp_rules);
}

static struct mp_error *add_as_sarif(struct mp_reporter *reporter, const struct mp_verdict *verdict)
{
	return put_remarks(reporter, verdict, mp_put_sarif_result);
}

static struct mp_error *end_sarif(struct mp_reporter *reporter)
{
	MP_AUTO(mp_buffer) outcome = {0};
	mp_put_outcome(&outcome, reporter->outcome);
	mp_end_sarif(&reporter->writer, mp_outcome_status(reporter->outcome), mp_buffer_str(&outcome));
	return mp_buffer_error(&outcome);
}

const struct mp_report_form mp_sarif_form = {begin_sarif, add_as_sarif, end_sarif};

static struct mp_error *add_as_annotations(struct mp_reporter *reporter, const struct mp_verdict *verdict)
{
	return put_remarks(reporter, verdict, mp_put_annotation);
}

static struct mp_error *end_annotations(struct mp_reporter *reporter)
{
	MP_AUTO(mp_buffer) outcome = {0};
	mp_put_outcome(&outcome, reporter->outcome);
	mp_put_closing_notice(reporter->writer.out, "verify", mp_buffer_str(&outcome));
	return mp_buffer_error(&outcome);
}

const struct mp_report_form mp_github_form = {NULL, add_as_annotations, end_annotations};

// The finding's line, and below that of a gate the places to look at.
static struct mp_error *put_with_losses(struct mp_buffer *out, const struct mp_verdict *verdict,
										const struct mp_finding *finding, size_t most, bool has_color)
{
	MP_AUTO(mp_buffer) line = {0};
	enum mp_loss_kind kind = mp_losses_behind(verdict, finding);
	MP_TRY(mp_put_finding_line(out, verdict->path, finding, has_color));
	for (size_t rank = 0; kind != MP_LOSS_KINDS && rank < MP_MIN(mp_loss_count(verdict, kind), most); rank++) {
		line.size = 0;
		mp_put_text(&line, "  ");
		MP_TRY(mp_put_loss(&line, verdict, kind, rank));
		mp_put_printable(out, mp_buffer_str(&line));
		mp_put_char(out, '\n');
	}
	return mp_buffer_error(&line);
}

static void begin_junit(struct mp_reporter *reporter)
{
	mp_begin_junit(reporter->writer.out, "verify");
}

static struct mp_error *add_as_junit(struct mp_reporter *reporter, const struct mp_verdict *verdict)
{
	MP_AUTO(mp_junit_test) test = {"verify", mp_str(verdict->path)};
	struct mp_outcome own = {reporter->outcome->options};
	MP_EACH(finding, &verdict->log.findings) {
		bool fails = mp_finding_fails(finding, own.options->is_strict);
		if (fails && !test.failed_on) {
			test.failed_on = mp_finding_rule(finding);
			mp_put_text(&test.reason, finding->detail->cause);
		}
		MP_TRY(put_with_losses(fails ? &test.failures : &test.output, verdict, finding, MP_LISTED_LOSSES, false));
	}
	mp_count_verdict(&own, verdict);
	mp_put_outcome(&test.output, &own);
	return mp_put_junit_test(reporter->writer.out, &test);
}

static struct mp_error *end_junit(struct mp_reporter *reporter)
{
	mp_end_junit(reporter->writer.out);
	return NULL;
}

const struct mp_report_form mp_junit_form = {begin_junit, add_as_junit, end_junit};

static struct mp_error *add_as_reason(struct mp_reporter *reporter, const struct mp_verdict *verdict)
{
	MP_EACH(finding, &verdict->log.findings)
		if (mp_finding_fails(finding, reporter->outcome->options->is_strict) &&
			reporter->listed[false]++ < LOGGED_FINDINGS)
			MP_TRY(put_with_losses(reporter->writer.out, verdict, finding, LOGGED_LOSSES, reporter->has_color));
	return NULL;
}

static struct mp_error *end_reason(struct mp_reporter *reporter)
{
	struct mp_buffer *out = reporter->writer.out;
	if (reporter->listed[false] > LOGGED_FINDINGS)
		mp_printf(out, "and %zu more\n", reporter->listed[false] - LOGGED_FINDINGS);
	if (reporter->outcome->failed_files) {
		mp_put_outcome(out, reporter->outcome);
		mp_put_text(out, ".\n");
	}
	return mp_buffer_error(out);
}

const struct mp_report_form mp_reason_form = {NULL, add_as_reason, end_reason};
