// Rebases a heap profile, from the new binary alone.
#include "hints/early_inlining.h"
#include "match/gaps.h"
#include "model/heap/rewrite.h"
#include "model/view/profile_view.h"
#include "rebase/collisions.h"
#include "rebase/names.h"
#include "rebase/rebase.h"

// Another program has next to none of the profile's functions. Years of work on one leave far more than this.
// In a small one a few namesakes may be chance, so more are asked for where no context fits.
enum { LEAST_PERCENT_OF_FUNCTIONS = 20, LEAST_PERCENT_IF_ALL_IS_LOST = 50 };

struct rebaser {
	struct mp_view view;
	struct mp_frame_states states;
	struct mp_stack_carrier carrier;
	struct mp_collisions collisions;
	struct mp_early_inlining inlining;
	mp_u32_vec contexts; // by the profile's stack
	mp_frame_list frames;
};

static void rebaser_deinit(struct rebaser *rebaser)
{
	MP_VEC_FREE(&rebaser->frames);
	MP_VEC_FREE(&rebaser->contexts);
	mp_early_inlining_deinit(&rebaser->inlining);
	mp_collisions_deinit(&rebaser->collisions);
	mp_stack_carrier_deinit(&rebaser->carrier);
	mp_frame_states_deinit(&rebaser->states);
	mp_view_deinit(&rebaser->view);
}

static struct mp_error *check_build(const struct rebaser *rebaser)
{
	const struct mp_inventory *build = rebaser->states.pairing.after;
	const char *obstacle = rebaser->states.obstacle;
	if (!obstacle && mp_lacks_columns(build, &rebaser->view))
		obstacle = "the binary has no columns, by which clang matches calls; build with -gcolumn-info";
	for (uint32_t function = 0; !obstacle && function < rebaser->view.functions.list.count; function++) {
		const struct mp_inventory_function *partner = mp_partner_of(&rebaser->states.pairing, function);
		if (partner && mp_has_frames(partner) && !partner->is_readable)
			obstacle =
				"the binary's instructions cannot be read, so its calls are unknown; give the program itself, for "
				"x86-64 or AArch64, and not only its debug file";
	}
	return obstacle ? mp_fail_as(MP_MISMATCH, MP_NOWHERE, "it cannot be rebased: %s", obstacle) : NULL;
}

// Every program has a main, so that counts only where it is in a file of the same name and little else is lost.
static struct mp_error *check_kinship(const struct rebaser *rebaser, const struct mp_fates *fates)
{
	const struct mp_view *view = &rebaser->view;
	const struct mp_inventory *build = rebaser->states.pairing.after;
	MP_AUTO(mp_keys) counted = {0};
	size_t own = 0, found = 0;
	bool has_same_main = false, has_any = false;
	for (mp_frame_id id = 0; id < view->stacks.frames.count; id++) {
		const struct mp_carried_frame *frame = &rebaser->carrier.frames.list.items[id];
		const struct mp_label *label = mp_frame_label(view, id);
		uint32_t function = view->frame_functions.items[id], partner = rebaser->states.pairing.partners.items[function];
		has_any |= !frame->is_unjudged && partner != MP_NO_ID;
		if (frame->is_unjudged || mp_keys_find(&counted, function) != MP_NO_ID ||
			(!frame->is_own && (label->symbol.size || partner != MP_NO_ID)))
			continue;
		MP_TRY(mp_keys_add(&counted, function, NULL));
		bool is_main = mp_str_is(label->symbol, "main");
		own += !is_main;
		found += !is_main && frame->is_anchor;
		has_same_main |= is_main && frame->is_anchor &&
						 mp_str_equal(mp_base_name(label->file), mp_base_name(mp_inventory_name(build, partner).file));
	}
	bool is_mostly_carried = fates->shares[MP_FATE_LOST].weight < mp_all_fates(fates).weight / 2;
	bool is_all_lost = fates->shares[MP_FATE_LOST].contexts == mp_all_fates(fates).contexts;
	size_t least = is_all_lost && !has_same_main ? LEAST_PERCENT_IF_ALL_IS_LOST : LEAST_PERCENT_OF_FUNCTIONS;
	if (has_any && (100 * found >= least * own || (has_same_main && is_mostly_carried)))
		return NULL;
	return mp_fail_as(
		MP_MISMATCH, MP_NOWHERE,
		"%s has %zu of the profile's %zu function%s, and so is another program; give --binary a later build of the one "
		"that was profiled, with its libraries",
		build->binaries->list.items[0]->path, found, own, mp_plural(own));
}

