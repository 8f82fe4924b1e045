// Counts of samples by name, for the lists in a report.
#ifndef MP_MODEL_VIEW_TALLIES_H
#define MP_MODEL_VIEW_TALLIES_H

#include "base/strings.h"

struct mp_tally {
	struct mp_str name;
	struct mp_str detail; // tells equal names apart
	uint64_t samples;
};

struct mp_tallies {
	MP_VEC(struct mp_tally) list;
	struct mp_strings strings;
};

/** Copies the text. */
MP_MUST_USE struct mp_error *mp_add_tally(struct mp_tallies *tallies, struct mp_tally tally);
/** Adds up those that have one name and detail, and puts the largest first. */
void mp_rank_tallies(struct mp_tallies *tallies);
void mp_tallies_deinit(struct mp_tallies *tallies);

#endif
