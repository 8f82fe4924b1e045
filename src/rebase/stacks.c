#include "rebase/stacks.h"

// A helper that was inlined by hand may still be there for its other callers, so a route may pass over so many anchors.
enum { MOST_ANCHORS_PASSED = 2 };

struct planner {
	struct mp_stack_carrier *carrier;
	struct mp_stack stack;
	size_t first_detour;
};

static const struct mp_carried_frame *frame_at(const struct planner *planner, size_t level)
{
	return &planner->carrier->frames.list.items[planner->stack.frames[level]];
}

// The innermost level of the stretch that starts at `outer`, and that ends above an anchor or at the leaf.
static size_t end_of_stretch(const struct planner *planner, size_t outer)
{
	size_t inner = outer;
	while (inner && !frame_at(planner, inner - 1)->is_anchor && !frame_at(planner, inner - 1)->is_unjudged)
		inner--;
	return inner;
}

// The innermost level whose link is weaker than `least`, or SIZE_MAX.
static size_t find_break(const struct planner *planner, size_t inner, size_t outer, enum mp_link least)
{
	for (size_t level = inner; level <= outer; level++)
		if (planner->carrier->links.items[level] < least)
			return level;
	return SIZE_MAX;
}

static struct mp_error *seek(const struct planner *planner, struct mp_detour *detour)
{
	const mp_frame_id *frames = planner->stack.frames;
	uint32_t goal = detour->inner ? planner->carrier->frames.view->frame_functions.items[frames[detour->inner - 1]]
								  : MP_SOME_ALLOCATOR;
	struct mp_stack_stretch stretch = {{frames + detour->inner, detour->outer - detour->inner + 1}, goal};
	return mp_seek_leg(&planner->carrier->legs, stretch, &detour->leg);
}

// First to the next anchor, then past it, and last from the anchor before: the call may have moved up into that.
static struct mp_error *find_detour(const struct planner *planner, size_t inner, size_t outer, size_t anchor_before,
									struct mp_detour *detour)
{
	*detour = (struct mp_detour){(uint32_t)inner, (uint32_t)outer, MP_NO_ID};
	if (!frame_at(planner, outer)->is_anchor)
		return NULL;
	MP_TRY(seek(planner, detour));
	for (size_t passed = 0; passed < MOST_ANCHORS_PASSED && detour->leg == MP_NO_ID && detour->inner &&
							frame_at(planner, detour->inner - 1)->is_anchor;
		 passed++) {
		detour->inner = (uint32_t)end_of_stretch(planner, detour->inner - 1);
		MP_TRY(seek(planner, detour));
	}
	if (detour->leg != MP_NO_ID || anchor_before == SIZE_MAX)
		return NULL;
	*detour = (struct mp_detour){(uint32_t)inner, (uint32_t)anchor_before};
	return seek(planner, detour);
}

static struct mp_error *take_detour(const struct planner *planner, struct mp_detour detour)
{
	struct mp_stack_carrier *carrier = planner->carrier;
	bool has_one = carrier->detours.count > planner->first_detour;
	carrier->detours.count -= has_one && carrier->detours.items[carrier->detours.count - 1].outer == detour.outer;
	return MP_PUSH(&carrier->detours, detour);
}

static struct mp_error *plan_stack(struct mp_stack_carrier *carrier, mp_context_id context)
{
	struct planner planner = {carrier, mp_context_stack(carrier->frames.view, context), carrier->detours.count};
	struct mp_stack_plan plan = {0};
	for (size_t level = 0; level < planner.stack.depth; level++) {
		plan.fate = MP_MAX(plan.fate, MP_MIN(frame_at(&planner, level)->fate, MP_FATE_REROUTED));
		plan.is_unjudged |= frame_at(&planner, level)->is_unjudged;
	}
	bool has_changed = plan.fate != MP_FATE_UNCHANGED;
	MP_TRY(MP_RESIZE(&carrier->links, planner.stack.depth));
	for (size_t level = 0; has_changed && level < planner.stack.depth; level++)
		MP_TRY(mp_link_at(&carrier->frames, planner.stack, level, &carrier->links.items[level]));
	for (size_t end = planner.stack.depth, anchor_before = SIZE_MAX; has_changed && end;) {
		size_t outer = end - 1, inner = end_of_stretch(&planner, outer);
		size_t broken = find_break(&planner, inner, outer, MP_HARDLY_LINKED);
		struct mp_detour detour = {.leg = MP_NO_ID};
		if (find_break(&planner, inner, outer, MP_LINKED) != SIZE_MAX)
			MP_TRY(find_detour(&planner, inner, outer, anchor_before, &detour));
		if (detour.leg != MP_NO_ID) {
			MP_TRY(take_detour(&planner, detour));
			plan.fate = MP_MAX(plan.fate, MP_FATE_REROUTED);
			inner = detour.inner;
			outer = detour.outer;
		} else if (broken != SIZE_MAX) {
			plan.fate = MP_FATE_LOST;
			plan.lost_level = (uint32_t)broken;
		}
		bool is_carried = detour.leg != MP_NO_ID || broken == SIZE_MAX;
		anchor_before = is_carried && frame_at(&planner, outer)->is_anchor ? outer : SIZE_MAX;
		end = inner;
	}
	plan.end_of_detours = (uint32_t)carrier->detours.count;
	return MP_PUSH(&carrier->plans, plan);
}

