// Amounts by name, for an account and for the lists in a report.
#ifndef MP_MODEL_TALLIES_H
#define MP_MODEL_TALLIES_H

#include "base/strings.h"

struct mp_tally {
	struct mp_str name;
	struct mp_str detail; // tells equal names apart
	uint64_t weight;      // what it is ranked by
	uint64_t samples;     // those that make up the weight, if it is one of periods
};

struct mp_tallies {
	MP_VEC(struct mp_tally) list;
	struct mp_keys keys; // the ids of a name and a detail; beside `list`
	struct mp_strings strings;
};

/** Adds `amount`, `times` over, and refuses a sum past 64 bits. The error has no place. */
MP_MUST_USE struct mp_error *mp_add_exactly(uint64_t *sum, uint64_t amount, uint64_t times);
/** Copies the text, and adds up those that have one name and detail. A sum past 64 bits is refused. */
MP_MUST_USE struct mp_error *mp_add_tally(struct mp_tallies *tallies, struct mp_tally tally);
MP_MUST_USE struct mp_error *mp_add_tallies(struct mp_tallies *sum, const struct mp_tallies *tallies, uint64_t weight);
/** Puts the heaviest first. */
MP_MUST_USE struct mp_error *mp_rank_tallies(struct mp_tallies *tallies);
void mp_tallies_deinit(struct mp_tallies *tallies);

#endif
