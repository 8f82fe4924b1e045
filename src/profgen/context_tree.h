// The calling contexts of a context profile while it is being made. A path from the root spells a context, outermost
// frame first. The children of the root are the base contexts, and their location is 0, 0.
#ifndef MP_PROFGEN_CONTEXT_TREE_H
#define MP_PROFGEN_CONTEXT_TREE_H

#include "model/profile.h"

/** What the pre-inliner knows of a context's samples. It moves with them. */
struct mp_tenancy {
	uint32_t position;           // in the promoter's `homes`
	uint32_t next_plus_one : 30; // the position of the function's next samples
	uint32_t is_inlined : 1;
	uint32_t is_merged : 1;
};

/** Never moves, and lives as long as its tree. */
struct mp_context {
	uint64_t function;
	struct mp_sample_location at;   // of the call, in the parent
	struct mp_context *parent;      // NULL for the root
	struct mp_sample_node *samples; // a loose node of the tree's profile, or NULL
	union {
		struct mp_tenancy tenancy;
		uint64_t size_plus_one; // in the size tracker's tree; 0 if unknown
	};

	// Most contexts have one child at most. The table is made for the second, and then holds all of them.
	struct mp_context *only_child;
	struct mp_sample_table *children; // links, which are NULL where a child was removed
};

typedef MP_VEC(struct mp_context *) mp_contexts;

/** Set `profile`, and do not move the tree afterwards. */
struct mp_context_tree {
	struct mp_profile *profile;
	struct mp_context root;
	mp_contexts chunks;
	size_t made;
	bool has_strays; // set by whoever unlinks a context
};

/** Finds or adds a child. */
MP_MUST_USE struct mp_error *mp_context_child(struct mp_context_tree *tree, struct mp_context *parent,
											  struct mp_sample_location at, uint64_t function,
											  struct mp_context **child);
/** NULL if there is none. */
struct mp_context *mp_context_find_child(const struct mp_context *parent, struct mp_sample_location at,
										 uint64_t function);
/** Takes a context and all below it away from its parent, if any. They stay allocated, and it has no parent. */
void mp_context_unlink(struct mp_context *context);
/** The same for each child. */
void mp_context_unlink_children(struct mp_context *parent);
/** Moves a context and all below it to a place that is free. */
MP_MUST_USE struct mp_error *mp_context_relink(struct mp_context *context, struct mp_context *parent,
											   struct mp_sample_location at);
/** Gives the context a node in `samples`, if it has none. */
MP_MUST_USE struct mp_error *mp_context_give_samples(struct mp_context_tree *tree, struct mp_context *context);

/** The sum of the totals of all contexts. */
MP_MUST_USE struct mp_error *mp_context_tree_total(const struct mp_context_tree *tree, uint64_t *total);
/** How often the parent made this call. 0 unless both have samples. */
uint64_t mp_context_call_count(const struct mp_context *context);

// "Child order" is the order of llvm-profgen's tree, which decides ties in the pre-inliner.

/** The child after `previous`, or the first if that is NULL. NULL at the end. Children may be added meanwhile. */
struct mp_context *mp_context_next_child(const struct mp_context *parent, const struct mp_context *previous);
/** Lists all contexts but the root in the order that is quickest to walk. */
MP_MUST_USE struct mp_error *mp_contexts_in_any_order(const struct mp_context_tree *tree, mp_contexts *list);
/** Lists all contexts but the root, level by level. */
MP_MUST_USE struct mp_error *mp_contexts_breadth_first(const struct mp_context_tree *tree, mp_contexts *list);
/** Lists all contexts but the root, each after its children. */
MP_MUST_USE struct mp_error *mp_contexts_children_first(const struct mp_context_tree *tree, mp_contexts *list);

/** Takes the top-level nodes out of the profile and hangs them in the tree, which must be empty. */
MP_MUST_USE struct mp_error *mp_context_tree_gather(struct mp_context_tree *tree);
/** The reverse: makes every node of the tree a top-level node of the profile, and empties the tree. */
MP_MUST_USE struct mp_error *mp_context_tree_flatten(struct mp_context_tree *tree);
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
