#include "rebase/symbol_list.h"

#include "model/sample/nodes.h"

struct lister {
	const struct mp_pairing *pairing;
	struct mp_keys sampled; // the GUIDs that have a node after the rebase
	struct mp_keys woken;   // functions of the later build that have none, and may run all the same
};

static void lister_deinit(struct lister *lister)
{
	mp_keys_deinit(&lister->sampled);
	mp_keys_deinit(&lister->woken);
}

static struct mp_error *wake(struct lister *lister, uint32_t function)
{
	bool is_asleep = mp_is_function(function) &&
					 mp_keys_find(&lister->sampled, lister->pairing->after->guids.list.items[function]) == MP_NO_ID;
	return is_asleep ? mp_keys_add(&lister->woken, function, NULL) : NULL;
}

// A profile by probes does not say what a function called without running, so any of a changed one's callees may be
// new.
static struct mp_error *wake_new_callees(struct lister *lister, uint32_t function)
{
	const struct mp_pairing *pairing = lister->pairing;
	MP_AUTO(mp_keys) old = {0};
	MP_EACH(call, &pairing->before->functions.items[function].calls)
		if (mp_is_function(call->callee))
			MP_TRY(mp_keys_add(&old, pairing->partners.items[call->callee], NULL));
	MP_EACH(call, &mp_partner_of(pairing, function)->calls)
		if (mp_keys_find(&old, call->callee) == MP_NO_ID)
			MP_TRY(wake(lister, call->callee));
	return NULL;
}

static struct mp_error *find_woken(struct lister *lister, const struct mp_sample_plan *plan)
{
	const struct mp_pairing *pairing = lister->pairing;
	for (size_t i = 0; i < plan->courses.count; i++) {
		const struct mp_course *course = &plan->courses.items[i];
		uint32_t function = mp_keys_find(&pairing->before->guids, plan->functions.list.items[i]);
		if (function == MP_NO_ID || !mp_partner_of(pairing, function) ||
			!(course->moves.has_changed || course->staleness))
			continue;
		MP_TRY(wake_new_callees(lister, function));
		if (course->samples)
			MP_TRY(wake(lister, pairing->partners.items[function]));
	}
	for (size_t i = 0; i < lister->woken.list.count; i++)
		MP_EACH(call, &pairing->after->functions.items[lister->woken.list.items[i]].calls)
			MP_TRY(wake(lister, call->callee));
	return NULL;
}

struct mp_error *mp_carry_symbol_list(struct mp_profile *rebased, const struct mp_profile *profile,
									  const struct mp_sample_plan *plan)
{
	const struct mp_pairing *pairing = &plan->pairing;
	MP_AUTO(lister) lister = {pairing};
	MP_AUTO_FREE mp_sample_nodes nodes = {0};
	if (!profile->samples.symbols.list.count)
		return NULL;
	MP_TRY(mp_list_sample_nodes(&rebased->samples, &nodes));
	MP_EACH(node, &nodes)
		MP_TRY(mp_keys_add(&lister.sampled, (*node)->function, NULL));
	MP_TRY(find_woken(&lister, plan));
	MP_EACH(symbol, &profile->samples.symbols.list) {
		uint64_t guid = mp_guid(*symbol);
		uint32_t was = mp_keys_find(&pairing->before->guids, guid);
		uint32_t is = was == MP_NO_ID ? mp_keys_find(&pairing->after->guids, guid) : pairing->partners.items[was];
		bool is_gone = mp_keys_find(&plan->functions, guid) != MP_NO_ID && mp_course_of(plan, guid)->is_gone;
		bool is_renamed = is != MP_NO_ID && pairing->after->guids.list.items[is] != guid;
		if (!is_gone && mp_keys_find(&lister.woken, is) == MP_NO_ID)
			MP_TRY(mp_strings_add(&rebased->samples.symbols,
								  is_renamed ? mp_inventory_name(pairing->after, is).name : *symbol,
								  &(mp_string_id){0}));
	}
	return NULL;
}
