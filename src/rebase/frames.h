// What becomes of each frame of a heap profile by itself, before any route is sought.
#ifndef MP_REBASE_FRAMES_H
#define MP_REBASE_FRAMES_H

#include "match/frame_states.h"
#include "rebase/fates.h"

struct mp_carried_frame {
	struct mp_frame now; // if it is lost, one that clang matches to no call
	enum mp_fate fate;
	bool is_unjudged;
	bool is_own; // the user's, or a library's that was not given
	/** It is the user's, and the build has its function. Routes are sought from one such frame to the next. */
	bool is_anchor;
};

/** Set the first two fields. */
struct mp_carried_frames {
	const struct mp_view *view;
	const struct mp_frame_states *states;
	MP_VEC(struct mp_carried_frame) list; // by the view's frame id
	struct mp_keys pairs;                 // of a frame and its callee, whose link was asked for
	MP_VEC(enum mp_link) links;           // beside those
};

MP_MUST_USE struct mp_error *mp_carry_frames(struct mp_carried_frames *frames);
/** Whether the frame at `level` has a call in the build that leads to the next one inwards, or to an allocator. */
MP_MUST_USE struct mp_error *mp_link_at(struct mp_carried_frames *frames, struct mp_stack stack, size_t level,
										enum mp_link *link);

static inline void mp_carried_frames_deinit(struct mp_carried_frames *frames)
{
	MP_VEC_FREE(&frames->list);
	mp_keys_deinit(&frames->pairs);
	MP_VEC_FREE(&frames->links);
}

#endif
