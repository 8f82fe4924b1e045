// A diff for scripts. docs/json.md lists the fields.
#include "output/diff.h"
#include "output/diff_facts.h"

#include <stdio.h>

static const char *const side_names[MP_SIDES] = {"before", "after"};

struct key {
	char text[32];
};

static struct key key_of(const char *name, enum mp_side side)
{
	struct key key;
	snprintf(key.text, sizeof(key.text), "%s_%s", name, side_names[side]);
	return key;
}

static void put_side(struct mp_json *json, const struct mp_diff *diff, enum mp_side side, const char *name)
{
	const struct mp_runs *runs = diff->matching.sides[side].runs;
	const struct mp_view_kind *kind = runs->view.kind;
	mp_json_begin_object(json, side_names[side]);
	mp_json_text(json, "path", name);
	mp_json_u64(json, "runs", runs->count);
	mp_json_u64(json, "contexts", mp_context_count(&runs->view));
	for (size_t value = 0; value < kind->amount_count; value++)
		mp_json_u64(json, kind->values[value].name, runs->view.totals[value] / runs->count);
	if (kind->has_classes)
		mp_json_u64(json, "live_bytes", mp_rounded(diff->totals[side].live));
	mp_json_account(json, &runs->view.account, kind->values[MP_WEIGHT].unit, runs->count);
	mp_json_begin_object(json, "matched");
	for (enum mp_match_level level = MP_MATCH_EXACT; level < MP_MATCH_LEVELS; level++) {
		mp_json_begin_object(json, mp_match_level_name(level));
		mp_json_u64(json, "contexts", diff->matched[side][level].contexts);
		mp_json_u64(json, kind->values[MP_WEIGHT].name, mp_rounded(diff->matched[side][level].weight));
		mp_json_end_object(json);
	}
	mp_json_end_object(json);
	mp_json_end_object(json);
}

static void put_function(struct mp_json *json, const struct mp_change_facts *facts)
{
	const struct mp_example *example = &facts->example;
	mp_json_str(json, "function", example->label ? example->label->full : facts->name);
	if (example->label)
		mp_json_id(json, "guid", example->label->guid);
	if (example->former)
		mp_json_str(json, "renamed_from", example->former->full);
}

static void put_change(struct mp_json *json, const struct mp_diff *diff, const struct mp_change *change,
					   struct mp_gate gate)
{
	struct mp_change_facts facts = mp_describe_change(diff, change);
	const struct mp_view_kind *kind = mp_diff_kind(diff);
	mp_json_begin_object(json, NULL);
	mp_json_text(json, "kind", facts.kind);
	mp_json_bool(json, "ok", !mp_change_fails(change, gate));
	put_function(json, &facts);
	if (change->budget)
		mp_json_text(json, "budget", change->budget->what);
	mp_json_u64(json, "contexts", change->context_count);
	MP_EACH_SIDE(side) {
		struct mp_diff_tally tally = change->tally[side];
		mp_json_u64(json, key_of(kind->values[MP_WEIGHT].name, side).text, mp_rounded(tally.weight));
		if (kind->amount_count > 1)
			mp_json_u64(json, key_of(kind->values[kind->amount_count - 1].name, side).text, mp_rounded(tally.events));
		mp_json_real(json, key_of("percent", side).text, mp_percent_of_side(diff, side, tally));
		if (!kind->has_classes)
			continue;
		mp_json_u64(json, key_of("live_bytes", side).text, mp_rounded(tally.live));
		mp_json_text(json, key_of("class", side).text, mp_change_class_name(diff, change, side));
	}

	struct mp_example example = facts.example;
	if (example.label)
		mp_json_frame(json, "frame", example.view, example.context, example.level);
	mp_json_begin_array(json, "stack");
	for (size_t level = 0; level < example.stack.depth; level++)
		mp_json_frame(json, NULL, example.view, example.context, level);
	mp_json_end_array(json);
	mp_json_end_object(json);
}

static void put_changes(struct mp_json *json, const char *key, const struct mp_diff *diff, const mp_changes *changes,
						struct mp_gate gate)
{
	mp_json_begin_array(json, key);
	MP_EACH(change, changes)
		put_change(json, diff, change, gate);
	mp_json_end_array(json);
}

static void put_gate(struct mp_json *json, struct mp_gate gate)
{
	mp_json_bool(json, "ok", !gate.failed);
	mp_json_begin_array(json, "failed_on");
	for (unsigned condition = 0; condition < MP_CONDITIONS; condition++)
		if (gate.failed >> condition & 1)
			mp_json_text(json, NULL, mp_condition_name(condition));
	mp_json_end_array(json);
}

struct mp_error *mp_put_diff_json(struct mp_buffer *out, const struct mp_diff *diff, const struct mp_diff_style *style)
{
	struct mp_json json = {.out = out, .indented_levels = 4};
	mp_json_begin_object(&json, NULL);
	mp_json_text(&json, "kind", mp_diff_kind(diff)->name);
	mp_json_text(&json, "value",
				 mp_diff_kind(diff)->values[mp_value_of(mp_diff_kind(diff), diff->options.quantity)].name);
	put_gate(&json, style->gate);
	MP_EACH_SIDE(side)
		put_side(&json, diff, side, style->names[side]);
	mp_json_real(&json, "similarity_percent", 100 * diff->similarity);
	mp_json_real(&json, "scale", diff->matching.scale);
	mp_json_bool(&json, "total_grew", diff->total_grew);
	put_changes(&json, "changes", diff, &diff->changes, style->gate);
	if (diff->options.lists_excused)
		put_changes(&json, "within_noise", diff, &diff->excused, (struct mp_gate){0});
	if (diff->options.budgets)
		mp_json_spending(&json, &diff->spending);
	mp_json_end_object(&json);
	return mp_buffer_error(out);
}
