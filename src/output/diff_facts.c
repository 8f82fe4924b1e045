#include "output/diff_facts.h"

#include <math.h>
#include <stdio.h>

static struct mp_figure surrounded(const char *prefix, struct mp_figure figure, const char *suffix)
{
	struct mp_figure whole;
	snprintf(whole.text, sizeof(whole.text), "%.1s%.24s%.6s", prefix, figure.text, suffix);
	return whole;
}

struct mp_figure mp_quantity_figure(const struct mp_diff *diff, enum mp_quantity quantity, double amount)
{
	return mp_amount(quantity == MP_OF_EVENTS ? MP_UNIT_COUNT : mp_diff_kind(diff)->values[MP_WEIGHT].unit,
					 mp_rounded(amount));
}

static double total_of(const struct mp_diff *diff, enum mp_side side)
{
	return mp_quantity_of(diff->totals[side], diff->options.quantity);
}

double mp_percent_of_side(const struct mp_diff *diff, enum mp_side side, struct mp_diff_tally tally)
{
	double amount = mp_quantity_of(tally, diff->options.quantity);
	return amount > 0 ? 100 * amount / total_of(diff, side) : 0;
}

static struct mp_figure difference_of(const struct mp_diff *diff, const struct mp_change *change)
{
	const struct mp_diff_tally *tally = change->tally;
	enum mp_quantity quantity = diff->options.quantity;
	if (change->kind == MP_FLIPPED)
		return mp_tally_is_cold(tally[MP_AFTER]) ? (struct mp_figure){"now cold"}
												 : (struct mp_figure){"no longer cold"};
	if (change->kind == MP_RETAINED)
		return surrounded("+", mp_quantity_figure(diff, MP_OF_LIVE_BYTES, tally[MP_AFTER].live - tally[MP_BEFORE].live),
						  " alive");
	const char *sign = change->kind == MP_GROWN || change->kind == MP_NEW ? "+" : "-";
	if (!mp_diff_kind(diff)->is_sampled)
		return surrounded(
			sign,
			mp_quantity_figure(diff, quantity, fabs(mp_quantity_of(tally[MP_AFTER], quantity) - change->expected)), "");
	double points =
		mp_percent_of_side(diff, MP_AFTER, tally[MP_AFTER]) - mp_percent_of_side(diff, MP_BEFORE, tally[MP_BEFORE]);
	return surrounded(sign, mp_fixed(fabs(points), 1), " pts");
}

struct mp_figure mp_ratio_of(double before, double after)
{
	if (before == 0)
		return (struct mp_figure){""};
	if (after >= 2 * before)
		return surrounded("", mp_fixed(after / before, 1), "x");
	return surrounded(after < before ? "-" : "+", mp_fixed(100 * fabs(after / before - 1), 1), "%");
}

static struct mp_figure ratio_of_change(const struct mp_diff *diff, const struct mp_change *change)
{
	// Beyond this, the earlier lifetimes were too short to measure.
	const double most_telling = 1000;
	const struct mp_diff_tally *tally = change->tally;
	if (change->kind == MP_RETAINED && tally[MP_AFTER].live < most_telling * tally[MP_BEFORE].live)
		return mp_ratio_of(tally[MP_BEFORE].live, tally[MP_AFTER].live);
	if (change->kind != MP_GROWN && change->kind != MP_SHRUNK)
		return (struct mp_figure){""};
	return mp_ratio_of(change->expected, mp_quantity_of(tally[MP_AFTER], diff->options.quantity));
}

struct mp_figure mp_total_ratio(const struct mp_diff *diff)
{
	return mp_ratio_of(total_of(diff, MP_BEFORE), total_of(diff, MP_AFTER));
}

struct mp_figure mp_similarity(const struct mp_diff *diff)
{
	const uint32_t parts = 1000000;
	return mp_share(MP_MIN(mp_rounded(diff->similarity * parts), parts), parts);
}

