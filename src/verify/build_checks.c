// Holds a profile against a build, and turns its hints and its freshness into findings.
#include "verify/checks.h"

#include <inttypes.h>
#include <math.h>

static struct mp_error *note_unjudged(const struct mp_freshness *freshness, const struct mp_view *view,
									  struct mp_place place, struct mp_log *log)
{
	static const char *const reasons[] = {
		[MP_FRAME_NEVER_MATCHES] = "that no compiler ever matched, from line 0 or from above its function",
		[MP_FRAME_ELSEWHERE] = "in a library that was not given with --binary",
		[MP_FRAME_UNDESCRIBED] = "in a function with no debug information to judge it by",
	};
	for (enum mp_frame_state state = MP_FRAME_NEVER_MATCHES; state < MP_COUNT(reasons); state++) {
		const struct mp_share *part = &freshness->with[state];
		if (part->contexts)
			MP_TRY(mp_note(log, MP_RULE_UNJUDGED_FRAMES, place,
						   "%" PRIu64 " %s (%s of the %s) %s a frame %s; such frames count neither way", part->contexts,
						   part->contexts == 1 ? "context" : "contexts",
						   mp_share(part->weight, view->totals[MP_WEIGHT]).text, view->kind->values[MP_WEIGHT].name,
						   part->contexts == 1 ? "has" : "have", reasons[state]));
	}
	return NULL;
}

static struct mp_error *report_stale(const struct mp_freshness *freshness, const struct mp_view *view,
									 const char *remedy, enum mp_severity severity, struct mp_place place,
									 struct mp_log *log)
{
	const struct mp_stale_function *worst = &freshness->functions.items[0];
	return mp_report(log, severity, MP_RULE_STALE_CONTEXTS, place,
					 "the binary no longer matches %zu of %" PRIu64
					 " contexts, with %s of the %s, most of all in %.*s (%s); %s",
					 freshness->stale.count, freshness->judged.contexts,
					 mp_share(freshness->judged.weight - freshness->fresh.weight, freshness->judged.weight).text,
					 view->kind->values[MP_WEIGHT].name, MP_SHOW(view->functions.list.items[worst->function].brief),
					 mp_frame_state_text(worst->cause), remedy);
}

// Rounded down, so that it never reads as equal to the gate.
static struct mp_figure below_gate(double percent)
{
	return mp_fixed(floor(percent * 100) / 100, 2);
}

static bool has_gate(const struct mp_verify_options *options)
{
	return options->min_hinted > 0 || options->min_match > 0;
}

// A gate says how much loss is accepted, even with --strict.
static enum mp_severity severity_of_loss(const struct mp_verify_options *options)
{
	return has_gate(options) ? MP_NOTE : MP_WARNING;
}

static struct mp_error *report_lost_hints(struct mp_verdict *verdict, enum mp_severity severity, struct mp_place place)
{
	const struct mp_hints *hints = &verdict->hints;
	const struct mp_blame *worst = &hints->blames.items[0];
	MP_AUTO(mp_buffer) position = {0};
	mp_put_frame_position(&position, &verdict->view, worst->frame);
	MP_TRY(mp_buffer_error(&position));
	return mp_report(&verdict->log, severity, MP_RULE_LOST_HINTS, place,
					 "%s cold context%s with %s would get no hint in this build, most of all because of the call in "
					 "%.*s at %s (%s); %s",
					 mp_amount(MP_UNIT_COUNT, hints->lost_contexts).text, mp_plural(hints->lost_contexts),
					 mp_amount(MP_UNIT_BYTES, hints->lost_bytes).text,
					 MP_SHOW(mp_frame_label(&verdict->view, worst->frame)->brief), mp_buffer_text(&position),
					 mp_hint_causes[worst->cause].text, mp_hint_causes[worst->cause].remedy);
}

