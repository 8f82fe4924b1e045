// Gives the functions and the calls of the two sides common numbers, by the pairing of their inventories.
#include "base/parallel.h"
#include "diff/match.h"
#include "match/kinship.h"
#include "match/pairing.h"
#include "model/view/namesakes.h"

struct placer {
	struct mp_matching *matching;
	mp_u64_vec guids; // beside the labels of one side and then of the other
	struct mp_inventory inventories[MP_SIDES];
	mp_u32_vec numbers[MP_SIDES]; // by label: in its inventory
	struct mp_pairing pairing;
};

static void placer_deinit(struct placer *placer)
{
	MP_VEC_FREE(&placer->guids);
	MP_EACH_SIDE(side) {
		mp_inventory_deinit(&placer->inventories[side]);
		MP_VEC_FREE(&placer->numbers[side]);
	}
	mp_pairing_deinit(&placer->pairing);
}

static const struct mp_labels *labels_of(const struct placer *placer, enum mp_side side)
{
	return &placer->matching->sides[side].view->functions;
}

static size_t first_guid(const struct placer *placer, enum mp_side side)
{
	return side == MP_AFTER ? labels_of(placer, MP_BEFORE)->list.count : 0;
}

// Namesakes in one recording are told apart in the other too, even if only one of them was sampled there.
static struct mp_error *list_guids(struct placer *placer)
{
	const struct mp_labels *lists[] = {labels_of(placer, MP_BEFORE), labels_of(placer, MP_AFTER)};
	MP_TRY(MP_RESERVE(&placer->guids, 1));
	if (placer->matching->sides[MP_BEFORE].view->kind->content == MP_HOLDS_RECORDING)
		return mp_list_namesake_guids(lists, MP_COUNT(lists), &placer->guids);
	MP_EACH_SIDE(side)
		MP_EACH(label, &lists[side]->list)
			MP_TRY(MP_PUSH(&placer->guids, label->guid));
	return NULL;
}

// Where the lambdas of a function are not the same on both sides, their numbers mean nothing. They are then one
// function, and the calls that lead to them tell them apart.
//     main::$_0, main::$_1  ->  main::$_1, main::$_2
static struct mp_error *join_renumbered_lambdas(struct placer *placer)
{
	MP_AUTO(mp_buffer) scratch = {0};
	MP_AUTO(mp_keys) seen = {0}, shared = {0}, renumbered = {0};
	MP_AUTO_FREE mp_u64_vec families = {0}; // beside the GUIDs; 0 for what is no lambda
	MP_EACH_SIDE(side) {
		MP_EACH(label, &labels_of(placer, side)->list) {
			uint64_t keys[MP_KINSHIPS] = {0}, guid = placer->guids.items[families.count];
			if (mp_may_name_lambda(label->symbol)) {
				MP_TRY(mp_find_kin_keys(label->symbol, &scratch, keys));
				MP_TRY(mp_keys_add(mp_keys_find(&seen, guid) == MP_NO_ID ? &seen : &shared, guid, NULL));
			}
			MP_TRY(MP_PUSH(&families, keys[MP_SAME_QUALIFIED_NAME]));
		}
	}
	for (size_t i = 0; i < families.count; i++)
		if (families.items[i] && mp_keys_find(&shared, placer->guids.items[i]) == MP_NO_ID)
			MP_TRY(mp_keys_add(&renumbered, families.items[i], NULL));
	for (size_t i = 0; i < families.count; i++)
		if (mp_keys_find(&renumbered, families.items[i]) != MP_NO_ID)
			placer->guids.items[i] = families.items[i];
	return NULL;
}

// A lambda that only one side has a name for is paired as if it were renamed.
static bool are_one_name(const struct mp_label *before, const struct mp_label *after)
{
	return before->guid == after->guid ||
		   (before->symbol.size && mp_str_equal(mp_without_suffix(before->symbol), mp_without_suffix(after->symbol)));
}

// Functions with one GUID are one. Any other is the one that `partners` gives it, which may be NULL.
static struct mp_error *number_functions(struct placer *placer, const mp_u32_vec *partners)
{
	struct mp_matching *matching = placer->matching;
	MP_AUTO(mp_keys) known = {0};
	matching->functions.count = 0;
	MP_EACH_SIDE(side) {
		const struct mp_view *view = matching->sides[side].view;
		MP_AUTO_FREE uint32_t *functions = NULL; // by label
		MP_TRY(MP_ALLOCATE(&functions, view->functions.list.count));
		for (size_t i = 0; i < view->functions.list.count; i++) {
			uint64_t own = placer->guids.items[first_guid(placer, side) + i], guid = own;
			uint32_t partner =
				partners && side == MP_BEFORE ? partners->items[placer->numbers[side].items[i]] : MP_NO_ID;
			if (partner != MP_NO_ID)
				guid = placer->inventories[MP_AFTER].guids.list.items[partner];
			MP_TRY(mp_keys_add(&known, guid, &functions[i]));
			MP_TRY(MP_RESIZE(&matching->functions, known.list.count));
			struct mp_matched_function *function = &matching->functions.items[functions[i]];
			function->label[side] = &view->functions.list.items[i];
			function->owner = MP_MAX(function->owner, function->label[side]->owner); // one side may have no names
			function->is_renamed |= partner != MP_NO_ID && guid != own;
		}
		for (mp_frame_id frame = 0; frame < view->stacks.frames.count; frame++)
			matching->sides[side].frames[frame].function = functions[view->frame_functions.items[frame]];
	}
	MP_EACH(function, &matching->functions)
		function->is_renamed =
			function->is_renamed && !are_one_name(function->label[MP_BEFORE], function->label[MP_AFTER]);
	return NULL;
}

