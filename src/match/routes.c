#include "match/routes.h"

#include "match/gaps.h"
#include "match/route_costs.h"

enum {
	// A route that ends at a function of the user's has that to show for itself. One that ends at `new` could end at
	// any, so it may have one function more or less, but not one in place of another.
	MOST_GUESSES = 7,
	MOST_GUESSES_TO_ALLOCATOR = 3,
	MOST_ADDED_LIBRARY_FRAMES = 16, // more than the deepest container of libstdc++ or libc++ has
	// These bound the work for one stretch.
	MOST_NODES = 1 << 14,
	MOST_CALLS_A_SIDE = 32, // of where the first call was expected
	MOST_CALLS_TRIED = 256, // of any other function
};

#define AT_GOAL MP_NO_ID

// The beginning of a route: it has entered a function, and has used up so many of the old frames.
struct node {
	uint32_t function, used;
	uint32_t cost, parent, state;
	struct mp_own_places places;
	struct mp_route_step step; // that led here; in no function after a frame was left out
	bool is_own_step;
};

struct mp_route_search {
	struct mp_route_costs costs;
	struct mp_stack_stretch stretch;
	uint32_t most_guesses, most_in_library;
	uint32_t cost_of_rest[MP_LONGEST_STRETCH + 1];  // of leaving out all frames but so many
	uint32_t least_of_rest[MP_LONGEST_STRETCH + 1]; // that those frames cost on any route
	MP_VEC(struct node) nodes;
	struct mp_keys states; // a function, the frames used and the own places
	mp_u32_vec cheapest;   // beside those: a node
	mp_u64_vec queue;      // a binary heap of costs and nodes
};

static mp_frame_id old_frame(const struct mp_route_search *search, size_t used)
{
	return search->stretch.frames.frames[search->stretch.frames.depth - 1 - used];
}

static struct mp_error *enqueue(mp_u64_vec *queue, uint64_t item)
{
	MP_TRY(MP_PUSH(queue, item));
	for (size_t at = queue->count - 1; at && queue->items[(at - 1) / 2] > item; at = (at - 1) / 2)
		MP_SWAP(queue->items[at], queue->items[(at - 1) / 2]);
	return NULL;
}

static uint64_t dequeue(mp_u64_vec *queue)
{
	uint64_t *items = queue->items, first = items[0];
	items[0] = items[--queue->count];
	for (size_t at = 0, child; (child = 2 * at + 1) < queue->count; at = child) {
		child += child + 1 < queue->count && items[child + 1] < items[child];
		if (items[at] <= items[child])
			break;
		MP_SWAP(items[at], items[child]);
	}
	return first;
}

static uint64_t state_of(const struct node *node)
{
	uint64_t state = (uint64_t)node->function << 32 | node->used;
	for (size_t i = 0; i < node->places.count; i++)
		state = mp_hash_pair(state, node->places.at[i]);
	return state;
}

static struct mp_error *offer(struct mp_route_search *search, struct node node)
{
	bool is_at_goal = node.function == AT_GOAL;
	uint32_t least = node.cost + (is_at_goal ? 0 : search->least_of_rest[node.used]);
	if (least / MP_COST_GUESS > search->most_guesses || least % MP_COST_GUESS > search->most_in_library ||
		(search->nodes.count >= MOST_NODES && !is_at_goal))
		return NULL;
	uint32_t number = (uint32_t)search->nodes.count;
	MP_TRY(mp_keys_add(&search->states, state_of(&node), &node.state));
	if (node.state == search->cheapest.count)
		MP_TRY(MP_PUSH(&search->cheapest, number));
	else if (search->nodes.items[search->cheapest.items[node.state]].cost <= node.cost)
		return NULL;
	search->cheapest.items[node.state] = number;
	MP_TRY(MP_PUSH(&search->nodes, node));
	return enqueue(&search->queue, (uint64_t)node.cost << 32 | number);
}

// A call that only might lead to the goal will do where it is known to stand for the frame that did.
static bool reaches_goal(const struct mp_route_search *search, const struct mp_call *call, bool stands_for_last)
{
	const struct mp_pairing *pairing = search->costs.pairing;
	uint32_t goal = search->stretch.goal;
	if (stands_for_last)
		return mp_link_of(pairing, goal, call) == MP_LINKED;
	return goal == MP_SOME_ALLOCATOR ? mp_calls_new(pairing->after, call)
									 : call->callee == pairing->partners.items[goal];
}