static size_t first_detour_of(const struct mp_stack_carrier *carrier, mp_context_id context)
{
	return context ? carrier->plans.items[context - 1].end_of_detours : 0;
}

// Whether the context is lost, and no route leads to its allocation.
static bool is_stranded(const struct mp_stack_carrier *carrier, mp_context_id context)
{
	const struct mp_stack_plan *plan = &carrier->plans.items[context];
	return plan->fate == MP_FATE_LOST && (plan->end_of_detours == first_detour_of(carrier, context) ||
										  carrier->detours.items[plan->end_of_detours - 1].inner);
}

// A context that is lost still shows that its allocation in the library is not always cold. So it follows those that
// have found the new one, or clang would give their hint to every caller. A cold one that has lost the call into the
// library stays behind, or clang would give its hint to whichever instance was taken for the heir of its own.
static struct mp_error *find_tails(struct mp_stack_carrier *carrier)
{
	const struct mp_view *view = carrier->frames.view;
	for (mp_context_id context = 0; context < carrier->plans.count; context++) {
		struct mp_stack_plan *plan = &carrier->plans.items[context];
		size_t length = 0;
		plan->tail_leg = MP_NO_ID;
		if (is_stranded(carrier, context))
			MP_TRY(mp_find_tail(&carrier->legs, mp_context_stack(view, context), &length, &plan->tail_leg));
		bool stays = plan->lost_level <= length && mp_context_heat(view, context) == MP_COLD;
		plan->tail_leg = stays ? MP_NO_ID : plan->tail_leg;
		plan->tail_length = stays || plan->tail_leg != MP_NO_ID ? (uint32_t)length : 0;
	}
	return NULL;
}

struct mp_error *mp_plan_stacks(struct mp_stack_carrier *carrier)
{
	struct mp_carried_frames *frames = &carrier->frames;
	carrier->legs = (struct mp_legs){frames, {&frames->states->pairing, frames->view}};
	MP_TRY(mp_carry_frames(frames));
	for (mp_context_id context = 0; context < mp_context_count(frames->view); context++)
		MP_TRY(plan_stack(carrier, context));
	MP_TRY(mp_choose_routes(&carrier->legs));
	return find_tails(carrier);
}

// A frame's inline flag is a fact about its caller's call, so each step sets that of the frame before it.
static struct mp_error *add_steps(const struct mp_stack_carrier *carrier, const struct mp_found_route *route,
								  size_t count, mp_frame_list *now)
{
	const struct mp_route_finder *finder = &carrier->legs.finder;
	for (size_t i = 0; i < count; i++) {
		const struct mp_route_step *step = &finder->steps.items[route->first_step + i];
		if (now->count)
			now->items[now->count - 1].is_inline = step->inlines_callee;
		MP_TRY(MP_PUSH(now, (struct mp_frame){finder->pairing->after->guids.list.items[step->function],
											  step->line_offset, step->column}));
	}
	return NULL;
}

struct mp_error *mp_carry_stack(const struct mp_stack_carrier *carrier, mp_context_id context,
								const struct mp_frame *was, mp_frame_list *now)
{
	const struct mp_stack_plan *plan = &carrier->plans.items[context];
	struct mp_stack stack = mp_context_stack(carrier->frames.view, context);
	size_t first = first_detour_of(carrier, context), left = plan->end_of_detours;
	now->count = 0;
	for (size_t level = 0; level < stack.depth; level++) {
		const struct mp_detour *detour = left > first ? &carrier->detours.items[left - 1] : NULL;
		if (level < plan->tail_length && plan->tail_leg != MP_NO_ID) {
			const struct mp_found_route *route = mp_route_of_leg(&carrier->legs, plan->tail_leg);
			MP_TRY(add_steps(carrier, route, route->library_steps, now));
			level = plan->tail_length - 1;
		} else if (detour && detour->inner == level) {
			const struct mp_found_route *route = mp_route_of_leg(&carrier->legs, detour->leg);
			MP_TRY(add_steps(carrier, route, route->step_count, now));
			level = detour->outer;
			left--;
		} else if (level < plan->tail_length) {
			MP_TRY(MP_PUSH(now, *mp_frame_of(&carrier->frames.view->stacks, stack.frames[level])));
		} else {
			MP_TRY(MP_PUSH(now, carrier->frames.list.items[stack.frames[level]].now));
		}
		if (now->count)
			now->items[now->count - 1].is_inline = was && was[level].is_inline;
	}
	return NULL;
}

void mp_stack_carrier_deinit(struct mp_stack_carrier *carrier)
{
	mp_legs_deinit(&carrier->legs);
	mp_carried_frames_deinit(&carrier->frames);
	MP_VEC_FREE(&carrier->plans);
	MP_VEC_FREE(&carrier->detours);
	MP_VEC_FREE(&carrier->links);
}
