#include "hints/hints.h"

#define PROFILE_AGAIN "profile the current build, or rebase this profile"
#define REPAIR "run 'mpconv edit --repair' on the profile"

const struct mp_cause_words mp_hint_causes[MP_HINT_CAUSES] = {
	[MP_NOT_FROM_NEW] = {"not-from-new", "allocated by malloc, or inside a prebuilt library"},
	[MP_FROM_LINE_ZERO] = {"no-source-line", "a call has no line or column, as when the optimiser joins two"},
	[MP_INDISTINCT] = {"indistinct", "a context that is not cold has the same frames"},
	[MP_PAST_INDIRECT_CALL] = {"indirect-call", "the caller that makes it cold is beyond a virtual or indirect call"},
	[MP_PAST_OTHER_MODULE] = {"other-module", "the caller that makes it cold is beyond a library's boundary"},
	[MP_PAST_LOOP] = {"tail-recursion", "the caller that makes it cold is beyond a recursion that became a loop"},
	[MP_FOLDED] = {"folded", "in a function that the linker folded with another, so it cannot be judged"},
	[MP_BROKEN_STACK] = {"broken-stack", "the stack skips frames; profile with fast_unwind_on_malloc=0"},
	[MP_NOT_IN_THIS_BUILD] = {"elsewhere", "in a library that was not given, or that clang did not compile"},
	[MP_LOST_FUNCTION] = {"function-gone", "function gone", PROFILE_AGAIN},
	[MP_LOST_LINE] = {"lines-moved", "lines moved", PROFILE_AGAIN},
	[MP_LOST_COLUMN] = {"column-moved", "column moved", PROFILE_AGAIN},
	[MP_LOST_CALL] = {"call-gone", "call gone", PROFILE_AGAIN},
	[MP_LACKS_DEBUG_INFO] = {"undescribed", "no debug information", "build it with -gmlt -fdebug-info-for-profiling"},
	[MP_LACKS_COPY] = {"missing-copy", "copy missing or different", REPAIR},
	[MP_LACKS_CALL_SITE] = {"missing-call-site", "call site missing", REPAIR},
};

struct mp_error *mp_enter_hint(struct mp_hints *hints, const struct mp_view *view, struct mp_missed_hint miss)
{
	uint64_t bytes = mp_context_value(view, miss.context, MP_VALUE_BYTES);
	*(!miss.cause ? &hints->hinted_bytes : mp_is_lost(miss.cause) ? &hints->lost_bytes : &hints->never_bytes) += bytes;
	hints->bytes_by_cause[miss.cause] += bytes;
	hints->hinted_contexts += !miss.cause;
	hints->lost_contexts += mp_is_lost(miss.cause);
	return miss.cause ? MP_PUSH(&hints->missed, miss) : NULL;
}

static int by_context_bytes(const void *first, const void *second, void *context)
{
	const struct mp_missed_hint *a = first, *b = second;
	const struct mp_view *view = context;
	int order = MP_ORDER(mp_context_value(view, b->context, MP_WEIGHT), mp_context_value(view, a->context, MP_WEIGHT));
	return order ? order : mp_compare_stack_ids(&view->stacks, a->context, b->context);
}

static int by_blamed_bytes(const void *first, const void *second, void *stacks)
{
	const struct mp_blame *a = first, *b = second;
	int order = MP_ORDER(b->bytes, a->bytes);
	order = order ? order : mp_compare_frames(mp_frame_of(stacks, a->frame), mp_frame_of(stacks, b->frame));
	return order ? order : MP_ORDER(a->cause, b->cause);
}

struct mp_error *mp_rank_hints(struct mp_hints *hints, const struct mp_view *view)
{
	MP_AUTO(mp_keys) keys = {0};
	MP_SORT_WITH(&hints->missed, by_context_bytes, view);
	MP_EACH(miss, &hints->missed) {
		if (!mp_is_lost(miss->cause))
			continue;
		struct mp_blame blame = {mp_context_stack(view, miss->context).frames[miss->level], miss->cause, *miss};
		uint32_t number;
		MP_TRY(mp_keys_add(&keys, (uint64_t)blame.frame << 32 | blame.cause, &number));
		if (number == hints->blames.count)
			MP_TRY(MP_PUSH(&hints->blames, blame));
		hints->blames.items[number].bytes += mp_context_value(view, miss->context, MP_VALUE_BYTES);
		hints->blames.items[number].contexts++;
	}
	MP_SORT_WITH(&hints->blames, by_blamed_bytes, &view->stacks);
	return NULL;
}

double mp_hinted_percent(const struct mp_hints *hints)
{
	if (hints->hinted_bytes + hints->lost_bytes)
		return mp_percent(hints->hinted_bytes, hints->hinted_bytes + hints->lost_bytes);
	return mp_percent(hints->hinted_contexts, hints->hinted_contexts + hints->lost_contexts);
}

void mp_hints_deinit(struct mp_hints *hints)
{
	MP_VEC_FREE(&hints->missed);
	MP_VEC_FREE(&hints->blames);
}
