// Rebases a sample profile: takes each node to its seat in a new profile, by the plan for its function, and enters
// each count under its fate. docs/rebasing-samples.md states the rules.
#include "model/sample/counts.h"
#include "rebase/seats.h"
#include "rebase/symbol_list.h"

enum { OF_A_CALL = MP_WAS_INLINED | MP_SHOULD_BE_INLINED };

struct carrier {
	const struct mp_profile *old;
	struct mp_fates *fates;
	struct mp_profile new;
	struct mp_sample_plan plan;
	MP_VEC(struct mp_seat) path; // the callers in the context at hand
};

static void carrier_deinit(struct carrier *carrier)
{
	mp_profile_deinit(&carrier->new);
	mp_sample_plan_deinit(&carrier->plan);
	MP_VEC_FREE(&carrier->path);
}

// What the frames around a node have made of it.
struct passage {
	enum mp_fate fate;
	uint64_t stale_function; // the innermost, if there is one
	const char *staleness;
	bool is_unjudged;
	bool is_out_of_sight; // since it is inlined into a function that is unjudged
	bool is_copy;         // of counts that a top-level node has too
};

// The function itself, or a helper that has taken over some of its code.
struct part {
	struct mp_seat seat;
	uint64_t samples; // of the node's own
	uint64_t total;
};

// One node on its way.
struct load {
	const struct mp_sample_node *node;
	const struct mp_course *course;
	struct passage passage;
	struct part *parts;
	struct mp_sample_table counts; // by their new location, with their part for a function
	uint64_t samples, carried;     // of its own
	uint64_t inlined;              // the totals of its inlinees, as they were
};

static void load_deinit(struct load *load)
{
	free(load->parts);
	mp_sample_table_deinit(&load->counts);
}

static struct passage through_frame(struct passage passage, uint64_t function, const struct mp_course *course)
{
	passage.fate = MP_MAX(passage.fate, course->guid == function ? MP_FATE_UNCHANGED : MP_FATE_RENAMED);
	passage.is_unjudged |= course->is_unjudged;
	passage.stale_function = course->staleness ? function : passage.stale_function;
	passage.staleness = course->staleness ? course->staleness : passage.staleness;
	return passage;
}

static enum mp_fate fate_after(struct passage passage, struct mp_sample_location at, struct mp_line_target target)
{
	enum mp_fate own = target.part                       ? MP_FATE_REROUTED
					   : mp_same_location(at, target.at) ? MP_FATE_UNCHANGED
														 : MP_FATE_MOVED;
	return MP_MAX(passage.fate, own);
}

// The code of a helper was part of its caller, and so it is to be inlined there.
static struct mp_seat seat_of_helper(const struct carrier *carrier, struct mp_seat *caller,
									 const struct mp_helper *helper)
{
	const struct mp_samples *samples = &carrier->old->samples;
	return (struct mp_seat){carrier->plan.pairing.after->guids.list.items[helper->function],
							.attributes = samples->is_preinlined ? MP_SHOULD_BE_INLINED : 0, caller, helper->call,
							caller->is_inlinee || !samples->has_contexts};
}

static bool has_samples(const struct mp_sample_node *node)
{
	MP_EACH(record, &node->records)
		if (record->count)
			return true;
	MP_EACH(call, &node->inlinees)
		if (has_samples(call->inlinee))
			return true;
	return false;
}

