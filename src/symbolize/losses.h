// The account of a raw profile: which bytes have no frames, or not all of theirs, and in which module.
#ifndef MP_SYMBOLIZE_LOSSES_H
#define MP_SYMBOLIZE_LOSSES_H

#include "symbolize/spot_frames.h"

/** Adds to the account of `profile`, which has the sites and names of `addresses`. Fails, with no place, if nothing
 * has a frame. */
MP_MUST_USE struct mp_error *mp_account_for_sites(struct mp_profile *profile, const struct mp_addresses *addresses,
												  const struct mp_spot_frames *found);

#endif