static struct mp_error *take_inventory(void *untyped, size_t item, MP_UNUSED unsigned worker)
{
	struct placer *placer = untyped;
	enum mp_side side = (enum mp_side)item;
	return mp_inventory_of_view(&placer->inventories[side], placer->matching->sides[side].view,
								placer->guids.items + first_guid(placer, side), &placer->numbers[side]);
}

// Samples wander between the lines of a function from build to build, so there its calls are not aligned.
static struct mp_error *pair_builds(struct placer *placer, struct mp_match_options options)
{
	struct mp_matching *matching = placer->matching;
	const struct mp_runs *before = matching->sides[MP_BEFORE].runs, *after = matching->sides[MP_AFTER].runs;
	MP_TRY(join_renumbered_lambdas(placer));
	if (options.ignores_length) {
		MP_TRY(number_functions(placer, NULL));
		MP_TRY(mp_estimate_scale(matching));
	}
	MP_TRY(mp_parallel_for(MP_SIDES, options.is_threaded ? MP_SIDES : 1, take_inventory, placer));
	placer->pairing = (struct mp_pairing){&placer->inventories[MP_BEFORE], &placer->inventories[MP_AFTER],
										  matching->scale * (double)after->count / (double)before->count};
	return after->view.kind->is_sampled ? mp_pair_functions(&placer->pairing) : mp_pair_inventories(&placer->pairing);
}

// Where an earlier frame is now; MP_NO_POSITION if its call is gone.
static mp_position destination_of(const struct placer *placer, mp_frame_id id, mp_position position)
{
	const struct mp_view *view = placer->matching->sides[MP_BEFORE].view;
	if (!placer->pairing.before || view->kind->is_sampled ||
		mp_frame_never_matches(view, mp_frame_of(&view->stacks, id)))
		return position;
	return mp_moved_to(&placer->pairing, placer->numbers[MP_BEFORE].items[view->frame_functions.items[id]], position);
}

struct place {
	bool is_on[MP_SIDES], has_moved;
};

static struct mp_error *number_places(struct placer *placer)
{
	const uint64_t is_gone = (uint64_t)1 << 63;
	struct mp_matching *matching = placer->matching;
	MP_AUTO(mp_keys) keys = {0};
	MP_AUTO_FREE MP_VEC(struct place) places = {0};
	MP_EACH_SIDE(side) {
		const struct mp_matched_side *own = &matching->sides[side];
		for (mp_frame_id id = 0; id < own->view->stacks.frames.count; id++) {
			const struct mp_frame *frame = mp_frame_of(&own->view->stacks, id);
			mp_position from = mp_position_at(frame->line_offset, frame->column);
			mp_position to = side == MP_BEFORE ? destination_of(placer, id, from) : from;
			uint64_t key = (uint64_t)own->frames[id].function << 32 | (to == MP_NO_POSITION ? is_gone | from : to);
			MP_TRY(mp_keys_add(&keys, key, &own->frames[id].place));
			MP_TRY(MP_RESIZE(&places, keys.list.count));
			places.items[own->frames[id].place].is_on[side] = true;
			places.items[own->frames[id].place].has_moved |= to != from;
		}
	}
	MP_EACH_SIDE(side) {
		const struct mp_matched_side *own = &matching->sides[side];
		for (mp_frame_id id = 0; id < own->view->stacks.frames.count; id++) {
			struct mp_matched_frame *frame = &own->frames[id];
			struct place place = places.items[frame->place];
			frame->has_counterpart = place.is_on[mp_other_side(side)];
			frame->level = matching->functions.items[frame->function].is_renamed ? MP_MATCH_RENAMED
						   : frame->has_counterpart && !place.has_moved          ? MP_MATCH_EXACT
																				 : MP_MATCH_MOVED;
			if (own->view->kind->is_sampled)
				*frame = (struct mp_matched_frame){frame->function, frame->function, true, frame->level};
		}
	}
	return NULL;
}

struct mp_error *mp_match_places(struct mp_matching *matching, struct mp_match_options options)
{
	MP_AUTO(placer) placer = {matching};
	MP_EACH_SIDE(side)
		MP_TRY(MP_ALLOCATE(&matching->sides[side].frames, matching->sides[side].view->stacks.frames.count));
	MP_TRY(list_guids(&placer));
	if (!matching->is_of_one_build)
		MP_TRY(pair_builds(&placer, options));
	MP_TRY(number_functions(&placer, matching->is_of_one_build ? NULL : &placer.pairing.partners));
	return number_places(&placer);
}
