// A .dwp file: the sections of many .dwo files joined, with an index of each unit's share.
#ifndef MP_BINARY_DWARF_PACKAGE_H
#define MP_BINARY_DWARF_PACKAGE_H

#include "binary/dwarf/sections.h"

/** Sets `*share` to what belongs to the unit of that id, or its path to NULL if the package has no such unit. */
MP_MUST_USE struct mp_error *mp_find_in_package(const struct mp_dwarf_sections *package, uint64_t dwo_id,
												struct mp_dwarf_sections *share);

#endif
