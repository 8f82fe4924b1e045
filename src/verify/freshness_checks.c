// Turns a measure of freshness into findings.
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
									 enum mp_severity severity, struct mp_place place, struct mp_log *log)
{
	const struct mp_stale_function *worst = &freshness->functions.items[0];
	return mp_report(log, severity, MP_RULE_STALE_CONTEXTS, place,
					 "the binary no longer matches %zu of %" PRIu64
					 " contexts, with %s of the %s, most of all in %.*s (%s); profile the current build",
					 freshness->stale.count, freshness->judged.contexts,
					 mp_share(freshness->judged.weight - freshness->fresh.weight, freshness->judged.weight).text,
					 view->kind->values[MP_WEIGHT].name, MP_SHOW(view->functions.list.items[worst->function].brief),
					 mp_frame_state_text(worst->cause));
}

struct mp_error *mp_check_freshness(const struct mp_freshness *freshness, const struct mp_view *view, double min_match,
									struct mp_place place, struct mp_log *log)
{
	bool is_gated = min_match > 0;
	enum mp_severity of_blindness = is_gated ? MP_ERROR : MP_WARNING;
	if (freshness->obstacle)
		return mp_report(log, of_blindness, MP_RULE_CANNOT_MEASURE, place, "freshness cannot be measured: %s",
						 freshness->obstacle);
	MP_TRY(note_unjudged(freshness, view, place, log));
	if (!freshness->judged.contexts)
		return mp_report(log, of_blindness, MP_RULE_CANNOT_MEASURE, place,
						 "freshness cannot be measured: no context has a frame that these binaries could judge; give "
						 "the program that the profile is of with --binary");

	// A gate says how much staleness is accepted, even with --strict.
	if (freshness->functions.count)
		MP_TRY(report_stale(freshness, view, is_gated ? MP_NOTE : MP_WARNING, place, log));
	double percent = mp_match_percent(freshness);
	if (percent >= min_match)
		return NULL;
	// Rounded down, so that it never reads as equal to the gate.
	return mp_report(log, MP_ERROR, MP_RULE_LOW_MATCH, place,
					 "only %s%% of the %s still match, and --min-match asks for %s%%; profile the current build",
					 mp_fixed(floor(percent * 100) / 100, 2).text, view->kind->values[MP_WEIGHT].name,
					 mp_fixed(min_match, 2).text);
}
