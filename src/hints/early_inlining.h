// clang inlines small functions before it reads a heap profile, and the rest afterwards. A binary shows only that a
// function was inlined, so when is estimated from its size.
#ifndef MP_HINTS_EARLY_INLINING_H
#define MP_HINTS_EARLY_INLINING_H

#include "match/inventory.h"

/** Set the first field. */
struct mp_early_inlining {
	const struct mp_inventory *build;
	MP_VEC(uint16_t) costs_plus_one; // by function
};

/** For a function that is known to be inlined. */
MP_MUST_USE struct mp_error *mp_is_inlined_early(struct mp_early_inlining *inlining, uint32_t function, bool *is_early);
void mp_early_inlining_deinit(struct mp_early_inlining *inlining);

#endif