static struct mp_error *check_hints(struct mp_verdict *verdict, const struct mp_verify_options *options,
									const char *remedy, struct mp_place place)
{
	const struct mp_hints *hints = &verdict->hints;
	struct mp_log *log = &verdict->log;
	bool is_gated = options->min_hinted > 0;
	verdict->has_hints = !hints->obstacle;
	if (hints->obstacle)
		return mp_report(log, is_gated ? MP_ERROR : MP_NOTE, MP_RULE_CANNOT_MEASURE, place,
						 "hints cannot be measured: %s", hints->obstacle);
	if (is_gated && !hints->hinted_contexts && !hints->lost_contexts)
		return mp_report(log, MP_ERROR, MP_RULE_CANNOT_MEASURE, place, "--min-hinted has nothing to measure: %s",
						 hints->missed.count
							 ? "no cold context could get a hint in any build; gate on --min-match, or "
							   "give the libraries that allocate with --binary"
							 : "no context is cold; give the thresholds that you give clang, or profile "
							   "a longer run");
	if (hints->lost_contexts)
		MP_TRY(report_lost_hints(verdict, severity_of_loss(options), place));
	if (!is_gated || mp_hinted_percent(hints) >= options->min_hinted)
		return NULL;
	enum mp_hint_cause cause = hints->blames.items[0].cause;
	return mp_report(log, MP_ERROR, MP_RULE_FEW_HINTS, place,
					 "only %s%% of the cold bytes that could get a hint still do, and --min-hinted asks for %s%%; %s",
					 below_gate(mp_hinted_percent(hints)).text, mp_fixed(options->min_hinted, 2).text,
					 cause <= MP_LOST_CALL ? remedy : mp_hint_causes[cause].remedy);
}

static struct mp_error *note_estimates(const struct mp_kept_lines *lines, struct mp_place place, struct mp_log *log)
{
	size_t estimated = lines->by_binaries + lines->by_appearance;
	if (!estimated)
		return NULL;
	return mp_note(
		log, MP_RULE_ESTIMATED_MATCH, place,
		"%zu of %zu functions were judged without their sources, so a shift of their lines may have gone unseen; %s",
		estimated, estimated + lines->by_sources,
		lines->by_sources + lines->by_binaries
			? "unless those are generated, --before-source and --source must name the trees that hold them"
			: "give --before-binary, --before-source and --source");
}

static struct mp_error *check_freshness(struct mp_verdict *verdict, const struct mp_verify_options *options,
										const char *remedy, struct mp_place place)
{
	const struct mp_freshness *freshness = &verdict->freshness;
	const struct mp_view *view = &verdict->view;
	struct mp_log *log = &verdict->log;
	verdict->has_freshness = true;
	MP_TRY(note_estimates(&verdict->states.lines, place, log));
	// A gate that fails gives the command, and once is enough.
	bool is_said = mp_match_percent(freshness) < options->min_match;
	MP_EACH(finding, &log->findings)
		is_said |= finding->rule == MP_RULE_FEW_HINTS && mp_str_ends(mp_str(finding->detail->cause), remedy);
	if (freshness->functions.count)
		MP_TRY(report_stale(freshness, view, is_said ? mp_hint_causes[MP_LOST_FUNCTION].remedy : remedy,
							severity_of_loss(options), place, log));
	if (mp_match_percent(freshness) >= options->min_match)
		return NULL;
	return mp_report(log, MP_ERROR, MP_RULE_LOW_MATCH, place,
					 "only %s%% of the %s still match, and --min-match asks for %s%%; %s",
					 below_gate(mp_match_percent(freshness)).text, view->kind->values[MP_WEIGHT].name,
					 mp_fixed(options->min_match, 2).text, remedy);
}

struct mp_error *mp_check_against_builds(struct mp_verdict *verdict, const struct mp_profile *profile,
										 struct mp_builds *builds, const struct mp_verify_options *options)
{
	struct mp_place place = MP_FILE(profile->origin.path);
	struct mp_view *view = &verdict->view;
	MP_TRY(mp_error_locate(
		mp_judge_frames(&verdict->states, profile, view, builds, mp_oldest_clang(options->clangs), &verdict->log),
		place));
	const char *obstacle = verdict->states.obstacle;
	if (!obstacle) {
		MP_TRY(mp_measure_freshness(&verdict->freshness, view, &verdict->states));
		MP_TRY(note_unjudged(&verdict->freshness, view, place, &verdict->log));
	}
	if (!obstacle && !verdict->freshness.judged.contexts)
		obstacle = "no context has a frame that these binaries could judge; give the program that the profile is of "
				   "with --binary";
	if (obstacle)
		return mp_report(&verdict->log, has_gate(options) ? MP_ERROR : MP_WARNING, MP_RULE_CANNOT_MEASURE, place,
						 "freshness cannot be measured: %s", obstacle);
	MP_AUTO(mp_buffer) remedy = {0};
	MP_TRY(mp_put_remedy_for_staleness(&remedy, verdict, builds));
	if (profile->kind == MP_HEAP_PROFILE) {
		MP_TRY(mp_predict_hints(&verdict->hints, profile, view, &verdict->states, &verdict->needs));
		MP_TRY(check_hints(verdict, options, mp_buffer_text(&remedy), place));
	}
	return check_freshness(verdict, options, mp_buffer_text(&remedy), place);
}
