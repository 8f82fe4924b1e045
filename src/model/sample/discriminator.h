// What a DWARF discriminator holds. clang packs several fields into one, in three different ways.
#ifndef MP_MODEL_SAMPLE_DISCRIMINATOR_H
#define MP_MODEL_SAMPLE_DISCRIMINATOR_H

#include "model/sample/table.h"

/** A binary has this symbol if its discriminators are flow-sensitive. */
#define MP_FLOW_SENSITIVE_SYMBOL "__llvm_fs_discriminator__"
/** The part of such a discriminator that follows from the source. Passes over the machine code add the rest. */
enum { MP_FLOW_SENSITIVE_BASE = 0xff, MP_BITS_OF_A_PASS = 6 };

struct mp_discriminator {
	uint32_t base;   // tells the blocks of one line apart
	uint32_t factor; // how many copies of the block unrolling or vectorising made; at least 1
};

struct mp_discriminator mp_decode_discriminator(uint32_t raw, bool is_flow_sensitive);
/** A discriminator of that release of GCC, as clang would have stored it. So one binary may have code of both. */
uint32_t mp_restate_gcc_discriminator(uint32_t raw, unsigned release, bool is_flow_sensitive);
/** The index of the call probe that `raw` stands for, in a binary that has probes. */
uint32_t mp_discriminator_probe_index(uint32_t raw);

/** A location with only the base of its raw discriminator, as a profile has it. */
static inline struct mp_sample_location mp_base_location(struct mp_sample_location at, bool is_flow_sensitive)
{
	return (struct mp_sample_location){at.offset, mp_decode_discriminator(at.discriminator, is_flow_sensitive).base};
}

#endif