// `next` has its step, its cost and the frames used. `is_match` says that the call surely stands for the last of those.
static struct mp_error *follow(struct mp_route_search *search, struct node next, const struct mp_call *call,
							   bool is_match)
{
	const struct mp_pairing *pairing = search->costs.pairing;
	bool has_more = next.used < search->stretch.frames.depth;
	if (next.is_own_step)
		mp_add_own_place(&next.places, mp_position_at(next.step.line_offset, next.step.column));
	if (reaches_goal(search, call, is_match && !has_more)) {
		struct node last = next;
		last.function = AT_GOAL;
		last.cost += search->cost_of_rest[next.used];
		last.used = 0;
		MP_TRY(offer(search, last));
	}
	next.function = call->callee;
	// Only the profile knows where a call through a pointer went.
	if (call->callee == MP_INDIRECT_CALLEE && is_match && has_more)
		next.function =
			pairing->partners.items[search->costs.view->frame_functions.items[old_frame(search, next.used)]];
	return mp_is_function(next.function) && pairing->after->functions.items[next.function].calls.count
			   ? offer(search, next)
			   : NULL;
}

// Nearly any call leads to an allocator, or to a helper that many use. So one that has neither the line nor the column
// of the user's frame must show by its callee that it has taken over: that is kin to a function on the old way, or new
// to the profile.
static bool may_stand_for(const struct mp_route_search *search, size_t used, const struct mp_call *call)
{
	const struct mp_route_costs *costs = &search->costs;
	const struct mp_pairing *pairing = costs->pairing;
	const uint32_t *functions = costs->view->frame_functions.items;
	const struct mp_frame *frame = mp_frame_of(&costs->view->stacks, old_frame(search, used));
	size_t depth = search->stretch.frames.depth;
	if (call->position == MP_NO_POSITION || mp_column_of(call->position) == frame->column ||
		!mp_is_function(call->callee) || mp_frame_never_matches(costs->view, frame))
		return true;
	if (mp_is_own_function(costs, true, call->callee) && !pairing->is_taken.items[call->callee])
		return true;
	for (size_t inner = used + 1; inner < depth; inner++)
		if (mp_may_be_kin(costs, functions[old_frame(search, inner)], call->callee))
			return true;
	bool was_called_by_user = mp_is_own_function(costs, false, functions[old_frame(search, depth - 1)]);
	if (reaches_goal(search, call, false) && (search->stretch.goal != MP_SOME_ALLOCATOR || was_called_by_user))
		return true;
	uint32_t function = functions[old_frame(search, used)];
	uint32_t callee = used + 1 < depth ? functions[old_frame(search, used + 1)] : search->stretch.goal;
	mp_position was = mp_position_at(frame->line_offset, frame->column);
	return (call->position == mp_moved_to(pairing, function, was) &&
			mp_link_of(pairing, callee, call) != MP_UNLINKED) ||
		   mp_line_of(call->position) == mp_line_of(mp_gap_of(pairing, function, was).expected);
}

// The call, as the next old frame and as one more.
static struct mp_error *try_call(struct mp_route_search *search, uint32_t from, const struct mp_call *call)
{
	const struct mp_route_costs *costs = &search->costs;
	struct node next = search->nodes.items[from];
	next.parent = from;
	next.step = (struct mp_route_step){call->function, mp_line_of(call->position), mp_column_of(call->position),
									   call->is_inlined};
	next.is_own_step = mp_is_own_function(costs, true, call->function);
	uint32_t cost = next.cost, added = next.used ? mp_cost_of_putting_in(costs, call) : MP_COST_TOO_HIGH;
	if (added < MP_COST_TOO_HIGH) {
		next.cost = cost + added;
		MP_TRY(follow(search, next, call, false));
	}
	if (next.used == search->stretch.frames.depth)
		return NULL;
	mp_frame_id frame = old_frame(search, next.used++);
	if (call->position == MP_NO_POSITION) {
		next.step.line_offset = mp_frame_of(&costs->view->stacks, frame)->line_offset;
		next.step.column = mp_frame_of(&costs->view->stacks, frame)->column;
	}
	added = mp_cost_of_match(costs, frame, call);
	if (added >= MP_COST_TOO_HIGH)
		return NULL;
	if (next.is_own_step && mp_is_function(call->callee))
		MP_TRY(mp_learn_function(&search->costs, true, call->callee));
	if (next.is_own_step && !may_stand_for(search, next.used - 1, call))
		return NULL;
	next.cost = cost + added;
	bool is_known = added < MP_COST_GUESS || next.step.column == mp_frame_of(&costs->view->stacks, frame)->column;
	return follow(search, next, call, is_known);
}

