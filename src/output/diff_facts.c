#include "output/diff_facts.h"

#include <math.h>
#include <stdio.h>

static struct mp_figure surrounded(const char *prefix, struct mp_figure figure, const char *suffix)
{
	struct mp_figure whole;
	snprintf(whole.text, sizeof(whole.text), "%.1s%.26s%.4s", prefix, figure.text, suffix);
	return whole;
}

static struct mp_figure amount_of(const struct mp_diff *diff, double weight)
{
	return mp_amount(mp_diff_kind(diff)->values[MP_WEIGHT].unit, mp_rounded(weight));
}

double mp_percent_of_side(const struct mp_diff *diff, enum mp_side side, double weight)
{
	return weight > 0 ? 100 * weight / diff->totals[side].weight : 0;
}

static struct mp_figure weight_of(const struct mp_diff *diff, enum mp_side side, double weight)
{
	if (mp_diff_kind(diff)->is_sampled)
		return mp_share(mp_rounded(weight), mp_rounded(diff->totals[side].weight));
	return amount_of(diff, weight);
}

static struct mp_figure difference_of(const struct mp_diff *diff, const struct mp_change *change)
{
	double before = change->tally[MP_BEFORE].weight, after = change->tally[MP_AFTER].weight;
	if (change->kind == MP_FLIPPED)
		return mp_tally_is_cold(change->tally[MP_AFTER]) ? (struct mp_figure){"now cold"}
														 : (struct mp_figure){"no longer cold"};
	const char *sign = change->kind == MP_GROWN || change->kind == MP_NEW ? "+" : "-";
	if (!mp_diff_kind(diff)->is_sampled)
		return surrounded(sign, amount_of(diff, fabs(after - before * diff->matching.scale)), "");
	double points = mp_percent_of_side(diff, MP_AFTER, after) - mp_percent_of_side(diff, MP_BEFORE, before);
	return surrounded(sign, mp_fixed(fabs(points), 1), " pts");
}

static struct mp_figure ratio_of(double before, double after)
{
	if (before == 0)
		return (struct mp_figure){""};
	if (after >= 2 * before)
		return surrounded("", mp_fixed(after / before, 1), "x");
	return surrounded(after < before ? "-" : "+", mp_fixed(100 * fabs(after / before - 1), 1), "%");
}

static struct mp_figure ratio_of_change(const struct mp_diff *diff, const struct mp_change *change)
{
	if (change->kind != MP_GROWN && change->kind != MP_SHRUNK)
		return (struct mp_figure){""};
	return ratio_of(change->tally[MP_BEFORE].weight * diff->matching.scale, change->tally[MP_AFTER].weight);
}

struct mp_figure mp_total_ratio(const struct mp_diff *diff)
{
	return ratio_of(diff->totals[MP_BEFORE].weight, diff->totals[MP_AFTER].weight);
}

struct mp_figure mp_similarity(const struct mp_diff *diff)
{
	const uint32_t parts = 1000000;
	return mp_share(MP_MIN(mp_rounded(diff->similarity * parts), parts), parts);
}

static struct mp_example example_of(const struct mp_diff *diff, const struct mp_change *change)
{
	if (change->example == MP_NO_ID)
		return (struct mp_example){0};
	const struct mp_pair *pair = &diff->matching.pairs.items[change->example];
	const struct mp_view *view = diff->matching.sides[mp_pair_side(pair)].view;
	mp_context_id context = pair->example[mp_pair_side(pair)];
	return (struct mp_example){view, context, mp_context_stack(view, context)};
}

struct mp_change_facts mp_describe_change(const struct mp_diff *diff, const struct mp_change *change)
{
	const struct mp_matching *matching = &diff->matching;
	struct mp_change_facts facts = {mp_change_kind_name(change->kind), mp_str("(many small changes)"),
									.example = example_of(diff, change), .amount = difference_of(diff, change),
									.ratio = ratio_of_change(diff, change)};
	MP_EACH_SIDE(side)
		facts.weights[side] = weight_of(diff, side, change->tally[side].weight);
	if (change->function == MP_NO_ID)
		return facts;
	facts.name = mp_function_label(matching, change->function)->brief;
	if (mp_function_is_renamed(matching, change->function))
		facts.former = matching->functions.items[change->function].label[MP_BEFORE];
	return facts;
}

