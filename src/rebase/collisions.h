// Contexts that come to share a stack. A wrong hint is worse than none, so they all get the shortest mean lifetime and
// the highest mean density among them. That is cold only if each of them was, whatever thresholds clang is given.
#ifndef MP_REBASE_COLLISIONS_H
#define MP_REBASE_COLLISIONS_H

#include "rebase/stacks.h"

struct mp_new_stack {
	uint64_t lifetime, density; // the means that its contexts get
	uint32_t contexts;
	bool is_cold;
};

struct mp_collisions {
	MP_VEC(struct mp_new_stack) stacks;
	mp_u32_vec stack_of; // by context
};

/** Enters what is no longer cold in `fates`. */
MP_MUST_USE struct mp_error *mp_find_collisions(struct mp_collisions *collisions,
												const struct mp_stack_carrier *carrier, struct mp_fates *fates);
/** For the counters of each site of the context. */
void mp_level_block(const struct mp_collisions *collisions, mp_context_id context, struct mp_block *block);
void mp_collisions_deinit(struct mp_collisions *collisions);

#endif