static struct mp_error *expand(struct mp_route_search *search, uint32_t number)
{
	struct node node = search->nodes.items[number];
	const mp_calls *calls = &search->costs.pairing->after->functions.items[node.function].calls;
	MP_TRY(mp_learn_function(&search->costs, true, node.function));
	for (size_t i = 0; i < MP_MIN(calls->count, MOST_CALLS_TRIED); i++)
		MP_TRY(try_call(search, number, &calls->items[i]));
	if (node.used == search->stretch.frames.depth)
		return NULL;
	node.cost += mp_cost_of_leaving_out(&search->costs, old_frame(search, node.used++));
	node.parent = number;
	node.step.function = MP_NO_ID;
	return offer(search, node);
}

// A call whose place the optimiser has lost stands where its neighbours say, if they agree.
static struct mp_error *try_placeless_calls(struct mp_route_search *search,
											const struct mp_inventory_function *function, struct mp_gap gap)
{
	size_t tried = 0;
	MP_EACH_CALL_AT(call, function, MP_NO_POSITION) {
		struct mp_call placed = *call;
		placed.position =
			gap.is_certain && call->earliest_line <= mp_line_of(gap.expected) ? gap.expected : MP_NO_POSITION;
		if (tried++ < MOST_CALLS_TRIED)
			MP_TRY(try_call(search, 0, &placed));
	}
	return NULL;
}

// The first call is sought between its neighbours, the nearest first.
static struct mp_error *start(struct mp_route_search *search, mp_position *expected)
{
	const struct mp_pairing *pairing = search->costs.pairing;
	const struct mp_view *view = search->costs.view;
	const struct mp_frame *frame = mp_frame_of(&view->stacks, old_frame(search, 0));
	uint32_t function = view->frame_functions.items[old_frame(search, 0)], partner = pairing->partners.items[function];
	const struct mp_inventory_function *now = &pairing->after->functions.items[partner];
	MP_TRY(mp_learn_function(&search->costs, true, partner));
	MP_TRY(MP_PUSH(&search->nodes, (struct node){partner, .step.function = MP_NO_ID}));
	if (mp_frame_never_matches(view, frame))
		return try_placeless_calls(search, now, (struct mp_gap){0});

	mp_position was = mp_position_at(frame->line_offset, frame->column), aligned = mp_moved_to(pairing, function, was);
	struct mp_gap gap = mp_gap_of(pairing, function, was);
	*expected = aligned == MP_NO_POSITION ? gap.expected : aligned;
	// A call that has changed places with another lies outside its gap.
	gap.first = MP_MIN(gap.first, aligned);
	gap.last = aligned == MP_NO_POSITION ? gap.last : MP_MAX(gap.last, aligned);
	mp_position centre = MP_MIN(MP_MAX(*expected, gap.first), gap.last);
	size_t middle = MP_COUNT_LEADING(call, &now->calls, call->position < centre);
	for (size_t i = 0; i < 2 * (size_t)MOST_CALLS_A_SIDE; i++) {
		size_t at = i % 2 ? middle - 1 - i / 2 : middle + i / 2;
		if (at < now->calls.count && now->calls.items[at].position >= gap.first &&
			now->calls.items[at].position <= gap.last)
			MP_TRY(try_call(search, 0, &now->calls.items[at]));
	}
	return try_placeless_calls(search, now, gap);
}

