// Where a call that has lost its partner may stand now: between those of its neighbours.
#ifndef MP_MATCH_GAPS_H
#define MP_MATCH_GAPS_H

#include "match/pairing.h"

struct mp_gap {
	mp_position first, last; // both included
	mp_position expected;    // had the call moved as its neighbours have
	bool is_certain;         // they agree on that, and have kept their columns
};

/** `function` is of the earlier inventory, and has a partner. */
struct mp_gap mp_gap_of(const struct mp_pairing *pairing, uint32_t function, mp_position position);
/** Whether any call of that function has moved. */
bool mp_has_moved_calls(const struct mp_pairing *pairing, uint32_t function);

#endif
