// Which function of one inventory is which of another, and which call is which. Facts come before guesses: a function
// that both have was not renamed, and calls that all stand where they stood have not moved.
#ifndef MP_MATCH_PAIRING_H
#define MP_MATCH_PAIRING_H

#include "match/inventory.h"

/** What a call of the later inventory has to do with a callee of the earlier one. */
enum mp_route {
	MP_LEADS_ELSEWHERE,
	MP_MAY_BE_RENAMED,   // neither callee has a partner yet
	MP_PAST_LOST_FRAME,  // its callee enters a library, and so is skipped by an unwinder that follows frame pointers
	MP_THROUGH_LIBRARY,  // it enters code without frames, which may call back or allocate
	MP_THROUGH_VARIABLE, // it is indirect
	MP_THROUGH_TAIL_CALLS,
	MP_DIRECTLY,
};

/** Set the first two, and for two profiles the third. The rest is filled by mp_pair_inventories. */
struct mp_pairing {
	const struct mp_inventory *before, *after;
	double scale;                     // by which the traffic of `before` compares with that of `after`
	mp_u32_vec partners;              // by function of `before`: its number in `after`, or MP_NO_ID
	MP_VEC(bool) is_taken;            // by function of `after`
	MP_VEC(mp_position) destinations; // beside `before->calls`: where the call is now, or MP_NO_POSITION
	mp_u64_vec last_names[2];         // by function, before and after: its key, or 0 if its whole name has paired it
};

MP_MUST_USE struct mp_error *mp_pair_inventories(struct mp_pairing *pairing);
/** The first half of that, which gives the calls no destinations. */
MP_MUST_USE struct mp_error *mp_pair_functions(struct mp_pairing *pairing);
void mp_pairing_deinit(struct mp_pairing *pairing);

/** Whether a callee of `after` has code of its own, and is no function's partner yet. */
bool mp_is_free(const struct mp_pairing *pairing, uint32_t callee);
/** How much of a function's calls a function of `after` has too. */
enum { MP_NOTHING_ALIKE = 0, MP_HALF_ALIKE = 500, MP_ALL_ALIKE = 1000 };
unsigned mp_likeness_of_calls(const struct mp_pairing *pairing, uint32_t function, uint32_t candidate);

/** Where the calls at a position of `before` are now; MP_NO_POSITION if they are gone. */
mp_position mp_moved_to(const struct mp_pairing *pairing, uint32_t function, mp_position position);
enum mp_route mp_route_of(const struct mp_pairing *pairing, uint32_t old_callee, const struct mp_call *call);
/** A call into a library might lead anywhere, but hardly to a function that the program calls by name. */
enum mp_link { MP_UNLINKED, MP_HARDLY_LINKED, MP_LINKED };
enum mp_link mp_link_of(const struct mp_pairing *pairing, uint32_t old_callee, const struct mp_call *call);
/** How much of a call is found again in a function that may be its caller's new self. */
enum mp_echo { MP_NO_ECHO, MP_CALLEE_OR_COLUMN, MP_CALLEE_AND_COLUMN, MP_SAME_CALL };
/** Looks at the first `most` calls of `caller`. */
enum mp_echo mp_find_echo(const struct mp_pairing *pairing, const struct mp_call *was,
						  const struct mp_inventory_function *caller, size_t most);
/** Whether the candidate makes the function's calls in their order, wherever they stand. */
bool mp_has_same_callees(const struct mp_pairing *pairing, uint32_t function, uint32_t candidate);
/** The call at a position of `after` with the best route to the callee; NULL if there is no call. A call that has lost
 * its place serves where none that has one leads there. */
const struct mp_call *mp_call_to(const struct mp_pairing *pairing, uint32_t old_callee, uint32_t function,
								 mp_position position);

/** Sets the destinations of a function's calls, by the partners known so far. */
MP_MUST_USE struct mp_error *mp_align_calls(struct mp_pairing *pairing, uint32_t function);

/** NULL if it has none. */
static inline const struct mp_inventory_function *mp_partner_of(const struct mp_pairing *pairing, uint32_t function)
{
	uint32_t partner = pairing->partners.items[function];
	return partner == MP_NO_ID ? NULL : &pairing->after->functions.items[partner];
}

#endif
