// The amounts that a comparison adds up.
#ifndef MP_DIFF_TALLY_H
#define MP_DIFF_TALLY_H

#include "base/vec.h"

enum mp_side { MP_BEFORE, MP_AFTER, MP_SIDES };

#define MP_EACH_SIDE(side) for (enum mp_side side = MP_BEFORE; side < MP_SIDES; side++)

static inline enum mp_side mp_other_side(enum mp_side side)
{
	return side == MP_BEFORE ? MP_AFTER : MP_BEFORE;
}

/** What can be compared. */
enum mp_quantity { MP_OF_WEIGHT, MP_OF_EVENTS, MP_OF_LIVE_BYTES, MP_QUANTITIES };

/** Fewer allocations or samples have no ratio to speak of. */
#define MP_TELLING_EVENTS 20.0

/** Means over the runs of a side. */
struct mp_diff_tally {
	double weight; // bytes or samples
	double events; // allocations or samples
	double live;   // the bytes that are alive on average
	double cold;   // the part of the weight that is cold
};

static inline void mp_tally_add(struct mp_diff_tally *sum, struct mp_diff_tally more)
{
	sum->weight += more.weight;
	sum->events += more.events;
	sum->live += more.live;
	sum->cold += more.cold;
}

static inline double mp_quantity_of(struct mp_diff_tally tally, enum mp_quantity quantity)
{
	return quantity == MP_OF_WEIGHT ? tally.weight : quantity == MP_OF_EVENTS ? tally.events : tally.live;
}

/** What one allocation or sample adds to a quantity. */
static inline double mp_block_of(struct mp_diff_tally tally, enum mp_quantity quantity)
{
	return tally.events > 0 ? mp_quantity_of(tally, quantity) / tally.events : 0;
}

static inline bool mp_tally_is_cold(struct mp_diff_tally tally)
{
	return tally.cold > tally.weight / 2;
}

#endif