// A count is the greatest among its instructions. So lines that were joined get the greatest of theirs, and each
// piece of a line that was split gets all of it.
static struct mp_error *place_count(struct carrier *carrier, struct load *load, const struct mp_sample_entry *record)
{
	const struct mp_course *course = load->course;
	enum mp_fate fate = MP_FATE_LOST;
	struct mp_line_target to = {0};
	for (size_t i = 0; !course->loss && mp_target_of_count(&course->moves, record->at, i, &to); i++) {
		struct mp_sample_entry *count;
		MP_TRY(mp_sample_touch(&load->counts, to.at, to.part, &count));
		count->count = MP_MAX(count->count, record->count);
		fate = MP_MAX(fate_after(load->passage, record->at, to), i ? fate : MP_FATE_UNCHANGED);
		if (!i)
			load->parts[to.part].samples = mp_saturating_add(load->parts[to.part].samples, record->count);
	}
	load->samples = mp_saturating_add(load->samples, record->count);
	load->carried = mp_saturating_add(load->carried, fate == MP_FATE_LOST ? 0 : record->count);
	if (!record->count || load->passage.is_copy)
		return NULL;
	struct mp_share share = {1, record->count};
	if (load->passage.staleness)
		return mp_enter_loss(carrier->fates, &carrier->old->names, load->passage.stale_function,
							 load->passage.staleness, share);
	if (fate == MP_FATE_LOST)
		return mp_enter_loss(carrier->fates, &carrier->old->names, load->node->function,
							 course->loss          ? course->loss
							 : to.part == MP_NO_ID ? "optimised-away"
												   : "line-gone",
							 share);
	if (load->passage.is_unjudged)
		mp_add_share(&carrier->fates->unjudged, share);
	mp_add_share(&carrier->fates->shares[fate], share);
	return NULL;
}

// What is left would say that the function did not run, and it did.
static bool is_emptied(const struct load *load)
{
	return load->course->loss || (load->samples && !load->carried);
}

static struct mp_error *carry_node(struct carrier *carrier, const struct mp_sample_node *node, struct mp_seat seat,
								   struct passage passage, uint64_t *total);

// An inlinee whose call is gone still tells how its function runs, so it joins that function's top-level node.
static struct mp_error *carry_inlinee(struct carrier *carrier, struct load *load, const struct mp_sample_entry *call)
{
	const struct mp_sample_node *inlinee = call->inlinee;
	struct passage passage = load->passage;
	const struct mp_course *callee = mp_course_of(&carrier->plan, call->function);
	struct mp_line_target to;
	uint64_t total;
	passage.is_copy |= (inlinee->attributes & MP_ALSO_IN_BASE) != 0;
	passage.is_out_of_sight |= load->course->is_unjudged;
	load->inlined = mp_saturating_add(load->inlined, inlinee->total);
	if (!load->course->loss && (passage.is_out_of_sight || !callee->loss) &&
		mp_target_of_call(&load->course->moves, call->at, callee->guid, &to)) {
		if (is_emptied(load) && !has_samples(inlinee))
			return NULL;
		struct part *part = &load->parts[to.part];
		passage.fate = fate_after(passage, call->at, to);
		MP_TRY(carry_node(carrier, inlinee,
						  (struct mp_seat){.attributes = inlinee->attributes, &part->seat, to.at, true}, passage,
						  &total));
		return mp_add_samples(&part->total, total);
	}
	if (passage.is_copy || !has_samples(inlinee))
		return NULL;
	return carry_node(carrier, inlinee, (struct mp_seat){0}, (struct passage){MP_FATE_REROUTED}, &total);
}

// A location with a target has a count too, and one of 0 would make the call cold.
static struct mp_error *carry_targets(struct carrier *carrier, struct load *load)
{
	struct mp_samples *samples = &carrier->new.samples;
	MP_EACH(target, &load->node->targets) {
		const struct mp_course *callee = mp_course_of(&carrier->plan, target->function);
		bool is_seen = !load->passage.is_out_of_sight && !load->course->is_unjudged;
		struct mp_line_target to;
		if ((callee->is_gone && is_seen) || !mp_target_of_call(&load->course->moves, target->at, callee->guid, &to))
			continue;
		struct mp_seat *seat = &load->parts[to.part].seat;
		MP_TRY(mp_occupy(&carrier->new, seat));
		MP_TRY(mp_sample_add_target(samples, seat->node, to.at, callee->guid, target->count));
		if (!mp_sample_find(&load->counts, to.at, to.part))
			MP_TRY(mp_sample_add_count(samples, seat->node, to.at, target->count));
	}
	return NULL;
}

