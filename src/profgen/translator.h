// Turns a process's addresses into the binary's.
#ifndef MP_PROFGEN_TRANSLATOR_H
#define MP_PROFGEN_TRANSLATOR_H

#include "formats/perf/recording.h"
#include "model/sample/counters.h"

/** It remembers one stretch of the binary, and one of something else. */
struct mp_translator {
	struct mp_address_space space;
	uint32_t binary; // its number in the recording
	uint64_t start, size, bias;
	uint64_t other_start, other_size;
};

uint64_t mp_translate_afresh(struct mp_translator *translator, uint64_t address);

/** MP_EXTERNAL for an address outside the binary. */
static inline uint64_t mp_translate(struct mp_translator *translator, uint64_t address)
{
	if (address - translator->start < translator->size)
		return address + translator->bias;
	if (address - translator->other_start < translator->other_size)
		return MP_EXTERNAL;
	return mp_translate_afresh(translator, address);
}

#endif
