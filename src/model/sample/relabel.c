#include "model/sample/relabel.h"

#include "model/sample/counts.h"
#include "model/sample/merge.h"

static uint64_t new_function(const struct mp_sample_labels *labels, uint64_t function)
{
	return function && labels->function ? labels->function(labels->context, function) : function;
}

static struct mp_sample_location new_location(const struct mp_sample_labels *labels, struct mp_sample_location at)
{
	return (struct mp_sample_location){at.offset, at.discriminator & ~labels->dropped_bits};
}

static struct mp_error *relabel_counts(const struct mp_sample_labels *labels, struct mp_sample_table *table)
{
	MP_AUTO(mp_sample_table) old = {0};
	MP_SWAP(old, *table);
	MP_EACH(entry, &old) {
		struct mp_sample_entry *sum;
		MP_TRY(mp_sample_touch(table, new_location(labels, entry->at), new_function(labels, entry->function), &sum));
		MP_TRY(mp_add_samples(&sum->count, entry->count));
	}
	return NULL;
}

static struct mp_error *relabel_node(const struct mp_sample_labels *labels, struct mp_sample_merger *merger,
									 struct mp_sample_node *node)
{
	node->function = new_function(labels, node->function);
	MP_TRY(relabel_counts(labels, &node->records));
	MP_TRY(relabel_counts(labels, &node->targets));
	if (node->vtables)
		MP_TRY(relabel_counts(labels, node->vtables));
	MP_AUTO(mp_sample_table) old = {0};
	MP_SWAP(old, node->inlinees);
	MP_EACH(call, &old) {
		struct mp_sample_entry *site;
		MP_TRY(relabel_node(labels, merger, call->inlinee));
		MP_TRY(mp_sample_touch(&node->inlinees, new_location(labels, call->at), call->inlinee->function, &site));
		if (site->inlinee)
			MP_TRY(mp_sample_merge(merger, site->inlinee, call->inlinee));
		else
			site->inlinee = call->inlinee;
	}
	return NULL;
}

static struct mp_error *relabel_context(const struct mp_sample_labels *labels, struct mp_stacks *stacks,
										mp_u32_vec *frames, mp_stack_id *context)
{
	struct mp_stack old = mp_stack_of(stacks, *context);
	MP_TRY(MP_RESIZE(frames, old.depth));
	for (size_t level = 0; level < old.depth; level++) {
		const struct mp_frame *was = mp_frame_of(stacks, old.frames[level]);
		struct mp_frame frame =
			mp_sample_frame(new_function(labels, was->function), new_location(labels, mp_frame_location(was)));
		MP_TRY(mp_add_frame(stacks, &frame, &frames->items[level]));
	}
	return mp_add_stack(stacks, frames->items, frames->count, context);
}

struct mp_error *mp_relabel_samples(struct mp_profile *profile, const struct mp_sample_labels *labels)
{
	struct mp_samples *samples = &profile->samples;
	struct mp_sample_merger merger = {samples, 1, &profile->names, .unites_attributes = true};
	MP_AUTO_FREE MP_VEC(struct root {
		struct mp_sample_node *node;
		mp_stack_id context;
	}) roots = {0};
	MP_AUTO_FREE mp_u32_vec frames = {0};
	MP_EACH(node, &samples->roots)
		MP_TRY(MP_PUSH(&roots, (struct root){*node, (*node)->context}));
	mp_sample_detach_if(samples, NULL, NULL);
	MP_EACH(root, &roots) {
		MP_TRY(relabel_context(labels, &profile->stacks, &frames, &root->context));
		MP_TRY(relabel_node(labels, &merger, root->node));
		struct mp_sample_node *same = mp_sample_find_context(samples, root->context);
		MP_TRY(same ? mp_sample_merge(&merger, same, root->node)
					: mp_sample_attach(samples, root->node, root->context));
	}
	return NULL;
}
