// Finds a stretch of a stack anew in a later build's call graph, after a helper was inlined by hand or extracted,
// another overload was chosen, or the standard library's frames were all instantiated afresh.
//
// It is the cheapest way to edit the old frames into a path of the graph. Any edit of the standard library's frames is
// cheaper than one of the user's, and only a few of those are allowed.
#ifndef MP_MATCH_ROUTES_H
#define MP_MATCH_ROUTES_H

#include "match/pairing.h"

/** A stretch is sought only up to this length, and only so many of its equally good routes are kept. */
enum { MP_LONGEST_STRETCH = 256, MP_MOST_ROUTES = 16 };

/** The places of the user's own frames on a stretch, outermost first, by which stretches and routes are ordered. */
struct mp_own_places {
	mp_position at[3];
	uint32_t count;
};

/** Frames of a view, leaf first. The last is the user's, and its function has a partner. */
struct mp_stack_stretch {
	struct mp_stack frames;
	uint32_t goal; // the function of the view that the first frame calls, or MP_SOME_ALLOCATOR
};

struct mp_route_step {
	uint32_t function; // of the later build
	uint32_t line_offset, column;
	bool inlines_callee;
};

struct mp_found_route {
	struct mp_own_places places;
	uint32_t first_step, step_count; // in the finder's `steps`, innermost first
	uint32_t library_steps;          // of the standard library, at its inner end
	uint32_t distance;               // in lines, from where its first call was expected
};

/** Set the first two fields. */
struct mp_route_finder {
	const struct mp_pairing *pairing; // of the view's inventory with a build's
	const struct mp_view *view;

	MP_VEC(struct mp_found_route) routes; // of all searches so far
	MP_VEC(struct mp_route_step) steps;
	struct mp_route_search *search;
};

/** Appends the routes that are as good as any, in the order of the source; none if all are too far-fetched. */
MP_MUST_USE struct mp_error *mp_find_routes(struct mp_route_finder *finder, struct mp_stack_stretch stretch);
void mp_route_finder_deinit(struct mp_route_finder *finder);

int mp_compare_own_places(const struct mp_own_places *a, const struct mp_own_places *b);

/** Only the outermost few count. */
static inline void mp_add_own_place(struct mp_own_places *places, mp_position position)
{
	if (places->count < MP_COUNT(places->at))
		places->at[places->count++] = position;
}

#endif
