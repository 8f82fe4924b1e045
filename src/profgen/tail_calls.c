// Counting chains could take exponential time. But any other chain lacks some edge of the first one found, so that
// one is the only one if barring each of its edges in turn leaves none.
#include "profgen/tail_calls.h"

struct mp_tail_visit {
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
	MP_TRY(MP_RESIZE(&graph->is_jumped_to, function_count));
	MP_EACH(jump, &graph->jumps)
		graph->is_jumped_to.items[jump->target] = true;
	return NULL;
}

static size_t first_edge_from(const mp_call_edges *edges, uint64_t origin)
{
	return MP_COUNT_LEADING(edge, edges, edge->origin < origin);
}

static void follow_edges(struct mp_tail_search *search, const mp_call_edges *edges, uint64_t origin, uint32_t jumps,
						 const struct mp_call_edge *barred)
{
	for (size_t i = first_edge_from(edges, origin); i < edges->count && edges->items[i].origin == origin; i++) {
		const struct mp_call_edge *edge = &edges->items[i];
		struct mp_tail_visit *visit = &search->visits[edge->target];
		if (edge == barred || visit->search == search->number)
			continue;
		*visit = (struct mp_tail_visit){search->number, jumps, edge};
		search->queue.items[search->queue.count++] = edge->target;
	}
}

// Breadth first, so the visits then lead back along a shortest chain.
static bool reaches(struct mp_tail_search *search, uint64_t call, uint32_t goal, const struct mp_call_edge *barred)
{
	search->number++;
	search->queue.count = 0;
	follow_edges(search, &search->graph->calls, call, 0, barred);
	for (size_t next = 0; next < search->queue.count && search->visits[goal].search != search->number; next++) {
		uint32_t function = search->queue.items[next];
		if (search->visits[function].jumps < search->graph->max_jumps)
			follow_edges(search, &search->graph->jumps, function, search->visits[function].jumps + 1, barred);
	}
	return search->visits[goal].search == search->number;
}

static struct mp_error *append_only_chain(struct mp_tail_search *search, uint64_t call, uint32_t goal)
{
	if (!reaches(search, call, goal, NULL) || !search->visits[goal].jumps)
		return NULL;
	search->chain.count = 0;
	const struct mp_tail_visit *visit = &search->visits[goal];
	for (; visit->jumps; visit = &search->visits[visit->edge->origin])
		MP_TRY(MP_PUSH(&search->chain, (uint32_t)(visit->edge - search->graph->jumps.items)));

	if (reaches(search, call, goal, visit->edge))
		return NULL;
	MP_EACH(jump, &search->chain)
		if (reaches(search, call, goal, &search->graph->jumps.items[*jump]))
			return NULL;
	MP_EACH(jump, &search->chain)
		MP_TRY(MP_PUSH(&search->answers, search->graph->jumps.items[*jump].address));
	return NULL;
}

struct mp_error *mp_append_missing_frames(struct mp_tail_search *search, uint64_t call, uint32_t function,
										  mp_u64_vec *addresses)
{
	if (!search->graph->is_jumped_to.items[function])
		return NULL;
	size_t edge = first_edge_from(&search->graph->calls, call);
	if (edge == search->graph->calls.count || search->graph->calls.items[edge].origin != call)
		return NULL;

	if (!search->visits) {
		MP_TRY(MP_RESERVE(&search->queue, search->graph->is_jumped_to.count));
		MP_TRY(MP_ALLOCATE(&search->visits, search->graph->is_jumped_to.count));
	}
	uint32_t id;
	MP_TRY(mp_keys_add(&search->questions, (uint64_t)edge << 32 | function, &id));
	if (id == search->answer_ends.count) {
		MP_TRY(append_only_chain(search, call, function));
		MP_TRY(MP_PUSH(&search->answer_ends, (uint32_t)search->answers.count));
	}
	for (size_t i = id ? search->answer_ends.items[id - 1] : 0; i < search->answer_ends.items[id]; i++)
		MP_TRY(MP_PUSH(addresses, search->answers.items[i]));
	return NULL;
}

void mp_tail_calls_deinit(struct mp_tail_calls *graph)
{
	MP_VEC_FREE(&graph->calls);
	MP_VEC_FREE(&graph->jumps);
	MP_VEC_FREE(&graph->is_jumped_to);
}

void mp_tail_search_deinit(struct mp_tail_search *search)
{
	free(search->visits);
	search->visits = NULL;
	MP_VEC_FREE(&search->queue);
	MP_VEC_FREE(&search->chain);
	mp_keys_deinit(&search->questions);
	MP_VEC_FREE(&search->answer_ends);
	MP_VEC_FREE(&search->answers);
}
