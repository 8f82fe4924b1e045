// Turns contexts into an ordinary nested profile, which compilers load faster: each becomes an inlinee of its caller.
#ifndef MP_PROFGEN_NESTING_H
#define MP_PROFGEN_NESTING_H

#include "profgen/books.h"
#include "profgen/context_tree.h"

/** Moves the nodes into the tree's profile, which must have no top-level nodes, and empties the tree. With
 * `copies_into_base`, an inlinee's counts go to its function's top-level node as well. */
MP_MUST_USE struct mp_error *mp_nest_contexts(struct mp_context_tree *tree, bool copies_into_base,
											  struct mp_books *books);

#endif
