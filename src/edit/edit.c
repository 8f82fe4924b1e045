#include "edit/edit.h"

#include "hints/needs.h"
#include "model/heap/rewrite.h"
#include "model/sample/nodes.h"
#include "model/sample/rewrite.h"
#include "model/view/profile_view.h"
#include "model/view/selection.h"

struct editor {
	const struct mp_edit *edit;
	struct mp_view view;
	struct mp_selection selections[MP_EDIT_ACTIONS];
	mp_u32_vec contexts;     // by the stack of a heap profile
	MP_VEC(uint8_t) actions; // by context; MP_KEEP leaves it as it is
};

static void editor_deinit(struct editor *editor)
{
	mp_view_deinit(&editor->view);
	for (size_t action = 0; action < MP_EDIT_ACTIONS; action++)
		mp_selection_deinit(&editor->selections[action]);
	MP_VEC_FREE(&editor->contexts);
	MP_VEC_FREE(&editor->actions);
}

// A view has no function whose counts are all 0, but a person may well want to drop one.
static struct mp_error *label_idle_functions(struct mp_view *view, const struct mp_samples *samples)
{
	MP_AUTO_FREE mp_sample_nodes nodes = {0};
	uint32_t number;
	MP_TRY(mp_list_sample_nodes(samples, &nodes));
	MP_EACH(node, &nodes)
		MP_TRY(mp_labels_add(&view->functions, &view->names, (*node)->function, &number));
	return NULL;
}

// A wrong hint is worse than none, so --notcold outweighs --cold.
static enum mp_edit_action action_for(const struct editor *editor, mp_context_id context)
{
	const struct mp_selection *selections = editor->selections;
	const struct mp_view *view = &editor->view;
	if (mp_is_selected(&selections[MP_DROP], view, context) ||
		(editor->edit->selections[MP_KEEP].count && !mp_is_selected(&selections[MP_KEEP], view, context)))
		return MP_DROP;
	if (mp_is_selected(&selections[MP_MAKE_NOT_COLD], view, context))
		return MP_MAKE_NOT_COLD;
	return mp_is_selected(&selections[MP_MAKE_COLD], view, context) ? MP_MAKE_COLD : MP_KEEP;
}

static struct mp_error *choose(struct editor *editor, const struct mp_profile *profile, struct mp_log *log)
{
	static const char *const options[MP_EDIT_ACTIONS] = {"--cold", "--notcold", "--drop", "--keep"};
	static const char *const verbs[MP_KEEP] = {"made cold", "made not cold", "dropped"};
	struct mp_view *view = &editor->view;
	MP_TRY(mp_view_of_profile(view, profile, editor->edit->thresholds));
	MP_TRY(label_idle_functions(view, &profile->samples));
	for (size_t action = 0; action < MP_EDIT_ACTIONS; action++)
		for (size_t i = 0; i < editor->edit->selections[action].count; i++)
			MP_TRY(mp_select(&editor->selections[action], view, options[action],
							 editor->edit->selections[action].items[i]));

	uint64_t counts[MP_EDIT_ACTIONS] = {0}, weights[MP_EDIT_ACTIONS] = {0};
	for (mp_context_id context = 0; context < mp_context_count(view); context++) {
		enum mp_edit_action action = action_for(editor, context);
		MP_TRY(MP_PUSH(&editor->actions, (uint8_t)action));
		counts[action]++;
		weights[action] += mp_context_value(view, context, MP_WEIGHT);
	}
	if (counts[MP_DROP] && counts[MP_DROP] == mp_context_count(view))
		return mp_refuse("every context would be dropped, so there is nothing to write; select less to drop");
	MP_AUTO(mp_buffer) summary = {0};
	for (size_t action = 0; action < MP_KEEP; action++)
		if (counts[action])
			mp_printf(&summary, "%s%s %s context%s with %s of the %s", summary.size ? "; " : "", verbs[action],
					  mp_amount(MP_UNIT_COUNT, counts[action]).text, mp_plural(counts[action]),
					  mp_share(weights[action], view->totals[MP_WEIGHT]).text, view->kind->values[MP_WEIGHT].name);
	MP_TRY(mp_buffer_error(&summary));
	return summary.size ? mp_note(log, MP_RULE_EDITED, MP_NOWHERE, "%s", mp_buffer_text(&summary)) : NULL;
}

static struct mp_error *edit_context(void *context, struct mp_draft *draft)
{
	const struct editor *editor = context;
	enum mp_edit_action action =
		editor->actions.count ? editor->actions.items[editor->contexts.items[draft->source]] : MP_KEEP;
	draft->is_dropped = action == MP_DROP;
	return action < MP_DROP ? mp_force_class(&draft->block, action == MP_MAKE_COLD, editor->edit->thresholds) : NULL;
}

static bool has_frame_in(const struct mp_selection *selection, const struct mp_frame *frames, size_t depth)
{
	for (size_t level = 0; level < depth; level++)
		if (mp_keys_find(&selection->functions, frames[level].function) != MP_NO_ID)
			return true;
	return false;
}

