// Two profiles know only the calls that ran, but also how much ran through each. That tells a renamed function from
// one that took another's place, and one call from a like one beside it.
#ifndef MP_MATCH_TRAFFIC_H
#define MP_MATCH_TRAFFIC_H

#include "match/pairing.h"

static inline bool mp_pairs_profiles(const struct mp_pairing *pairing)
{
	return pairing->before->traffic.count && pairing->after->traffic.count;
}

/** From 0 to 1, how alike the amounts of two calls are. */
double mp_traffic_likeness(const struct mp_pairing *pairing, const struct mp_call *was, const struct mp_call *is);
/** From 0 to 1, how much of a function the candidate has too. */
double mp_share_of_calls_kept(const struct mp_pairing *pairing, uint32_t function, uint32_t candidate);

#endif
