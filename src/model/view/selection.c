#include "model/view/selection.h"

#include "model/view/ranking.h"

static bool looks_like_id(struct mp_str what)
{
	bool is_hex = mp_str_starts(what, "0x");
	return mp_parse_u64(mp_str_after(what, is_hex ? 2 : 0), is_hex ? 16 : 10, &(uint64_t){0}) == MP_NUMBER_OK;
}

static bool names_file(const char *what)
{
	return mp_str_starts(mp_str(what), "file:");
}

const char *mp_why_nothing_is_selected(const char *what)
{
	return looks_like_id(mp_str(what)) ? "no context has that id"
		   : names_file(what)          ? "no frame is in such a file"
									   : "no function has that in its name";
}

size_t mp_count_unsearchable(const struct mp_view *view, const char *what)
{
	size_t count = 0;
	MP_EACH(label, &view->functions.list)
		count += !(names_file(what) ? label->file : label->symbol).size;
	return looks_like_id(mp_str(what)) ? 0 : count;
}

struct mp_error *mp_select_if_any(struct mp_selection *selection, const struct mp_view *view, const char *option,
								  const char *what, bool *selects_any)
{
	if (!mp_str_trim(mp_str(what)).size)
		return mp_refuse("the text after %s is empty; is a shell variable unset?", option);
	MP_AUTO_FREE mp_u32_vec contexts = {0};
	bool is_id = looks_like_id(mp_str(what)), is_file = names_file(what);
	if (is_id)
		MP_TRY(mp_select_contexts(view, &(struct mp_context_filter){.id = what}, &contexts));
	if (contexts.count > 1)
		return mp_refuse("%s %s is the start of %zu ids; give more of its digits", option, what, contexts.count);
	*selects_any = contexts.count;
	if (contexts.count)
		return mp_keys_add(&selection->contexts, contexts.items[0], NULL);

	// A whole mangled name serves even where the profile has only its GUID.
	uint64_t guid = mp_heap_guid(mp_str(what));
	MP_EACH(label, &view->functions.list) {
		bool is_meant = is_file ? mp_is_in_file(label, what + strlen("file:"))
						: is_id ? mp_str_is(label->full, what)
								: label->guid == guid || (label->symbol.size && mp_label_has(label, what));
		if (is_meant)
			MP_TRY(mp_keys_add(&selection->functions, label->guid, NULL));
		*selects_any |= is_meant;
	}
	MP_TRY(MP_RESIZE(&selection->frames, view->stacks.frames.count));
	for (mp_frame_id frame = 0; frame < selection->frames.count; frame++)
		selection->frames.items[frame] =
			mp_keys_find(&selection->functions, mp_frame_label(view, frame)->guid) != MP_NO_ID;
	return NULL;
}

struct mp_error *mp_select(struct mp_selection *selection, const struct mp_view *view, const char *option,
						   const char *what)
{
	bool selects_any = false;
	MP_TRY(mp_select_if_any(selection, view, option, what, &selects_any));
	if (selects_any)
		return NULL;
	return mp_refuse(
		"%s %s selects nothing: %s; %s", option, what, mp_why_nothing_is_selected(what),
		mp_count_unsearchable(view, what)
			? "the profile does not know them all, so give the program with --binary, or check the spelling"
			: "'mpconv show' lists what there is");
}

bool mp_is_selected(const struct mp_selection *selection, const struct mp_view *view, mp_context_id context)
{
	struct mp_stack stack = mp_context_stack(view, context);
	for (size_t level = 0; selection->functions.list.count && level < stack.depth; level++)
		if (selection->frames.items[stack.frames[level]])
			return true;
	return mp_keys_find(&selection->contexts, context) != MP_NO_ID;
}

void mp_selection_deinit(struct mp_selection *selection)
{
	mp_keys_deinit(&selection->functions);
	mp_keys_deinit(&selection->contexts);
	MP_VEC_FREE(&selection->frames);
}
