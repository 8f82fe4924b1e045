// The addresses that an entry covers.
#ifndef MP_BINARY_DWARF_RANGE_LISTS_H
#define MP_BINARY_DWARF_RANGE_LISTS_H

#include "binary/dwarf/entries.h"
#include "binary/ranges.h"

/** Appends them in their stored order, but for those that are empty or start below `code_start`, where the linker
 * points what it discards. */
MP_MUST_USE struct mp_error *mp_entry_ranges(const struct mp_entry *entry, uint64_t code_start, uint32_t owner,
											 mp_span_vec *ranges);

#endif
