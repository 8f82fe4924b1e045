// The allocation contexts of a heap profile, each counted once.
#ifndef MP_MODEL_VIEW_HEAP_VIEW_H
#define MP_MODEL_VIEW_HEAP_VIEW_H

#include "model/view/view.h"

/** How often `function` occurs in the stack's innermost inline chain, which is how often LLVM stores a site with
 * that stack in the function's record. */
size_t mp_count_in_inline_chain(const struct mp_stacks *stacks, mp_stack_id stack, uint64_t function);
/** Adds the contexts to a view of the heap kind. */
MP_MUST_USE struct mp_error *mp_view_add_heap(struct mp_view *view, const struct mp_heap *heap,
											  const struct mp_stacks *stacks, const struct mp_thresholds *thresholds);
/** The means of a context's sums. */
struct mp_means mp_context_means(const struct mp_view *view, mp_context_id context);

#endif