static struct mp_error *carry_vtables(struct carrier *carrier, struct load *load)
{
	MP_EACH(vtable, load->node->vtables) {
		struct mp_line_target to;
		struct mp_sample_entry *sum;
		if (!mp_target_of_call(&load->course->moves, vtable->at, MP_CALLS_ANYTHING, &to))
			continue;
		struct mp_seat *seat = &load->parts[to.part].seat;
		MP_TRY(mp_occupy(&carrier->new, seat));
		MP_TRY(mp_sample_give_vtables(seat->node));
		MP_TRY(mp_sample_touch(seat->node->vtables, to.at, vtable->function, &sum));
		MP_TRY(mp_add_samples(&sum->count, vtable->count));
	}
	return NULL;
}

static struct mp_error *carry_counts(struct carrier *carrier, struct load *load)
{
	MP_TRY(mp_occupy(&carrier->new, &load->parts[0].seat));
	MP_EACH(count, &load->counts) {
		struct mp_seat *seat = &load->parts[count->function].seat;
		MP_TRY(mp_occupy(&carrier->new, seat));
		MP_TRY(mp_sample_add_count(&carrier->new.samples, seat->node, count->at, count->count));
	}
	MP_TRY(carry_targets(carrier, load));
	return load->node->vtables ? carry_vtables(carrier, load) : NULL;
}

// A total may be weighted by the size of the code, so what no inlinee accounts for is shared out as the counts are.
static struct mp_error *carry_totals(struct load *load, uint64_t *total)
{
	const struct mp_sample_node *node = load->node;
	uint64_t own = node->total - MP_MIN(node->total, load->inlined);
	for (size_t i = load->course->moves.helpers.count + 1; i-- > 0;) {
		struct part *part = &load->parts[i];
		if (!part->seat.node)
			continue;
		uint64_t share = load->samples ? (uint64_t)((long double)part->samples / load->samples * own) : i ? 0 : own;
		part->total = MP_MIN(node->total, mp_saturating_add(part->total, share));
		MP_TRY(mp_add_samples(&part->seat.node->total, part->total));
		if (i && part->seat.is_inlinee)
			MP_TRY(mp_add_samples(&load->parts[0].total, part->total));
	}
	const struct mp_seat *seat = &load->parts[0].seat;
	*total = seat->node ? load->parts[0].total : 0;
	bool is_promoted = node->depth && !seat->is_inlinee;
	return seat->node ? mp_add_samples(&seat->node->head, is_promoted ? mp_sample_entry_estimate(node) : node->head)
					  : NULL;
}

// `seat` lacks its function. `total` gets what the node adds to that of its caller.
static struct mp_error *carry_node(struct carrier *carrier, const struct mp_sample_node *node, struct mp_seat seat,
								   struct passage passage, uint64_t *total)
{
	static const struct mp_course as_it_is = {.is_unjudged = true};
	const struct mp_course *course = passage.is_out_of_sight ? &as_it_is : mp_course_of(&carrier->plan, node->function);
	MP_AUTO(load) load = {node, course,
						  passage.is_out_of_sight ? passage : through_frame(passage, node->function, course)};
	const mp_helpers *helpers = &course->moves.helpers;
	seat.function = passage.is_out_of_sight ? node->function : course->guid;
	seat.checksum = node->checksum;
	MP_TRY(MP_ALLOCATE(&load.parts, helpers->count + 1));
	load.parts[0].seat = seat;
	for (size_t i = 0; i < helpers->count; i++)
		load.parts[i + 1].seat = seat_of_helper(carrier, &load.parts[0].seat, &helpers->items[i]);
	MP_EACH(record, &node->records)
		MP_TRY(place_count(carrier, &load, record));
	MP_EACH(call, &node->inlinees)
		MP_TRY(carry_inlinee(carrier, &load, call));
	if (!is_emptied(&load))
		MP_TRY(carry_counts(carrier, &load));
	return carry_totals(&load, total);
}

