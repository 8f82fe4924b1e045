// The verdicts of `verify` for scripts. docs/json.md lists the fields.
#include "model/heap/ids.h"
#include "output/verify.h"

#include <math.h>

static void json_finding(struct mp_json *json, const struct mp_finding *finding)
{
	const struct mp_place *place = &finding->detail->place;
	mp_json_begin_object(json, NULL);
	mp_json_text(json, "rule", mp_finding_rule(finding));
	mp_json_text(json, "severity", mp_severity_name(finding->severity));
	mp_json_text(json, "message", finding->detail->cause);
	if (place->unit != MP_WHOLE_FILE)
		mp_json_u64(json, place->unit == MP_AT_LINE ? "line" : "offset", place->at);
	mp_json_u64(json, "count", finding->count);
	mp_json_end_object(json);
}

static void json_share(struct mp_json *json, const char *key, const struct mp_view *view, const struct mp_share *share)
{
	mp_json_begin_object(json, key);
	mp_json_share_members(json, view->kind, *share);
	mp_json_end_object(json);
}

static void json_stale_function(struct mp_json *json, const struct mp_view *view, const struct mp_stale_function *stale)
{
	const struct mp_label *label = &view->functions.list.items[stale->function];
	mp_json_begin_object(json, NULL);
	mp_json_str(json, "function", label->full);
	mp_json_id(json, "guid", label->guid);
	mp_json_text(json, "cause", mp_frame_state_name(stale->cause));
	mp_json_share_members(json, view->kind, stale->lost);
	mp_json_end_object(json);
}

// Leaves the object open.
static struct mp_error *begin_blamed_context(struct mp_json *json, const struct mp_view *view, mp_context_id context,
											 size_t level, const char *cause)
{
	uint64_t id;
	MP_TRY(mp_llvm_context_id(&view->stacks, context, &id));
	mp_json_begin_object(json, NULL);
	mp_json_id(json, "id", id);
	mp_json_u64(json, view->kind->values[MP_WEIGHT].name, mp_context_value(view, context, MP_WEIGHT));
	mp_json_text(json, "cause", cause);
	mp_json_frame(json, "frame", view, context, level);
	return NULL;
}

static struct mp_error *json_freshness(struct mp_json *json, const struct mp_view *view,
									   const struct mp_freshness *freshness)
{
	mp_json_begin_object(json, "freshness");
	mp_json_real(json, "match_percent", mp_match_percent(freshness));
	mp_json_share_members(json, view->kind, freshness->judged);
	json_share(json, "fresh", view, &freshness->fresh);
	mp_json_begin_object(json, "unjudged");
	for (enum mp_frame_state state = MP_FRAME_LIVE + 1; !mp_is_stale(state); state++)
		json_share(json, mp_frame_state_name(state), view, &freshness->with[state]);
	mp_json_end_object(json);

	mp_json_begin_array(json, "functions");
	MP_EACH(stale, &freshness->functions)
		json_stale_function(json, view, stale);
	mp_json_end_array(json);
	mp_json_begin_array(json, "stale");
	MP_EACH(stale, &freshness->stale) {
		MP_TRY(begin_blamed_context(json, view, stale->context, stale->level, mp_frame_state_name(stale->cause)));
		mp_json_end_object(json);
	}
	mp_json_end_array(json);
	mp_json_end_object(json);
	return NULL;
}

// What the frame is in the build, where that is another place.
static void json_counterpart(struct mp_json *json, const struct mp_verdict *verdict, mp_frame_id frame)
{
	const struct mp_inventory *build = verdict->states.pairing.after;
	struct mp_counterpart now = mp_counterpart_of(&verdict->states, &verdict->view, frame);
	if (!mp_is_stale(verdict->states.list.items[frame]) || now.position == MP_NO_POSITION)
		return;
	struct mp_function function = mp_inventory_name(build, now.function);
	mp_json_begin_object(json, "now");
	mp_json_str(json, "symbol", function.name);
	mp_json_u64(json, "line_offset", mp_line_of(now.position));
	mp_json_u64(json, "column", mp_column_of(now.position));
	mp_json_str(json, "file", function.file);
	mp_json_u64(json, "line", function.line + mp_line_of(now.position));
	mp_json_end_object(json);
}

