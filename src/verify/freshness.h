// How much of a profile still fits a build, for heap and sample profiles alike. A context is stale if any of its
// frames is.
#ifndef MP_VERIFY_FRESHNESS_H
#define MP_VERIFY_FRESHNESS_H

#include "match/frame_states.h"
#include "model/view/share.h"

struct mp_stale_context {
	mp_context_id context;
	uint32_t level; // of its first stale frame, from the leaf
	enum mp_frame_state cause;
};

/** A context is charged to the function of its first stale frame. */
struct mp_stale_function {
	uint32_t function;         // its number in the view's `functions`
	enum mp_frame_state cause; // the one that cost it most
	struct mp_share lost;
	struct mp_stale_context heaviest;
};

struct mp_freshness {
	struct mp_share judged; // the contexts with a frame that is live or stale
	struct mp_share fresh;  // those of them with none that is stale
	/** By state, the contexts that have such a frame; of the stale states, only the first in a context counts. */
	struct mp_share with[MP_FRAME_STATE_COUNT];
	MP_VEC(struct mp_stale_context) stale;      // the heaviest first
	MP_VEC(struct mp_stale_function) functions; // the heaviest first
};

/** `states` are those of the view's frames, and have no obstacle. */
MP_MUST_USE struct mp_error *mp_measure_freshness(struct mp_freshness *freshness, const struct mp_view *view,
												  const struct mp_frame_states *states);
/** The fresh share of the judged weight, or of the judged contexts if they weigh nothing; 0 if there are none. */
double mp_match_percent(const struct mp_freshness *freshness);
void mp_freshness_deinit(struct mp_freshness *freshness);

#endif
