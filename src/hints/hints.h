// What becomes of the cold bytes of a profile in one build: hinted, lost, or never possible, each with its cause.
#ifndef MP_HINTS_HINTS_H
#define MP_HINTS_HINTS_H

#include "model/view/view.h"

enum mp_hint_cause {
	MP_HINTED,
	// Not even the profiled build could give a hint.
	MP_NOT_FROM_NEW,
	MP_FROM_LINE_ZERO,
	MP_INDISTINCT,
	MP_PAST_INDIRECT_CALL,
	MP_PAST_OTHER_MODULE,
	MP_PAST_LOOP,
	MP_BROKEN_STACK,
	MP_FOLDED,
	MP_NOT_IN_THIS_BUILD,
	// The hint is lost.
	MP_LOST_FUNCTION,
	MP_LOST_LINE,
	MP_LOST_COLUMN,
	MP_LOST_CALL,
	MP_LACKS_DEBUG_INFO,
	MP_LACKS_COPY,
	MP_LACKS_CALL_SITE,
	MP_HINT_CAUSES
};

static inline bool mp_is_lost(enum mp_hint_cause cause)
{
	return cause >= MP_LOST_FUNCTION;
}

struct mp_cause_words {
	const char *name; // stable, in kebab-case
	const char *text, *remedy;
};

extern const struct mp_cause_words mp_hint_causes[MP_HINT_CAUSES];

struct mp_missed_hint {
	mp_context_id context;
	uint32_t level; // of the frame to blame
	enum mp_hint_cause cause;
};

/** The lost hints that one frame is to blame for. */
struct mp_blame {
	mp_frame_id frame;
	enum mp_hint_cause cause;
	struct mp_missed_hint heaviest;
	uint64_t bytes, contexts;
};

struct mp_hints {
	const char *obstacle; // if set, nothing was measured: "cause; remedy"
	uint64_t hinted_bytes, never_bytes, lost_bytes;
	uint64_t hinted_contexts, lost_contexts;
	uint64_t bytes_by_cause[MP_HINT_CAUSES];
	MP_VEC(struct mp_missed_hint) missed; // the heaviest first
	MP_VEC(struct mp_blame) blames;       // likewise
};

/** Counts a cold context of the view. Its cause may be MP_HINTED. */
MP_MUST_USE struct mp_error *mp_enter_hint(struct mp_hints *hints, const struct mp_view *view,
										   struct mp_missed_hint miss);
/** Call when all are entered: orders them, and gathers the blames. */
MP_MUST_USE struct mp_error *mp_rank_hints(struct mp_hints *hints, const struct mp_view *view);
/** The hinted share of the bytes that could be, or of such contexts if they weigh nothing; 0 if there are none. */
double mp_hinted_percent(const struct mp_hints *hints);
void mp_hints_deinit(struct mp_hints *hints);

#endif
