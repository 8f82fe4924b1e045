#include "rebase/legs.h"

#include "match/alignment.h"

static struct mp_error *intern_tail(struct mp_legs *legs, struct mp_stack stack, size_t *length, mp_stack_id *tail)
{
	for (*length = 0; *length < stack.depth && !legs->frames->list.items[stack.frames[*length]].is_own;)
		++*length;
	MP_TRY(mp_add_stack(&legs->tails, stack.frames, *length, tail));
	return *tail == legs->leg_of_tail.count ? MP_PUSH(&legs->leg_of_tail, MP_NO_ID) : NULL;
}

struct mp_error *mp_find_tail(struct mp_legs *legs, struct mp_stack stack, size_t *length, uint32_t *leg)
{
	mp_stack_id tail;
	MP_TRY(intern_tail(legs, stack, length, &tail));
	*leg = *length ? legs->leg_of_tail.items[tail] : MP_NO_ID;
	return NULL;
}

static struct mp_error *add_leg(struct mp_legs *legs, struct mp_stack_stretch stretch)
{
	const struct mp_view *view = legs->frames->view;
	struct mp_leg leg = {.first_route = (uint32_t)legs->finder.routes.count};
	MP_TRY(mp_find_routes(&legs->finder, stretch));
	leg.route_count = (uint32_t)legs->finder.routes.count - leg.first_route;
	leg.chosen = leg.first_route;
	for (size_t level = stretch.frames.depth; level-- > 0;) {
		const struct mp_frame *frame = mp_frame_of(&view->stacks, stretch.frames.frames[level]);
		if (legs->frames->list.items[stretch.frames.frames[level]].is_own)
			mp_add_own_place(&leg.places, mp_position_at(frame->line_offset, frame->column));
	}
	leg.rivalry = view->frame_functions.items[stretch.frames.frames[stretch.frames.depth - 1]];
	for (uint32_t i = 0; i < leg.route_count; i++) {
		const struct mp_own_places *places = &legs->finder.routes.items[leg.first_route + i].places;
		for (size_t level = 0; level < places->count; level++)
			leg.rivalry = mp_hash_pair(leg.rivalry, places->at[level]);
	}
	MP_TRY(MP_PUSH(&legs->list, leg));
	if (!leg.route_count || stretch.goal != MP_SOME_ALLOCATOR)
		return NULL;
	size_t length;
	mp_stack_id tail;
	MP_TRY(intern_tail(legs, stretch.frames, &length, &tail));
	legs->leg_of_tail.items[tail] = MP_MIN(legs->leg_of_tail.items[tail], (uint32_t)legs->list.count - 1);
	return NULL;
}

struct mp_error *mp_seek_leg(struct mp_legs *legs, struct mp_stack_stretch stretch, uint32_t *leg)
{
	legs->scratch.count = 0;
	MP_TRY(MP_APPEND(&legs->scratch, stretch.frames.frames, stretch.frames.depth));
	MP_TRY(MP_PUSH(&legs->scratch, stretch.goal));
	MP_TRY(mp_add_stack(&legs->stretches, legs->scratch.items, legs->scratch.count, leg));
	if (*leg == legs->list.count)
		MP_TRY(add_leg(legs, stretch));
	*leg = legs->list.items[*leg].route_count ? *leg : MP_NO_ID;
	return NULL;
}

// Rivals, one for each of their distinct places.
struct contest {
	const struct mp_legs *legs;
	struct mp_keys settled; // the calls on which a leg has stayed, with no other route as good
	mp_u32_vec rivals;
	mp_u32_vec routes; // beside those
};

static void contest_deinit(struct contest *contest)
{
	mp_keys_deinit(&contest->settled);
	MP_VEC_FREE(&contest->rivals);
	MP_VEC_FREE(&contest->routes);
}

static uint64_t first_call_of(const struct mp_legs *legs, const struct mp_found_route *route)
{
	return (uint64_t)legs->finder.steps.items[route->first_step + route->step_count - 1].function << 32 |
		   route->places.at[0];
}

