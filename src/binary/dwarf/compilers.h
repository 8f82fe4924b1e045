// Which compilers made a binary's code, by the producers that its units name.
#ifndef MP_BINARY_DWARF_COMPILERS_H
#define MP_BINARY_DWARF_COMPILERS_H

#include "binary/dwarf/symbolizer.h"

/** Assembly counts for neither side. */
struct mp_compilers {
	uint64_t bytes_by_gcc, bytes_by_others;
	uint8_t gcc_release; // that made the most code; 0 if GCC made none
	struct mp_str other; // the producer of one unit that is not GCC's; may be empty
};

/** 12 for "GNU C++17 12.2.0 -O2", and 0 for any other compiler or an assembler. */
uint8_t mp_gcc_release_of(struct mp_str producer);
MP_MUST_USE struct mp_error *mp_find_compilers(struct mp_symbolizer *symbolizer, struct mp_compilers *compilers);

#endif
