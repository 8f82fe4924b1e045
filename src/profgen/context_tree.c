#include "profgen/context_tree.h"

enum { CONTEXTS_PER_CHUNK = 256 };

struct mp_large_table {
	struct mp_large_table *older;
	struct mp_sample_table *table;
};

// llvm-profgen keeps children under this hash and visits them in its order, so it is the whole key here too.
static uint64_t child_key(struct mp_sample_location at, uint64_t function)
{
	return function + 33 * ((uint64_t)at.discriminator << 32 | at.offset);
}

static uint64_t key_of(const struct mp_context *context)
{
	return child_key(context->at, context->function);
}

static struct mp_sample_entry *find_link(const struct mp_context *parent, uint64_t key)
{
	return mp_sample_find(parent->children, (struct mp_sample_location){0}, key);
}

static struct mp_error *add_link(struct mp_context_pool *pool, struct mp_context *parent, struct mp_context *child)
{
	struct mp_sample_table *table = parent->children;
	if (table->is_pooled && table->count == table->capacity && 2 * table->count > MP_LARGEST_POOLED_TABLE) {
		struct mp_large_table *large;
		MP_TRY(MP_ARENA_TAKE(&pool->tables.arena, &large, 1));
		*large = (struct mp_large_table){pool->large_tables, table};
		pool->large_tables = large;
	}
	struct mp_sample_entry *entry;
	MP_TRY(mp_sample_touch_in(&pool->tables, table, (struct mp_sample_location){0}, key_of(child), &entry));
	entry->link = child;
	return NULL;
}

static struct mp_error *adopt(struct mp_context_pool *pool, struct mp_context *parent, struct mp_context *child)
{
	child->parent = parent;
	if (!parent->children && !parent->only_child) {
		parent->only_child = child;
		return NULL;
	}
	if (!parent->children) {
		MP_TRY(MP_ARENA_TAKE(&pool->tables.arena, &parent->children, 1));
		*parent->children = (struct mp_sample_table){0};
		MP_TRY(mp_sample_table_reserve(&pool->tables, parent->children, 2));
		MP_TRY(add_link(pool, parent, parent->only_child));
		parent->only_child = NULL;
	}
	return add_link(pool, parent, child);
}

struct mp_context *mp_context_find_child(const struct mp_context *parent, struct mp_sample_location at,
										 uint64_t function)
{
	uint64_t key = child_key(at, function);
	if (!parent->children)
		return parent->only_child && key_of(parent->only_child) == key ? parent->only_child : NULL;
	const struct mp_sample_entry *entry = find_link(parent, key);
	return entry ? entry->link : NULL;
}

struct mp_error *mp_context_child(struct mp_context_pool *pool, struct mp_context *parent, struct mp_sample_location at,
								  uint64_t function, struct mp_context **child)
{
	*child = mp_context_find_child(parent, at, function);
	if (*child)
		return NULL;
	struct mp_context_chunk *chunk = pool->chunks;
	if (!chunk || chunk->count == CONTEXTS_PER_CHUNK) {
		MP_TRY(MP_ARENA_TAKE(&pool->tables.arena, &chunk, 1));
		*chunk = (struct mp_context_chunk){pool->chunks};
		MP_TRY(MP_ARENA_TAKE(&pool->tables.arena, &chunk->items, CONTEXTS_PER_CHUNK));
		pool->chunks = chunk;
	}
	pool->made++;
	*child = &chunk->items[chunk->count++];
	**child = (struct mp_context){function, at, .size_plus_one = 0};
	return adopt(pool, parent, *child);
}

void mp_context_pool_adopt(struct mp_context_pool *pool, struct mp_context_pool *other)
{
	struct mp_context_chunk **chunks_end = &pool->chunks;
	while (*chunks_end)
		chunks_end = &(*chunks_end)->older;
	*chunks_end = other->chunks;
	struct mp_large_table **tables_end = &pool->large_tables;
	while (*tables_end)
		tables_end = &(*tables_end)->older;
	*tables_end = other->large_tables;
	mp_arena_adopt(&pool->tables.arena, &other->tables.arena);
	pool->made += other->made;
	*other = (struct mp_context_pool){0};
}

void mp_context_unlink(struct mp_context *context)
{
	if (!context->parent)
		return;
	if (context->parent->children)
		find_link(context->parent, key_of(context))->link = NULL;
	context->parent->only_child = NULL;
	context->parent = NULL;
}

void mp_context_unlink_children(struct mp_context *parent)
{
	MP_EACH_CHILD(child, parent)
		child->parent = NULL;
	parent->children = NULL;
	parent->only_child = NULL;
}

struct mp_error *mp_context_relink(struct mp_context_pool *pool, struct mp_context *context, struct mp_context *parent,
								   struct mp_sample_location at)
{
	mp_context_unlink(context);
	context->at = at;
	return adopt(pool, parent, context);
}

struct mp_error *mp_context_give_samples(struct mp_samples *samples, struct mp_context *context)
{
	return context->samples ? NULL : mp_sample_loose_node(samples, context->function, &context->samples);
}

struct mp_context *mp_context_next_child(const struct mp_context *parent, const struct mp_context *previous)
{
	struct mp_sample_table *children = parent->children;
	if (!children)
		return previous ? NULL : parent->only_child;
	mp_sample_table_sort(children);
	size_t next = previous ? (size_t)(find_link(parent, key_of(previous)) - children->items) + 1 : 0;
	while (next < children->count && !children->items[next].link)
		next++;
	return next < children->count ? children->items[next].link : NULL;
}

uint64_t mp_context_call_count(const struct mp_context *context)
{
	const struct mp_sample_node *caller = context->parent->samples;
	if (!caller || !context->samples)
		return 0;
	const struct mp_sample_entry *target = mp_sample_find(&caller->targets, context->at, context->function);
	uint64_t entries = mp_sample_entry_estimate(context->samples);
	return target ? MP_MAX(target->count, entries) : entries;
}

void mp_context_tree_deinit(struct mp_context_tree *tree)
{
	for (struct mp_large_table *large = tree->pool.large_tables; large; large = large->older)
		mp_sample_table_deinit(large->table);
	mp_arena_deinit(&tree->pool.tables.arena);
	*tree = (struct mp_context_tree){.profile = tree->profile};
}
