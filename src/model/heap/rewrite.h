// The one way to change a heap profile: its contexts are edited one by one, and all that clang needs besides, the
// copies and the call sites, is derived from their stacks anew.
#ifndef MP_MODEL_HEAP_REWRITE_H
#define MP_MODEL_HEAP_REWRITE_H

#include "model/profile.h"

/** Stores contexts in a heap as LLVM does. Set the first two fields. */
struct mp_context_store {
	struct mp_heap *heap;
	struct mp_stacks *stacks;
	struct mp_keys chains; // the stack of an inline chain, and whether it was the innermost
	struct mp_keys calls;  // a record's number and such a stack
	mp_u32_vec places;     // beside `calls`: the call site's number in its record
	mp_u32_vec frames;
};

/** Contexts that share a stack stay sites of their own, which reports take as not cold if they disagree. */
MP_MUST_USE struct mp_error *mp_store_context(struct mp_context_store *store, struct mp_alloc_site site);
void mp_context_store_deinit(struct mp_context_store *store);

/** One allocation site, without its copies. */
struct mp_draft {
	mp_stack_id source; // its stack in the profile as it was
	MP_VEC(struct mp_frame) frames;
	struct mp_block block;
	bool is_dropped;
};

struct mp_heap_rewrite {
	/** May change all but the source. */
	struct mp_error *(*edit)(void *context, struct mp_draft *draft);
	void *context;
	mp_schema added_metrics;
	bool drops_idle_call_sites; // those that lie on no stack, and only name their callees
	// For the call sites that name their callees. Either both are NULL, or neither.
	bool (*move_call)(const void *context, struct mp_frame *frame); // false to drop the site
	uint64_t (*rename)(const void *context, uint64_t function);
};

/** The bytes of what is dropped go into the account. After a failure the profile is as it was. */
MP_MUST_USE struct mp_error *mp_rewrite_heap(struct mp_profile *profile, const struct mp_heap_rewrite *rewrite);

#endif
