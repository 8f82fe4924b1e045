#include "profgen/call_order.h"

#include "model/sample/order.h"

struct call {
	uint32_t caller, callee;
	uint64_t count;
	bool is_in_spanning_tree;
};

struct vertex {
	uint32_t first_call, end_call;

	// Tarjan's algorithm.
	uint32_t next_call;
	uint32_t visit, lowest_reached; // from 1
	uint32_t component;             // from 1; 0 until it is complete

	// The spanning tree of its component.
	uint32_t group; // a vertex that it is connected to, or itself
	uint32_t unplaced_callers;
	bool is_placed;
};

struct graph {
	struct mp_keys functions;       // in order of name
	MP_VEC(struct vertex) vertices; // beside `functions.list`
	MP_VEC(struct call) calls;      // by caller and callee
	mp_u32_vec path, unfinished;
	mp_u32_vec members; // component by component, as they are completed: callees first
	uint32_t visits, components;
};

static void graph_deinit(struct graph *graph)
{
	mp_keys_deinit(&graph->functions);
	MP_VEC_FREE(&graph->vertices);
	MP_VEC_FREE(&graph->calls);
	MP_VEC_FREE(&graph->path);
	MP_VEC_FREE(&graph->unfinished);
	MP_VEC_FREE(&graph->members);
}

static int compare_names(const void *a, const void *b, void *names)
{
	return mp_compare_sample_names(names, *(const uint64_t *)a, *(const uint64_t *)b);
}

static struct mp_error *add_vertices(struct graph *graph, const mp_contexts *contexts, const struct mp_names *names)
{
	MP_AUTO(mp_keys) seen = {0};
	MP_EACH(context, contexts)
		MP_TRY(mp_keys_add(&seen, (*context)->function, NULL));
	MP_SORT_WITH(&seen.list, compare_names, names);
	MP_EACH(function, &seen.list) {
		MP_TRY(mp_keys_add(&graph->functions, *function, NULL));
		MP_TRY(MP_PUSH(&graph->vertices, (struct vertex){.group = (uint32_t)graph->vertices.count}));
	}
	return NULL;
}

static int compare_calls(const void *left, const void *right)
{
	const struct call *a = left, *b = right;
	return a->caller != b->caller ? MP_ORDER(a->caller, b->caller) : MP_ORDER(a->callee, b->callee);
}

static struct mp_error *add_calls(struct graph *graph, const mp_contexts *contexts, uint64_t cold_count)
{
	MP_AUTO(mp_keys) pairs = {0};
	MP_AUTO_FREE MP_VEC(struct call) calls = {0};
	MP_EACH(context, contexts) {
		if (mp_context_is_base(*context))
			continue;
		struct call call = {mp_keys_find(&graph->functions, (*context)->parent->function),
							mp_keys_find(&graph->functions, (*context)->function)};
		uint32_t id;
		MP_TRY(mp_keys_add(&pairs, (uint64_t)call.caller << 32 | call.callee, &id));
		if (id == calls.count)
			MP_TRY(MP_PUSH(&calls, call));
		calls.items[id].count = mp_saturating_add(calls.items[id].count, mp_context_call_count(*context));
	}
	MP_SORT(&calls, compare_calls);
	MP_EACH(call, &calls) {
		if (cold_count && call->count <= cold_count)
			continue;
		struct vertex *caller = &graph->vertices.items[call->caller];
		if (!caller->end_call)
			caller->first_call = caller->next_call = (uint32_t)graph->calls.count;
		MP_TRY(MP_PUSH(&graph->calls, *call));
		caller->end_call = (uint32_t)graph->calls.count;
	}
	return NULL;
}

static struct mp_error *enter(struct graph *graph, uint32_t id)
{
	struct vertex *vertex = &graph->vertices.items[id];
	vertex->visit = vertex->lowest_reached = ++graph->visits;
	MP_TRY(MP_PUSH(&graph->path, id));
	return MP_PUSH(&graph->unfinished, id);
}

static struct mp_error *complete_component(struct graph *graph, const struct vertex *first)
{
	graph->components++;
	while (!first->component) {
		uint32_t member = graph->unfinished.items[--graph->unfinished.count];
		graph->vertices.items[member].component = graph->components;
		MP_TRY(MP_PUSH(&graph->members, member));
	}
	return NULL;
}

