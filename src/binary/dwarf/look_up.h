// The inside of a symbolizer, which its look-ups, batches and surveys share.
#ifndef MP_BINARY_DWARF_LOOK_UP_H
#define MP_BINARY_DWARF_LOOK_UP_H

#include "binary/dwarf/unit_index.h"

struct mp_known_unit {
	struct mp_unit_code code;
	struct mp_unit_index *index; // kept for single look-ups; or NULL
	bool was_asked;
};

/** What one thread needs for its look-ups. */
struct mp_looker {
	struct mp_describer describer;
	MP_VEC(struct mp_source_frame) frames; // of the last one
};

struct mp_symbolizer {
	const struct mp_dwarf *dwarf; // its own, or its sibling's
	struct mp_dwarf own;
	unsigned threads;
	MP_VEC(struct mp_known_unit) units; // those with code
	mp_span_vec ranges;                 // owned by those
	MP_VEC(struct mp_looker *) lookers; // by worker; their text lives as long as the symbolizer
};

/** Makes sure that there is a looker for each of that many workers. */
MP_MUST_USE struct mp_error *mp_add_lookers(struct mp_symbolizer *symbolizer, unsigned workers);
/** Lists the unit's functions if that is still to do, and opens `index` for it. */
MP_MUST_USE struct mp_error *mp_index_unit(struct mp_symbolizer *symbolizer, uint32_t unit,
										   struct mp_unit_index *index);
/** `index` is that of the unit with the address, or NULL if there is none. Lowers `location->end`, and sets the rest.
 */
MP_MUST_USE struct mp_error *mp_look_up(struct mp_looker *looker, struct mp_unit_index *index, uint64_t address,
										struct mp_location *location);
/** Frees what a describer and the system hold for a unit that is done with. */
void mp_leave_unit(const struct mp_symbolizer *symbolizer, struct mp_describer *describer,
				   const struct mp_unit_code *code);
/** How many of `threads` the bytes of debug information keep busy. */
unsigned mp_workers_for(const struct mp_symbolizer *symbolizer, unsigned threads, size_t units);

#endif
