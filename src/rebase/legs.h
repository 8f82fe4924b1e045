// A leg is a stretch of a stack, from one frame of the user's to the next, that the build no longer has. Many contexts
// share one, so each is sought once.
#ifndef MP_REBASE_LEGS_H
#define MP_REBASE_LEGS_H

#include "match/routes.h"
#include "rebase/frames.h"

struct mp_leg {
	struct mp_own_places places; // as they were
	uint32_t first_route, route_count;
	uint32_t chosen;  // a route of the finder
	uint64_t rivalry; // equal for the legs that have the same routes to choose from
};

/** Set `frames`, and the first two fields of the finder. */
struct mp_legs {
	const struct mp_carried_frames *frames;
	struct mp_route_finder finder;
	MP_VEC(struct mp_leg) list;
	struct mp_stacks stretches; // beside those: the frames, and then the goal
	struct mp_stacks tails;     // the standard library's frames that a leg to an allocator ends in
	mp_u32_vec leg_of_tail;     // beside those: one that has a route, or MP_NO_ID
	mp_u32_vec scratch;
};

/** `*leg` is MP_NO_ID if the stretch has no route. */
MP_MUST_USE struct mp_error *mp_seek_leg(struct mp_legs *legs, struct mp_stack_stretch stretch, uint32_t *leg);
/** Call when all are sought. Legs that have the same routes to choose from share them out in the order of the source.
 */
MP_MUST_USE struct mp_error *mp_choose_routes(struct mp_legs *legs);
/** The number of the standard library's frames that a stack ends in. `*leg` is one with a route that ended in the
 * same, or MP_NO_ID. */
MP_MUST_USE struct mp_error *mp_find_tail(struct mp_legs *legs, struct mp_stack stack, size_t *length, uint32_t *leg);
void mp_legs_deinit(struct mp_legs *legs);

static inline const struct mp_found_route *mp_route_of_leg(const struct mp_legs *legs, uint32_t leg)
{
	return &legs->finder.routes.items[legs->list.items[leg].chosen];
}

#endif