// A context starts anew below a call that is gone.
static struct mp_error *carry_root(struct carrier *carrier, const struct mp_sample_node *root)
{
	const struct mp_stacks *stacks = &carrier->old->stacks;
	struct mp_stack stack = mp_stack_of(stacks, root->context);
	struct mp_seat seat = {0};
	struct passage passage = {0};
	bool is_cut = false;
	MP_TRY(MP_RESIZE(&carrier->path, 2 * stack.depth));
	struct mp_seat *next = carrier->path.items;
	for (size_t level = stack.depth; level-- > 1;) {
		const struct mp_frame *frame = mp_frame_of(stacks, stack.frames[level]);
		const struct mp_course *course = mp_course_of(&carrier->plan, frame->function);
		uint64_t callee = mp_course_of(&carrier->plan, mp_frame_of(stacks, stack.frames[level - 1])->function)->guid;
		struct mp_line_target to;
		if (course->loss || !mp_target_of_call(&course->moves, mp_frame_location(frame), callee, &to)) {
			seat = (struct mp_seat){0};
			passage = (struct passage){MP_FATE_REROUTED};
			is_cut = true;
			continue;
		}
		seat.function = course->guid;
		*next++ = seat;
		if (to.part) {
			*next = seat_of_helper(carrier, next - 1, &course->moves.helpers.items[to.part - 1]);
			next++;
		}
		seat = (struct mp_seat){.caller = next - 1, to.at};
		passage = through_frame(passage, frame->function, course);
		passage.fate = fate_after(passage, mp_frame_location(frame), to);
	}
	seat.attributes = is_cut && !seat.caller ? root->attributes & ~OF_A_CALL : root->attributes;
	return is_cut && !has_samples(root) ? NULL : carry_node(carrier, root, seat, passage, &(uint64_t){0});
}

// A profile that knows its functions only by their GUIDs stays so.
static struct mp_error *name_new_functions(struct carrier *carrier)
{
	MP_AUTO(mp_keys) functions = {0};
	MP_TRY(mp_names_add_all(&carrier->new.names, &carrier->old->names));
	if (carrier->old->names.functions.count)
		MP_TRY(mp_list_functions(&carrier->new, false, &functions));
	MP_EACH(guid, &functions.list) {
		const struct mp_function *function = mp_names_find(&carrier->plan.pairing.after->names, *guid);
		if (function && mp_keys_find(&carrier->plan.functions, *guid) == MP_NO_ID)
			MP_TRY(mp_names_add(&carrier->new.names, *guid, function));
	}
	return NULL;
}

struct mp_error *mp_rebase_samples(struct mp_profile *profile, const struct mp_rebase *job)
{
	const struct mp_samples *old = &profile->samples;
	MP_AUTO(carrier) carrier = {profile, job->fates, {MP_SAMPLE_PROFILE}};
	carrier.new.samples = (struct mp_samples){
		.has_probes = old->has_probes,
		.has_contexts = old->has_contexts,
		.is_preinlined = old->is_preinlined,
		.is_flow_sensitive = old->is_flow_sensitive,
		.is_partial = old->is_partial,
		.has_unique_names = old->has_unique_names,
		.has_unknown_section = old->has_unknown_section,
	};
	// Only its probes name a function of which the optimiser has left no code.
	MP_TRY(mp_name_from_inventory(profile, &job->builds->before.inventory));
	MP_TRY(mp_plan_samples(&carrier.plan, profile, job));
	// Each release reads its own version of the format.
	if (old->gcc_release)
		carrier.new.samples.gcc_release = carrier.plan.gcc_release ? carrier.plan.gcc_release : old->gcc_release;
	MP_EACH(root, &old->roots)
		MP_TRY(carry_root(&carrier, *root));
	MP_TRY(name_new_functions(&carrier));
	MP_TRY(mp_carry_symbol_list(&carrier.new, profile, &carrier.plan));
	MP_TRY(mp_rank_losses(job->fates));
	MP_SWAP(profile->samples, carrier.new.samples);
	MP_SWAP(profile->stacks, carrier.new.stacks);
	MP_SWAP(profile->names, carrier.new.names);
	return NULL;
}
