// Takes an inventory from a profile: the calls that lie on its stacks, and the lines that it has counts for.
#include "match/inventory.h"
#include "model/sample/nodes.h"

// The call of a frame, as it was last seen. Most frames always have one callee, which saves nearly every search.
struct frame_call {
	struct mp_call call;
	bool is_seen;
	struct mp_traffic traffic; // that is yet to be booked
};

typedef struct mp_error *call_visitor(struct mp_inventory *inventory, const struct frame_call *seen);

static struct mp_error *add_call(struct mp_inventory *inventory, const struct frame_call *seen)
{
	return mp_inventory_add_call(inventory, seen->call);
}

static struct mp_error *book_traffic(struct mp_inventory *inventory, const struct frame_call *seen)
{
	const struct mp_call *wanted = &seen->call;
	const mp_calls *calls = &inventory->functions.items[wanted->function].calls;
	size_t at = MP_COUNT_LEADING(call, calls,
								 call->position < wanted->position ||
									 (call->position == wanted->position && call->callee < wanted->callee));
	struct mp_traffic *sum = &inventory->traffic.items[calls->items + at - inventory->calls.items];
	sum->weight += seen->traffic.weight;
	sum->events += seen->traffic.events;
	return NULL;
}

static struct mp_error *leave_call(struct mp_inventory *inventory, const struct mp_view *view, mp_frame_id frame,
								   const struct frame_call *last, call_visitor *visit)
{
	return last->is_seen && !mp_frame_never_matches(view, mp_frame_of(&view->stacks, frame)) ? visit(inventory, last)
																							 : NULL;
}

// `numbers` is beside the view's labels.
static struct mp_error *visit_calls(struct mp_inventory *inventory, const struct mp_view *view,
									const mp_u32_vec *numbers, call_visitor *visit)
{
	MP_AUTO_FREE struct frame_call *lasts = NULL;
	MP_TRY(MP_ALLOCATE(&lasts, view->stacks.frames.count));
	for (mp_frame_id id = 0; id < view->stacks.frames.count; id++) {
		const struct mp_frame *frame = mp_frame_of(&view->stacks, id);
		lasts[id].call = (struct mp_call){numbers->items[view->frame_functions.items[id]],
										  mp_position_at(frame->line_offset, frame->column), MP_NO_ID};
	}
	for (mp_context_id context = 0; context < mp_context_count(view); context++) {
		struct mp_stack stack = mp_context_stack(view, context);
		double weight = (double)mp_context_value(view, context, MP_WEIGHT);
		double events = (double)mp_context_events(view, context);
		uint32_t callee = MP_SOME_ALLOCATOR;
		for (size_t level = 0; level < stack.depth; level++) {
			struct frame_call *last = &lasts[stack.frames[level]];
			if (last->call.callee != callee) {
				MP_TRY(leave_call(inventory, view, stack.frames[level], last, visit));
				*last = (struct frame_call){{last->call.function, last->call.position, callee}, true};
			}
			last->traffic.weight += weight;
			last->traffic.events += events;
			callee = last->call.function;
		}
	}
	for (mp_frame_id id = 0; id < view->stacks.frames.count; id++)
		MP_TRY(leave_call(inventory, view, id, &lasts[id], visit));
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
	MP_AUTO_FREE mp_u32_vec numbers = {0};
	MP_TRY(MP_RESIZE(&numbers, view->functions.list.count));
	for (size_t i = 0; i < numbers.count; i++)
		MP_TRY(mp_inventory_add_function(inventory, view->functions.list.items[i].guid, &numbers.items[i]));
	MP_TRY(mp_names_add_all(&inventory->names, &view->names));
	if (profile->kind == MP_HEAP_PROFILE)
		MP_TRY(visit_calls(inventory, view, &numbers, add_call));
	MP_TRY(mp_list_sample_nodes(&profile->samples, &nodes));
	MP_EACH(node, &nodes)
		MP_TRY(take_node(inventory, profile, *node));
	return mp_inventory_finish(inventory);
}

struct mp_error *mp_inventory_of_view(struct mp_inventory *inventory, const struct mp_view *view, const uint64_t *guids,
									  mp_u32_vec *numbers)
{
	inventory->is_sampled = view->kind->is_sampled;
	MP_TRY(MP_RESIZE(numbers, view->functions.list.count));
	for (size_t i = 0; i < numbers->count; i++) {
		struct mp_str symbol = view->functions.list.items[i].symbol;
		MP_TRY(mp_inventory_add_function(inventory, guids[i], &numbers->items[i]));
		inventory->functions.items[numbers->items[i]].description = MP_BY_CLANG;
		if (symbol.size)
			MP_TRY(mp_names_add(&inventory->names, guids[i], &(struct mp_function){symbol}));
	}
	MP_TRY(visit_calls(inventory, view, numbers, add_call));
	MP_TRY(mp_inventory_finish(inventory));
	MP_TRY(MP_RESIZE(&inventory->traffic, inventory->calls.count));
	return visit_calls(inventory, view, numbers, book_traffic);
}
