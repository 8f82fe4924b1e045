// From samples that have no branch stacks to counters like those that branch stacks give.
#ifndef MP_PROFGEN_ESTIMATE_H
#define MP_PROFGEN_ESTIMATE_H

#include "binary/code/code.h"
#include "model/sample/counters.h"

/** Fills empty counters and finishes them. `sampled` are finished address samples.
 * The ranges are the blocks that ran, and one covers each sample. The branches are those to a symbol: calls, jumps, and
 * from MP_EXTERNAL the rest of its entries. With `wants_every_way` each other jump is a branch too, and each fall from
 * one block into the next a range. */
MP_MUST_USE struct mp_error *mp_estimate_counters(struct mp_counters *counters, const struct mp_code *code,
												  const struct mp_counters *sampled, bool wants_every_way);

#endif
