// Counting chains could take exponential time. But any other chain lacks some edge of the first one found, so that
// one is the only one if barring each of its edges in turn leaves none.
#include "profgen/tail_calls.h"

struct mp_tail_visit {
	bool is_jumped_to;
	uint32_t search; // the last one that reached the function
	uint32_t jumps;  // that it took
	const struct mp_call_edge *edge;
};

static int compare_edges(const void *a, const void *b)
{
	const struct mp_call_edge *first = a, *second = b;
	if (first->origin != second->origin)
		return MP_ORDER(first->origin, second->origin);
	if (first->address != second->address)
		return MP_ORDER(first->address, second->address);
	return MP_ORDER(first->target, second->target);
}

static void sort_without_repeats(mp_call_edges *edges)
{
	MP_SORT(edges, compare_edges);
	size_t kept = 0;
	MP_EACH(edge, edges)
		if (!kept || compare_edges(edge, &edges->items[kept - 1]) != 0)
			edges->items[kept++] = *edge;
	edges->count = kept;
}

struct mp_error *mp_tail_calls_prepare(struct mp_tail_calls *graph, size_t function_count, uint64_t max_jumps)
{
	sort_without_repeats(&graph->calls);
	sort_without_repeats(&graph->jumps);
	graph->max_jumps = max_jumps;
	MP_TRY(MP_ALLOCATE(&graph->visits, function_count));
	MP_EACH(jump, &graph->jumps)
		graph->visits[jump->target].is_jumped_to = true;
	return MP_RESERVE(&graph->queue, function_count);
}

static size_t first_edge_from(const mp_call_edges *edges, uint64_t origin)
{
	return MP_COUNT_LEADING(edge, edges, edge->origin < origin);
}

static void follow_edges(struct mp_tail_calls *graph, const mp_call_edges *edges, uint64_t origin, uint32_t jumps,
						 const struct mp_call_edge *barred)
{
	for (size_t i = first_edge_from(edges, origin); i < edges->count && edges->items[i].origin == origin; i++) {
		const struct mp_call_edge *edge = &edges->items[i];
		struct mp_tail_visit *visit = &graph->visits[edge->target];
		if (edge == barred || visit->search == graph->search)
			continue;
		*visit = (struct mp_tail_visit){visit->is_jumped_to, graph->search, jumps, edge};
		graph->queue.items[graph->queue.count++] = edge->target;
	}
}

// Breadth first, so the visits then lead back along a shortest chain.
static bool reaches(struct mp_tail_calls *graph, uint64_t call, uint32_t goal, const struct mp_call_edge *barred)
{
	graph->search++;
	graph->queue.count = 0;
	follow_edges(graph, &graph->calls, call, 0, barred);
	for (size_t next = 0; next < graph->queue.count && graph->visits[goal].search != graph->search; next++) {
		uint32_t function = graph->queue.items[next];
		if (graph->visits[function].jumps < graph->max_jumps)
			follow_edges(graph, &graph->jumps, function, graph->visits[function].jumps + 1, barred);
	}
	return graph->visits[goal].search == graph->search;
}

static struct mp_error *append_only_chain(struct mp_tail_calls *graph, uint64_t call, uint32_t goal)
{
	if (!reaches(graph, call, goal, NULL) || !graph->visits[goal].jumps)
		return NULL;
	graph->chain.count = 0;
	const struct mp_tail_visit *visit = &graph->visits[goal];
	for (; visit->jumps; visit = &graph->visits[visit->edge->origin])
		MP_TRY(MP_PUSH(&graph->chain, (uint32_t)(visit->edge - graph->jumps.items)));

	if (reaches(graph, call, goal, visit->edge))
		return NULL;
	MP_EACH(jump, &graph->chain)
		if (reaches(graph, call, goal, &graph->jumps.items[*jump]))
			return NULL;
	MP_EACH(jump, &graph->chain)
		MP_TRY(MP_PUSH(&graph->answers, graph->jumps.items[*jump].address));
	return NULL;
}

struct mp_error *mp_append_missing_frames(struct mp_tail_calls *graph, uint64_t call, uint32_t function,
										  mp_u64_vec *addresses)
{
	if (!graph->visits[function].is_jumped_to)
		return NULL;
	size_t edge = first_edge_from(&graph->calls, call);
	if (edge == graph->calls.count || graph->calls.items[edge].origin != call)
		return NULL;

	uint32_t id;
	MP_TRY(mp_keys_add(&graph->questions, (uint64_t)edge << 32 | function, &id));
	if (id == graph->answer_ends.count) {
		MP_TRY(append_only_chain(graph, call, function));
		MP_TRY(MP_PUSH(&graph->answer_ends, (uint32_t)graph->answers.count));
	}
	for (size_t i = id ? graph->answer_ends.items[id - 1] : 0; i < graph->answer_ends.items[id]; i++)
		MP_TRY(MP_PUSH(addresses, graph->answers.items[i]));
	return NULL;
}

void mp_tail_calls_deinit(struct mp_tail_calls *graph)
{
	MP_VEC_FREE(&graph->calls);
	MP_VEC_FREE(&graph->jumps);
	free(graph->visits);
	graph->visits = NULL;
	MP_VEC_FREE(&graph->queue);
	MP_VEC_FREE(&graph->chain);
	mp_keys_deinit(&graph->questions);
	MP_VEC_FREE(&graph->answer_ends);
	MP_VEC_FREE(&graph->answers);
}
