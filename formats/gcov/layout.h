// The numbers that the reader and the writer of GCC's format share.
#ifndef MP_FORMATS_GCOV_LAYOUT_H
#define MP_FORMATS_GCOV_LAYOUT_H

#include <stdint.h>

#define MP_GCOV_MAGIC "adcg"

// Each release of GCC reads one version and no other.
enum mp_gcov_version {
	MP_GCOV_IN_WORDS = 1,         // names are padded to whole words
	MP_GCOV_IN_BYTES = 2,         // they are not
	MP_GCOV_WITH_SUMMARY = 3,     // and with source files and times
	MP_GCOV_OF_LLVM = 0x3430372a, // spelt "*704", and laid out as version 1
};

enum {
	MP_FIRST_GCC_IN_WORDS = 5,
	MP_FIRST_GCC_IN_BYTES = 12,
	MP_FIRST_GCC_WITH_TARGETS = 12, // 11 reads them, and crashes when it makes a call through a pointer direct
	MP_FIRST_GCC_WITH_DISCRIMINATORS = 13,
	MP_FIRST_GCC_WITH_SUMMARY = 16,
};

// A section's tag is one of these in the top byte of a word.
enum mp_gcov_section {
	MP_GCOV_SUMMARY = 0xa8,
	MP_GCOV_NAMES = 0xaa,
	MP_GCOV_FUNCTIONS = 0xac,
	MP_GCOV_MODULES = 0xae,
	MP_GCOV_WORKING_SETS = 0xaf,
};

enum {
	MP_GCOV_WORD = 4,
	MP_GCOV_CALL_TARGETS = 7,   // the only kind of histogram that a line has
	MP_GCOV_LOCATION_BITS = 16, // for the offset, and as many below it for the discriminator
	MP_GCOV_LOCATION_MASK = (1 << MP_GCOV_LOCATION_BITS) - 1,
};

static inline uint32_t mp_gcov_tag(enum mp_gcov_section section)
{
	return (uint32_t)section << 24;
}

#endif
