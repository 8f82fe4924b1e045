#include "rebase/seats.h"

static struct mp_error *find_context(struct mp_profile *profile, struct mp_seat *seat)
{
	MP_AUTO_FREE mp_u32_vec frames = {0};
	struct mp_sample_location at = {0};
	for (const struct mp_seat *frame = seat; frame; at = frame->at, frame = frame->caller) {
		struct mp_frame own = mp_sample_frame(frame->function, at);
		MP_TRY(MP_PUSH(&frames, 0));
		MP_TRY(mp_add_frame(&profile->stacks, &own, &frames.items[frames.count - 1]));
	}
	mp_stack_id context;
	MP_TRY(mp_add_stack(&profile->stacks, frames.items, frames.count, &context));
	return mp_sample_context(profile, context, &seat->node);
}

struct mp_error *mp_occupy(struct mp_profile *profile, struct mp_seat *seat)
{
	if (seat->node)
		return NULL;
	if (seat->is_inlinee) {
		MP_TRY(mp_occupy(profile, seat->caller));
		MP_TRY(mp_sample_inlinee(&profile->samples, seat->caller->node, seat->at, seat->function, &seat->node));
	} else {
		MP_TRY(find_context(profile, seat));
	}
	mp_sample_add_attributes(&profile->samples, seat->node, seat->attributes);
	return mp_agree_on_checksum(&seat->node->checksum, seat->checksum, seat->function, &profile->names);
}
