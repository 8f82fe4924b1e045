// Pairs functions by who calls them and what they call.
#include "match/pairer.h"

// A profile has a call for each class behind a virtual call. They share their last name, so only likeness tells.
static struct mp_error *pair_one_of_several(struct mp_pairer *pairer, const struct mp_call *was,
											mp_position destination, bool *are_several)
{
	MP_AUTO_FREE mp_possible_partners callees = {0};
	MP_EACH_CALL_AT(is, mp_partner_of(pairer->pairing, was->function), destination)
		if (callees.count <= MP_MOST_CANDIDATES)
			MP_TRY(MP_PUSH(&callees, (struct mp_possible_partner){0, is->callee}));
	*are_several = callees.count > 1;
	return *are_several ? mp_choose_partner(pairer, was->callee, &callees, 0, MP_HALF_ALIKE) : NULL;
}

// Whether most of its calls that have been found again have another column.
static bool is_reformatted(const struct mp_pairing *pairing, uint32_t function)
{
	const mp_calls *calls = &pairing->before->functions.items[function].calls;
	int lead = 0;
	for (const struct mp_call *call = calls->items; call < calls->items + MP_MIN(calls->count, MP_MOST_CALLS_COMPARED);
		 call++) {
		mp_position now = pairing->destinations.items[call - pairing->before->calls.items];
		if (now != MP_NO_POSITION && !mp_is_unpaired(pairing, call->callee))
			lead += mp_column_of(now) == mp_column_of(call->position) ? -1 : 1;
	}
	return lead > 0;
}

// A function that is renamed and reformatted at once keeps nothing but its callees, which may be a mere allocator. That
// will do if its caller shows the reformatting, or once two calls agree on it.
static struct mp_error *nominate(struct mp_pairer *pairer, const struct mp_call *was, uint32_t candidate)
{
	const struct mp_pairing *pairing = pairer->pairing;
	if (mp_pairs_profiles(pairing) || !mp_has_same_callees(pairing, was->callee, candidate))
		return NULL;
	if (is_reformatted(pairing, was->function))
		return mp_pair_up(pairer, was->callee, candidate);
	uint32_t number;
	uint64_t site = (uint64_t)was->function << 32 | was->position;
	MP_TRY(mp_keys_add(&pairer->nominees, (uint64_t)was->callee << 32 | candidate, &number));
	if (number == pairer->nominators.count)
		MP_TRY(MP_PUSH(&pairer->nominators, site));
	return pairer->nominators.items[number] == site ? NULL : mp_pair_up(pairer, was->callee, candidate);
}

// A call that has its partner leads to the callee's, if that has the same last name or does much the same.
static struct mp_error *pair_callee(struct mp_pairer *pairer, const struct mp_call *was, mp_position destination)
{
	const struct mp_pairing *pairing = pairer->pairing;
	bool are_several = false;
	if (mp_pairs_profiles(pairing))
		MP_TRY(pair_one_of_several(pairer, was, destination, &are_several));
	const struct mp_call *is = mp_call_to(pairing, was->callee, pairing->partners.items[was->function], destination);
	uint64_t old_name, new_name;
	if (are_several || !is || !mp_is_free(pairing, is->callee))
		return NULL;
	MP_TRY(mp_find_family(pairer, pairing->before, was->callee, MP_SAME_LAST_NAME, &old_name));
	MP_TRY(mp_find_family(pairer, pairing->after, is->callee, MP_SAME_LAST_NAME, &new_name));
	bool is_kin =
		(old_name && old_name == new_name) || mp_likeness_of_calls(pairing, was->callee, is->callee) >= MP_HALF_ALIKE;
	return is_kin ? mp_pair_up(pairer, was->callee, is->callee) : nominate(pairer, was, is->callee);
}

struct mp_error *mp_pair_by_callers(struct mp_pairer *pairer)
{
	struct mp_pairing *pairing = pairer->pairing;
	while (pairer->unaligned.count) {
		uint32_t function = pairer->unaligned.items[--pairer->unaligned.count];
		bool is_aligned = false;
		MP_EACH(call, &pairing->before->functions.items[function].calls) {
			if (!mp_is_unpaired(pairing, call->callee))
				continue;
			if (!is_aligned)
				MP_TRY(mp_align_calls(pairing, function));
			is_aligned = true;
			mp_position destination = pairing->destinations.items[call - pairing->before->calls.items];
			if (destination != MP_NO_POSITION)
				MP_TRY(pair_callee(pairer, call, destination));
		}
	}
	return NULL;
}

// For a function that is called through a pointer, or whose callers were all renamed too.
struct mp_error *mp_pair_by_callees(struct mp_pairer *pairer)
{
	const struct mp_pairing *pairing = pairer->pairing;
	MP_AUTO_FREE mp_possible_partners callers = {0};
	bool has_callers = false;
	MP_EACH(call, &pairing->before->calls) {
		if (!mp_is_unpaired(pairing, call->function) || !mp_is_function(call->callee) ||
			mp_is_unpaired(pairing, call->callee))
			continue;
		for (size_t i = 0; !has_callers && i < pairing->after->calls.count; i++) {
			const struct mp_call *new = &pairing->after->calls.items[i];
			if (mp_is_free(pairing, new->function))
				MP_TRY(MP_PUSH(&callers, (struct mp_possible_partner){new->callee, new->function}));
		}
		if (!has_callers)
			mp_sort_possible_partners(&callers);
		has_callers = true;
		MP_TRY(mp_choose_partner(pairer, call->function, &callers, pairing->partners.items[call->callee],
								 MP_HALF_ALIKE + 1));
	}
	return NULL;
}

// In a flat profile a function has neither callers nor callees, so it is looked up by the places of its samples.
struct mp_error *mp_pair_roots(struct mp_pairer *pairer)
{
	const struct mp_pairing *pairing = pairer->pairing;
	MP_AUTO_FREE mp_possible_partners places = {0};
	MP_EACH(call, &pairing->after->calls)
		if (mp_is_free(pairing, call->function) && !pairing->after->functions.items[call->function].callers)
			MP_TRY(MP_PUSH(&places, (struct mp_possible_partner){call->position, call->function}));
	mp_sort_possible_partners(&places);
	MP_EACH(call, &pairing->before->calls)
		if (mp_is_unpaired(pairing, call->function) && !pairing->before->functions.items[call->function].callers)
			MP_TRY(mp_choose_partner(pairer, call->function, &places, call->position, MP_HALF_ALIKE + 1));
	return NULL;
}