struct mp_change_facts mp_describe_change(const struct mp_diff *diff, const struct mp_change *change)
{
	struct mp_change_facts facts = {mp_change_kind_name(change->kind), .example = mp_example_of(diff, change),
									.quantity = change->kind == MP_RETAINED  ? MP_OF_LIVE_BYTES
												: change->kind == MP_FLIPPED ? MP_OF_WEIGHT
																			 : diff->options.quantity,
									.amount = difference_of(diff, change), .ratio = ratio_of_change(diff, change)};
	facts.name = facts.example.label
					 ? facts.example.label->brief
					 : mp_str(change->example == MP_FRAMELESS_PAIR ? MP_NO_FRAMES : "(many small changes)");
	MP_EACH_SIDE(side) {
		double amount = mp_quantity_of(change->tally[side], facts.quantity);
		facts.weights[side] = mp_diff_kind(diff)->is_sampled
								  ? mp_share(mp_rounded(amount), mp_rounded(total_of(diff, side)))
								  : mp_quantity_figure(diff, facts.quantity, amount);
	}
	return facts;
}

void mp_put_change_position(struct mp_buffer *out, const struct mp_change *change, const struct mp_change_facts *facts)
{
	const struct mp_example *example = &facts->example;
	if (example->label)
		mp_put_frame_position(out, example->view, example->stack.frames[example->level]);
	if (example->former)
		mp_printf(out, "  (was %.*s)", MP_SHOW(example->former->brief));
	if (change->budget)
		mp_printf(out, "  (in the budget for %.*s)", MP_SHOW(mp_str(change->budget->what)));
}

void mp_put_change(struct mp_buffer *out, const struct mp_diff *diff, const struct mp_change *change)
{
	struct mp_change_facts facts = mp_describe_change(diff, change);
	mp_printf(out, "%s: %.*s%s", facts.kind, MP_SHOW(facts.name), facts.example.label ? " at " : "");
	mp_put_change_position(out, change, &facts);
	mp_printf(out, ", from %s to %s (%s%s%s)", facts.weights[MP_BEFORE].text, facts.weights[MP_AFTER].text,
			  facts.amount.text, *facts.ratio.text ? ", " : "", facts.ratio.text);
}

bool mp_lists_change(struct mp_listing *listing, const struct mp_change *change)
{
	bool is_first_failing = mp_change_fails(change, listing->gate) && listing->failing++ < listing->top;
	bool is_listed = listing->seen++ < listing->top || is_first_failing;
	listing->unlisted += !is_listed;
	return is_listed;
}

void mp_put_scale(struct mp_buffer *out, const struct mp_diff *diff)
{
	mp_printf(out, "judged against %s times the amounts before", mp_fixed(diff->matching.scale, 2).text);
}

void mp_put_overall(struct mp_buffer *out, const struct mp_diff *diff)
{
	if (total_of(diff, MP_BEFORE) == 0 && total_of(diff, MP_AFTER) == 0) {
		mp_put_text(out, "both sides are empty");
		return;
	}
	mp_printf(out, "%s similar", mp_similarity(diff).text);
	if (!mp_diff_kind(diff)->is_sampled && *mp_total_ratio(diff).text)
		mp_printf(out, ", %s %s", diff->options.quantity == MP_OF_EVENTS ? "allocations" : "total",
				  mp_total_ratio(diff).text);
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
	const struct mp_runs *runs = diff->matching.sides[side].runs;
	uint64_t total = mp_rounded((double)runs->view.totals[MP_WEIGHT] / (double)runs->count);
	const char *separator = "";
	for (enum mp_match_level level = MP_MATCH_EXACT; level < MP_MATCH_LEVELS; level++) {
		struct mp_match_count count = diff->matched[side][level];
		if (!count.contexts && level != MP_MATCH_EXACT)
			continue;
		mp_printf(out, "%s%s %s (%s)", separator, mp_amount(MP_UNIT_COUNT, count.contexts).text,
				  mp_match_level_name(level), mp_share(mp_rounded(count.weight), total).text);
		separator = ", ";
	}
}

