// The order of the steps that pair functions: by name, then by what is left of a name, then by their calls.
#include "match/pairing.h"

#include "match/pairer.h"

static struct mp_error *begin(struct mp_pairing *pairing)
{
	MP_TRY(MP_RESIZE(&pairing->partners, pairing->before->functions.count));
	MP_TRY(MP_RESIZE(&pairing->destinations, pairing->before->calls.count));
	MP_TRY(MP_RESIZE(&pairing->is_taken, pairing->after->functions.count));
	MP_TRY(MP_RESIZE(&pairing->last_names[false], pairing->before->functions.count));
	MP_TRY(MP_RESIZE(&pairing->last_names[true], pairing->after->functions.count));
	MP_EACH(partner, &pairing->partners)
		*partner = MP_NO_ID;
	MP_EACH(destination, &pairing->destinations)
		*destination = MP_NO_POSITION;
	return NULL;
}

struct mp_error *mp_pair_functions(struct mp_pairing *pairing)
{
	MP_AUTO(mp_pairer) pairer = {pairing};
	MP_TRY(begin(pairing));
	MP_TRY(MP_ALLOCATE(&pairer.families[0], pairing->before->functions.count));
	MP_TRY(MP_ALLOCATE(&pairer.families[1], pairing->after->functions.count));
	MP_TRY(mp_pair_by_name(&pairer, true));
	for (enum mp_kinship kinship = 0; kinship < MP_KINSHIPS; kinship++) {
		// A caller knows which of many instances or overloads it calls, so it is asked before any guess by likeness.
		if (kinship == mp_first_guess(pairing)) {
			MP_TRY(mp_pair_by_name(&pairer, false));
			MP_TRY(mp_pair_by_callers(&pairer));
			MP_TRY(mp_pair_respelt(&pairer));
		}
		MP_TRY(mp_pair_by_family(&pairer, kinship));
	}
	MP_TRY(mp_pair_by_callers(&pairer));
	MP_TRY(mp_pair_respelt(&pairer));
	MP_TRY(mp_pair_by_callees(&pairer));
	if (mp_pairs_profiles(pairing))
		MP_TRY(mp_pair_roots(&pairer));
	return mp_pair_by_callers(&pairer);
}

struct mp_error *mp_pair_inventories(struct mp_pairing *pairing)
{
	MP_TRY(mp_pair_functions(pairing));
	for (uint32_t function = 0; function < pairing->partners.count; function++)
		if (!mp_is_unpaired(pairing, function))
			MP_TRY(mp_align_calls(pairing, function));
	return NULL;
}

void mp_pairing_deinit(struct mp_pairing *pairing)
{
	MP_VEC_FREE(&pairing->partners);
	MP_VEC_FREE(&pairing->is_taken);
	MP_VEC_FREE(&pairing->destinations);
	MP_VEC_FREE(&pairing->last_names[false]);
	MP_VEC_FREE(&pairing->last_names[true]);
}
