#include "output/verify_facts.h"

#include "base/demangle.h"
#include "base/escape.h"

#include <inttypes.h>
#include <math.h>

static void count_percent(struct mp_outcome *outcome, enum mp_loss_kind kind, double percent)
{
	outcome->least_percent[kind] = outcome->is_measured[kind] ? MP_MIN(outcome->least_percent[kind], percent) : percent;
	outcome->is_measured[kind] = true;
}

void mp_count_verdict(struct mp_outcome *outcome, const struct mp_verdict *verdict)
{
	outcome->files++;
	outcome->failed_files += !verdict->is_ok;
	outcome->unchecked_files += verdict->is_unchecked;
	MP_EACH(finding, &verdict->log.findings) {
		bool fails = mp_finding_fails(finding, outcome->options->is_strict);
		outcome->failed_on[finding->rule] |= fails;
		outcome->fails_on_warnings |= fails && finding->severity == MP_WARNING;
	}
	if (verdict->has_hints && verdict->hints.hinted_contexts + verdict->hints.lost_contexts)
		count_percent(outcome, MP_LOSS_OF_HINTS, mp_hinted_percent(&verdict->hints));
	if (verdict->has_freshness)
		count_percent(outcome, MP_LOSS_OF_MATCH, mp_match_percent(&verdict->freshness));
}

// Beside a gate, the other figure would only distract.
static void put_measure(struct mp_buffer *out, const struct mp_outcome *outcome, enum mp_loss_kind kind)
{
	const struct mp_verify_options *options = outcome->options;
	bool is_of_hints = kind == MP_LOSS_OF_HINTS;
	double least = is_of_hints ? options->min_hinted : options->min_match;
	if (!outcome->is_measured[kind] || (least == 0 && options->min_hinted + options->min_match > 0))
		return;
	mp_printf(out, "; %s%s%% of %s", outcome->files > 1 ? "in the worst file " : "",
			  mp_fixed(floor(outcome->least_percent[kind] * 100) / 100, 2).text,
			  is_of_hints ? "the possible cold hints arrive" : "the profile still matches");
	if (least > 0)
		mp_printf(out, ", and %s asks for %s%%", is_of_hints ? "--min-hinted" : "--min-match", mp_fixed(least, 2).text);
	if (outcome->least_percent[kind] < least &&
		!outcome->failed_on[is_of_hints ? MP_RULE_FEW_HINTS : MP_RULE_LOW_MATCH])
		mp_put_text(out, ", but --ignore mutes that");
}

void mp_put_outcome(struct mp_buffer *out, const struct mp_outcome *outcome)
{
	const char *separator = " on ";
	mp_put_text(out, outcome->failed_files ? "The gate fails" : "The gate passes");
	for (size_t rule = 0; rule < MP_RULE_COUNT; rule++) {
		if (outcome->failed_on[rule]) {
			mp_printf(out, "%s%s", separator, mp_rules[rule].name);
			separator = ", ";
		}
	}
	if (outcome->failed_files)
		mp_printf(out, ": %zu of %zu file%s failed", outcome->failed_files, outcome->files, mp_plural(outcome->files));
	else
		mp_printf(out, ": no %s in %zu file%s", outcome->options->is_strict ? "error or warning" : "error",
				  outcome->files, mp_plural(outcome->files));
	if (outcome->fails_on_warnings)
		mp_put_text(out, "; warnings fail under --strict");
	for (enum mp_loss_kind kind = MP_LOSS_OF_HINTS; kind < MP_LOSS_KINDS; kind++)
		put_measure(out, outcome, kind);
}

void mp_put_finding_message(struct mp_buffer *out, const struct mp_finding *finding)
{
	mp_put_text(out, finding->detail->cause);
	if (finding->count > 1)
		mp_printf(out, " (and %" PRIu64 " more like it)", finding->count - 1);
}

