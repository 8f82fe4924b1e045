// What it costs to take a frame of a profile for a call of a later build, to leave it out, or to put a call in.
#ifndef MP_MATCH_ROUTE_COSTS_H
#define MP_MATCH_ROUTE_COSTS_H

#include "match/pairing.h"

enum {
	// In the standard library.
	MP_COST_LIKE = 1,    // another instance of the function, with the call in its place
	MP_COST_UNLIKE = 3,  // only its name, or only the place, is the same
	MP_COST_LIBRARY = 2, // a frame more or less; so two of those cost more than any likeness
	// In the user's code. No number of the library's frames adds up to one of these.
	MP_COST_GUESS = 1 << 12,            // the call is not the one that was aligned, or the function not the partner
	MP_COST_OWN = 2 * MP_COST_GUESS,    // a frame less, or one more in a function that is new to the profile
	MP_COST_DETOUR = 3 * MP_COST_GUESS, // one more in a function that the profile knows from elsewhere
	MP_COST_TOO_HIGH = 64 * MP_COST_GUESS
};

struct mp_name_facts {
	uint64_t last_name, scope; // their keys; 0 if it has none
	bool is_known, is_own;
};

/** Set the first two fields. */
struct mp_route_costs {
	const struct mp_pairing *pairing;
	const struct mp_view *view;
	MP_VEC(struct mp_name_facts) names[2]; // by function, before and after
	struct mp_buffer scratch;
};

/** Call it for a function before any cost that concerns it. `is_after` says of which inventory it is. */
MP_MUST_USE struct mp_error *mp_learn_function(struct mp_route_costs *costs, bool is_after, uint32_t function);
void mp_route_costs_deinit(struct mp_route_costs *costs);

bool mp_is_own_function(const struct mp_route_costs *costs, bool is_after, uint32_t function);
/** They are partners, or share their last name or their class, or the old one's name is unknown. */
bool mp_may_be_kin(const struct mp_route_costs *costs, uint32_t old_function, uint32_t new_function);
uint32_t mp_cost_of_match(const struct mp_route_costs *costs, mp_frame_id id, const struct mp_call *call);
uint32_t mp_cost_of_leaving_out(const struct mp_route_costs *costs, mp_frame_id frame);
/** Whether it is matched or left out. */
uint32_t mp_least_cost_of(const struct mp_route_costs *costs, mp_frame_id frame);
uint32_t mp_cost_of_putting_in(const struct mp_route_costs *costs, const struct mp_call *call);

#endif