// Any route is better than none, and one that no other call has settled on is better still. Code that was moved into or
// out of a helper mostly keeps its column.
static uint32_t likeness(const void *context, size_t rival, size_t number)
{
	enum { FARTHEST = 1 << 16, SAME_COLUMN = 2 * FARTHEST, VACANT = 2 * SAME_COLUMN, ANY = 64 * VACANT };
	const struct contest *contest = context;
	const struct mp_leg *leg = &contest->legs->list.items[contest->rivals.items[rival]];
	const struct mp_found_route *route = &contest->legs->finder.routes.items[leg->first_route + number];
	bool has_same_column =
		mp_column_of(leg->places.at[leg->places.count - 1]) == mp_column_of(route->places.at[route->places.count - 1]);
	bool is_vacant = route->places.at[0] == leg->places.at[0] ||
					 mp_keys_find(&contest->settled, first_call_of(contest->legs, route)) == MP_NO_ID;
	return ANY + (is_vacant ? VACANT : 0) + (has_same_column ? SAME_COLUMN : 0) + FARTHEST - route->distance;
}

// Where the rivals outnumber the routes, as after two calls became one, those left over take the likeliest.
static struct mp_error *hold_contest(struct contest *contest, size_t route_count)
{
	MP_TRY(MP_RESIZE(&contest->routes, contest->rivals.count));
	MP_TRY(
		mp_align(&(struct mp_alignment){contest->rivals.count, route_count, likeness, contest}, contest->routes.items));
	for (size_t rival = 0; rival < contest->rivals.count; rival++) {
		uint32_t *route = &contest->routes.items[rival];
		for (uint32_t other = 0, is_left_over = *route == MP_NO_ID; is_left_over && other < route_count; other++)
			if (!other || likeness(contest, rival, other) > likeness(contest, rival, *route))
				*route = other;
	}
	return NULL;
}

static int by_rivalry(const void *first, const void *second, void *untyped)
{
	const struct mp_leg *legs = untyped, *a = &legs[*(const uint32_t *)first], *b = &legs[*(const uint32_t *)second];
	int order = a->rivalry != b->rivalry ? MP_ORDER(a->rivalry, b->rivalry) : MP_ORDER(a->route_count, b->route_count);
	order = order ? order : mp_compare_own_places(&a->places, &b->places);
	return order ? order : MP_ORDER(a, b);
}

static struct mp_error *choose_for_rivals(struct mp_legs *legs, struct contest *contest, const uint32_t *order,
										  size_t count)
{
	struct mp_leg *all = legs->list.items;
	contest->rivals.count = 0;
	for (size_t i = 0; i < count; i++)
		if (!i || mp_compare_own_places(&all[order[i - 1]].places, &all[order[i]].places))
			MP_TRY(MP_PUSH(&contest->rivals, order[i]));
	MP_TRY(hold_contest(contest, all[order[0]].route_count));
	for (size_t i = 0, rival = 0; i < count; i++) {
		rival += rival + 1 < contest->rivals.count && contest->rivals.items[rival + 1] == order[i];
		all[order[i]].chosen = all[order[i]].first_route + contest->routes.items[rival];
	}
	return NULL;
}

struct mp_error *mp_choose_routes(struct mp_legs *legs)
{
	const struct mp_leg *all = legs->list.items;
	MP_AUTO(contest) contest = {legs};
	MP_AUTO_FREE mp_u32_vec order = {0};
	for (uint32_t leg = 0; leg < legs->list.count; leg++) {
		if (all[leg].route_count > 1)
			MP_TRY(MP_PUSH(&order, leg));
		else if (all[leg].route_count && mp_route_of_leg(legs, leg)->places.at[0] == all[leg].places.at[0])
			MP_TRY(mp_keys_add(&contest.settled, first_call_of(legs, mp_route_of_leg(legs, leg)), NULL));
	}
	MP_SORT_WITH(&order, by_rivalry, all);
	for (size_t first = 0, end = 0; first < order.count; first = end) {
		const struct mp_leg *leg = &all[order.items[first]];
		while (end < order.count && all[order.items[end]].rivalry == leg->rivalry &&
			   all[order.items[end]].route_count == leg->route_count)
			end++;
		MP_TRY(choose_for_rivals(legs, &contest, order.items + first, end - first));
	}
	return NULL;
}

void mp_legs_deinit(struct mp_legs *legs)
{
	mp_route_finder_deinit(&legs->finder);
	MP_VEC_FREE(&legs->list);
	mp_stacks_deinit(&legs->stretches);
	mp_stacks_deinit(&legs->tails);
	MP_VEC_FREE(&legs->leg_of_tail);
	MP_VEC_FREE(&legs->scratch);
}
