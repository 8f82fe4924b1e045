#include "hints/prediction.h"

#include "hints/early_inlining.h"
#include "model/view/profile_view.h"

struct predictor {
	const struct mp_profile *profile;
	const struct mp_view *view;
	const struct mp_frame_states *states;
	const struct mp_needs *needs;
	mp_u32_vec contexts;            // by the profile's stack
	bool *has_columns;              // by function
	bool *is_judged;                // by context
	bool *is_early;                 // by function: if it is inlined, that is before clang reads the profile
	struct mp_keys cold_beginnings; // the hash of each cold context's frames, as far as clang matches them
	bool lacks_code;
};

static void predictor_deinit(struct predictor *predictor)
{
	MP_VEC_FREE(&predictor->contexts);
	free(predictor->has_columns);
	free(predictor->is_judged);
	free(predictor->is_early);
	mp_keys_deinit(&predictor->cold_beginnings);
}

// What becomes of the call itself, wherever it now stands.
static enum mp_hint_cause judge_call(struct predictor *predictor, const struct mp_call *call, uint32_t callee,
									 bool is_cloned)
{
	const struct mp_pairing *pairing = &predictor->states->pairing;
	enum mp_route route = mp_route_of(pairing, callee, call);
	predictor->lacks_code |=
		call->callee == MP_UNKNOWN_CALLEE && !pairing->after->functions.items[call->function].is_readable;
	if (route <= MP_MAY_BE_RENAMED)
		return MP_LOST_CALL;
	if (callee == MP_SOME_ALLOCATOR)
		return mp_calls_new(pairing->after, call) ? MP_HINTED : MP_NOT_FROM_NEW;
	if (is_cloned && route == MP_THROUGH_VARIABLE)
		return MP_PAST_INDIRECT_CALL;
	return is_cloned && (route <= MP_THROUGH_LIBRARY || call->leaves_module) ? MP_PAST_OTHER_MODULE : MP_HINTED;
}

static enum mp_hint_cause judge_frame(struct predictor *predictor, struct mp_stack stack, size_t level, bool is_cloned)
{
	static const enum mp_hint_cause cause_of[MP_FRAME_STATE_COUNT] = {
		[MP_FRAME_NEVER_MATCHES] = MP_FROM_LINE_ZERO, [MP_FRAME_ELSEWHERE] = MP_NOT_IN_THIS_BUILD,
		[MP_FRAME_UNDESCRIBED] = MP_LACKS_DEBUG_INFO, [MP_FRAME_FUNCTION_GONE] = MP_LOST_FUNCTION,
		[MP_FRAME_LINES_MOVED] = MP_LOST_LINE,        [MP_FRAME_COLUMN_MOVED] = MP_LOST_COLUMN,
		[MP_FRAME_CALL_GONE] = MP_LOST_CALL};
	const struct mp_view *view = predictor->view;
	const struct mp_pairing *pairing = &predictor->states->pairing;
	mp_frame_id id = stack.frames[level];
	const struct mp_frame *frame = mp_frame_of(&view->stacks, id);
	enum mp_frame_state state = predictor->states->list.items[id];
	struct mp_counterpart now = mp_counterpart_of(predictor->states, view, id);
	if (now.function != MP_NO_ID && pairing->after->functions.items[now.function].description == MP_BY_OTHER_COMPILER)
		return MP_NOT_IN_THIS_BUILD;
	if (state == MP_FRAME_UNDESCRIBED && now.function != MP_NO_ID &&
		pairing->after->functions.items[now.function].twin_plus_one)
		return MP_FOLDED;
	// clang ignores columns only for a function that has none at all.
	if (!frame->column && predictor->has_columns[view->frame_functions.items[id]])
		return MP_FROM_LINE_ZERO;
	if (state != MP_FRAME_LIVE && !mp_is_stale(state))
		return cause_of[state];

