// Pairs functions of two builds by their texts, where names and calls do not tell: a renamed function that calls
// nothing, or a lambda that has taken the number of another.
#ifndef MP_MATCH_LOOKALIKES_H
#define MP_MATCH_LOOKALIKES_H

#include "match/builds.h"
#include "match/pairing.h"

/** `pairing` is of the two builds, and has its functions paired. `wanted` are those of the earlier that matter. */
MP_MUST_USE struct mp_error *mp_pair_lookalikes(struct mp_pairing *pairing, struct mp_builds *builds,
												const struct mp_keys *wanted);

#endif
