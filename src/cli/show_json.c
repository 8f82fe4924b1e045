// `show` for scripts. docs/json.md lists the fields.
#include "cli/show.h"

#include "model/heap/ids.h"
#include "model/view/heap_view.h"

static void json_subtotal(struct mp_json *json, const char *key, const struct mp_view *view, struct mp_subtotal part)
{
	mp_json_begin_object(json, key);
	mp_json_u64(json, "contexts", part.contexts);
	mp_json_u64(json, view->kind->values[MP_WEIGHT].name, part.weight);
	mp_json_end_object(json);
}

static void json_totals(struct mp_json *json, const struct mp_show *show)
{
	const struct mp_view *view = &show->view;
	mp_json_begin_object(json, "totals");
	mp_json_totals(json, view);
	mp_json_end_object(json);
	if (view->kind->has_classes) {
		mp_json_begin_object(json, "classes");
		for (enum mp_heat heat = MP_NOT_COLD; heat <= MP_HOT; heat++)
			json_subtotal(json, mp_heat_name(heat), view, mp_class_total(view, heat));
		mp_json_end_object(json);
	}
	if (show->is_filtered)
		json_subtotal(json, "selected", view, mp_selected_total(show));
}

static void json_groups(struct mp_json *json, const char *key, const struct mp_show *show, const mp_groups *groups,
						enum mp_grouping grouping)
{
	mp_json_begin_array(json, key);
	for (size_t i = 0; i < MP_MIN(groups->count, show->top); i++) {
		const struct mp_group *group = &groups->items[i];
		struct mp_stack stack = mp_context_stack(&show->view, group->context);
		const struct mp_label *label = mp_frame_label(&show->view, stack.frames[group->level]);
		mp_json_begin_object(json, NULL);
		mp_json_str(json, "function", label->full);
		mp_json_id(json, "guid", label->guid);
		mp_json_u64(json, "own", group->own);
		mp_json_u64(json, "inclusive", group->inclusive);
		if (grouping == MP_BY_CALL_PATH) {
			mp_json_begin_array(json, "callers");
			for (size_t level = group->level + 1; level < stack.depth; level++)
				mp_json_frame(json, NULL, &show->view, group->context, level);
			mp_json_end_array(json);
		}
		mp_json_end_object(json);
	}
	mp_json_end_array(json);
}

static struct mp_error *json_context(struct mp_json *json, const struct mp_view *view, mp_context_id context)
{
	mp_json_begin_object(json, NULL);
	if (view->kind->has_classes) {
		struct mp_means means = mp_context_means(view, context);
		uint64_t id;
		MP_TRY(mp_llvm_context_id(&view->stacks, context, &id));
		mp_json_id(json, "id", id);
		mp_json_text(json, "class", mp_heat_name(mp_context_heat(view, context)));
		mp_json_real(json, "mean_lifetime_ms", means.lifetime_ms);
		mp_json_real(json, "mean_density", means.density);
	}
	for (size_t value = 0; value < view->kind->amount_count; value++)
		mp_json_u64(json, view->kind->values[value].name, mp_context_value(view, context, value));
	mp_json_stack(json, "stack", view, context);
	mp_json_end_object(json);
	return NULL;
}

struct mp_error *mp_put_show_json(struct mp_buffer *out, const struct mp_show *show)
{
	struct mp_json json = {out, .indented_levels = 2};
	mp_json_begin_object(&json, NULL);
	MP_TRY(mp_json_facts(&json, show));
	json_totals(&json, show);
	if (show->view.kind->is_sampled) {
		json_groups(&json, "source_functions", show, &show->functions, MP_BY_FUNCTION);
		json_groups(&json, "call_paths", show, &show->call_paths, MP_BY_CALL_PATH);
	}
	mp_json_begin_array(&json, "contexts");
	for (size_t i = 0; i < MP_MIN(show->contexts.count, show->top); i++)
		MP_TRY(json_context(&json, &show->view, show->contexts.items[i]));
	mp_json_end_array(&json);
	mp_json_end_object(&json);
	return NULL;
}
