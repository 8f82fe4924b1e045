// The order in which the pre-inliner takes functions: callers before callees, and within a cycle along its most
// frequent calls. Ties are broken as in llvm-profgen, because they change what is inlined.
#ifndef MP_PROFGEN_CALL_ORDER_H
#define MP_PROFGEN_CALL_ORDER_H

#include "profgen/context_tree.h"

struct mp_call_order_options {
	uint64_t cold_count; // calls that are no more frequent than this do not count, unless it is 0
	bool sorts_cycles;
};

/** `contexts` are all those of a tree. Gives the GUID of each of their functions once. */
MP_MUST_USE struct mp_error *mp_order_callers_first(const mp_contexts *contexts, const struct mp_names *names,
													struct mp_call_order_options options, mp_u64_vec *order);

#endif
