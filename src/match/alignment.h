// Pairs the items of two sequences so that their order is kept and their likeness is greatest.
#ifndef MP_MATCH_ALIGNMENT_H
#define MP_MATCH_ALIGNMENT_H

#include "base/index.h"

struct mp_alignment {
	size_t old_count, new_count;
	/** 0 if the two must not be paired. */
	uint32_t (*likeness)(const void *context, size_t old_item, size_t new_item);
	const void *context;
};

/** Sets, for each old item, the new one or MP_NO_ID. Long sequences are compared only near the diagonal, which bounds
 * time and memory by their lengths. */
MP_MUST_USE struct mp_error *mp_align(const struct mp_alignment *alignment, uint32_t *partners);

#endif
