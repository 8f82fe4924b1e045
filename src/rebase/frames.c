#include "rebase/frames.h"

#include "match/gaps.h"

// No line is so long, so a frame that is put there matches no call.
enum { VACANT_COLUMN = UINT16_MAX };

// A frame from line 0 has the offset of that line, which follows the function's start.
static void carry_line_zero(struct mp_frame *frame, const struct mp_label *label, struct mp_function now)
{
	if (label->line && now.line && label->line + frame->line_offset == 0)
		frame->line_offset = -now.line;
}

// `has_moved` is by function.
static struct mp_carried_frame carry_frame(const struct mp_carried_frames *frames, mp_frame_id id,
										   const bool *has_moved)
{
	const struct mp_view *view = frames->view;
	const struct mp_inventory *build = frames->states->pairing.after;
	const struct mp_frame *was = mp_frame_of(&view->stacks, id);
	const struct mp_label *label = mp_frame_label(view, id);
	enum mp_frame_state state = frames->states->list.items[id];
	struct mp_counterpart now = mp_counterpart_of(frames->states, view, id);
	struct mp_carried_frame carried = {*was, .is_own = label->symbol.size && label->owner != MP_STANDARD_LIBRARY};
	carried.is_unjudged = state == MP_FRAME_ELSEWHERE || state == MP_FRAME_UNDESCRIBED;
	if (carried.is_unjudged)
		return carried;
	if (now.function == MP_NO_ID || !mp_has_frames(&build->functions.items[now.function])) {
		carried.fate = MP_FATE_LOST;
		return carried;
	}

	struct mp_function name = mp_inventory_name(build, now.function);
	carried.is_own = carried.is_anchor = mp_is_users(&name);
	if (state == MP_FRAME_LIVE)
		return carried;
	carried.now.function = build->guids.list.items[now.function];
	if (state == MP_FRAME_NEVER_MATCHES) {
		carry_line_zero(&carried.now, label, name);
	} else if (now.position != MP_NO_POSITION) {
		carried.now.line_offset = mp_line_of(now.position);
		carried.now.column = mp_column_of(now.position);
		carried.fate = MP_FATE_MOVED;
	} else {
		// clang goes by the place alone, so another call that has moved there would get this one's hint.
		struct mp_calls_at others =
			mp_calls_at(&build->functions.items[now.function], mp_position_at(was->line_offset, was->column));
		if (has_moved[view->frame_functions.items[id]] && mp_next_call_at(&others))
			carried.now.column = VACANT_COLUMN;
		carried.fate = MP_FATE_LOST;
	}
	if (carried.now.function != was->function)
		carried.fate = MP_MAX(carried.fate, MP_FATE_RENAMED);
	return carried;
}

struct mp_error *mp_carry_frames(struct mp_carried_frames *frames)
{
	const struct mp_view *view = frames->view;
	MP_AUTO_FREE bool *has_moved = NULL;
	MP_TRY(MP_ALLOCATE(&has_moved, view->functions.list.count));
	for (uint32_t function = 0; function < view->functions.list.count; function++)
		has_moved[function] = mp_has_moved_calls(&frames->states->pairing, function);
	MP_TRY(MP_RESIZE(&frames->list, view->stacks.frames.count));
	for (mp_frame_id id = 0; id < frames->list.count; id++)
		frames->list.items[id] = carry_frame(frames, id, has_moved);
	return NULL;
}

static enum mp_link link_to(const struct mp_carried_frames *frames, mp_frame_id id, uint32_t callee)
{
	const struct mp_pairing *pairing = &frames->states->pairing;
	struct mp_counterpart now = mp_counterpart_of(frames->states, frames->view, id);
	const struct mp_call *call =
		now.position == MP_NO_POSITION ? NULL : mp_call_to(pairing, callee, now.function, now.position);
	// With no call, it had no place, or is a last call of its own function that has become a loop.
	return call ? mp_link_of(pairing, callee, call) : MP_LINKED;
}

struct mp_error *mp_link_at(struct mp_carried_frames *frames, struct mp_stack stack, size_t level, enum mp_link *link)
{
	const struct mp_carried_frame *caller = &frames->list.items[stack.frames[level]];
	const struct mp_carried_frame *inner = level ? &frames->list.items[stack.frames[level - 1]] : NULL;
	*link = caller->fate == MP_FATE_LOST ? MP_UNLINKED : MP_LINKED;
	// Where nothing has changed at either end, a gap between them is one that the stack had from the start.
	if (caller->fate == MP_FATE_LOST || caller->is_unjudged || (inner && inner->is_unjudged) ||
		(caller->fate == MP_FATE_UNCHANGED && (!inner || inner->fate == MP_FATE_UNCHANGED)))
		return NULL;
	uint32_t pair, callee = level ? frames->view->frame_functions.items[stack.frames[level - 1]] : MP_SOME_ALLOCATOR;
	MP_TRY(mp_keys_add(&frames->pairs, (uint64_t)stack.frames[level] << 32 | callee, &pair));
	if (pair == frames->links.count)
		MP_TRY(MP_PUSH(&frames->links, link_to(frames, stack.frames[level], callee)));
	*link = frames->links.items[pair];
	return NULL;
}
