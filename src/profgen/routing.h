// Reads a recording once for all its binaries. Each sample goes to the unwinder of every binary that it was taken in
// or that one of its branches touches, which is all that can add to a binary's counters.
#ifndef MP_PROFGEN_ROUTING_H
#define MP_PROFGEN_ROUTING_H

#include "profgen/roster.h"

/** Fails only for what is wrong with the recording. What is wrong with a binary becomes its failure. */
MP_MUST_USE struct mp_error *mp_route_recording(struct mp_roster *roster, struct mp_input *input, uint64_t weight,
												struct mp_log *log);

#endif