	if (state == MP_FRAME_LIVE)
		now.position = mp_position_at(frame->line_offset, frame->column);
	uint32_t callee = level ? view->frame_functions.items[stack.frames[level - 1]] : MP_SOME_ALLOCATOR;
	const struct mp_call *call = now.position == MP_NO_POSITION || now.function == MP_NO_ID
									 ? NULL
									 : mp_call_to(pairing, callee, now.function, now.position);
	// A live frame with no call is a last call of its own function, which has become a loop.
	if (!call)
		return state != MP_FRAME_LIVE ? cause_of[state] : is_cloned ? MP_PAST_LOOP : MP_HINTED;
	enum mp_hint_cause own = judge_call(predictor, call, callee, is_cloned);
	// The call is the one that was made, and leads elsewhere than the stack says.
	if (state == MP_FRAME_LIVE && own == MP_LOST_CALL)
		return !level || predictor->states->list.items[stack.frames[level - 1]] == MP_FRAME_LIVE ? MP_BROKEN_STACK
																								 : MP_HINTED;
	// A guess at another function, through a call that only might be the one, is too weak to excuse a loss.
	bool is_sure = state != MP_FRAME_FUNCTION_GONE || mp_route_of(pairing, callee, call) >= MP_THROUGH_VARIABLE;
	return state == MP_FRAME_LIVE || (is_sure && own && !mp_is_lost(own)) ? own : cause_of[state];
}

// How far clang looks along a cold context.
struct reach {
	uint32_t deciding; // the first level that no context of another class shares
	uint32_t matched;  // with the frames that this is inlined into by then, which are matched as one
	uint32_t carried;  // with those that it is inlined into later, whose calls must carry the profile's marks along
};

static struct reach reach_of(const struct predictor *predictor, mp_stack_id id)
{
	const struct mp_view *view = predictor->view;
	const struct mp_stacks *stacks = &predictor->profile->stacks;
	struct mp_stack stack = mp_context_stack(view, predictor->contexts.items[id]), stored = mp_stack_of(stacks, id);
	struct reach reach = {predictor->needs->shared[id], predictor->needs->shared[id]};
	while (reach.matched + 1 < stack.depth && mp_frame_of(stacks, stored.frames[reach.matched])->is_inline &&
		   predictor->is_early[view->frame_functions.items[stack.frames[reach.matched]]])
		reach.matched++;
	// Once an allocation is inlined as far as the deciding frame, it has its hint for good.
	bool is_cloned = false;
	for (size_t level = 0; level < MP_MIN(reach.deciding, stack.depth); level++)
		is_cloned |= !mp_frame_of(stacks, stored.frames[level])->is_inline;
	reach.carried = reach.matched;
	while (is_cloned && reach.carried + 1 < stack.depth && mp_frame_of(stacks, stored.frames[reach.carried])->is_inline)
		reach.carried++;
	return reach;
}

static uint64_t hash_on(uint64_t hash, uint64_t function, mp_position position)
{
	return mp_hash_pair(mp_hash_pair(hash, function), position);
}

static struct mp_error *note_beginning(struct predictor *predictor, mp_stack_id id)
{
	struct mp_stack stack = mp_stack_of(&predictor->profile->stacks, id);
	uint32_t matched = reach_of(predictor, id).matched;
	uint64_t hash = 0;
	for (size_t level = 0; matched < stack.depth && level <= matched; level++) {
		const struct mp_frame *frame = mp_frame_of(&predictor->profile->stacks, stack.frames[level]);
		hash = hash_on(hash, frame->function, mp_position_at(frame->line_offset, frame->column));
	}
	return hash ? mp_keys_add(&predictor->cold_beginnings, hash, NULL) : NULL;
}

// clang goes by places alone, so calls that have moved into those of another cold context get its hint.
static bool has_moved_into_cold_places(const struct predictor *predictor, struct mp_stack stack)
{
	uint64_t hash = 0;
	for (size_t level = 0; level < stack.depth; level++) {
		struct mp_counterpart now = mp_counterpart_of(predictor->states, predictor->view, stack.frames[level]);
		if (now.position == MP_NO_POSITION)
			return false;
		hash = hash_on(hash, predictor->states->pairing.after->guids.list.items[now.function], now.position);
		if (mp_keys_find(&predictor->cold_beginnings, hash) != MP_NO_ID)
			return true;
	}
	return false;
}

static bool has_moved_onto_call_site(const struct predictor *predictor, mp_frame_id frame)
{
	const struct mp_frame_states *states = predictor->states;
	struct mp_counterpart now = mp_counterpart_of(states, predictor->view, frame);
	if (now.position == MP_NO_POSITION || states->list.items[frame] == MP_FRAME_FUNCTION_GONE)
		return false;
	MP_EACH_CALL_AT(call, &states->profiled.functions.items[predictor->view->frame_functions.items[frame]],
					now.position)
		if (call->callee != MP_SOME_ALLOCATOR)
			return true;
	return false;
}

