// The calling contexts of a context profile while it is being made. A path from the root spells a context, outermost
// frame first. The children of the root are the base contexts, and their location is 0, 0.
#ifndef MP_PROFGEN_CONTEXT_TREE_H
#define MP_PROFGEN_CONTEXT_TREE_H

#include "model/profile.h"

#include <stdatomic.h>

/** What the pre-inliner knows of a context's samples. It moves with them. */
struct mp_tenancy {
	uint32_t position; // in the promoter's `homes`
	bool is_inlined, is_merged;
};

/** Never moves, and lives as long as its tree. */
struct mp_context {
	uint64_t function;
	struct mp_sample_location at;   // of the call, in the parent
	struct mp_context *parent;      // NULL for the root
	struct mp_sample_node *samples; // a loose node of the tree's profile, or NULL
	union {
		atomic_bool is_locked; // while threads build the tree: for the children, and the samples with their counts
		struct mp_tenancy tenancy;
		bool leads_to_samples;  // while the tree is flattened
		uint64_t size_plus_one; // in the size tracker's tree; 0 if unknown
	};

	// Most contexts have one child at most. The table is made for the second, and then holds all of them.
	struct mp_context *only_child;
	struct mp_sample_table *children; // links, which are NULL where a child was removed
};

typedef MP_VEC(struct mp_context *) mp_contexts;

/** The memory of contexts. Each thread that adds to a tree has its own. */
struct mp_context_pool {
	struct mp_table_pool tables;
	struct mp_context_chunk {
		struct mp_context_chunk *older;
		size_t count;
		struct mp_context *items;
	} *chunks;
	struct mp_large_table *large_tables; // which have outgrown `tables`, and must be freed
	size_t made;
};

/** Set `profile`, and do not move the tree afterwards. */
struct mp_context_tree {
	struct mp_profile *profile;
	struct mp_context root;
	struct mp_context_pool pool;
	bool has_strays; // set by whoever unlinks a context
};

/** Finds or adds a child. */
MP_MUST_USE struct mp_error *mp_context_child(struct mp_context_pool *pool, struct mp_context *parent,
											  struct mp_sample_location at, uint64_t function,
											  struct mp_context **child);
/** Takes over the contexts of `other`, and leaves it empty. */
void mp_context_pool_adopt(struct mp_context_pool *pool, struct mp_context_pool *other);
/** NULL if there is none. */
struct mp_context *mp_context_find_child(const struct mp_context *parent, struct mp_sample_location at,
										 uint64_t function);
/** Takes a context and all below it away from its parent, if any. They stay allocated, and it has no parent. */
void mp_context_unlink(struct mp_context *context);
/** The same for each child. */
void mp_context_unlink_children(struct mp_context *parent);
/** Moves a context and all below it to a place that is free. */
MP_MUST_USE struct mp_error *mp_context_relink(struct mp_context_pool *pool, struct mp_context *context,
											   struct mp_context *parent, struct mp_sample_location at);
/** Gives the context a loose node, if it has none. */
MP_MUST_USE struct mp_error *mp_context_give_samples(struct mp_samples *samples, struct mp_context *context);

/** How often the parent made this call. 0 unless both have samples. */
uint64_t mp_context_call_count(const struct mp_context *context);

// "Child order" is the order of llvm-profgen's tree, which decides ties in the pre-inliner.

/** The child after `previous`, or the first if that is NULL. NULL at the end. Children may be added meanwhile. */
struct mp_context *mp_context_next_child(const struct mp_context *parent, const struct mp_context *previous);

/** Leaves the nodes to the profile. The tree is then empty and can be used again. */
void mp_context_tree_deinit(struct mp_context_tree *tree);

/** Loops over the children of a context, in child order. */
#define MP_EACH_CHILD(child, parent) \
	for (struct mp_context *child = mp_context_next_child((parent), NULL); child; \
		 child = mp_context_next_child((parent), child))

static inline bool mp_context_is_base(const struct mp_context *context)
{
	return context->parent && !context->parent->parent;
}

#endif
