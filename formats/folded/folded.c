#include "formats/folded/folded.h"

#include "base/escape.h"
#include "model/sample/counts.h"

struct folder {
	struct mp_strings names;   // as they are written
	mp_u32_vec name_of_label;  // beside the view's functions
	struct mp_stacks paths;    // of name ids, outermost first
	mp_u64_vec sums;           // by path
	mp_u32_vec scratch, order; // of the paths
};

static void folder_deinit(struct folder *folder)
{
	mp_strings_deinit(&folder->names);
	MP_VEC_FREE(&folder->name_of_label);
	mp_stacks_deinit(&folder->paths);
	MP_VEC_FREE(&folder->sums);
	MP_VEC_FREE(&folder->scratch);
	MP_VEC_FREE(&folder->order);
}

static void put_separator_in_name(struct mp_buffer *out, char c)
{
	mp_printf(out, "\\x%02x", c);
}

static struct mp_error *name_functions(struct folder *folder, const struct mp_view *view)
{
	MP_AUTO(mp_buffer) text = {0};
	MP_EACH(label, &view->functions.list) {
		mp_string_id name;
		text.size = 0;
		mp_put_escaped(&text, label->brief, ";", put_separator_in_name);
		MP_TRY(mp_buffer_error(&text));
		MP_TRY(mp_strings_add(&folder->names, mp_buffer_str(&text), &name));
		MP_TRY(MP_PUSH(&folder->name_of_label, name));
	}
	return NULL;
}

static struct mp_error *fold(struct folder *folder, const struct mp_view *view, struct mp_stack stack, uint64_t amount)
{
	MP_TRY(MP_RESERVE(&folder->scratch, stack.depth + 1));
	for (size_t level = 0; level < stack.depth; level++) {
		uint32_t label = view->frame_functions.items[stack.frames[level]];
		folder->scratch.items[stack.depth - 1 - level] = folder->name_of_label.items[label];
	}
	mp_stack_id path;
	MP_TRY(mp_add_stack(&folder->paths, folder->scratch.items, stack.depth, &path));
	if (path == folder->sums.count) {
		MP_TRY(MP_PUSH(&folder->sums, 0));
		MP_TRY(MP_PUSH(&folder->order, path));
	}
	return mp_add_samples(&folder->sums.items[path], amount);
}

static int compare_paths(const void *first, const void *second, void *untyped)
{
	const struct folder *folder = untyped;
	struct mp_stack a = mp_stack_of(&folder->paths, *(const uint32_t *)first);
	struct mp_stack b = mp_stack_of(&folder->paths, *(const uint32_t *)second);
	for (size_t i = 0; i < a.depth && i < b.depth; i++)
		if (a.frames[i] != b.frames[i])
			return mp_str_compare(mp_strings_get(&folder->names, a.frames[i]),
								  mp_strings_get(&folder->names, b.frames[i]));
	return MP_ORDER(a.depth, b.depth);
}

static void put_line(struct mp_buffer *out, const struct folder *folder, mp_stack_id id)
{
	struct mp_stack path = mp_stack_of(&folder->paths, id);
	if (!path.depth)
		mp_put_text(out, "[unknown]");
	for (size_t i = 0; i < path.depth; i++) {
		if (i)
			mp_put_char(out, ';');
		mp_put_str(out, mp_strings_get(&folder->names, path.frames[i]));
	}
	mp_put_char(out, ' ');
	mp_put_decimal(out, folder->sums.items[id]);
	mp_put_char(out, '\n');
}

struct mp_error *mp_folded_write(struct mp_buffer *out, const struct mp_view *view, size_t value)
{
	MP_AUTO(folder) folder = {0};
	MP_TRY(name_functions(&folder, view));
	for (mp_context_id context = 0; context < mp_context_count(view); context++) {
		uint64_t amount = mp_context_value(view, context, value);
		if (amount)
			MP_TRY(fold(&folder, view, mp_context_stack(view, context), amount));
	}
	MP_SORT_WITH(&folder.order, compare_paths, &folder);
	MP_EACH(path, &folder.order)
		put_line(out, &folder, *path);
	return mp_buffer_error(out);
}
