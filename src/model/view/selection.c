#include "model/view/selection.h"

#include "model/view/ranking.h"

#include <fnmatch.h>

// A pattern need not start at the top, so that "parse.cc" and "net/*" serve.
static bool is_in_file(const struct mp_label *label, const char *pattern)
{
	// A profile's paths are mostly relative to the build.
	struct mp_str tail = label->file;
	while (mp_str_starts(tail, "../") || mp_str_starts(tail, "./"))
		mp_str_split(&tail, '/');
	size_t size = strlen(pattern);
	if (pattern[0] == '/' && tail.size && size > tail.size && pattern[size - tail.size - 1] == '/' &&
		mp_str_is(tail, pattern + size - tail.size))
		return true;
	pattern += strncmp(pattern, "./", strlen("./")) == 0 ? strlen("./") : 0;
	for (struct mp_str rest = label->file; rest.size; mp_str_split(&rest, '/'))
		if (fnmatch(pattern, rest.data, 0) == 0)
			return true;
	return false;
}

static bool looks_like_id(struct mp_str what)
{
	bool is_hex = mp_str_starts(what, "0x");
	return mp_parse_u64(mp_str_after(what, is_hex ? 2 : 0), is_hex ? 16 : 10, &(uint64_t){0}) == MP_NUMBER_OK;
}

static struct mp_error *refuse_nothing(const struct mp_view *view, const char *option, const char *what, bool is_file)
{
	bool lacks_any = false;
	MP_EACH(label, &view->functions.list)
		lacks_any |= !(is_file ? label->file : label->symbol).size;
	const char *cause = looks_like_id(mp_str(what)) ? "no context has that id"
						: is_file                   ? "no frame is in such a file"
													: "no function has that in its name";
	return mp_refuse(
		"%s %s selects nothing: %s; %s", option, what, cause,
		lacks_any && !looks_like_id(mp_str(what))
			? "the profile does not know them all, so give the program with --binary, or check the spelling"
			: "'mpconv show' lists what there is");
}

struct mp_error *mp_select(struct mp_selection *selection, const struct mp_view *view, const char *option,
						   const char *what)
{
	if (!mp_str_trim(mp_str(what)).size)
		return mp_refuse("the text after %s is empty; is a shell variable unset?", option);
	MP_AUTO_FREE mp_u32_vec contexts = {0};
	bool is_id = looks_like_id(mp_str(what)), is_file = mp_str_starts(mp_str(what), "file:"), selects_any = false;
	if (is_id)
		MP_TRY(mp_select_contexts(view, &(struct mp_context_filter){.id = what}, &contexts));
	if (contexts.count > 1)
		return mp_refuse("%s %s is the start of %zu ids; give more of its digits", option, what, contexts.count);
	if (contexts.count)
		return mp_keys_add(&selection->contexts, contexts.items[0], NULL);

	// A whole mangled name serves even where the profile has only its GUID.
	uint64_t guid = mp_heap_guid(mp_str(what));
	MP_EACH(label, &view->functions.list) {
		bool is_meant = is_file ? is_in_file(label, what + strlen("file:"))
						: is_id ? mp_str_is(label->full, what)
								: label->guid == guid || (label->symbol.size && mp_label_has(label, what));
		if (is_meant)
			MP_TRY(mp_keys_add(&selection->functions, label->guid, NULL));
		selects_any |= is_meant;
	}
	return selects_any ? NULL : refuse_nothing(view, option, what, is_file);
}

bool mp_is_selected(const struct mp_selection *selection, const struct mp_view *view, mp_context_id context)
{
	struct mp_stack stack = mp_context_stack(view, context);
	for (size_t level = 0; selection->functions.list.count && level < stack.depth; level++)
		if (mp_keys_find(&selection->functions, mp_frame_of(&view->stacks, stack.frames[level])->function) != MP_NO_ID)
			return true;
	return mp_keys_find(&selection->contexts, context) != MP_NO_ID;
}

void mp_selection_deinit(struct mp_selection *selection)
{
	mp_keys_deinit(&selection->functions);
	mp_keys_deinit(&selection->contexts);
}
