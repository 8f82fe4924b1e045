// Puts many stacks into dictionary order.
#ifndef MP_MODEL_STACK_ORDER_H
#define MP_MODEL_STACK_ORDER_H

#include "model/stacks.h"

#include <string.h>

struct mp_stack_order {
	const struct mp_stacks *stacks;
	const uint32_t *rank_of_frame; // below the number of frames, and distinct among those of the stacks to sort
	bool is_from_root;             // and not from the leaf
};

/** Sorts by the ranks of the frames, a stack before those that continue it. */
MP_MUST_USE struct mp_error *mp_sort_stacks(const struct mp_stack_order *order, mp_u32_vec *ids, unsigned threads);
/** Allocates `*ranks`, by frame, in the order of mp_compare_frames. */
MP_MUST_USE struct mp_error *mp_rank_frames(const struct mp_stacks *stacks, uint32_t **ranks);

/** How many frames the stacks have in common at their outer ends, of which the first `known` are not looked at. */
static inline size_t mp_shared_from_root(struct mp_stack a, struct mp_stack b, size_t known)
{
	enum { STEP = 4 };
	const mp_frame_id *a_end = a.frames + a.depth, *b_end = b.frames + b.depth;
	size_t shared = known, most = MP_MIN(a.depth, b.depth);
	while (shared + STEP <= most && memcmp(a_end - shared - STEP, b_end - shared - STEP, STEP * sizeof(*a_end)) == 0)
		shared += STEP;
	while (shared < most && *(a_end - shared - 1) == *(b_end - shared - 1))
		shared++;
	return shared;
}

#endif