static struct mp_error *enter_fate(const struct rebaser *rebaser, mp_context_id context, struct mp_fates *fates)
{
	const struct mp_view *view = &rebaser->view;
	const struct mp_stack_plan *plan = &rebaser->carrier.plans.items[context];
	struct mp_share share = mp_share_of_context(view, context);
	if (plan->is_unjudged)
		mp_add_share(&fates->unjudged, share);
	if (plan->fate != MP_FATE_LOST) {
		mp_add_share(&fates->shares[plan->fate], share);
		return NULL;
	}
	// The library's frames are gone because the user's call is, so the loss is charged to that.
	struct mp_stack stack = mp_context_stack(view, context);
	const struct mp_carried_frame *frames = rebaser->carrier.frames.list.items;
	size_t level = plan->lost_level;
	while (level < stack.depth && !frames[stack.frames[level]].is_own &&
		   mp_frame_label(view, stack.frames[level])->symbol.size)
		level++;
	mp_frame_id blamed = stack.frames[level < stack.depth ? level : plan->lost_level];
	bool has_function = mp_counterpart_of(&rebaser->states, view, blamed).function != MP_NO_ID;
	const char *cause = !has_function                         ? "function-gone"
						: frames[blamed].fate == MP_FATE_LOST ? "call-gone"
															  : "no-route";
	return mp_enter_loss(fates, &view->names, mp_frame_label(view, blamed)->guid, cause, share);
}

// clang reads an allocation from the record of whichever function it has been inlined into by then. An edit may have
// made a function small enough for that, and its caller then needs a copy.
static struct mp_error *inline_early(struct rebaser *rebaser, mp_frame_list *frames)
{
	const struct mp_inventory *build = rebaser->states.pairing.after;
	for (size_t level = 0; level + 1 < frames->count; level++) {
		struct mp_frame *frame = &frames->items[level];
		if (frame->is_inline)
			continue;
		uint32_t callee = mp_keys_find(&build->guids, frame->function),
				 caller = mp_keys_find(&build->guids, frame[1].function);
		if (callee == MP_NO_ID || caller == MP_NO_ID)
			break;
		MP_EACH_CALL_AT(call, &build->functions.items[caller], mp_position_at(frame[1].line_offset, frame[1].column))
			if (call->callee == callee && call->is_inlined)
				MP_TRY(mp_is_inlined_early(&rebaser->inlining, callee, &frame->is_inline));
		if (!frame->is_inline)
			break;
	}
	return NULL;
}

static struct mp_error *carry_context(void *context, struct mp_draft *draft)
{
	struct rebaser *rebaser = context;
	mp_context_id own = rebaser->contexts.items[draft->source];
	MP_TRY(mp_carry_stack(&rebaser->carrier, own, draft->frames.items, &rebaser->frames));
	MP_TRY(inline_early(rebaser, &rebaser->frames));
	mp_level_block(&rebaser->collisions, own, &draft->block);
	draft->frames.count = 0;
	return MP_APPEND(&draft->frames, rebaser->frames.items, rebaser->frames.count);
}