// With the decimals that it was given.
static struct mp_figure as_threshold(double percent)
{
	struct mp_figure figure = mp_fixed(percent, 6);
	for (size_t end = strlen(figure.text); figure.text[end - 1] == '0' && figure.text[end - 2] != '.';)
		figure.text[--end] = '\0';
	return figure;
}

void mp_put_thresholds(struct mp_buffer *out, const struct mp_diff *diff)
{
	const struct mp_diff_options *options = &diff->options;
	mp_printf(out, "a change is at least %s%% of the smaller amount, %s%% of the total",
			  as_threshold(options->min_change_percent).text, as_threshold(options->min_share_percent).text);
	mp_printf(out, " and %s standard deviations of the noise", as_threshold(options->noise_sigmas).text);
	if (mp_diff_kind(diff)->has_classes)
		mp_printf(out, "; a flip is at least %s%% of the total", as_threshold(options->min_flip_share_percent).text);
	if (mp_diff_kind(diff)->has_classes && !options->normalizes)
		mp_printf(out, "; the total may grow by %s%%", as_threshold(options->max_total_growth_percent).text);
}

static void put_counts(struct mp_buffer *out, const struct mp_diff *diff)
{
	size_t counts[MP_CHANGE_KINDS] = {0};
	MP_EACH(change, &diff->changes)
		counts[change->kind]++;
	if (diff->changes.count)
		mp_printf(out, "%zu change%s", diff->changes.count, mp_plural(diff->changes.count));
	else
		mp_put_text(out, "No significant change");
	if (diff->options.lists_excused)
		mp_printf(out, " (the thresholds are %s%%, and %s%% of the total)",
				  as_threshold(diff->options.min_change_percent).text,
				  as_threshold(diff->options.min_share_percent).text);
	const char *separator = ": ";
	for (enum mp_change_kind kind = MP_GROWN; kind < MP_CHANGE_KINDS; kind++) {
		if (counts[kind]) {
			mp_printf(out, "%s%zu %s", separator, counts[kind], mp_change_kind_name(kind));
			separator = ", ";
		}
	}
}

static void put_limit_passed(struct mp_buffer *out, const struct mp_diff *diff)
{
	mp_printf(out, "the total%s grew by more than %s%%", diff->options.budgets ? " outside the budgets" : "",
			  as_threshold(diff->options.max_total_growth_percent).text);
}

void mp_put_total_growth(struct mp_buffer *out, const struct mp_diff *diff)
{
	put_limit_passed(out, diff);
	mp_printf(out, ", %sfrom %s to %s", diff->options.budgets ? "and with them went " : "",
			  mp_quantity_figure(diff, diff->options.quantity, total_of(diff, MP_BEFORE)).text,
			  mp_quantity_figure(diff, diff->options.quantity, total_of(diff, MP_AFTER)).text);
}

void mp_put_verdict(struct mp_buffer *out, const struct mp_diff *diff, struct mp_gate gate)
{
	put_counts(out, diff);
	if (diff->total_grew || diff->total_is_excused) {
		mp_put_text(out, "; ");
		put_limit_passed(out, diff);
		mp_put_text(out, diff->total_grew ? "" : ", but the runs of a side differ as much");
	}
	if (gate.asked)
		mp_put_text(out, gate.failed ? ". The gate fails" : ". The gate passes");
	const char *separator = " on ";
	for (unsigned condition = 0; condition < MP_CONDITIONS; condition++) {
		if (gate.failed >> condition & 1) {
			mp_printf(out, "%s%s", separator, mp_condition_name(condition));
			separator = ", ";
		}
	}
}

void mp_put_excuse(struct mp_buffer *out, const struct mp_diff *diff)
{
	const struct mp_matched_side *sides = diff->matching.sides;
	bool is_measured = sides[MP_BEFORE].runs->inputs > 1 || sides[MP_AFTER].runs->inputs > 1;
	mp_printf(
		out, "%zu more passed the thresholds, but may be %s; give more runs, or --noise-sigmas 0 to count such changes",
		diff->excused.count,
		is_measured                      ? "no more than the runs of a side differ"
		: mp_diff_kind(diff)->is_sampled ? "sampling error"
										 : "chance in the allocations or in their timing");
}
