// What a DWARF discriminator holds. clang packs several fields into one, in three different ways.
#ifndef MP_PROFGEN_DISCRIMINATOR_H
#define MP_PROFGEN_DISCRIMINATOR_H

#include "model/sample/table.h"

struct mp_discriminator {
	uint32_t base;   // tells the blocks of one line apart
	uint32_t factor; // how many copies of the block unrolling or vectorising made; at least 1
};

struct mp_discriminator mp_decode_discriminator(uint32_t raw, bool is_flow_sensitive);
/** The index of the call probe that `raw` stands for, in a binary that has probes. */
uint32_t mp_discriminator_probe_index(uint32_t raw);

/** Leaves only the base of a frame's raw discriminator, as a profile has it, and returns all its parts. */
static inline struct mp_discriminator mp_keep_base_discriminator(struct mp_frame *frame, bool is_flow_sensitive)
{
	struct mp_sample_location at = mp_frame_location(frame);
	struct mp_discriminator decoded = mp_decode_discriminator(at.discriminator, is_flow_sensitive);
	*frame = mp_sample_frame(frame->function, (struct mp_sample_location){at.offset, decoded.base});
	return decoded;
}

#endif
