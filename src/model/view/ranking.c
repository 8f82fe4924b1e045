#include "model/view/ranking.h"

#include "model/heap/ids.h"
#include "model/view/live.h"

#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

static bool has_marked_function(const struct mp_view *view, mp_context_id context, const bool *is_marked)
{
	struct mp_stack stack = mp_context_stack(view, context);
	for (size_t level = 0; level < stack.depth; level++)
		if (is_marked[view->frame_functions.items[stack.frames[level]]])
			return true;
	return false;
}

static bool is_id(const char *typed, uint64_t id)
{
	char text[sizeof("0x") + 16];
	uint64_t decimal;
	if (mp_parse_u64(mp_str(typed), 10, &decimal) == MP_NUMBER_OK)
		return decimal == id;
	snprintf(text, sizeof(text), "0x%" PRIx64, id);
	return strncasecmp(text, typed, strlen(typed)) == 0;
}

struct mp_error *mp_select_contexts(const struct mp_view *view, const struct mp_context_filter *filter,
									mp_u32_vec *contexts)
{
	MP_AUTO_FREE bool *is_wanted = NULL;
	MP_TRY(MP_ALLOCATE(&is_wanted, view->functions.list.count));
	for (size_t i = 0; filter->function && i < view->functions.list.count; i++)
		is_wanted[i] = mp_label_has(&view->functions.list.items[i], filter->function);
	for (mp_context_id context = 0; context < mp_context_count(view); context++) {
		if (filter->heat_plus_one && (int)mp_context_heat(view, context) != filter->heat_plus_one - 1)
			continue;
		if (filter->function && !has_marked_function(view, context, is_wanted))
			continue;
		uint64_t id = 0;
		if (filter->id)
			MP_TRY(mp_llvm_context_id(&view->stacks, context, &id));
		if (!filter->id || is_id(filter->id, id))
			MP_TRY(MP_PUSH(contexts, context));
	}
	return NULL;
}

// Compares the frames of two contexts from the given levels outwards.
static int compare_outwards(const struct mp_view *view, mp_context_id first, size_t first_level, mp_context_id second,
							size_t second_level)
{
	struct mp_stack a = mp_context_stack(view, first), b = mp_context_stack(view, second);
	a = (struct mp_stack){a.frames + first_level, a.depth - first_level};
	b = (struct mp_stack){b.frames + second_level, b.depth - second_level};
	return mp_compare_stacks(&view->stacks, a, &view->stacks, b);
}

struct context_order {
	const struct mp_view *view;
	size_t value;
};

static double mean_of(const struct context_order *order, mp_context_id context)
{
	if (order->value == MP_BY_LIVE_BYTES)
		return mp_live_bytes(order->view, context);
	uint64_t allocations = mp_context_value(order->view, context, MP_VALUE_ALLOCATIONS);
	return allocations ? (double)mp_context_value(order->view, context, order->value) / (double)allocations : 0;
}

static int compare_contexts(const void *first, const void *second, void *untyped)
{
	const struct context_order *order = untyped;
	const struct mp_view *view = order->view;
	mp_context_id a = *(const mp_context_id *)first, b = *(const mp_context_id *)second;
	int by_value = order->value < view->kind->amount_count
					   ? MP_ORDER(mp_context_value(view, b, order->value), mp_context_value(view, a, order->value))
					   : MP_ORDER(mean_of(order, b), mean_of(order, a));
	if (by_value)
		return by_value;
	int by_weight = MP_ORDER(mp_context_value(view, b, MP_WEIGHT), mp_context_value(view, a, MP_WEIGHT));
	return by_weight ? by_weight : compare_outwards(view, a, 0, b, 0);
}

bool mp_outranks(const struct mp_view *view, mp_context_id first, mp_context_id second)
{
	return compare_contexts(&first, &second, &(struct context_order){view, MP_WEIGHT}) < 0;
}

