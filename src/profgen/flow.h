// How often each basic block ran, from the time that was spent in it.
//
// Samples for each instruction are a poor guess by themselves. A processor retires instructions in bursts, so a hot
// block may have no sample and the block after a mispredicted branch far too many. But a block is left as often as it
// is entered, and makes each of its calls that often. So the blocks and the ways between them are levelled in turn:
// a block moves to a mean of its own guess and of what its ways carry, and then scales those ways to its new count.
#ifndef MP_PROFGEN_FLOW_H
#define MP_PROFGEN_FLOW_H

#include "binary/code/blocks.h"

/** In samples for each instruction. */
struct mp_block_flow {
	double samples; // in the whole block; this one is given
	double count;
	double unexplained; // the part of `count` that came by no known way
};

/** `of_blocks` and `of_ways` lie beside the lists of `blocks`. */
MP_MUST_USE struct mp_error *mp_level_flow(const struct mp_blocks *blocks, struct mp_block_flow *of_blocks,
										   double *of_ways);

#endif
