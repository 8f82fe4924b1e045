#include "formats/perf/mappings.h"

enum { BLOCK_NODES = 256 };

static struct mp_error *new_node(struct mp_mapping_pool *pool, struct mp_mapping_tree contents,
								 struct mp_mapping_tree **node)
{
	if (!pool->left_in_block) {
		MP_TRY(MP_RESERVE(&pool->blocks, pool->blocks.count + 1));
		MP_TRY(MP_ALLOCATE(&pool->blocks.items[pool->blocks.count], BLOCK_NODES));
		pool->blocks.count++;
		pool->left_in_block = BLOCK_NODES;
	}
	*node = &pool->blocks.items[pool->blocks.count - 1][--pool->left_in_block];
	**node = contents;
	(*node)->version = pool->version;
	return NULL;
}

static struct mp_error *make_writable(struct mp_mapping_pool *pool, struct mp_mapping_tree **node)
{
	return (*node)->version == pool->version ? NULL : new_node(pool, **node, node);
}

// Parts the mappings that start below `address` from the others.
static struct mp_error *split(struct mp_mapping_pool *pool, struct mp_mapping_tree *tree, uint64_t address,
							  struct mp_mapping_tree **below, struct mp_mapping_tree **above)
{
	while (tree) {
		MP_TRY(make_writable(pool, &tree));
		if (tree->mapping.start < address) {
			*below = tree;
			below = &tree->above;
			tree = tree->above;
		} else {
			*above = tree;
			above = &tree->below;
			tree = tree->below;
		}
	}
	*below = *above = NULL;
	return NULL;
}

// Everything in `above` must lie above everything in `*root`.
static struct mp_error *join(struct mp_mapping_pool *pool, struct mp_mapping_tree **root, struct mp_mapping_tree *above)
{
	struct mp_mapping_tree *below = *root;
	while (below && above) {
		if (mp_hash_u64(below->mapping.start) > mp_hash_u64(above->mapping.start)) {
			MP_TRY(make_writable(pool, &below));
			*root = below;
			root = &below->above;
			below = below->above;
		} else {
			MP_TRY(make_writable(pool, &above));
			*root = above;
			root = &above->below;
			above = above->below;
		}
	}
	*root = below ? below : above;
	return NULL;
}

static struct mp_error *append(struct mp_mapping_pool *pool, struct mp_mapping_tree **root,
							   struct mp_perf_mapping mapping)
{
	if (mapping.start >= mapping.end)
		return NULL;
	struct mp_mapping_tree *node;
	MP_TRY(new_node(pool, (struct mp_mapping_tree){.mapping = mapping}, &node));
	return join(pool, root, node);
}

struct mp_error *mp_mappings_add(struct mp_mapping_pool *pool, struct mp_mapping_tree **root,
								 struct mp_perf_mapping mapping)
{
	if (mapping.start >= mapping.end)
		return NULL;
	// What is left of the older mappings that stick out at either end.
	const struct mp_perf_mapping *first = mp_mappings_find(*root, mapping.start);
	const struct mp_perf_mapping *last = mp_mappings_find(*root, mapping.end - 1);
	struct mp_perf_mapping head = first ? *first : mapping, tail = last ? *last : mapping;
	head.end = mapping.start;
	tail.start = mapping.end;

	struct mp_mapping_tree *rest, *replaced, *above;
	MP_TRY(split(pool, *root, head.start, root, &rest));
	MP_TRY(split(pool, rest, mapping.end, &replaced, &above));
	MP_TRY(append(pool, root, head));
	MP_TRY(append(pool, root, mapping));
	MP_TRY(append(pool, root, tail));
	return join(pool, root, above);
}

const struct mp_perf_mapping *mp_mappings_find_extent(const struct mp_mapping_tree *tree, uint64_t address,
													  uint64_t *start, uint64_t *end)
{
	while (tree) {
		const struct mp_perf_mapping *mapping = &tree->mapping;
		if (address < mapping->start) {
			*end = MP_MIN(*end, mapping->start);
			tree = tree->below;
		} else if (address >= mapping->end) {
			*start = MP_MAX(*start, mapping->end);
			tree = tree->above;
		} else {
			*start = MP_MAX(*start, mapping->start);
			*end = MP_MIN(*end, mapping->end);
			return mapping;
		}
	}
	return NULL;
}

void mp_mapping_pool_deinit(struct mp_mapping_pool *pool)
{
	MP_EACH(block, &pool->blocks)
		free(*block);
	MP_VEC_FREE(&pool->blocks);
}
