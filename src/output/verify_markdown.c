// The verdicts of `verify` in GitHub's Markdown. The outcome comes first and then the files that failed, so the files
// are held back until the end. Only so many are listed, since a comment and a job's summary have a limit.
#include "output/markdown.h"
#include "output/verify.h"

enum { LISTED_FILES = 20, LISTED_FINDINGS = 10 };

static struct mp_error *put_finding(struct mp_buffer *out, const struct mp_verdict *verdict,
									const struct mp_finding *finding, bool fails)
{
	const struct mp_error *detail = finding->detail;
	MP_AUTO(mp_buffer) message = {0};
	if (detail->place.unit != MP_WHOLE_FILE || (detail->place.path && strcmp(detail->place.path, verdict->path) != 0))
		mp_put_bytes(&message, detail->message, (size_t)(detail->cause - detail->message));
	mp_put_finding_message(&message, finding);
	mp_printf(out, fails ? "- **%s, %s:** " : "- %s, %s: ", mp_severity_name(finding->severity),
			  mp_finding_rule(finding));
	mp_put_markdown_message(out, mp_buffer_str(&message));
	mp_put_char(out, '\n');
	return mp_buffer_error(&message);
}

// Notes are left to the other forms.
static struct mp_error *put_findings(struct mp_buffer *out, const struct mp_verdict *verdict, bool is_strict)
{
	size_t count = 0;
	for (enum mp_severity severity = MP_ERROR; severity > MP_NOTE; severity--)
		MP_EACH(finding, &verdict->log.findings)
			if (finding->severity == severity && count++ < LISTED_FINDINGS)
				MP_TRY(put_finding(out, verdict, finding, mp_finding_fails(finding, is_strict)));
	if (count > LISTED_FINDINGS)
		mp_printf(out, "- and %zu more\n", count - LISTED_FINDINGS);
	return NULL;
}

static void put_share(struct mp_buffer *out, enum mp_measure unit, uint64_t part, uint64_t whole)
{
	mp_printf(out, ": %s of %s (%s)\n", mp_amount(unit, part).text, mp_amount(unit, whole).text,
			  mp_share(part, whole).text);
}

static void put_figures(struct mp_buffer *out, const struct mp_verdict *verdict)
{
	const struct mp_hints *hints = &verdict->hints;
	if (verdict->has_hints && hints->hinted_bytes + hints->lost_bytes) {
		mp_put_text(out, "- Cold bytes that get their hint");
		put_share(out, MP_UNIT_BYTES, hints->hinted_bytes, hints->hinted_bytes + hints->lost_bytes);
	}
	if (verdict->has_hints && hints->never_bytes)
		mp_printf(out, "- Cold bytes that could get none in any build: %s\n",
				  mp_amount(MP_UNIT_BYTES, hints->never_bytes).text);
	if (verdict->has_freshness) {
		const struct mp_value_type *weight = &verdict->view.kind->values[MP_WEIGHT];
		mp_printf(out, "- All %s that still match", weight->name);
		put_share(out, weight->unit, verdict->freshness.fresh.weight, verdict->freshness.judged.weight);
	}
}

static struct mp_error *put_loss(struct mp_buffer *out, const struct mp_verdict *verdict, enum mp_loss_kind kind,
								 size_t rank)
{
	struct mp_loss loss = mp_loss_of(verdict, kind, rank);
	MP_AUTO(mp_buffer) place = {0}, cause = {0};
	mp_printf(out, "| %s | %s | ", mp_amount(verdict->view.kind->values[MP_WEIGHT].unit, loss.weight).text,
			  mp_amount(MP_UNIT_COUNT, loss.contexts).text);
	mp_put_markdown_name(out, loss.label->brief);
	mp_put_text(out, " | ");
	MP_TRY(mp_put_loss_cause(&cause, verdict, kind, rank));
	mp_put_markdown_name(out, mp_buffer_str(&cause));
	mp_put_text(out, " | ");
	if (loss.place.file.size) {
		mp_put_source_place(&place, loss.place);
		mp_put_markdown_name(out, mp_buffer_str(&place));
	}
	mp_put_text(out, " |\n");
	return place.failure || cause.failure ? mp_out_of_memory() : NULL;
}

static struct mp_error *put_losses(struct mp_buffer *out, const struct mp_verdict *verdict, enum mp_loss_kind kind)
{
	size_t count = mp_loss_count(verdict, kind);
	if (count)
		mp_printf(out, "\n| %s | Contexts | Function | Cause | Look at |\n|--:|--:|---|---|---|\n",
				  kind == MP_LOSS_OF_HINTS ? "Hints lost" : "Stale");
	for (size_t rank = 0; rank < MP_MIN(count, MP_LISTED_LOSSES); rank++)
		MP_TRY(put_loss(out, verdict, kind, rank));
	if (count > MP_LISTED_LOSSES)
		mp_printf(out, "\nand %zu smaller ones.\n", count - MP_LISTED_LOSSES);
	return NULL;
}

static struct mp_error *add_as_markdown(struct mp_reporter *reporter, const struct mp_verdict *verdict)
{
	const struct mp_verify_options *options = reporter->outcome->options;
	struct mp_buffer *out = &reporter->held[verdict->is_ok];
	if (reporter->listed[verdict->is_ok]++ >= LISTED_FILES)
		return NULL;
	mp_put_text(out, verdict->is_ok ? "\n#### Passed: " : "\n#### Failed: ");
	mp_put_markdown_message(out, mp_str(verdict->path));
	if (verdict->account.runs > 1)
		mp_printf(out, " (%s runs)", mp_amount(MP_UNIT_COUNT, verdict->account.runs).text);
	mp_put_text(out, "\n\n");
	MP_TRY(put_findings(out, verdict, options->is_strict));
	put_figures(out, verdict);
	mp_put_markdown_budgets(out, &verdict->spending);
	MP_TRY(put_losses(out, verdict, MP_LOSS_OF_HINTS));
	// Where hints are measured, a stale frame that costs none matters only to --min-match.
	if (!verdict->has_hints || options->min_match > 0 || options->min_hinted == 0)
		MP_TRY(put_losses(out, verdict, MP_LOSS_OF_MATCH));
	out->size -= mp_str_ends(mp_buffer_str(out), "\n\n");
	return NULL;
}

static struct mp_error *put_held(struct mp_reporter *reporter, bool are_ok)
{
	mp_put_str(reporter->writer.out, mp_buffer_str(&reporter->held[are_ok]));
	if (reporter->listed[are_ok] > LISTED_FILES)
		mp_printf(reporter->writer.out, "\nand %zu more that %s.\n", reporter->listed[are_ok] - LISTED_FILES,
				  are_ok ? "passed" : "failed");
	return mp_buffer_error(&reporter->held[are_ok]);
}

static struct mp_error *end_markdown(struct mp_reporter *reporter)
{
	mp_put_text(reporter->writer.out, "### ");
	mp_put_outcome(reporter->writer.out, reporter->outcome);
	mp_put_char(reporter->writer.out, '\n');
	MP_TRY(put_held(reporter, false));
	return put_held(reporter, true);
}

const struct mp_report_form mp_markdown_form = {NULL, add_as_markdown, end_markdown};
