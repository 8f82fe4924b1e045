#include "match/route_costs.h"

#include "match/kinship.h"

struct mp_error *mp_learn_function(struct mp_route_costs *costs, bool is_after, uint32_t function)
{
	const struct mp_inventory *inventory = is_after ? costs->pairing->after : costs->pairing->before;
	if (!costs->names[is_after].count)
		MP_TRY(MP_RESIZE(&costs->names[is_after], inventory->functions.count));
	struct mp_name_facts *facts = &costs->names[is_after].items[function];
	if (facts->is_known)
		return NULL;
	struct mp_function name = mp_inventory_name(inventory, function);
	uint64_t keys[MP_KINSHIPS];
	MP_TRY(mp_find_kin_keys(name.name, &costs->scratch, keys));
	*facts = (struct mp_name_facts){keys[MP_SAME_LAST_NAME], .is_known = true, mp_is_users(&name)};
	return mp_find_scope_key(name.name, &costs->scratch, &facts->scope);
}

void mp_route_costs_deinit(struct mp_route_costs *costs)
{
	MP_VEC_FREE(&costs->names[false]);
	MP_VEC_FREE(&costs->names[true]);
	mp_buffer_deinit(&costs->scratch);
}

bool mp_is_own_function(const struct mp_route_costs *costs, bool is_after, uint32_t function)
{
	return costs->names[is_after].items[function].is_own;
}

bool mp_may_be_kin(const struct mp_route_costs *costs, uint32_t old_function, uint32_t new_function)
{
	const struct mp_name_facts *old = &costs->names[false].items[old_function],
							   *new = &costs->names[true].items[new_function];
	return !old->last_name || old->last_name == new->last_name || (old->scope && old->scope == new->scope) ||
		   costs->pairing->partners.items[old_function] == new_function;
}

uint32_t mp_cost_of_match(const struct mp_route_costs *costs, mp_frame_id id, const struct mp_call *call)
{
	const struct mp_pairing *pairing = costs->pairing;
	const struct mp_frame *frame = mp_frame_of(&costs->view->stacks, id);
	uint32_t function = costs->view->frame_functions.items[id], partner = pairing->partners.items[function];
	const struct mp_name_facts *old = &costs->names[false].items[function],
							   *new = &costs->names[true].items[call->function];
	bool had_place = !mp_frame_never_matches(costs->view, frame);
	mp_position was = had_place ? mp_position_at(frame->line_offset, frame->column) : MP_NO_POSITION;
	bool is_kin = old->last_name && old->last_name == new->last_name;
	// The optimiser loses the place of a call in one build and not in another.
	bool is_in_place = call->position == was || (call->position == MP_NO_POSITION && !new->is_own);
	if (partner == call->function && (is_in_place || (had_place && call->position != MP_NO_POSITION &&
													  call->position == mp_moved_to(pairing, function, was))))
		return 0;
	if (call->position == MP_NO_POSITION)
		return is_kin && is_in_place ? MP_COST_LIKE : MP_COST_TOO_HIGH;
	if (!new->is_own)
		return old->is_own                                  ? MP_COST_TOO_HIGH
			   : is_in_place && (is_kin || !old->last_name) ? MP_COST_LIKE
			   : is_in_place || is_kin                      ? MP_COST_UNLIKE
															: MP_COST_TOO_HIGH;
	// A function that is gone may live on in one that is new, which the pairing had too little reason to think.
	bool may_be_renamed = partner == MP_NO_ID && !pairing->is_taken.items[call->function] &&
						  (old->is_own || !old->last_name) &&
						  (is_kin || (had_place && mp_column_of(call->position) == mp_column_of(was)));
	return partner == call->function || may_be_renamed ? MP_COST_GUESS : MP_COST_TOO_HIGH;
}

uint32_t mp_cost_of_leaving_out(const struct mp_route_costs *costs, mp_frame_id frame)
{
	return mp_is_own_function(costs, false, costs->view->frame_functions.items[frame]) ? MP_COST_OWN : MP_COST_LIBRARY;
}

uint32_t mp_least_cost_of(const struct mp_route_costs *costs, mp_frame_id frame)
{
	uint32_t function = costs->view->frame_functions.items[frame];
	bool is_gone = mp_is_own_function(costs, false, function) && costs->pairing->partners.items[function] == MP_NO_ID;
	return is_gone ? MP_COST_GUESS : 0;
}

uint32_t mp_cost_of_putting_in(const struct mp_route_costs *costs, const struct mp_call *call)
{
	if (call->position == MP_NO_POSITION)
		return MP_COST_TOO_HIGH;
	if (!mp_is_own_function(costs, true, call->function))
		return MP_COST_LIBRARY;
	return costs->pairing->is_taken.items[call->function] ? MP_COST_DETOUR : MP_COST_OWN;
}
