// Finds nodes of a context tree by their frames. Successive contexts mostly share their outer frames, so each search
// starts where it parts from the one before.
#ifndef MP_PROFGEN_CONTEXT_PATH_H
#define MP_PROFGEN_CONTEXT_PATH_H

#include "profgen/generators.h"

struct mp_context_step {
	mp_frame_id frame;
	struct mp_context *context; // of that frame's function
};

/** Set the first two fields. */
struct mp_context_path {
	struct mp_context_tree *tree;
	const struct mp_stacks *frames;
	MP_VEC(struct mp_context_step) steps;
};

/** Finds or adds the context of `leaf` under `callers`, outermost first, and gives it samples. */
MP_MUST_USE struct mp_error *mp_context_path_find(struct mp_context_path *path, const mp_u32_vec *callers,
												  uint64_t leaf, struct mp_context **context);
/** Records, in the parent of an inlined context, the call that the inlining removed. */
MP_MUST_USE struct mp_error *mp_context_count_inlined_call(struct mp_context_tree *tree, struct mp_context *callee,
														   uint64_t count);
void mp_context_path_deinit(struct mp_context_path *path);

#endif