struct mp_error *mp_put_finding_line(struct mp_buffer *out, const char *path, const struct mp_finding *finding,
									 bool has_color)
{
	static const enum mp_style styles[] = {[MP_NOTE] = MP_CYAN, [MP_WARNING] = MP_YELLOW, [MP_ERROR] = MP_RED};
	const struct mp_error *detail = finding->detail;
	MP_AUTO(mp_buffer) message = {0};
	mp_put_finding_message(&message, finding);
	if (detail->place.path) {
		mp_put_printable(out, (struct mp_str){detail->message, (size_t)(detail->cause - detail->message)});
	} else {
		mp_put_printable(out, mp_str(path));
		mp_put_text(out, ": ");
	}
	mp_put_styled(out, has_color, styles[finding->severity], mp_str(mp_severity_name(finding->severity)));
	mp_put_text(out, ": ");
	mp_put_printable(out, mp_buffer_str(&message));
	mp_printf(out, " [%s]\n", mp_finding_rule(finding));
	return mp_buffer_error(&message);
}

struct mp_error *mp_put_loss_cause(struct mp_buffer *out, const struct mp_verdict *verdict, enum mp_loss_kind kind,
								   size_t rank)
{
	if (kind == MP_LOSS_OF_MATCH) {
		mp_put_text(out, mp_frame_state_text(verdict->freshness.functions.items[rank].cause));
		return NULL;
	}
	const struct mp_blame *blame = &verdict->hints.blames.items[rank];
	const struct mp_frame *was = mp_frame_of(&verdict->view.stacks, blame->frame);
	struct mp_counterpart now = mp_counterpart_of(&verdict->states, &verdict->view, blame->frame);
	MP_AUTO(mp_buffer) name = {0};
	int shift = (int)mp_line_of(now.position) - (int)was->line_offset;
	if (blame->cause == MP_LOST_LINE) {
		mp_printf(out, "moved %d line%s %s", abs(shift), mp_plural((uint64_t)abs(shift)), shift > 0 ? "down" : "up");
	} else if (blame->cause == MP_LOST_COLUMN) {
		mp_printf(out, "moved to column %u", mp_column_of(now.position));
	} else if (blame->cause == MP_LOST_FUNCTION && now.function != MP_NO_ID) {
		mp_put_demangled(&name, mp_inventory_name(verdict->states.pairing.after, now.function).name,
						 MP_WITH_PARAMETERS);
		mp_put_text(out, "the function is now ");
		mp_put_shortened(out, mp_buffer_str(&name));
	} else {
		mp_put_text(out, mp_hint_causes[blame->cause].text);
	}
	return mp_buffer_error(&name);
}

void mp_put_source_place(struct mp_buffer *out, struct mp_source_place place)
{
	mp_put_str(out, mp_base_name(place.file));
	mp_printf(out, ":%u", place.line);
	if (place.column)
		mp_printf(out, ":%u", place.column);
}

struct mp_error *mp_put_loss(struct mp_buffer *out, const struct mp_verdict *verdict, enum mp_loss_kind kind,
							 size_t rank)
{
	struct mp_loss loss = mp_loss_of(verdict, kind, rank);
	const struct mp_value_type *weight = &verdict->view.kind->values[MP_WEIGHT];
	mp_printf(out, "%.*s loses the %s of ", MP_SHOW(loss.label->brief),
			  kind == MP_LOSS_OF_HINTS ? "cold hint" : "match");
	mp_printf(out, "%s%s in %s context%s (", mp_amount(weight->unit, loss.weight).text,
			  weight->unit == MP_UNIT_COUNT ? " samples" : "", mp_amount(MP_UNIT_COUNT, loss.contexts).text,
			  mp_plural(loss.contexts));
	MP_TRY(mp_put_loss_cause(out, verdict, kind, rank));
	mp_put_char(out, ')');
	if (loss.place.file.size) {
		mp_put_text(out, "; look at ");
		mp_put_source_place(out, loss.place);
	}
	return NULL;
}
