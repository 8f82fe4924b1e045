#include "profgen/context_path.h"

static struct mp_error *find_below_last_step(struct mp_context_path *path, uint64_t function,
											 struct mp_context **context)
{
	if (!path->steps.count)
		return mp_context_child(path->tree, &path->tree->root, (struct mp_sample_location){0}, function, context);
	const struct mp_context_step *last = &path->steps.items[path->steps.count - 1];
	return mp_context_child(path->tree, last->context, mp_frame_location(mp_frame_of(path->frames, last->frame)),
							function, context);
}

struct mp_error *mp_context_path_find(struct mp_context_path *path, const mp_u32_vec *callers, uint64_t leaf,
									  struct mp_context **context)
{
	size_t shared = 0;
	while (shared < MP_MIN(callers->count, path->steps.count) &&
		   path->steps.items[shared].frame == callers->items[shared])
		shared++;
	path->steps.count = shared;
	for (size_t i = shared; i < callers->count; i++) {
		struct mp_context_step step = {.frame = callers->items[i]};
		MP_TRY(find_below_last_step(path, mp_frame_of(path->frames, step.frame)->function, &step.context));
		MP_TRY(MP_PUSH(&path->steps, step));
	}
	MP_TRY(find_below_last_step(path, leaf, context));
	return mp_context_give_samples(path->tree, *context);
}

struct mp_error *mp_context_count_inlined_call(struct mp_context_tree *tree, struct mp_context *callee, uint64_t count)
{
	MP_TRY(mp_context_give_samples(tree, callee->parent));
	struct mp_sample_node *caller = callee->parent->samples;
	caller->total = mp_saturating_add(caller->total, count);
	MP_TRY(mp_sample_add_count(caller, callee->at, count));
	return mp_sample_add_target(caller, callee->at, callee->function, count);
}

void mp_context_path_deinit(struct mp_context_path *path)
{
	MP_VEC_FREE(&path->steps);
}