static struct mp_error *json_missed_hints(struct mp_json *json, const struct mp_verdict *verdict, bool are_lost)
{
	const struct mp_view *view = &verdict->view;
	mp_json_begin_array(json, are_lost ? "lost" : "never");
	MP_EACH(miss, &verdict->hints.missed) {
		if (mp_is_lost(miss->cause) != are_lost)
			continue;
		MP_TRY(begin_blamed_context(json, view, miss->context, miss->level, mp_hint_causes[miss->cause].name));
		json_counterpart(json, verdict, mp_context_stack(view, miss->context).frames[miss->level]);
		mp_json_end_object(json);
	}
	mp_json_end_array(json);
	return NULL;
}

static struct mp_error *json_hints(struct mp_json *json, const struct mp_verdict *verdict)
{
	const struct mp_hints *hints = &verdict->hints;
	mp_json_begin_object(json, "hints");
	mp_json_real(json, "percent", hints->hinted_contexts + hints->lost_contexts ? mp_hinted_percent(hints) : NAN);
	mp_json_u64(json, "cold_bytes", hints->hinted_bytes + hints->never_bytes + hints->lost_bytes);
	mp_json_u64(json, "hinted_bytes", hints->hinted_bytes);
	mp_json_u64(json, "never_bytes", hints->never_bytes);
	mp_json_u64(json, "lost_bytes", hints->lost_bytes);
	MP_TRY(json_missed_hints(json, verdict, true));
	MP_TRY(json_missed_hints(json, verdict, false));
	mp_json_end_object(json);
	return NULL;
}

static void json_outcome(struct mp_json *json, const struct mp_outcome *outcome)
{
	mp_json_bool(json, "ok", !outcome->failed_files);
	mp_json_begin_array(json, "failed_on");
	for (size_t rule = 0; rule < MP_RULE_COUNT; rule++)
		if (outcome->failed_on[rule])
			mp_json_text(json, NULL, mp_rules[rule].name);
	mp_json_end_array(json);
}

static void begin_json(struct mp_reporter *reporter)
{
	reporter->writer.json = (struct mp_json){reporter->writer.out, .indented_levels = 5};
	mp_json_begin_object(&reporter->writer.json, NULL);
	mp_json_begin_array(&reporter->writer.json, "files");
}

static struct mp_error *add_as_json(struct mp_reporter *reporter, const struct mp_verdict *verdict)
{
	struct mp_json *json = &reporter->writer.json;
	mp_json_begin_object(json, NULL);
	mp_json_text(json, "path", verdict->path);
	mp_json_text(json, "format", mp_formats[verdict->format].name);
	struct mp_outcome own = {reporter->outcome->options};
	mp_count_verdict(&own, verdict);
	json_outcome(json, &own);
	mp_json_begin_array(json, "findings");
	MP_EACH(finding, &verdict->log.findings)
		json_finding(json, finding);
	mp_json_end_array(json);
	if (verdict->has_account) {
		mp_json_u64(json, "runs", MP_MAX(verdict->account.runs, 1));
		mp_json_account(json, &verdict->account, MP_UNIT_BYTES, 1);
	}
	if (verdict->spending.count)
		mp_json_spending(json, &verdict->spending);
	if (verdict->has_hints)
		MP_TRY(json_hints(json, verdict));
	if (verdict->has_freshness)
		MP_TRY(json_freshness(json, &verdict->view, &verdict->freshness));
	mp_json_end_object(json);
	return NULL;
}

static struct mp_error *end_json(struct mp_reporter *reporter)
{
	mp_json_end_array(&reporter->writer.json);
	json_outcome(&reporter->writer.json, reporter->outcome);
	mp_json_end_object(&reporter->writer.json);
	return NULL;
}

const struct mp_report_form mp_json_form = {begin_json, add_as_json, end_json};
