// Carries whole stacks: frame by frame where the build still joins those up, and elsewhere by a new route.
#ifndef MP_REBASE_STACKS_H
#define MP_REBASE_STACKS_H

#include "rebase/legs.h"

/** The levels of a stack from `inner` up to `outer`, both included, give way to the route of a leg. */
struct mp_detour {
	uint32_t inner, outer, leg;
};

struct mp_stack_plan {
	uint32_t end_of_detours; // the outermost comes first
	uint32_t lost_level;     // the innermost that is lost
	uint32_t tail_length;    // so many frames from the leaf stay as they were,
	uint32_t tail_leg;       // or give way to the library's frames of this leg
	enum mp_fate fate;
	bool is_unjudged;
};

typedef MP_VEC(struct mp_frame) mp_frame_list;

/** Set the first two fields of `frames`. It refers to itself, so it may not move. */
struct mp_stack_carrier {
	struct mp_carried_frames frames;
	struct mp_legs legs;
	MP_VEC(struct mp_stack_plan) plans; // by context
	MP_VEC(struct mp_detour) detours;
	MP_VEC(enum mp_link) links; // by level, of the stack that is being planned
};

MP_MUST_USE struct mp_error *mp_plan_stacks(struct mp_stack_carrier *carrier);
/** Replaces what `now` holds by the context's new frames. `was` has the old ones with their inline flags, or is NULL if
 * the flags do not matter. */
MP_MUST_USE struct mp_error *mp_carry_stack(const struct mp_stack_carrier *carrier, mp_context_id context,
											const struct mp_frame *was, mp_frame_list *now);
void mp_stack_carrier_deinit(struct mp_stack_carrier *carrier);

#endif
