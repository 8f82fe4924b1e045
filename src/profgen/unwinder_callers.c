// The call stack of the unwinder: where a sample starts it, and what undoing a branch does to it.
#include "profgen/unwinder.h"

static struct mp_error *push_call(struct mp_unwinder *unwinder, uint32_t *node, mp_site_id call)
{
	return mp_keys_add(&unwinder->call_tree, (uint64_t)*node << 32 | call, node);
}

// What comes from outside is a return if it lands behind a call, and otherwise a call. For a return, `call` is the one
// that it ends.
static struct mp_error *classify(struct mp_unwinder *unwinder, mp_site_id from, mp_site_id to, enum mp_flow *flow,
								 mp_site_id *call)
{
	*flow = unwinder->code.sites.items[from].flow;
	if (*flow != MP_FLOW_RETURN && from != MP_EXTERNAL_SITE)
		return NULL;
	MP_TRY(mp_call_site_of(&unwinder->code, to, call));
	if (from == MP_EXTERNAL_SITE)
		*flow = *call == MP_NO_CALL_SITE ? MP_FLOW_CALL : MP_FLOW_RETURN;
	return NULL;
}

struct mp_error *mp_undo_on_stack(struct mp_unwinder *unwinder, mp_site_id from, mp_site_id to, uint32_t *callers)
{
	enum mp_flow flow;
	mp_site_id call = MP_NO_CALL_SITE;
	MP_TRY(classify(unwinder, from, to, &flow, &call));
	if (flow == MP_FLOW_RETURN)
		return push_call(unwinder, callers, call);
	if (flow == MP_FLOW_CALL && mp_call_site_in(unwinder, *callers) == from)
		*callers = mp_call_parent(unwinder, *callers);
	return NULL;
}

// A frame becomes the call that it returns from. If there is none, nothing outside it can be trusted.
static struct mp_error *descend(struct mp_unwinder *unwinder, struct mp_stack_level *level)
{
	mp_site_id site, call;
	MP_TRY(mp_site_at(&unwinder->code, mp_translate(&unwinder->translator, level->frame), &site));
	MP_TRY(mp_call_site_of(&unwinder->code, site, &call));
	if (call == MP_NO_CALL_SITE) {
		level->callers = MP_NO_CALLERS;
		level->is_cut = true;
		return NULL;
	}
	// A run of external frames is one frame, and none at the outer end.
	bool follows_code =
		level->callers != MP_NO_CALLERS && mp_call_site_in(unwinder, level->callers) != MP_EXTERNAL_SITE;
	return call != MP_EXTERNAL_SITE || follows_code ? push_call(unwinder, &level->callers, call) : NULL;
}

struct mp_error *mp_find_callers(struct mp_unwinder *unwinder, const struct mp_perf_sample *sample, mp_site_id leaf,
								 uint32_t *callers)
{
	struct mp_stack_level level = {.callers = MP_NO_CALLERS};
	size_t known = 0, left = sample->depth - 1;
	while (left && known < unwinder->stack.count && unwinder->stack.items[known].frame == sample->frames[left]) {
		level = unwinder->stack.items[known++];
		left--;
	}
	for (unwinder->stack.count = known; left; left--) {
		level.frame = sample->frames[left];
		MP_TRY(descend(unwinder, &level));
		MP_TRY(MP_PUSH(&unwinder->stack, level));
	}
	if (level.is_cut)
		unwinder->outcomes.stacks_cut_short = mp_saturating_add(unwinder->outcomes.stacks_cut_short, sample->count);
	bool ends_with_leaf = leaf == MP_EXTERNAL_SITE && mp_call_site_in(unwinder, level.callers) == MP_EXTERNAL_SITE;
	*callers = ends_with_leaf ? mp_call_parent(unwinder, level.callers) : level.callers;
	return NULL;
}

// The newest call among the sample's branches that has not returned, or MP_NO_CALL_SITE.
static struct mp_error *find_open_call(struct mp_unwinder *unwinder, const struct mp_perf_sample *sample,
									   mp_site_id *open)
{
	size_t returns = 0;
	*open = MP_NO_CALL_SITE;
	for (size_t i = 0; i < sample->branch_count && !mp_has_lone_branch(sample); i++) {
		mp_site_id from, to, call;
		enum mp_flow flow;
		MP_TRY(mp_site_at(&unwinder->code, mp_translate(&unwinder->translator, sample->branches[i].from), &from));
		MP_TRY(mp_site_at(&unwinder->code, mp_translate(&unwinder->translator, sample->branches[i].to), &to));
		if (from == MP_EXTERNAL_SITE && to == MP_EXTERNAL_SITE)
			continue;
		MP_TRY(classify(unwinder, from, to, &flow, &call));
		returns += flow == MP_FLOW_RETURN;
		if (flow == MP_FLOW_CALL && !returns--) {
			*open = from;
			break;
		}
	}
	return NULL;
}

// In a prologue or an epilogue the call stack may lack the nearest caller. The branches mostly have it; if they do not,
// the callers are unknown.
struct mp_error *mp_find_callers_in_prologue(struct mp_unwinder *unwinder, const struct mp_perf_sample *sample,
											 mp_site_id leaf, uint32_t *callers)
{
	mp_site_id open;
	MP_TRY(find_open_call(unwinder, sample, &open));
	if (open == MP_NO_CALL_SITE || open == MP_EXTERNAL_SITE)
		return NULL;
	MP_TRY(mp_find_callers(unwinder, sample, leaf, callers));
	return mp_call_site_in(unwinder, *callers) == open ? NULL : push_call(unwinder, callers, open);
}
