#include "model/sample/flatten.h"

#include "model/sample/counts.h"
#include "model/sample/merge.h"
#include "model/sample/order.h"

static struct mp_error *add_to_function(struct mp_profile *profile, const struct mp_sample_node *node)
{
	struct mp_sample_merger merger = {&profile->samples, 1, &profile->names, .unites_attributes = true};
	struct mp_sample_node *function;
	MP_TRY(mp_sample_function(profile, node->function, &function));
	return mp_sample_merge(&merger, function, node);
}

// `bases` are the functions that had a top-level node.
static struct mp_error *add_with_inlinees_as_calls(struct mp_profile *profile, struct mp_sample_node *node,
												   const struct mp_keys *bases)
{
	MP_AUTO_FREE mp_sample_entries calls = {0};
	// A total that is too small for its inlinees stops at 0, so their order matters.
	MP_TRY(mp_list_by_name(&profile->names, &node->inlinees, &calls));
	mp_sample_table_deinit(&node->inlinees);
	MP_EACH(call, &calls) {
		uint64_t entries = mp_sample_entry_estimate(call->inlinee);
		MP_TRY(mp_sample_add_count(&profile->samples, node, call->at, entries));
		MP_TRY(mp_sample_add_target(&profile->samples, node, call->at, call->function, entries));
		node->total -= MP_MIN(node->total, call->inlinee->total);
		MP_TRY(mp_add_samples(&node->total, entries));
		if (!(call->inlinee->attributes & MP_ALSO_IN_BASE) || mp_keys_find(bases, call->function) == MP_NO_ID)
			MP_TRY(add_with_inlinees_as_calls(profile, call->inlinee, bases));
	}
	node->attributes &= (uint16_t)~MP_ALSO_IN_BASE;
	return add_to_function(profile, node);
}

struct mp_error *mp_flatten_samples(struct mp_profile *profile)
{
	struct mp_samples *samples = &profile->samples;
	bool had_contexts = samples->has_contexts;
	MP_AUTO_FREE mp_sample_nodes old = {0};
	MP_TRY(MP_APPEND(&old, samples->roots.items, samples->roots.count));
	MP_AUTO(mp_keys) bases = {0};
	MP_EACH(node, &old)
		MP_TRY(mp_keys_add(&bases, (*node)->function, NULL));
	mp_sample_detach_if(samples, NULL, NULL);
	MP_EACH(node, &old) {
		MP_TRY(had_contexts ? add_to_function(profile, *node) : add_with_inlinees_as_calls(profile, *node, &bases));
		mp_sample_node_clear(*node);
	}
	samples->has_contexts = false;
	MP_EACH(function, &samples->roots) {
		if (had_contexts) {
			(*function)->attributes = 0; // they spoke of one context
		} else {
			// A head count leaves out the entries where the function was inlined, and its first line does not.
			(*function)->head = 0;
			(*function)->head = mp_sample_entry_estimate(*function);
		}
	}
	return NULL;
}