static struct mp_missed_hint judge_profile(const struct predictor *predictor, mp_stack_id id, uint32_t deciding)
{
	const struct mp_holding *holding = &predictor->needs->holdings[id];
	mp_context_id context = predictor->contexts.items[id];
	if (holding->dissenter != MP_NO_ID || holding->first_without_copy != MP_NO_ID)
		return (struct mp_missed_hint){context, holding->dissenter == MP_NO_ID ? holding->first_without_copy : 0,
									   MP_LACKS_COPY};
	uint32_t level =
		mp_first_without_call_site(predictor->needs, mp_stack_of(&predictor->profile->stacks, id), deciding);
	return (struct mp_missed_hint){context, level, level ? MP_LACKS_CALL_SITE : MP_HINTED};
}

// A cause that no new profile would mend comes first, and otherwise the innermost.
static struct mp_missed_hint judge_context(struct predictor *predictor, mp_stack_id id)
{
	mp_context_id context = predictor->contexts.items[id];
	struct mp_stack stack = mp_context_stack(predictor->view, context);
	struct mp_missed_hint miss = {context};
	struct reach reach = reach_of(predictor, id);
	if (reach.deciding >= stack.depth)
		return (struct mp_missed_hint){context, 0, MP_INDISTINCT};
	for (uint32_t level = 0; level <= reach.carried; level++) {
		enum mp_hint_cause cause = judge_frame(predictor, stack, level, level <= reach.deciding);
		if (cause && !mp_is_lost(cause))
			return (struct mp_missed_hint){context, level, cause};
		if (cause && !miss.cause &&
			!(level > reach.matched && has_moved_onto_call_site(predictor, stack.frames[level])))
			miss = (struct mp_missed_hint){context, level, cause};
	}
	if (miss.cause && (miss.level > reach.matched || !has_moved_into_cold_places(predictor, stack)))
		return miss;
	return judge_profile(predictor, id, reach.deciding);
}

// A function that is gone counts as inlined early, as most are.
static struct mp_error *survey_functions(struct predictor *predictor)
{
	const struct mp_view *view = predictor->view;
	const struct mp_pairing *pairing = &predictor->states->pairing;
	MP_AUTO(mp_early_inlining) inlining = {pairing->after};
	MP_TRY(MP_ALLOCATE(&predictor->has_columns, view->functions.list.count));
	MP_TRY(MP_ALLOCATE(&predictor->is_early, view->functions.list.count));
	for (mp_frame_id id = 0; id < view->stacks.frames.count; id++)
		predictor->has_columns[view->frame_functions.items[id]] |= mp_frame_of(&view->stacks, id)->column > 0;
	for (uint32_t function = 0; function < view->functions.list.count; function++) {
		predictor->is_early[function] = true;
		if (mp_partner_of(pairing, function))
			MP_TRY(mp_is_inlined_early(&inlining, pairing->partners.items[function], &predictor->is_early[function]));
	}
	return NULL;
}

struct mp_error *mp_predict_hints(struct mp_hints *hints, const struct mp_profile *profile, struct mp_view *view,
								  const struct mp_frame_states *states, struct mp_needs *needs)
{
	MP_AUTO(predictor) predictor = {profile, view, states, needs};
	MP_TRY(mp_find_shared_frames(needs, profile));
	MP_TRY(mp_find_contexts(profile, view, &predictor.contexts));
	MP_TRY(MP_ALLOCATE(&predictor.is_judged, mp_context_count(view)));
	MP_TRY(survey_functions(&predictor));
	for (mp_stack_id id = 0; id < predictor.contexts.count; id++)
		if (mp_is_cold_stack(needs, id))
			MP_TRY(note_beginning(&predictor, id));
	for (mp_stack_id id = 0; id < predictor.contexts.count; id++) {
		mp_context_id context = predictor.contexts.items[id];
		if (context == MP_NO_ID || mp_context_heat(view, context) != MP_COLD || predictor.is_judged[context])
			continue;
		predictor.is_judged[context] = true;
		MP_TRY(mp_enter_hint(hints, view, judge_context(&predictor, id)));
	}
	if (predictor.lacks_code)
		hints->obstacle = "the binary's instructions cannot be read, so new cannot be told from malloc; give the "
						  "program itself, for x86-64 or AArch64, and not only its debug file";
	if (mp_lacks_columns(states->pairing.after, view))
		hints->obstacle = "the binary has no columns, by which clang matches calls; build with -gcolumn-info";
	return mp_rank_hints(hints, view);
}
