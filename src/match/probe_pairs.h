// Finds the renamed functions of a profile by probes: those whose checksum a function of the later build has.
#ifndef MP_MATCH_PROBE_PAIRS_H
#define MP_MATCH_PROBE_PAIRS_H

#include "match/pairing.h"

/** `pairing` is of the profile's inventory and the later build, and has its functions paired. `earlier` is the build
 * that was profiled, and may be empty. */
MP_MUST_USE struct mp_error *mp_pair_by_checksums(struct mp_pairing *pairing, const struct mp_profile *profile,
												  const struct mp_inventory *earlier);

#endif