static uint64_t carry_function(const void *context, uint64_t guid)
{
	const struct mp_pairing *pairing = &((const struct rebaser *)context)->states.pairing;
	uint32_t function = mp_keys_find(&pairing->before->guids, guid);
	return function != MP_NO_ID && mp_partner_of(pairing, function)
			   ? pairing->after->guids.list.items[pairing->partners.items[function]]
			   : guid;
}

// A call that lies on no stack cannot be followed, so it is kept only in a function where nothing has changed.
static bool carry_call(const void *context, struct mp_frame *frame)
{
	const struct rebaser *rebaser = context;
	bool is_inline = frame->is_inline;
	mp_frame_id id =
		mp_find_frame(&rebaser->view.stacks, &(struct mp_frame){frame->function, frame->line_offset, frame->column});
	if (id == MP_NO_ID) {
		const struct mp_pairing *pairing = &rebaser->states.pairing;
		uint32_t function = mp_keys_find(&pairing->before->guids, frame->function);
		return function == MP_NO_ID ||
			   (carry_function(context, frame->function) == frame->function && !mp_has_moved_calls(pairing, function));
	}
	*frame = rebaser->carrier.frames.list.items[id].now;
	frame->is_inline = is_inline;
	return rebaser->carrier.frames.list.items[id].fate != MP_FATE_LOST;
}

static bool changes_contents(const struct rebaser *rebaser)
{
	const struct mp_stack_carrier *carrier = &rebaser->carrier;
	for (mp_frame_id id = 0; id < carrier->frames.list.count; id++)
		if (mp_compare_frames(&carrier->frames.list.items[id].now, mp_frame_of(&rebaser->view.stacks, id)))
			return true;
	return carrier->detours.count;
}

struct mp_error *mp_rebase_heap(struct mp_profile *profile, const struct mp_rebase *job)
{
	MP_AUTO(rebaser) rebaser = {.inlining = {&job->builds->after.inventory}};
	MP_AUTO(mp_log) unheard = {0}; // its one warning is a refusal here
	struct mp_view *view = &rebaser.view;
	MP_TRY(mp_view_add_profile(view, profile, job->thresholds));
	if (!mp_context_count(view))
		return mp_fail_as(MP_MISMATCH, MP_NOWHERE,
						  "it has no allocation context, so there is nothing to rebase; check the step that made it");
	MP_TRY(mp_name_from_inventory(profile, &job->builds->after.inventory));
	MP_TRY(mp_names_add_all(&view->names, &profile->names));
	MP_TRY(mp_view_finish_unspelt(view));
	MP_TRY(mp_judge_frames(&rebaser.states, profile, view, job->builds, 0, &unheard));
	MP_TRY(check_build(&rebaser));
	rebaser.carrier.frames = (struct mp_carried_frames){view, &rebaser.states};
	MP_TRY(mp_plan_stacks(&rebaser.carrier));
	for (mp_context_id context = 0; context < mp_context_count(view); context++)
		MP_TRY(enter_fate(&rebaser, context, job->fates));
	MP_TRY(check_kinship(&rebaser, job->fates));
	MP_TRY(mp_rank_losses(job->fates));

	bool has_changed = changes_contents(&rebaser);
	MP_TRY(mp_carry_names(&profile->names, &rebaser.carrier, has_changed));
	if (!has_changed)
		return NULL;
	if (profile->pgo.container_version)
		MP_TRY(mp_warn(job->log, MP_RULE_COUNTERS_NOT_REBASED, MP_FILE(profile->origin.path),
					   "its PGO counters are kept as they are, and clang drops those of each function that has "
					   "changed; make them anew, and give them to 'mpconv merge --counters'"));
	MP_TRY(mp_find_collisions(&rebaser.collisions, &rebaser.carrier, job->fates));
	MP_TRY(mp_find_contexts(profile, view, &rebaser.contexts));
	return mp_rewrite_heap(
		profile, &(struct mp_heap_rewrite){carry_context, &rebaser, .move_call = carry_call, .rename = carry_function});
}
