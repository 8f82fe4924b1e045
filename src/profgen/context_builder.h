// Threads build one tree of contexts side by side. Each has its own memory and books, and locks one context at a time.
// Counts are only added or raised, so the tree does not depend on who came first.
#ifndef MP_PROFGEN_CONTEXT_BUILDER_H
#define MP_PROFGEN_CONTEXT_BUILDER_H

#include "profgen/generators.h"

#include <sched.h>

struct mp_context_step {
	mp_frame_id frame;          // MP_NO_ID for a leaf
	struct mp_context *context; // of that frame's function
};

struct mp_context_builder {
	struct mp_context *root;
	struct mp_context_pool contexts;
	struct mp_samples samples;
	struct mp_books books;

	struct mp_building *building;
	size_t next_item, end_item;
	MP_VEC(struct mp_context_step) steps; // to the context that was found last
};

/** The work of one thread, which takes items until there are no more. */
typedef struct mp_error *mp_builder_task(struct mp_context_builder *builder, const void *argument);

/** Shares out `items` items, `items_at_a_time` in a row, and then gives all that was made to the tree and the program's
 * books. */
MP_MUST_USE struct mp_error *mp_build_contexts(struct mp_context_tree *tree, const struct mp_generator_input *input,
											   size_t items, size_t items_at_a_time, mp_builder_task *task,
											   const void *argument);
/** False if there are no more. */
bool mp_builder_take_item(struct mp_context_builder *builder, size_t *item);

/** Finds or adds a child. */
MP_MUST_USE struct mp_error *mp_builder_child(struct mp_context_builder *builder, struct mp_context *parent,
											  struct mp_sample_location at, uint64_t function,
											  struct mp_context **child);
/** Finds or adds the context of `leaf` under `callers`, outermost first. They are ids in `frames`, which is the same in
 * each call. Successive contexts mostly share their outer frames, so a search starts where it parts from the last. */
MP_MUST_USE struct mp_error *mp_builder_find(struct mp_context_builder *builder, const struct mp_stacks *frames,
											 const mp_u32_vec *callers, uint64_t leaf, struct mp_context **context);
/** Records, in the parent of an inlined context, the call that the inlining removed. Lock the parent first. */
MP_MUST_USE struct mp_error *mp_count_inlined_call(struct mp_context_builder *builder, const struct mp_context *callee,
												   uint64_t count);

static inline struct mp_context *mp_lock_context(struct mp_context *context)
{
	while (atomic_exchange_explicit(&context->is_locked, true, memory_order_acquire))
		sched_yield();
	return context;
}

static inline void mp_unlock_context(struct mp_context *const *context)
{
	atomic_store_explicit(&(*context)->is_locked, false, memory_order_release);
}

/** Keeps a context locked to the end of the block. */
#define MP_LOCK_CONTEXT(context) \
	__attribute__((cleanup(mp_unlock_context), unused)) struct mp_context *const locked_ = mp_lock_context(context)

#endif
