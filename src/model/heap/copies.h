// LLVM stores a site in a function's record once for each time that the function is in the site's innermost inline
// chain. Those copies are one allocation. A person who writes such a site once means it once too.
#ifndef MP_MODEL_HEAP_COPIES_H
#define MP_MODEL_HEAP_COPIES_H

#include "model/heap/records.h"

/** How often LLVM stores a site with this stack in the record of `function`. */
size_t mp_copies_stored(const struct mp_stacks *stacks, mp_stack_id stack, uint64_t function);
/** Adds to `copies` the address of each site that only repeats another of its record. */
MP_MUST_USE struct mp_error *mp_find_copies(const struct mp_heap *heap, const struct mp_stacks *stacks,
											struct mp_keys *copies);
/** For a merge by a release that added the copies up into one site: makes equal copies of such a site again. */
MP_MUST_USE struct mp_error *mp_part_summed_copies(struct mp_heap *heap, const struct mp_stacks *stacks);

static inline bool mp_is_copy(const struct mp_keys *copies, const struct mp_alloc_site *site)
{
	return copies->list.count && mp_keys_find(copies, (uintptr_t)site) != MP_NO_ID;
}

#endif
