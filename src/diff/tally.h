// The amounts that a comparison adds up, and the arithmetic on them.
#ifndef MP_DIFF_TALLY_H
#define MP_DIFF_TALLY_H

#include "base/vec.h"

enum mp_side { MP_BEFORE, MP_AFTER, MP_SIDES };

#define MP_EACH_SIDE(side) for (enum mp_side side = MP_BEFORE; side < MP_SIDES; side++)

static inline enum mp_side mp_other_side(enum mp_side side)
{
	return side == MP_BEFORE ? MP_AFTER : MP_BEFORE;
}

/** Means over the runs of a side. */
struct mp_diff_tally {
	double weight; // bytes or samples
	double events; // allocations or samples
	double cold;   // the part of the weight that is cold
};

static inline void mp_tally_add(struct mp_diff_tally *sum, struct mp_diff_tally more)
{
	sum->weight += more.weight;
	sum->events += more.events;
	sum->cold += more.cold;
}

static inline struct mp_diff_tally mp_tally_times(struct mp_diff_tally tally, double factor)
{
	return (struct mp_diff_tally){tally.weight * factor, tally.events * factor, tally.cold * factor};
}

static inline bool mp_tally_is_cold(struct mp_diff_tally tally)
{
	return tally.cold > tally.weight / 2;
}

/** The smaller over the larger: 1 for equal amounts, 0 if only one is there. */
static inline double mp_closeness(double a, double b)
{
	return a == b ? 1 : MP_MIN(a, b) / MP_MAX(a, b);
}

/** The closeness of the weights or of the events, whichever is less. */
static inline double mp_tally_closeness(struct mp_diff_tally a, struct mp_diff_tally b)
{
	return MP_MIN(mp_closeness(a.weight, b.weight), mp_closeness(a.events, b.events));
}

struct mp_vote {
	double value, weight;
};

typedef MP_VEC(struct mp_vote) mp_votes;

/** The weighted median, the lower of two, or `fallback` if there are no votes. No vote counts for more than the third
 * heaviest, so that one giant cannot outvote the rest. Reorders the votes. */
double mp_typical_value(mp_votes *votes, double fallback);

#endif
