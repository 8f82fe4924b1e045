#include "verify/freshness.h"

struct function_loss {
	struct mp_share lost;
	enum mp_frame_state cause;
	struct mp_stale_context heaviest;
	uint64_t weight_by_cause[MP_FRAME_STATE_COUNT];
};

static struct mp_error *judge_context(struct mp_freshness *freshness, const struct mp_view *view,
									  const struct mp_frame_states *states, mp_context_id context)
{
	struct mp_stack stack = mp_context_stack(view, context);
	struct mp_stale_context first = {context, .cause = MP_FRAME_LIVE};
	bool has[MP_FRAME_STATE_COUNT] = {0};
	enum mp_frame_state caller = MP_FRAME_LIVE;
	for (size_t level = stack.depth; level-- > 0;) {
		enum mp_frame_state state = states->list.items[stack.frames[level]];
		// What was inlined into code that we cannot see is out of sight with it.
		bool is_caller_unseen = caller == MP_FRAME_ELSEWHERE || caller == MP_FRAME_UNDESCRIBED;
		if (is_caller_unseen && mp_context_is_inline(view, context, level))
			state = caller;
		if (mp_is_stale(state))
			first = (struct mp_stale_context){context, (uint32_t)level, state};
		else
			has[state] = true;
		caller = state;
	}

	bool is_stale = mp_is_stale(first.cause);
	if (is_stale)
		has[first.cause] = true;
	for (unsigned state = 0; state < MP_FRAME_STATE_COUNT; state++)
		if (has[state])
			mp_add_share(&freshness->with[state], mp_share_of_context(view, context));
	if (!is_stale && !has[MP_FRAME_LIVE])
		return NULL;
	mp_add_share(&freshness->judged, mp_share_of_context(view, context));
	if (is_stale)
		return MP_PUSH(&freshness->stale, first);
	mp_add_share(&freshness->fresh, mp_share_of_context(view, context));
	return NULL;
}

static int by_context_weight(const void *first, const void *second, void *view)
{
	const struct mp_stale_context *a = first, *b = second;
	int order = MP_ORDER(mp_context_value(view, b->context, MP_WEIGHT), mp_context_value(view, a->context, MP_WEIGHT));
	return order ? order : MP_ORDER(a->context, b->context);
}

static int by_lost_weight(const void *first, const void *second)
{
	const struct mp_stale_function *a = first, *b = second;
	int order = MP_ORDER(b->lost.weight, a->lost.weight);
	return order ? order : MP_ORDER(a->function, b->function);
}

static struct mp_error *charge_functions(struct mp_freshness *freshness, const struct mp_view *view)
{
	MP_AUTO_FREE struct function_loss *losses = NULL;
	MP_TRY(MP_ALLOCATE(&losses, view->functions.list.count));
	MP_EACH(stale, &freshness->stale) {
		mp_frame_id frame = mp_context_stack(view, stale->context).frames[stale->level];
		struct function_loss *loss = &losses[view->frame_functions.items[frame]];
		uint64_t *weight = &loss->weight_by_cause[stale->cause];
		*weight = mp_saturating_add(*weight, mp_context_value(view, stale->context, MP_WEIGHT));
		if (!loss->lost.contexts || *weight > loss->weight_by_cause[loss->cause])
			loss->cause = stale->cause;
		if (!loss->lost.contexts)
			loss->heaviest = *stale;
		mp_add_share(&loss->lost, mp_share_of_context(view, stale->context));
	}
	for (uint32_t i = 0; i < view->functions.list.count; i++)
		if (losses[i].lost.contexts)
			MP_TRY(MP_PUSH(&freshness->functions,
						   (struct mp_stale_function){i, losses[i].cause, losses[i].lost, losses[i].heaviest}));
	MP_SORT(&freshness->functions, by_lost_weight);
	return NULL;
}

struct mp_error *mp_measure_freshness(struct mp_freshness *freshness, const struct mp_view *view,
									  const struct mp_frame_states *states)
{
	for (mp_context_id context = 0; context < mp_context_count(view); context++)
		MP_TRY(judge_context(freshness, view, states, context));
	MP_SORT_WITH(&freshness->stale, by_context_weight, view);
	return charge_functions(freshness, view);
}

double mp_match_percent(const struct mp_freshness *freshness)
{
	const struct mp_share *fresh = &freshness->fresh, *judged = &freshness->judged;
	if (judged->weight)
		return 100 * ((double)fresh->weight / (double)judged->weight);
	return judged->contexts ? 100 * ((double)fresh->contexts / (double)judged->contexts) : 0;
}

void mp_freshness_deinit(struct mp_freshness *freshness)
{
	MP_VEC_FREE(&freshness->stale);
	MP_VEC_FREE(&freshness->functions);
}
