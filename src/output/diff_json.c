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

static void put_function(struct mp_json *json, const struct mp_diff *diff, const struct mp_change *change,
						 const struct mp_change_facts *facts)
{
	if (change->function == MP_NO_ID) {
		mp_json_str(json, "function", facts->name);
		return;
	}
	const struct mp_label *label = mp_function_label(&diff->matching, change->function);
	mp_json_str(json, "function", label->full);
	mp_json_id(json, "guid", label->guid);
	if (facts->former)
		mp_json_str(json, "renamed_from", facts->former->full);
}

static void put_change(struct mp_json *json, const struct mp_diff *diff, const struct mp_change *change)
{
	struct mp_change_facts facts = mp_describe_change(diff, change);
	const struct mp_view_kind *kind = mp_diff_kind(diff);
	mp_json_begin_object(json, NULL);
	mp_json_text(json, "kind", facts.kind);
	put_function(json, diff, change, &facts);
	mp_json_u64(json, "contexts", change->context_count);
	MP_EACH_SIDE(side) {
		struct mp_diff_tally tally = change->tally[side];
		mp_json_u64(json, key_of(kind->values[MP_WEIGHT].name, side).text, mp_rounded(tally.weight));
		if (kind->amount_count > 1)
			mp_json_u64(json, key_of(kind->values[kind->amount_count - 1].name, side).text, mp_rounded(tally.events));
		mp_json_real(json, key_of("percent", side).text, mp_percent_of_side(diff, side, tally.weight));
		if (kind->has_classes)
			mp_json_text(json, key_of("class", side).text, mp_change_class_name(diff, change, side));
	}

	struct mp_example example = facts.example;
	mp_json_begin_array(json, "stack");
	for (size_t level = 0; level < example.stack.depth; level++)
		mp_json_frame(json, NULL, example.view, example.context, level);
	mp_json_end_array(json);
	mp_json_end_object(json);
}

struct mp_error *mp_put_diff_json(struct mp_buffer *out, const struct mp_diff *diff, const struct mp_diff_style *style)
{
	struct mp_json json = {.out = out, .indented_levels = 4};
	mp_json_begin_object(&json, NULL);
	mp_json_text(&json, "kind", mp_diff_kind(diff)->name);
	MP_EACH_SIDE(side)
		put_side(&json, diff, side, style->names[side]);
	mp_json_real(&json, "similarity_percent", 100 * diff->similarity);
	mp_json_real(&json, "scale", diff->matching.scale);
	mp_json_bool(&json, "total_grew", diff->total_grew);
	mp_json_begin_array(&json, "changes");
	MP_EACH(change, &diff->changes)
		put_change(&json, diff, change);
	mp_json_end_array(&json);
	mp_json_end_object(&json);
	return mp_buffer_error(out);
}
