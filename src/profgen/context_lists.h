// The contexts of a tree in the orders that its users need, and the way between a tree and a profile's list of nodes.
// No list has the root.
#ifndef MP_PROFGEN_CONTEXT_LISTS_H
#define MP_PROFGEN_CONTEXT_LISTS_H

#include "profgen/context_tree.h"

/** In the order of their memory, which is quickest to walk, and with any that were unlinked. */
MP_MUST_USE struct mp_error *mp_contexts_as_made(const struct mp_context_tree *tree, mp_contexts *list);
/** Level by level, in child order. */
MP_MUST_USE struct mp_error *mp_contexts_breadth_first(const struct mp_context_tree *tree, mp_contexts *list);
/** Those below `top`, each after its children, in child order. */
MP_MUST_USE struct mp_error *mp_contexts_children_first(const struct mp_context *top, mp_contexts *list);
/** Lists some of the contexts next to the root, each before its children. Those from `*first_top` on have none of their
 * children in the list, and all other contexts are below them. There are `wanted` of them, if the tree is that wide. */
MP_MUST_USE struct mp_error *mp_list_treetop(const struct mp_context_tree *tree, size_t wanted, mp_contexts *list,
											 size_t *first_top);

typedef struct mp_error *mp_context_visitor(void *argument, struct mp_context *context, unsigned worker);

/** How many threads mp_visit_samples is worth. `threads` is as for mp_thread_count. */
unsigned mp_visiting_threads(const struct mp_context_tree *tree, unsigned threads);
/** Visits each context that has samples. One thread that visits a tree which one thread made always takes the same
 * order. */
MP_MUST_USE struct mp_error *mp_visit_samples(const struct mp_context_tree *tree, unsigned threads,
											  mp_context_visitor *visit, void *argument);

/** Takes the top-level nodes out of the profile and hangs them in the tree, which must be empty. */
MP_MUST_USE struct mp_error *mp_context_tree_gather(struct mp_context_tree *tree);
/** The reverse: makes every node of the tree a top-level node of the profile, and empties the tree. */
MP_MUST_USE struct mp_error *mp_context_tree_flatten(struct mp_context_tree *tree);

#endif
