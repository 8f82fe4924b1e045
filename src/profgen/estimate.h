// From samples that have no branch stacks to the counters that branch stacks would have given.
#ifndef MP_PROFGEN_ESTIMATE_H
#define MP_PROFGEN_ESTIMATE_H

#include "binary/code/code.h"
#include "model/sample/counters.h"

/** Fills empty counters and finishes them. `samples` are ranges of one instruction each, and some range of the result
 * covers each. The ranges are the blocks that ran. The branches are those to a symbol: direct calls and jumps, and
 * from MP_EXTERNAL the rest of its entries. With `wants_every_way` each other jump is a branch too, and each fall
 * from one block into the next a range. */
MP_MUST_USE struct mp_error *mp_estimate_counters(struct mp_counters *counters, const struct mp_code *code,
												  struct mp_counts samples, bool wants_every_way);

#endif
