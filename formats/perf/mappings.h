// What is mapped where in one process, as a tree that keeps its history: a change yields a new root and leaves the
// roots that were shared intact. So a fork copies a pointer, and threads read old states while newer ones are built.
#ifndef MP_FORMATS_PERF_MAPPINGS_H
#define MP_FORMATS_PERF_MAPPINGS_H

#include "base/index.h"

struct mp_perf_mapping {
	uint64_t start, end;
	uint64_t file_bias; // add it to an address to get the offset in the file
	uint64_t bias;      // or this, to get the binary's own address
	uint32_t file;      // among the recording's files
	uint32_t binary;    // among the wanted binaries, or MP_NO_ID
};

/** A treap ordered by address. NULL is the empty tree. */
struct mp_mapping_tree {
	struct mp_perf_mapping mapping;
	struct mp_mapping_tree *below, *above;
	uint64_t version;
};

/** Owns the nodes of any number of trees. */
struct mp_mapping_pool {
	MP_VEC(struct mp_mapping_tree *) blocks;
	size_t left_in_block;
	uint64_t version; // nodes of this version are not shared yet, and are changed in place
};

/** The mapping replaces whatever part of older ones it overlaps. */
MP_MUST_USE struct mp_error *mp_mappings_add(struct mp_mapping_pool *pool, struct mp_mapping_tree **root,
											 struct mp_perf_mapping mapping);
void mp_mapping_pool_deinit(struct mp_mapping_pool *pool);

/** From now on, the trees as they stand never change. */
static inline void mp_mappings_freeze(struct mp_mapping_pool *pool)
{
	pool->version++;
}

static inline const struct mp_perf_mapping *mp_mappings_find(const struct mp_mapping_tree *tree, uint64_t address)
{
	while (tree && (address < tree->mapping.start || address >= tree->mapping.end))
		tree = address < tree->mapping.start ? tree->below : tree->above;
	return tree ? &tree->mapping : NULL;
}

/** The same, and narrows [*start, *end) to the addresses that have this answer. */
const struct mp_perf_mapping *mp_mappings_find_extent(const struct mp_mapping_tree *tree, uint64_t address,
													  uint64_t *start, uint64_t *end);

#endif
