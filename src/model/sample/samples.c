#include "model/sample/samples.h"

#include "model/limits.h"
#include "model/profile.h"
#include "model/sample/counts.h"

enum { NODES_PER_CHUNK = 256 };

struct mp_node_chunk {
	struct mp_node_chunk *older;
	size_t count;
	struct mp_sample_node items[NODES_PER_CHUNK];
};

struct mp_error *mp_sample_loose_node(struct mp_samples *samples, uint64_t function, struct mp_sample_node **node)
{
	struct mp_node_chunk *chunk = samples->chunks;
	if (!chunk || chunk->count == NODES_PER_CHUNK) {
		MP_TRY(MP_ARENA_TAKE(&samples->pool.arena, &chunk, 1));
		chunk->older = samples->chunks;
		chunk->count = 0;
		samples->chunks = chunk;
	}
	*node = &chunk->items[chunk->count++];
	**node = (struct mp_sample_node){function, .context = MP_NO_ID};
	return NULL;
}

void mp_samples_adopt(struct mp_samples *samples, struct mp_samples *other)
{
	struct mp_node_chunk **end = &other->chunks;
	while (*end)
		end = &(*end)->older;
	*end = samples->chunks;
	samples->chunks = other->chunks;
	mp_arena_adopt(&samples->pool.arena, &other->pool.arena);
	other->chunks = NULL;
	other->pool = (struct mp_table_pool){0};
}

struct mp_error *mp_sample_attach(struct mp_samples *samples, struct mp_sample_node *node, mp_stack_id context)
{
	if (context >= samples->root_of_stack.count)
		MP_TRY(MP_RESIZE(&samples->root_of_stack, (size_t)context + 1));
	MP_TRY(MP_PUSH(&samples->roots, node));
	samples->root_of_stack.items[context] = node;
	node->context = context;
	return NULL;
}

void mp_sample_detach_if(struct mp_samples *samples,
						 bool (*is_unwanted)(const struct mp_sample_node *node, const void *context),
						 const void *context)
{
	size_t kept = 0;
	MP_EACH(root, &samples->roots) {
		if (!is_unwanted || is_unwanted(*root, context)) {
			samples->root_of_stack.items[(*root)->context] = NULL;
			(*root)->context = MP_NO_ID;
		} else {
			samples->roots.items[kept++] = *root;
		}
	}
	samples->roots.count = kept;
}

struct mp_sample_node *mp_sample_find_context(const struct mp_samples *samples, mp_stack_id context)
{
	return context < samples->root_of_stack.count ? samples->root_of_stack.items[context] : NULL;
}

struct mp_error *mp_sample_context(struct mp_profile *profile, mp_stack_id context, struct mp_sample_node **node)
{
	*node = mp_sample_find_context(&profile->samples, context);
	if (*node)
		return NULL;
	mp_frame_id leaf = mp_stack_of(&profile->stacks, context).frames[0];
	MP_TRY(mp_sample_loose_node(&profile->samples, mp_frame_of(&profile->stacks, leaf)->function, node));
	return mp_sample_attach(&profile->samples, *node, context);
}

struct mp_error *mp_sample_base_context(struct mp_stacks *stacks, uint64_t function, mp_stack_id *context)
{
	mp_frame_id frame;
	MP_TRY(mp_add_frame(stacks, &(struct mp_frame){.function = function}, &frame));
	return mp_add_stack(stacks, &frame, 1, context);
}

struct mp_error *mp_sample_function(struct mp_profile *profile, uint64_t function, struct mp_sample_node **node)
{
	mp_stack_id context;
	MP_TRY(mp_sample_base_context(&profile->stacks, function, &context));
	return mp_sample_context(profile, context, node);
}

struct mp_error *mp_sample_inlinee(struct mp_samples *samples, struct mp_sample_node *caller,
								   struct mp_sample_location at, uint64_t function, struct mp_sample_node **inlinee)
{
	struct mp_sample_entry *entry = mp_sample_find(&caller->inlinees, at, function);
	if (entry) {
		*inlinee = entry->inlinee;
		return NULL;
	}
	if (caller->depth >= MP_MAX_INLINE_DEPTH)
		return mp_fail_as(MP_OVER_LIMIT, MP_NOWHERE, "functions are inlined more than %d deep, which is past the limit",
						  MP_MAX_INLINE_DEPTH);
	MP_TRY(mp_sample_loose_node(samples, function, inlinee));
	MP_TRY(mp_sample_touch_in(&samples->pool, &caller->inlinees, at, function, &entry));
	(*inlinee)->depth = caller->depth + 1;
	entry->inlinee = *inlinee;
	return NULL;
}