static bool is_among(const struct mp_selection *selection, const struct mp_view *view, const struct mp_frame *frames,
					 size_t depth)
{
	MP_EACH(context, &selection->contexts.list) {
		struct mp_stack stack = mp_context_stack(view, (mp_context_id)*context);
		size_t level = 0;
		while (stack.depth == depth && level < depth &&
			   mp_compare_frames(mp_frame_of(&view->stacks, stack.frames[level]), &frames[level]) == 0)
			level++;
		if (level == depth)
			return true;
	}
	return has_frame_in(selection, frames, depth);
}

static bool keeps_count(const void *context, const struct mp_frame *frames, size_t depth)
{
	const struct editor *editor = context;
	return !is_among(&editor->selections[MP_DROP], &editor->view, frames, depth) &&
		   (!editor->edit->selections[MP_KEEP].count ||
			is_among(&editor->selections[MP_KEEP], &editor->view, frames, depth));
}

static struct mp_error *keep_if_bearing(void *bears, struct mp_draft *draft)
{
	draft->is_dropped = !((const bool *)bears)[draft->source];
	return NULL;
}

static struct mp_error *trim(struct mp_profile *profile, const struct mp_thresholds *thresholds, struct mp_log *log)
{
	size_t count = mp_stack_count(&profile->stacks), all = 0, kept = 0;
	MP_AUTO(mp_needs) needs = {0};
	MP_AUTO_FREE uint64_t *bytes = NULL;
	MP_AUTO_FREE bool *bears = NULL;
	MP_TRY(MP_ALLOCATE(&bytes, count));
	MP_TRY(MP_ALLOCATE(&bears, count));
	MP_EACH(record, &profile->heap.records)
		MP_EACH(site, &record->alloc_sites)
			bytes[site->stack] = MP_MAX(bytes[site->stack], mp_heap_metric(&profile->heap, site->block, MP_TOTAL_SIZE));
	MP_TRY(mp_find_needs(&needs, profile, thresholds));
	// Whether a context whose sites disagree is cold depends on the release of clang, so it is kept as if it were.
	for (mp_stack_id stack = 0; stack < count; stack++)
		needs.holdings[stack].heat = needs.holdings[stack].has_cold_site ? MP_COLD : MP_NOT_COLD;
	MP_TRY(mp_find_shared_frames(&needs, profile));
	MP_TRY(mp_find_bearing_stacks(&needs, profile, bytes, bears));
	for (mp_stack_id stack = 0; stack < count; stack++) {
		all += needs.holdings[stack].owner != MP_NO_ID;
		kept += bears[stack];
	}
	if (!kept)
		return mp_refuse("no context is cold, so --trim would leave nothing; give the thresholds that you give clang, "
						 "such as --memprof-ave-lifetime-cold-threshold");
	MP_TRY(mp_rewrite_heap(profile, &(struct mp_heap_rewrite){keep_if_bearing, bears, .drops_idle_call_sites = true}));
	return mp_note(log, MP_RULE_TRIMMED, MP_NOWHERE, "kept the %s of %s contexts that bear on a cold hint",
				   mp_amount(MP_UNIT_COUNT, kept).text, mp_amount(MP_UNIT_COUNT, all).text);
}

static struct mp_error *count_with_left_out(const struct mp_profile *profile, uint64_t *bytes)
{
	MP_TRY(mp_count_heap_bytes(profile, bytes));
	*bytes = mp_saturating_add(*bytes, mp_left_out(&profile->account));
	return NULL;
}

struct mp_error *mp_edit_profile(struct mp_profile *profile, const struct mp_edit *edit, struct mp_log *log)
{
	MP_AUTO(editor) editor = {edit};
	bool selects = false, sets_class = edit->selections[MP_MAKE_COLD].count || edit->selections[MP_MAKE_NOT_COLD].count;
	for (size_t action = 0; action < MP_EDIT_ACTIONS; action++)
		selects |= edit->selections[action].count > 0;
	if (selects)
		MP_TRY(choose(&editor, profile, log));
	if (profile->kind == MP_SAMPLE_PROFILE)
		return mp_rewrite_samples(profile, &(struct mp_sample_rewrite){keeps_count, &editor});

	uint64_t before, after;
	MP_TRY(count_with_left_out(profile, &before));
	if (selects)
		MP_TRY(mp_find_contexts(profile, &editor.view, &editor.contexts));
	// Without a density, all else that lives long would count as cold beside a context that is given one.
	if (sets_class)
		MP_TRY(mp_supply_density(&profile->heap, MP_FILE(profile->origin.path), log));
	if (selects || !edit->trims)
		MP_TRY(mp_rewrite_heap(profile,
							   &(struct mp_heap_rewrite){edit_context, &editor, sets_class ? MP_SCHEMA_CLANG : 0}));
	if (edit->trims)
		MP_TRY(trim(profile, edit->thresholds, log));
	MP_TRY(count_with_left_out(profile, &after));
	return mp_check_balance(before, after, "editing");
}
