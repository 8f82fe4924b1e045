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
	struct mp_keys keys; // the ids of a name and a detail; beside `list` until that is ranked
	struct mp_strings strings;
};

/** Copies the text, and adds up those that have one name and detail. */
MP_MUST_USE struct mp_error *mp_add_tally(struct mp_tallies *tallies, struct mp_tally tally);
MP_MUST_USE struct mp_error *mp_add_tallies(struct mp_tallies *sum, const struct mp_tallies *tallies, uint64_t weight);
/** Puts the largest first. Nothing can be added afterwards. */
void mp_rank_tallies(struct mp_tallies *tallies);
void mp_tallies_deinit(struct mp_tallies *tallies);

#endif