void mp_rank_contexts(const struct mp_view *view, size_t value, size_t top, mp_u32_vec *contexts)
{
	enum { SHORT_LIST = 32 };
	struct context_order order = {view, value};
	if (top > SHORT_LIST) {
		MP_SORT_WITH(contexts, compare_contexts, &order);
		return;
	}
	// An insertion sort of the head alone, which turns most contexts away with one comparison.
	mp_context_id *items = contexts->items;
	for (size_t next = 1; next < contexts->count; next++) {
		mp_context_id context = items[next];
		size_t at = MP_MIN(next, top);
		items[next] = items[at];
		for (; at && compare_contexts(&context, &items[at - 1], &order) < 0; at--)
			items[at] = items[at - 1];
		items[at] = context;
	}
}

struct grouper {
	const struct mp_view *view;
	enum mp_grouping grouping;
	bool ranks_inclusive;
	struct mp_keys keys;      // beside the groups: a call and a function
	struct mp_keys calls;     // a calling group and the frame from which it calls
	mp_u32_vec last_contexts; // beside the groups, so that recursion counts once
};

static void grouper_deinit(struct grouper *grouper)
{
	mp_keys_deinit(&grouper->keys);
	mp_keys_deinit(&grouper->calls);
	MP_VEC_FREE(&grouper->last_contexts);
}

static struct mp_error *add_to_groups(struct grouper *grouper, mp_context_id context, mp_groups *groups)
{
	const struct mp_view *view = grouper->view;
	struct mp_stack stack = mp_context_stack(view, context);
	uint64_t weight = mp_context_value(view, context, MP_WEIGHT);
	uint32_t call = MP_NO_ID;
	for (size_t level = stack.depth; level-- > 0;) {
		mp_frame_id frame = stack.frames[level];
		uint32_t number;
		MP_TRY(mp_keys_add(&grouper->keys, (uint64_t)call << 32 | view->frame_functions.items[frame], &number));
		if (number == groups->count) {
			MP_TRY(MP_PUSH(groups, (struct mp_group){context, (uint32_t)level}));
			MP_TRY(MP_PUSH(&grouper->last_contexts, MP_NO_ID));
		}
		struct mp_group *group = &groups->items[number];
		if (grouper->last_contexts.items[number] != context)
			group->inclusive = mp_saturating_add(group->inclusive, weight);
		grouper->last_contexts.items[number] = context;
		if (!level)
			group->own = mp_saturating_add(group->own, weight);
		else if (grouper->grouping == MP_BY_CALL_PATH)
			MP_TRY(mp_keys_add(&grouper->calls, (uint64_t)number << 32 | frame, &call));
	}
	return NULL;
}

static uint64_t function_of(const struct mp_view *view, const struct mp_group *group)
{
	return mp_frame_of(&view->stacks, mp_context_stack(view, group->context).frames[group->level])->function;
}

static int compare_groups(const void *first, const void *second, void *untyped)
{
	const struct grouper *grouper = untyped;
	const struct mp_group *a = first, *b = second;
	int by_own = MP_ORDER(b->own, a->own), by_inclusive = MP_ORDER(b->inclusive, a->inclusive);
	if (by_inclusive && (grouper->ranks_inclusive || !by_own))
		return by_inclusive;
	if (by_own)
		return by_own;
	// The callers in one deep stack all tie; its depth parts them without a walk.
	size_t a_depth = mp_context_stack(grouper->view, a->context).depth - a->level;
	size_t b_depth = mp_context_stack(grouper->view, b->context).depth - b->level;
	if (grouper->grouping == MP_BY_CALL_PATH && a_depth != b_depth)
		return MP_ORDER(a_depth, b_depth);
	int by_function = MP_ORDER(function_of(grouper->view, a), function_of(grouper->view, b));
	return by_function ? by_function
					   : compare_outwards(grouper->view, a->context, a->level + 1, b->context, b->level + 1);
}

struct mp_error *mp_group_contexts(const struct mp_view *view, const mp_u32_vec *contexts, enum mp_grouping grouping,
								   bool ranks_inclusive, mp_groups *groups)
{
	MP_AUTO(grouper) grouper = {view, grouping, ranks_inclusive};
	MP_EACH(context, contexts)
		MP_TRY(add_to_groups(&grouper, *context, groups));
	MP_SORT_WITH(groups, compare_groups, &grouper);
	return NULL;
}
