// What a DWARF discriminator holds. clang packs several fields into one, in three different ways.
#ifndef MP_PROFGEN_DISCRIMINATOR_H
#define MP_PROFGEN_DISCRIMINATOR_H

#include "base/compiler.h"

struct mp_discriminator {
	uint32_t base;   // tells the blocks of one line apart
	uint32_t factor; // how many copies of the block unrolling or vectorising made; at least 1
};

struct mp_discriminator mp_decode_discriminator(uint32_t raw, bool is_flow_sensitive);
/** The index of the call probe that `raw` stands for, in a binary that has probes. */
uint32_t mp_discriminator_probe_index(uint32_t raw);

#endif
