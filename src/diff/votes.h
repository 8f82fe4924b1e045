// The typical value of many, which a few that changed do not move.
#ifndef MP_DIFF_VOTES_H
#define MP_DIFF_VOTES_H

#include "base/vec.h"

struct mp_vote {
	double value, weight;
};

typedef MP_VEC(struct mp_vote) mp_votes;

/** The weighted median, the lower of two, or `fallback` if there are no votes. No vote counts for more than the third
 * heaviest, so that one giant cannot outvote the rest. Reorders the votes. */
double mp_typical_value(mp_votes *votes, double fallback);

#endif
