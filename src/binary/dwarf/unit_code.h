// A unit's functions that have code. Finding them is the one pass over all its entries, so the list is kept.
#ifndef MP_BINARY_DWARF_UNIT_CODE_H
#define MP_BINARY_DWARF_UNIT_CODE_H

#include "binary/dwarf/split.h"
#include "binary/ranges.h"

/** For one thread at a time. */
struct mp_unit_code {
	const struct mp_unit *skeleton; // set this first
	uint64_t code_start;            // and this: the linker points what it discards below it

	const struct mp_unit *unit;  // that has the entries; NULL until they are listed
	struct mp_split_unit *split; // NULL unless the unit has a file or a share of the package to itself
	mp_u64_vec functions;        // the offsets of their entries, rising
	mp_span_vec ranges;          // owned by those, in their stored order
	struct mp_str producer;      // the compiler, in its own words
	uint8_t gcc_release;         // 0 for another compiler
	bool is_terse;               // compiled with -gmlt alone, so with no start lines or linkage names
};

/** Does nothing a second time. */
MP_MUST_USE struct mp_error *mp_list_unit_code(struct mp_unit_code *code, const struct mp_dwarf *dwarf);
/** A text of the root that has the entries; empty if there is none. */
MP_MUST_USE struct mp_error *mp_unit_code_text(const struct mp_unit_code *code, enum mp_attribute attribute,
											   struct mp_str *text);
/** Lets the pages of the unit's entries go from memory, unless they are a joint part. */
void mp_unit_code_release(const struct mp_unit_code *code, const struct mp_dwarf *dwarf);
void mp_unit_code_deinit(struct mp_unit_code *code);

#endif
