#include "model/sample/rewrite.h"

#include "model/limits.h"

// `frames` is filled from its end, so that each of its tails is a stack, leaf first.
struct walk {
	const struct mp_sample_rewrite *rewrite;
	bool keeps_root; // the one at hand
	MP_VEC(struct mp_frame) frames;
	struct mp_keys dropped_lines; // of the node at hand
	struct mp_keys dropped_nodes; // by address
	struct mp_keys dropped_functions;
};

static void walk_deinit(struct walk *walk)
{
	MP_VEC_FREE(&walk->frames);
	mp_keys_deinit(&walk->dropped_lines);
	mp_keys_deinit(&walk->dropped_nodes);
	mp_keys_deinit(&walk->dropped_functions);
}

static bool is_on_dropped_line(const struct mp_sample_entry *entry, const void *lines)
{
	return mp_keys_find(lines, mp_location_key(entry->at)) != MP_NO_ID;
}

static bool is_dropped_node(const struct mp_sample_node *node, const void *nodes)
{
	return mp_keys_find(nodes, (uintptr_t)node) != MP_NO_ID;
}

static bool is_dropped_inlinee(const struct mp_sample_entry *entry, const void *nodes)
{
	return is_dropped_node(entry->inlinee, nodes);
}

static bool keeps(const struct walk *walk, const struct mp_frame *leaf, size_t depth)
{
	const struct mp_sample_rewrite *rewrite = walk->rewrite;
	return walk->keeps_root && (!rewrite->keeps || rewrite->keeps(rewrite->context, leaf, depth));
}

// `*own` is the part of the total that no inlinee accounts for. It may be weighted by size, so it is scaled.
static struct mp_error *sift_records(struct walk *walk, struct mp_sample_node *node, size_t depth, uint64_t *own,
									 bool *is_kept)
{
	struct mp_frame *leaf = walk->frames.items + walk->frames.count - depth;
	uint64_t all = 0, kept = 0;
	mp_keys_clear(&walk->dropped_lines);
	*leaf = (struct mp_frame){node->function};
	*is_kept = !node->records.count && keeps(walk, leaf, depth);
	MP_EACH(record, &node->records) {
		*leaf = mp_sample_frame(node->function, record->at);
		bool keeps_record = keeps(walk, leaf, depth);
		if (!keeps_record)
			MP_TRY(mp_keys_add(&walk->dropped_lines, mp_location_key(record->at), NULL));
		all = mp_saturating_add(all, record->count);
		kept = mp_saturating_add(kept, keeps_record ? record->count : 0);
		*is_kept |= keeps_record;
	}
	mp_sample_table_remove_if(&node->records, is_on_dropped_line, &walk->dropped_lines);
	mp_sample_table_remove_if(&node->targets, is_on_dropped_line, &walk->dropped_lines);
	if (node->vtables)
		mp_sample_table_remove_if(node->vtables, is_on_dropped_line, &walk->dropped_lines);
	if (kept < all)
		*own = (uint64_t)((long double)*own * kept / all);
	if (!*is_kept)
		*own = node->head = 0;
	return NULL;
}

// `depth` counts the node's own frame, whose callers are in place.
static struct mp_error *sift_node(struct walk *walk, struct mp_sample_node *node, size_t depth)
{
	uint64_t inlined_before = 0, inlined = 0;
	MP_EACH(call, &node->inlinees) {
		walk->frames.items[walk->frames.count - depth] = mp_sample_frame(node->function, call->at);
		inlined_before = mp_saturating_add(inlined_before, call->inlinee->total);
		MP_TRY(sift_node(walk, call->inlinee, depth + 1));
		inlined = mp_saturating_add(inlined, call->inlinee->total);
	}
	mp_sample_table_remove_if(&node->inlinees, is_dropped_inlinee, &walk->dropped_nodes);
	uint64_t own = node->total - MP_MIN(node->total, inlined_before);
	bool is_kept;
	MP_TRY(sift_records(walk, node, depth, &own, &is_kept));
	node->total = MP_MIN(node->total, mp_saturating_add(own, inlined));
	if (is_kept || node->inlinees.count)
		return NULL;
	MP_TRY(mp_keys_add(&walk->dropped_functions, node->function, NULL));
	return mp_keys_add(&walk->dropped_nodes, (uintptr_t)node, NULL);
}

static struct mp_error *sift_symbols(const struct walk *walk, struct mp_samples *samples)
{
	MP_AUTO(mp_strings) symbols = {0};
	MP_EACH(symbol, &samples->symbols.list) {
		mp_string_id id;
		if (mp_keys_find(&walk->dropped_functions, mp_guid(*symbol)) == MP_NO_ID)
			MP_TRY(mp_strings_add(&symbols, *symbol, &id));
	}
	MP_SWAP(samples->symbols, symbols);
	return NULL;
}

struct mp_error *mp_rewrite_samples(struct mp_profile *profile, const struct mp_sample_rewrite *rewrite)
{
	MP_AUTO(walk) walk = {rewrite};
	MP_EACH(root, &profile->samples.roots) {
		struct mp_stack path = mp_stack_of(&profile->stacks, (*root)->context);
		MP_TRY(MP_RESIZE(&walk.frames, MP_MAX(walk.frames.count, path.depth + MP_MAX_INLINE_DEPTH + 1)));
		for (size_t level = 1; level < path.depth; level++)
			walk.frames.items[walk.frames.count - path.depth + level] =
				*mp_frame_of(&profile->stacks, path.frames[level]);
		walk.keeps_root = !rewrite->keeps_root || rewrite->keeps_root(rewrite->context, *root);
		MP_TRY(sift_node(&walk, *root, path.depth));
	}
	mp_sample_detach_if(&profile->samples, is_dropped_node, &walk.dropped_nodes);
	return sift_symbols(&walk, &profile->samples);
}