static struct mp_error *find_components_from(struct graph *graph, uint32_t start)
{
	MP_TRY(enter(graph, start));
	while (graph->path.count) {
		struct vertex *vertex = &graph->vertices.items[graph->path.items[graph->path.count - 1]];
		if (vertex->next_call == vertex->end_call) {
			graph->path.count--;
			if (vertex->lowest_reached == vertex->visit)
				MP_TRY(complete_component(graph, vertex));
			continue;
		}
		// A call that leads somewhere new is looked at again on the way back.
		uint32_t id = graph->calls.items[vertex->next_call].callee;
		const struct vertex *callee = &graph->vertices.items[id];
		if (!callee->visit) {
			MP_TRY(enter(graph, id));
			continue;
		}
		if (!callee->component)
			vertex->lowest_reached = MP_MIN(vertex->lowest_reached, callee->lowest_reached);
		vertex->next_call++;
	}
	return NULL;
}

static uint32_t group_of(struct vertex *vertices, uint32_t id)
{
	while (vertices[id].group != id) {
		vertices[id].group = vertices[vertices[id].group].group;
		id = vertices[id].group;
	}
	return id;
}

struct inner_call {
	struct call *call;
	size_t position;
};

typedef MP_VEC(struct inner_call) inner_calls;

static int compare_frequent_first(const void *left, const void *right)
{
	const struct inner_call *a = left, *b = right;
	int order = MP_ORDER(b->call->count, a->call->count);
	return order ? order : MP_ORDER(a->position, b->position);
}

// Lists the calls within a component, the most frequent first, and marks a maximum spanning tree among them.
static struct mp_error *span_cycle(struct graph *graph, const uint32_t *members, size_t count, inner_calls *calls)
{
	struct vertex *vertices = graph->vertices.items;
	for (size_t i = 0; i < count; i++) {
		const struct vertex *member = &vertices[members[i]];
		for (uint32_t id = member->first_call; id < member->end_call; id++)
			if (vertices[graph->calls.items[id].callee].component == member->component)
				MP_TRY(MP_PUSH(calls, (struct inner_call){&graph->calls.items[id], calls->count}));
	}
	MP_SORT(calls, compare_frequent_first);
	MP_EACH(inner, calls) {
		uint32_t from = group_of(vertices, inner->call->caller), to = group_of(vertices, inner->call->callee);
		if (from != to) {
			vertices[from].group = to;
			vertices[inner->call->callee].unplaced_callers++;
			inner->call->is_in_spanning_tree = true;
		}
	}
	return NULL;
}

static struct mp_error *place_cycle(struct graph *graph, const uint32_t *members, size_t count, mp_u32_vec *placed)
{
	MP_AUTO_FREE inner_calls calls = {0};
	MP_TRY(span_cycle(graph, members, count, &calls));
	size_t next = placed->count;
	MP_EACH(inner, &calls) {
		struct vertex *caller = &graph->vertices.items[inner->call->caller];
		if (!caller->is_placed && !caller->unplaced_callers) {
			caller->is_placed = true;
			MP_TRY(MP_PUSH(placed, inner->call->caller));
		}
	}
	for (; next < placed->count; next++) {
		const struct vertex *caller = &graph->vertices.items[placed->items[next]];
		for (uint32_t id = caller->first_call; id < caller->end_call; id++) {
			const struct call *call = &graph->calls.items[id];
			if (call->is_in_spanning_tree && !--graph->vertices.items[call->callee].unplaced_callers)
				MP_TRY(MP_PUSH(placed, call->callee));
		}
	}
	return NULL;
}

static struct mp_error *place_components(struct graph *graph, bool sorts_cycles, mp_u32_vec *placed)
{
	const uint32_t *members = graph->members.items;
	const struct vertex *vertices = graph->vertices.items;
	for (size_t end = graph->members.count, start; end; end = start) {
		start = end - 1;
		while (sorts_cycles && start && vertices[members[start - 1]].component == vertices[members[start]].component)
			start--;
		MP_TRY(end - start > 1 ? place_cycle(graph, members + start, end - start, placed)
							   : MP_PUSH(placed, members[start]));
	}
	return NULL;
}

struct mp_error *mp_order_callers_first(const mp_contexts *contexts, const struct mp_names *names,
										struct mp_call_order_options options, mp_u64_vec *order)
{
	MP_AUTO(graph) graph = {0};
	MP_TRY(add_vertices(&graph, contexts, names));
	MP_TRY(add_calls(&graph, contexts, options.cold_count));
	for (uint32_t id = 0; id < graph.vertices.count; id++)
		if (!graph.vertices.items[id].visit)
			MP_TRY(find_components_from(&graph, id));

	MP_AUTO_FREE mp_u32_vec placed = {0};
	MP_TRY(place_components(&graph, options.sorts_cycles, &placed));
	MP_EACH(id, &placed)
		MP_TRY(MP_PUSH(order, graph.functions.list.items[*id]));
	return NULL;
}
