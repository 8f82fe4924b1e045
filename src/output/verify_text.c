// The verdicts of `verify` for people.
#include "base/escape.h"
#include "base/table.h"
#include "output/verify.h"

#include <inttypes.h>

static void add_hint_row(struct mp_table *table, uint64_t bytes, const char *fate, const char *reason)
{
	mp_table_skip(table, 1);
	mp_table_text(table, MP_BOLD, mp_amount(MP_UNIT_BYTES, bytes).text);
	mp_table_text(table, MP_PLAIN, fate);
	mp_put_text(mp_table_span(table, MP_DIM), reason);
}

static struct mp_error *put_hint_totals(struct mp_reporter *reporter, const struct mp_hints *hints)
{
	MP_AUTO(mp_table) table = {"lrl", reporter->has_color};
	uint64_t possible = hints->hinted_bytes + hints->lost_bytes;
	mp_put_text(reporter->writer.out, "  ");
	if (hints->hinted_contexts + hints->lost_contexts) {
		struct mp_figure share = possible
									 ? mp_share(hints->hinted_bytes, possible)
									 : mp_share(hints->hinted_contexts, hints->hinted_contexts + hints->lost_contexts);
		mp_put_styled(reporter->writer.out, reporter->has_color, MP_BOLD, mp_str(share.text));
		mp_put_text(reporter->writer.out, " of the possible cold hints arrive in this build\n");
	} else {
		mp_put_text(reporter->writer.out, "No cold context could get a hint\n");
	}
	if (hints->hinted_bytes)
		add_hint_row(&table, hints->hinted_bytes, "hinted", "");
	if (hints->lost_bytes)
		add_hint_row(&table, hints->lost_bytes, "lost", "");
	for (enum mp_hint_cause cause = MP_HINTED + 1; !mp_is_lost(cause); cause++)
		if (hints->bytes_by_cause[cause])
			add_hint_row(&table, hints->bytes_by_cause[cause], "not possible: ", mp_hint_causes[cause].text);
	return mp_put_table(reporter->writer.out, &table);
}

static struct mp_error *put_hints(struct mp_reporter *reporter, const struct mp_verdict *verdict)
{
	const struct mp_hints *hints = &verdict->hints;
	MP_TRY(put_hint_totals(reporter, hints));
	mp_put_char(reporter->writer.out, '\n');
	if (!hints->blames.count)
		return NULL;
	MP_AUTO(mp_table) table = {"lrrl", reporter->has_color};
	mp_table_headings(&table, "|Lost|Contexts|Call to blame");
	for (size_t i = 0; i < MP_MIN(hints->blames.count, MP_LISTED_LOSSES); i++) {
		const struct mp_blame *blame = &hints->blames.items[i];
		mp_table_skip(&table, 1);
		mp_table_text(&table, MP_PLAIN, mp_amount(MP_UNIT_BYTES, blame->bytes).text);
		mp_table_text(&table, MP_PLAIN, mp_amount(MP_UNIT_COUNT, blame->contexts).text);
		mp_table_cell(&table, MP_PLAIN);
		mp_table_frame(&table, &verdict->view, blame->frame, MP_PLAIN);
		mp_put_text(mp_table_span(&table, MP_YELLOW), "  ");
		MP_TRY(mp_put_loss_cause(&table.text, verdict, MP_LOSS_OF_HINTS, i));
	}
	MP_TRY(mp_put_table(reporter->writer.out, &table));
	if (hints->blames.count > MP_LISTED_LOSSES)
		mp_printf(reporter->writer.out, "  and %zu more\n", hints->blames.count - MP_LISTED_LOSSES);
	mp_put_char(reporter->writer.out, '\n');
	return NULL;
}

static void add_match(struct mp_table *table, const char *prefix, const char *name, enum mp_measure unit,
					  uint64_t fresh, uint64_t judged)
{
	if (!judged)
		return;
	mp_table_skip(table, 1);
	mp_table_text(table, MP_BOLD, mp_share(fresh, judged).text);
	mp_printf(mp_table_cell(table, MP_PLAIN), "of the %s%s match", prefix, name);
	mp_printf(mp_table_cell(table, MP_DIM), "%s of %s", mp_amount(unit, fresh).text, mp_amount(unit, judged).text);
}

