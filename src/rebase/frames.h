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
	// The callee that it was last asked about, since most frames have only one.
	uint32_t last_callee;
	enum mp_link link_to_last;
};

/** Set the first two fields. */
struct mp_carried_frames {
	const struct mp_view *view;
	const struct mp_frame_states *states;
	MP_VEC(struct mp_carried_frame) list; // by the view's frame id
};

MP_MUST_USE struct mp_error *mp_carry_frames(struct mp_carried_frames *frames);
/** Whether the frame at `level` has a call in the build that leads to the next one inwards, or to an allocator. */
enum mp_link mp_link_at(struct mp_carried_frames *frames, struct mp_stack stack, size_t level);

static inline void mp_carried_frames_deinit(struct mp_carried_frames *frames)
{
	MP_VEC_FREE(&frames->list);
}

#endif