static struct mp_error *keep_route(struct mp_route_finder *finder, uint32_t last, mp_position expected)
{
	const struct node *nodes = finder->search->nodes.items;
	struct mp_found_route route = {nodes[last].places, (uint32_t)finder->steps.count};
	for (uint32_t at = last; at; at = nodes[at].parent) {
		if (nodes[at].step.function == MP_NO_ID)
			continue;
		route.library_steps += !nodes[at].is_own_step && route.library_steps == route.step_count;
		route.step_count++;
		MP_TRY(MP_PUSH(&finder->steps, nodes[at].step));
	}
	uint32_t line = mp_line_of(route.places.at[0]);
	route.distance = MP_MAX(line, mp_line_of(expected)) - MP_MIN(line, mp_line_of(expected));
	return MP_PUSH(&finder->routes, route);
}

int mp_compare_own_places(const struct mp_own_places *a, const struct mp_own_places *b)
{
	for (size_t i = 0; i < MP_MIN(a->count, b->count); i++)
		if (a->at[i] != b->at[i])
			return MP_ORDER(a->at[i], b->at[i]);
	return MP_ORDER(a->count, b->count);
}

static int by_places(const void *a, const void *b)
{
	return mp_compare_own_places(&((const struct mp_found_route *)a)->places,
								 &((const struct mp_found_route *)b)->places);
}

static struct mp_error *begin_search(struct mp_route_finder *finder, struct mp_stack_stretch stretch)
{
	if (!finder->search) {
		MP_TRY(MP_ALLOCATE(&finder->search, 1));
		finder->search->costs = (struct mp_route_costs){finder->pairing, finder->view};
	}
	struct mp_route_search *search = finder->search;
	size_t depth = stretch.frames.depth;
	search->stretch = stretch;
	search->most_guesses = stretch.goal == MP_SOME_ALLOCATOR ? MOST_GUESSES_TO_ALLOCATOR : MOST_GUESSES;
	search->most_in_library = MP_COST_LIBRARY * (uint32_t)(depth + MOST_ADDED_LIBRARY_FRAMES);
	search->nodes.count = search->cheapest.count = search->queue.count = 0;
	mp_keys_clear(&search->states);
	search->cost_of_rest[depth] = search->least_of_rest[depth] = 0;
	for (size_t used = depth; used-- > 0;) {
		mp_frame_id frame = old_frame(search, used);
		MP_TRY(mp_learn_function(&search->costs, false, finder->view->frame_functions.items[frame]));
		search->cost_of_rest[used] = search->cost_of_rest[used + 1] + mp_cost_of_leaving_out(&search->costs, frame);
		search->least_of_rest[used] = search->least_of_rest[used + 1] + mp_least_cost_of(&search->costs, frame);
	}
	return NULL;
}

struct mp_error *mp_find_routes(struct mp_route_finder *finder, struct mp_stack_stretch stretch)
{
	if (stretch.frames.depth > MP_LONGEST_STRETCH)
		return NULL;
	MP_TRY(begin_search(finder, stretch));
	struct mp_route_search *search = finder->search;
	size_t first = finder->routes.count;
	uint32_t best = UINT32_MAX;
	mp_position expected = 0;
	MP_TRY(start(search, &expected));
	while (search->queue.count && finder->routes.count - first < MP_MOST_ROUTES) {
		uint32_t number = (uint32_t)dequeue(&search->queue);
		const struct node *node = &search->nodes.items[number];
		if (node->cost > best)
			break;
		if (search->cheapest.items[node->state] != number)
			continue;
		best = node->function == AT_GOAL ? node->cost : best;
		MP_TRY(node->function == AT_GOAL ? keep_route(finder, number, expected) : expand(search, number));
	}
	if (finder->routes.count > first)
		mp_sort(finder->routes.items + first, finder->routes.count - first, sizeof(*finder->routes.items), by_places);
	return NULL;
}

void mp_route_finder_deinit(struct mp_route_finder *finder)
{
	struct mp_route_search *search = finder->search;
	MP_VEC_FREE(&finder->routes);
	MP_VEC_FREE(&finder->steps);
	if (!search)
		return;
	mp_route_costs_deinit(&search->costs);
	MP_VEC_FREE(&search->nodes);
	mp_keys_deinit(&search->states);
	MP_VEC_FREE(&search->cheapest);
	MP_VEC_FREE(&search->queue);
	free(search);
}