static struct mp_error *put_matches(struct mp_reporter *reporter, const struct mp_verdict *verdict)
{
	const struct mp_share *fresh = &verdict->freshness.fresh, *judged = &verdict->freshness.judged;
	const struct mp_value_type *weight = &verdict->view.kind->values[MP_WEIGHT];
	MP_AUTO(mp_table) table = {"lrll", reporter->has_color};
	add_match(&table, "", weight->name, weight->unit, fresh->weight, judged->weight);
	add_match(&table, "cold ", weight->name, weight->unit, fresh->cold_weight, judged->cold_weight);
	add_match(&table, "", "contexts", MP_UNIT_COUNT, fresh->contexts, judged->contexts);
	return mp_put_table(reporter->writer.out, &table);
}

static struct mp_error *put_stale_functions(struct mp_reporter *reporter, const struct mp_verdict *verdict)
{
	const struct mp_freshness *freshness = &verdict->freshness;
	const struct mp_view *view = &verdict->view;
	MP_AUTO(mp_table) table = {"lrrrll", reporter->has_color};
	mp_table_headings(&table, "|Stale|Share|Contexts|Likely cause|Function");
	for (size_t i = 0; i < MP_MIN(freshness->functions.count, MP_LISTED_LOSSES); i++) {
		const struct mp_stale_function *stale = &freshness->functions.items[i];
		mp_table_skip(&table, 1);
		mp_table_text(&table, MP_PLAIN, mp_amount(view->kind->values[MP_WEIGHT].unit, stale->lost.weight).text);
		mp_table_text(&table, MP_PLAIN, mp_share(stale->lost.weight, freshness->judged.weight).text);
		mp_table_text(&table, MP_PLAIN, mp_amount(MP_UNIT_COUNT, stale->lost.contexts).text);
		mp_table_text(&table, MP_YELLOW, mp_frame_state_text(stale->cause));
		mp_put_str(mp_table_cell(&table, MP_PLAIN), view->functions.list.items[stale->function].brief);
	}
	mp_put_char(reporter->writer.out, '\n');
	MP_TRY(mp_put_table(reporter->writer.out, &table));
	if (freshness->functions.count > MP_LISTED_LOSSES)
		mp_printf(reporter->writer.out, "  and %zu more\n", freshness->functions.count - MP_LISTED_LOSSES);
	return NULL;
}

static struct mp_error *add_as_text(struct mp_reporter *reporter, const struct mp_verdict *verdict)
{
	struct mp_buffer *out = reporter->writer.out;
	uint64_t counts[MP_ERROR + 1] = {0};
	MP_EACH(finding, &verdict->log.findings) {
		counts[finding->severity] += finding->count;
		if (finding->severity != MP_NOTE || !reporter->hides_notes)
			MP_TRY(mp_put_finding_line(out, verdict->path, finding, reporter->has_color));
	}
	mp_put_printable(out, mp_str(verdict->path));
	mp_put_text(out, ": ");
	mp_put_styled(out, reporter->has_color, verdict->is_ok ? MP_GREEN : MP_RED,
				  mp_str(verdict->is_ok ? "ok" : "FAILED"));
	for (enum mp_severity severity = MP_ERROR; severity > MP_NOTE; severity--)
		if (counts[severity])
			mp_printf(out, ", %" PRIu64 " %s%s", counts[severity], mp_severity_name(severity),
					  mp_plural(counts[severity]));
	if (!verdict->is_ok && !counts[MP_ERROR])
		mp_put_text(out, " under --strict");
	if (verdict->account.runs > 1)
		mp_printf(out, " (%s%s runs)", mp_account_total(&verdict->account, MP_UNCOUNTED_FILE) ? "at least " : "",
				  mp_amount(MP_UNIT_COUNT, verdict->account.runs).text);
	mp_put_char(out, '\n');

	MP_TRY(mp_put_spending(out, &verdict->spending, reporter->has_color));
	if (verdict->has_hints && (verdict->hints.hinted_contexts || verdict->hints.missed.count))
		MP_TRY(put_hints(reporter, verdict));
	if (verdict->has_freshness)
		MP_TRY(put_matches(reporter, verdict));
	if (verdict->freshness.functions.count)
		MP_TRY(put_stale_functions(reporter, verdict));
	mp_buffer_drain(out); // a long run shows its verdicts as they come
	return NULL;
}

static struct mp_error *end_text(struct mp_reporter *reporter)
{
	const struct mp_outcome *outcome = reporter->outcome;
	if (outcome->files > 1)
		mp_printf(reporter->writer.out, "%zu files: %zu ok, %zu failed\n", outcome->files,
				  outcome->files - outcome->failed_files, outcome->failed_files);
	return NULL;
}

const struct mp_report_form mp_text_form = {NULL, add_as_text, end_text};
