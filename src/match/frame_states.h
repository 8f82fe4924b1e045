// What has become of each frame of a profile in a set of binaries.
#ifndef MP_MATCH_FRAME_STATES_H
#define MP_MATCH_FRAME_STATES_H

#include "match/lines.h"
#include "match/pairing.h"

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
	MP_FRAME_CALL_GONE,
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

/** It refers to itself and to the builds, so neither may move. */
struct mp_frame_states {
	MP_VEC(uint8_t) list; // by the view's frame id
	const char *obstacle; // if set, the list is empty: "cause; remedy"
	struct mp_inventory profiled;
	struct mp_pairing pairing; // of that with the later build
	struct mp_kept_lines lines;
};

/** `view` is the profile's, and finished. The builds are read. `clang` is the release that is to use it, or 0. */
MP_MUST_USE struct mp_error *mp_judge_frames(struct mp_frame_states *states, const struct mp_profile *profile,
											 const struct mp_view *view, struct mp_builds *builds, unsigned clang,
											 struct mp_log *log);

/** Why the build can tell nothing of the view's profile, as "cause; remedy"; or NULL. */
const char *mp_find_obstacle(const struct mp_view *view, const struct mp_inventory *build);
/** Whether the compiler would match the view by columns, and the build has none. */
bool mp_lacks_columns(const struct mp_inventory *build, const struct mp_view *view);

/** What a frame of a heap profile has become. */
struct mp_counterpart {
	uint32_t function;    // in the later build, or MP_NO_ID
	mp_position position; // or MP_NO_POSITION
};

struct mp_counterpart mp_counterpart_of(const struct mp_frame_states *states, const struct mp_view *view,
										mp_frame_id id);
void mp_frame_states_deinit(struct mp_frame_states *states);

#endif
