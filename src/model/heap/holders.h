// clang reads a context from the record of whichever function it has inlined the allocation into by then, so each
// function of the innermost inline chain holds a copy. This says, for each stack, which do and whether they agree.
#ifndef MP_MODEL_HEAP_HOLDERS_H
#define MP_MODEL_HEAP_HOLDERS_H

#include "model/heap/heat.h"

struct mp_holding {
	/** The record whose sites count, or MP_NO_ID for a stack with none: the outermost that holds it, since clang
	 * inlines small functions before it reads the profile. */
	uint32_t owner;
	uint32_t reach;              // that record's level in the stack; 0 if it has none
	uint32_t first_without_copy; // a level, or MP_NO_ID
	uint32_t dissenter;          // a record that gives it another class, or MP_NO_ID
	uint8_t heat;                // by the owner's sites; not cold if they disagree, as up to clang 21
	bool has_cold_site;          // of which clang 22 follows the largest
	uint64_t read_at;            // of the owner's first site
};

/** Allocates `*holdings`, by stack. */
MP_MUST_USE struct mp_error *mp_find_holdings(const struct mp_heap *heap, const struct mp_stacks *stacks,
											  const struct mp_thresholds *thresholds, struct mp_holding **holdings);

#endif
