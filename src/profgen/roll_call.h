// Tells the user what became of each file that has samples, under --all-binaries.
#ifndef MP_PROFGEN_ROLL_CALL_H
#define MP_PROFGEN_ROLL_CALL_H

#include "profgen/roster.h"

/** Once each candidate has an output or a failure. Fails if none has an output, or one that the user named has none. */
MP_MUST_USE struct mp_error *mp_call_roll(struct mp_roster *roster, struct mp_log *log);

#endif
