// The name by which a sample profile knows a function, from the symbols at its code. In the debug information, GCC
// gives a C++ function that is local to its unit only a short name, as "scale" for _ZL5scaleii.
#ifndef MP_BINARY_CODE_LINKAGE_NAMES_H
#define MP_BINARY_CODE_LINKAGE_NAMES_H

#include "binary/elf/image.h"

/** Drops what optimisers append to the name of a function's part or copy. */
struct mp_str mp_source_name_of(struct mp_str symbol);
/** `symbols` are those of mp_load_code_symbols, and a part of the function starts at `address`. Gives `short_name`
 * itself if that is mangled, or no symbol is better. */
struct mp_str mp_linkage_name_at(const mp_symbol_vec *symbols, uint64_t address, struct mp_str short_name);

#endif
