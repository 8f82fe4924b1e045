// Folds the contexts of a function that are not to be inlined into its base context. What they call moves with them.
#ifndef MP_PROFGEN_PROMOTION_H
#define MP_PROFGEN_PROMOTION_H

#include "profgen/context_tree.h"

/** Follows one node of samples through the tree. */
struct mp_tenant {
	struct mp_context *home;
	uint32_t next; // of the same function, or MP_NO_ID
	bool is_inlined, is_merged;
};

struct mp_promotion_step {
	struct mp_context *from, *to;
	struct mp_context *child; // of `from`, the latest to be moved
};

struct mp_promoter {
	struct mp_context_tree *tree;
	MP_VEC(struct mp_tenant) tenants; // by the mark of a context that has samples
	struct mp_keys functions;
	mp_u32_vec first_tenants; // beside `functions.list`
	MP_VEC(struct mp_promotion_step) steps, copies;
	size_t rescued; // contexts that recursion cut off from the tree before their turn
};

/** The promoter uses the marks of the contexts. */
MP_MUST_USE struct mp_error *mp_promoter_init(struct mp_promoter *promoter, struct mp_context_tree *tree);
MP_MUST_USE struct mp_error *mp_promote_function(struct mp_promoter *promoter, uint64_t function);
void mp_promoter_deinit(struct mp_promoter *promoter);

/** For a context that has samples. */
static inline struct mp_tenant *mp_tenant_of(const struct mp_promoter *promoter, const struct mp_context *context)
{
	return &promoter->tenants.items[context->mark];
}

#endif