void mp_put_change_position(struct mp_buffer *out, const struct mp_change *change, const struct mp_change_facts *facts)
{
	if (facts->example.stack.depth)
		mp_put_frame_position(out, facts->example.view, facts->example.stack.frames[change->level]);
	if (facts->former)
		mp_printf(out, "  (was %.*s)", MP_SHOW(facts->former->brief));
}

void mp_put_scale(struct mp_buffer *out, const struct mp_diff *diff)
{
	mp_printf(out, "judged against %s times the amounts before", mp_fixed(diff->matching.scale, 2).text);
}

void mp_put_overall(struct mp_buffer *out, const struct mp_diff *diff)
{
	mp_printf(out, "%s similar", mp_similarity(diff).text);
	if (!mp_diff_kind(diff)->is_sampled && *mp_total_ratio(diff).text)
		mp_printf(out, ", total %s", mp_total_ratio(diff).text);
	if (!mp_diff_kind(diff)->is_sampled && diff->options.normalizes) {
		mp_put_text(out, ", ");
		mp_put_scale(out, diff);
	}
}

void mp_put_side_summary(struct mp_buffer *out, const struct mp_diff *diff, enum mp_side side, size_t first_amount)
{
	const struct mp_runs *runs = diff->matching.sides[side].runs;
	const struct mp_view_kind *kind = runs->view.kind;
	size_t contexts = mp_context_count(&runs->view);
	for (size_t value = first_amount; value < kind->amount_count; value++) {
		const struct mp_value_type *type = &kind->values[value];
		mp_put_text(out, mp_amount(type->unit, runs->view.totals[value] / runs->count).text);
		if (type->unit == MP_UNIT_COUNT)
			mp_printf(out, " %s", type->name);
		mp_put_text(out, ", ");
	}
	mp_printf(out, "%s context%s", mp_amount(MP_UNIT_COUNT, contexts).text, mp_plural(contexts));
	if (runs->count > 1)
		mp_printf(out, " (mean of %s runs)", mp_amount(MP_UNIT_COUNT, runs->count).text);
	uint64_t lost = mp_left_out(&runs->view.account);
	if (lost)
		mp_printf(out, "; %s (%s) left out", mp_amount(kind->values[MP_WEIGHT].unit, lost / runs->count).text,
				  mp_share(lost, mp_saturating_add(lost, mp_view_amount(&runs->view))).text);
}

void mp_put_match_summary(struct mp_buffer *out, const struct mp_diff *diff, enum mp_side side)
{
	const char *separator = "";
	for (enum mp_match_level level = MP_MATCH_EXACT; level < MP_MATCH_LEVELS; level++) {
		struct mp_match_count count = diff->matched[side][level];
		if (!count.contexts && level != MP_MATCH_EXACT)
			continue;
		mp_printf(out, "%s%s %s (%s)", separator, mp_amount(MP_UNIT_COUNT, count.contexts).text,
				  mp_match_level_name(level),
				  mp_share(mp_rounded(count.weight), mp_rounded(diff->totals[side].weight)).text);
		separator = ", ";
	}
}

void mp_put_verdict(struct mp_buffer *out, const struct mp_diff *diff)
{
	size_t counts[MP_CHANGE_KINDS] = {0};
	MP_EACH(change, &diff->changes)
		counts[change->kind]++;
	if (diff->changes.count)
		mp_printf(out, "%zu change%s", diff->changes.count, mp_plural(diff->changes.count));
	else
		mp_put_text(out, "No significant change");
	const char *separator = ": ";
	for (enum mp_change_kind kind = MP_GROWN; kind < MP_CHANGE_KINDS; kind++) {
		if (counts[kind]) {
			mp_printf(out, "%s%zu %s", separator, counts[kind], mp_change_kind_name(kind));
			separator = ", ";
		}
	}
	if (diff->total_grew)
		mp_printf(out, "; the total grew by more than %s%%", mp_fixed(diff->options.max_total_growth_percent, 1).text);
}
