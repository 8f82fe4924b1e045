// Folds the contexts of a function that are not to be inlined into its base context. What they call moves with them.
#ifndef MP_PROFGEN_PROMOTION_H
#define MP_PROFGEN_PROMOTION_H

#include "profgen/context_tree.h"

struct mp_promotion_step {
	struct mp_context *from, *to;
	struct mp_context *child; // of `from`, the latest to be moved
};

struct mp_promoter {
	struct mp_context_tree *tree;
	mp_contexts homes; // where the samples of each context now are: by function, and then breadth first
	struct mp_keys functions;
	mp_u32_vec starts; // beside `functions.list`: positions in `homes`, and then its end
	MP_VEC(struct mp_promotion_step) steps, copies;
	bool is_like_llvm; // by MP_LLVM_LOSES_RECURSION; set it after mp_promoter_init
};

MP_MUST_USE struct mp_error *mp_promoter_init(struct mp_promoter *promoter, struct mp_context_tree *tree);
MP_MUST_USE struct mp_error *mp_promote_function(struct mp_promoter *promoter, uint64_t function);
void mp_promoter_deinit(struct mp_promoter *promoter);

#endif