struct mp_error *mp_sample_add_count(struct mp_samples *samples, struct mp_sample_node *node,
									 struct mp_sample_location at, uint64_t count)
{
	struct mp_sample_entry *record;
	MP_TRY(mp_sample_touch_in(&samples->pool, &node->records, at, 0, &record));
	return mp_add_samples(&record->count, count);
}

struct mp_error *mp_sample_raise_count(struct mp_samples *samples, struct mp_sample_node *node,
									   struct mp_sample_location at, uint64_t count)
{
	struct mp_sample_entry *record;
	MP_TRY(mp_sample_touch_in(&samples->pool, &node->records, at, 0, &record));
	record->count = MP_MAX(record->count, count);
	return NULL;
}

struct mp_error *mp_sample_add_target(struct mp_samples *samples, struct mp_sample_node *node,
									  struct mp_sample_location at, uint64_t callee, uint64_t count)
{
	struct mp_sample_entry *target;
	MP_TRY(mp_sample_add_count(samples, node, at, 0));
	MP_TRY(mp_sample_touch_in(&samples->pool, &node->targets, at, callee, &target));
	return mp_add_samples(&target->count, count);
}

struct mp_error *mp_sample_give_vtables(struct mp_sample_node *node)
{
	return node->vtables ? NULL : MP_ALLOCATE(&node->vtables, 1);
}

void mp_sample_raise_to_targets(struct mp_sample_node *node)
{
	uint64_t sum = 0;
	mp_sample_table_sort(&node->targets);
	MP_EACH(target, &node->targets) {
		if (target > node->targets.items && !mp_same_location(target[-1].at, target->at))
			sum = 0;
		sum = mp_saturating_add(sum, target->count);
		struct mp_sample_entry *record = mp_sample_find(&node->records, target->at, 0);
		record->count = MP_MAX(record->count, sum);
	}
}

void mp_sample_recompute_total(struct mp_sample_node *node)
{
	node->total = 0;
	MP_EACH(record, &node->records)
		node->total = mp_saturating_add(node->total, record->count);
	MP_EACH(site, &node->inlinees) {
		mp_sample_recompute_total(site->inlinee);
		node->total = mp_saturating_add(node->total, site->inlinee->total);
	}
}

static const struct mp_sample_entry *first_entry(const struct mp_sample_table *table)
{
	const struct mp_sample_entry *first = table->count ? table->items : NULL;
	if (table->has_tail)
		MP_EACH(entry, table)
			if (mp_location_key(entry->at) < mp_location_key(first->at))
				first = entry;
	return first;
}

uint64_t mp_sample_entry_estimate(const struct mp_sample_node *node)
{
	if (node->head)
		return node->head;
	const struct mp_sample_entry *record = first_entry(&node->records), *first_site = first_entry(&node->inlinees);
	uint64_t count = 0;
	if (record && (!first_site || mp_location_key(record->at) < mp_location_key(first_site->at))) {
		count = record->count;
	} else {
		MP_EACH(site, &node->inlinees)
			if (mp_same_location(site->at, first_site->at))
				count = mp_saturating_add(count, mp_sample_entry_estimate(site->inlinee));
	}
	return count ? count : node->total > 0;
}

// Such a section cannot be copied as it is, since it may refer to the table of names, which is written anew.
struct mp_error *mp_check_samples_are_whole(const struct mp_profile *profile)
{
	if (!profile->samples.has_unknown_section)
		return NULL;
	return mp_fail_as(MP_UNSUPPORTED, MP_FILE(profile->origin.path),
					  "an input has a section of an unknown type, which the output would lack; upgrade mpconv, or use "
					  "the llvm-profdata of the release that wrote it");
}

void mp_sample_node_clear(struct mp_sample_node *node)
{
	mp_sample_table_deinit(&node->records);
	mp_sample_table_deinit(&node->targets);
	mp_sample_table_deinit(&node->inlinees);
	if (node->vtables)
		mp_sample_table_deinit(node->vtables);
	free(node->vtables);
	node->vtables = NULL;
}

void mp_samples_deinit(struct mp_samples *samples)
{
	for (struct mp_node_chunk *chunk = samples->chunks; chunk; chunk = chunk->older)
		MP_EACH(node, chunk)
			mp_sample_node_clear(node);
	mp_arena_deinit(&samples->pool.arena);
	MP_VEC_FREE(&samples->roots);
	MP_VEC_FREE(&samples->root_of_stack);
	mp_strings_deinit(&samples->symbols);
	mp_checksums_deinit(&samples->checksums);
	*samples = (struct mp_samples){0};
}
