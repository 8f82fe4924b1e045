// Takes an inventory from a profile: the calls that lie on its stacks, and the lines that it has counts for.
#include "match/inventory.h"
#include "model/sample/nodes.h"

static struct mp_error *take_stacks(struct mp_inventory *inventory, const struct mp_view *view)
{
	// Most frames always have one callee, which saves nearly every search.
	MP_AUTO_FREE uint32_t *last_callees_plus_one = NULL;
	MP_TRY(MP_ALLOCATE(&last_callees_plus_one, view->stacks.frames.count));
	for (mp_context_id context = 0; context < mp_context_count(view); context++) {
		struct mp_stack stack = mp_context_stack(view, context);
		uint32_t callee = MP_SOME_ALLOCATOR;
		for (size_t level = 0; level < stack.depth; level++) {
			mp_frame_id id = stack.frames[level];
			const struct mp_frame *frame = mp_frame_of(&view->stacks, id);
			struct mp_call call = {view->frame_functions.items[id], mp_position_at(frame->line_offset, frame->column),
								   callee};
			if (last_callees_plus_one[id] != callee + 1 && !mp_frame_never_matches(view, frame))
				MP_TRY(mp_inventory_add_call(inventory, call));
			last_callees_plus_one[id] = callee + 1;
			callee = call.function;
		}
	}
	return NULL;
}

static struct mp_error *take_line(struct mp_inventory *inventory, uint64_t guid, const struct mp_sample_entry *entry)
{
	struct mp_call call = {.position = mp_position_at(entry->at.offset, 0)};
	if (entry->at.offset > MP_LAST_SAMPLED_LINE)
		return NULL;
	MP_TRY(mp_inventory_add_function(inventory, guid, &call.function));
	MP_TRY(mp_inventory_add_place(inventory, (struct mp_code_place){call.function, call.position}));
	if (!entry->function)
		return NULL;
	MP_TRY(mp_inventory_add_function(inventory, entry->function, &call.callee));
	return mp_inventory_add_call(inventory, call);
}

static struct mp_error *take_node(struct mp_inventory *inventory, const struct mp_profile *profile,
								  const struct mp_sample_node *node)
{
	const struct mp_sample_table *tables[] = {&node->records, &node->targets, &node->inlinees};
	uint32_t number;
	MP_TRY(mp_inventory_add_function(inventory, node->function, &number));
	if (node->checksum)
		inventory->functions.items[number].checksum = node->checksum;
	if (profile->samples.has_probes)
		return NULL;
	for (size_t i = 0; i < MP_COUNT(tables); i++)
		MP_EACH(entry, tables[i])
			MP_TRY(take_line(inventory, node->function, entry));
	struct mp_stack path = node->depth ? (struct mp_stack){0} : mp_stack_of(&profile->stacks, node->context);
	for (size_t level = 1; level < path.depth; level++) {
		const struct mp_frame *caller = mp_frame_of(&profile->stacks, path.frames[level]);
		struct mp_sample_entry call = {mp_frame_location(caller),
									   mp_frame_of(&profile->stacks, path.frames[level - 1])->function};
		MP_TRY(take_line(inventory, caller->function, &call));
	}
	return NULL;
}

struct mp_error *mp_inventory_of_profile(struct mp_inventory *inventory, const struct mp_profile *profile,
										 const struct mp_view *view)
{
	MP_AUTO_FREE mp_sample_nodes nodes = {0};
	uint32_t number;
	MP_EACH(label, &view->functions.list)
		MP_TRY(mp_inventory_add_function(inventory, label->guid, &number));
	MP_TRY(mp_names_add_all(&inventory->names, &view->names));
	if (profile->kind == MP_HEAP_PROFILE)
		MP_TRY(take_stacks(inventory, view));
	MP_TRY(mp_list_sample_nodes(&profile->samples, &nodes));
	MP_EACH(node, &nodes)
		MP_TRY(take_node(inventory, profile, *node));
	return mp_inventory_finish(inventory);
}
