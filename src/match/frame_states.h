// What has become of each frame of a profile in a set of binaries.
#ifndef MP_MATCH_FRAME_STATES_H
#define MP_MATCH_FRAME_STATES_H

#include "match/inventory.h"
#include "model/sample/samples.h"
#include "model/view/view.h"

enum mp_frame_state {
	MP_FRAME_LIVE,
	// These count neither way.
	MP_FRAME_NEVER_MATCHES, // from line 0 or from above its function, so no compiler ever matched it
	MP_FRAME_ELSEWHERE,     // in a library that was not given
	MP_FRAME_UNDESCRIBED,   // the binary has the function, but no debug information that could tell
	// These are stale.
	MP_FRAME_FUNCTION_GONE,
	MP_FRAME_LINES_MOVED,
	MP_FRAME_COLUMN_MOVED,
	MP_FRAME_CHECKSUM_CHANGED,
	MP_FRAME_STATE_COUNT
};

static inline bool mp_is_stale(enum mp_frame_state state)
{
	return state >= MP_FRAME_FUNCTION_GONE;
}

/** A stable name in kebab-case, such as "lines-moved". */
const char *mp_frame_state_name(enum mp_frame_state state);
/** A few words for people, such as "lines moved". */
const char *mp_frame_state_text(enum mp_frame_state state);

struct mp_frame_states {
	MP_VEC(uint8_t) list; // by the view's frame id
	const char *obstacle; // if set, the list is empty: "cause; remedy"
};

MP_MUST_USE struct mp_error *mp_judge_frames(struct mp_frame_states *states, const struct mp_view *view,
											 const struct mp_samples *samples, const struct mp_inventories *inventories,
											 struct mp_log *log);
void mp_frame_states_deinit(struct mp_frame_states *states);

#endif
