#include "verify/losses.h"

// With no file if the build lacks the function. The first line stands in for a call that it has lost.
static struct mp_source_place place_of_frame(const struct mp_verdict *verdict, mp_frame_id frame)
{
	const struct mp_view *view = &verdict->view;
	const struct mp_pairing *pairing = &verdict->states.pairing;
	const struct mp_label *label = mp_frame_label(view, frame);
	// Profiles by lines are judged by name, without a pairing.
	uint32_t function = pairing->partners.count ? pairing->partners.items[view->frame_functions.items[frame]]
												: mp_keys_find(&pairing->after->guids, label->guid);
	struct mp_function now =
		function == MP_NO_ID ? (struct mp_function){0} : mp_inventory_name(pairing->after, function);
	if (!now.line)
		return (struct mp_source_place){0};
	struct mp_source_place place = {now.file, now.line, 0, label->brief, now.line};
	mp_position position = MP_NO_POSITION;
	if (!view->kind->is_sampled)
		position = mp_counterpart_of(&verdict->states, view, frame).position;
	else if (!view->has_probes && verdict->states.list.items[frame] == MP_FRAME_LIVE)
		position = mp_position_at(mp_frame_of(&view->stacks, frame)->line_offset, 0);
	if (position != MP_NO_POSITION && mp_line_of(position) <= MP_LAST_SAMPLED_LINE) {
		place.line += mp_line_of(position);
		place.column = mp_column_of(position);
	}
	return place;
}

struct mp_source_place mp_place_in_build(const struct mp_verdict *verdict, mp_context_id context, size_t level)
{
	const struct mp_view *view = &verdict->view;
	struct mp_stack stack = mp_context_stack(view, context);
	for (enum mp_owner owner = MP_OWN_CODE; owner < MP_STANDARD_LIBRARY; owner++) {
		for (size_t caller = level; caller < stack.depth; caller++) {
			struct mp_source_place place = place_of_frame(verdict, stack.frames[caller]);
			if (place.file.size && mp_frame_label(view, stack.frames[caller])->owner == owner)
				return place;
		}
	}
	return (struct mp_source_place){0};
}

size_t mp_loss_count(const struct mp_verdict *verdict, enum mp_loss_kind kind)
{
	return kind == MP_LOSS_OF_HINTS ? verdict->hints.blames.count : verdict->freshness.functions.count;
}

struct mp_loss mp_loss_of(const struct mp_verdict *verdict, enum mp_loss_kind kind, size_t rank)
{
	if (kind == MP_LOSS_OF_HINTS) {
		const struct mp_blame *blame = &verdict->hints.blames.items[rank];
		return (struct mp_loss){mp_frame_label(&verdict->view, blame->frame),
								mp_place_in_build(verdict, blame->heaviest.context, blame->heaviest.level),
								blame->bytes,
								blame->contexts,
								mp_hint_causes[blame->cause].name,
								mp_hint_causes[blame->cause].remedy};
	}
	const struct mp_stale_function *stale = &verdict->freshness.functions.items[rank];
	return (struct mp_loss){&verdict->view.functions.list.items[stale->function],
							mp_place_in_build(verdict, stale->heaviest.context, stale->heaviest.level),
							stale->lost.weight,
							stale->lost.contexts,
							mp_frame_state_name(stale->cause),
							mp_hint_causes[MP_LOST_FUNCTION].remedy};
}
