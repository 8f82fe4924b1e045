// Pairs functions by their names, or by what is left of them.
#include "match/lambdas.h"
#include "match/pairer.h"
#include "match/respelling.h"

static struct mp_error *pair_renumbered(struct mp_pairer *pairer)
{
	MP_AUTO_FREE mp_renumbered_list found = {0};
	MP_AUTO_FREE mp_possible_partners candidates = {0};
	MP_TRY(mp_find_renumbered(pairer->pairing, &found));
	MP_EACH(one, &found)
		MP_TRY(MP_PUSH(&candidates, (struct mp_possible_partner){one->function, one->candidate}));
	mp_sort_possible_partners(&candidates);
	MP_EACH(one, &found)
		if (mp_is_unpaired(pairer->pairing, one->function))
			MP_TRY(mp_choose_partner(pairer, one->function, &candidates, one->function, MP_NOTHING_ALIKE));
	return NULL;
}

// A lambda keeps its name only if it still makes its calls, or else as a last resort.
struct mp_error *mp_pair_by_name(struct mp_pairer *pairer, bool doubts_lambdas)
{
	const struct mp_pairing *pairing = pairer->pairing;
	for (unsigned takes_lambdas = 0; takes_lambdas < 2; takes_lambdas++) {
		// Between two profiles, the traffic tells which lambda is which.
		if (takes_lambdas && doubts_lambdas && !mp_pairs_profiles(pairing))
			MP_TRY(pair_renumbered(pairer));
		for (uint32_t function = 0; function < pairing->partners.count; function++) {
			uint32_t namesake = mp_keys_find(&pairing->after->guids, pairing->before->guids.list.items[function]);
			if (!mp_is_unpaired(pairing, function) || namesake == MP_NO_ID || pairing->is_taken.items[namesake])
				continue;
			bool is_doubted = doubts_lambdas && pairing->before->functions.items[function].calls.count &&
							  mp_is_free(pairing, namesake) &&
							  mp_may_name_lambda(mp_inventory_name(pairing->after, namesake).name);
			if (!is_doubted || (takes_lambdas && mp_likeness_of_calls(pairing, function, namesake) > MP_NOTHING_ALIKE))
				MP_TRY(mp_pair_up(pairer, function, namesake));
		}
	}
	return NULL;
}

struct mp_error *mp_pair_by_family(struct mp_pairer *pairer, enum mp_kinship kinship)
{
	const struct mp_pairing *pairing = pairer->pairing;
	MP_AUTO_FREE mp_possible_partners seekers = {0};
	MP_AUTO_FREE mp_possible_partners families = {0};
	bool seeks_only_lambdas = true;
	for (struct mp_possible_partner old = {0}; old.function < pairing->partners.count; old.function++) {
		if (!mp_is_unpaired(pairing, old.function))
			continue;
		MP_TRY(mp_find_family(pairer, pairing->before, old.function, kinship, &old.key));
		bool is_lambda = mp_may_name_lambda(mp_inventory_name(pairing->before, old.function).name);
		if (!old.key || (is_lambda && kinship == MP_SAME_BUT_FOR_SUFFIX))
			continue;
		seeks_only_lambdas &= is_lambda;
		MP_TRY(MP_PUSH(&seekers, old));
	}
	for (struct mp_possible_partner new = {0}; seekers.count && new.function < pairing->is_taken.count;
		 new.function++) {
		if (!mp_is_free(pairing, new.function) ||
			(seeks_only_lambdas && !mp_may_name_lambda(mp_inventory_name(pairing->after, new.function).name)))
			continue;
		MP_TRY(mp_find_family(pairer, pairing->after, new.function, kinship, &new.key));
		MP_TRY(MP_PUSH(&families, new));
	}
	mp_sort_possible_partners(&families);
	bool needs_likeness = kinship >= mp_first_guess(pairing);
	MP_EACH(seeker, &seekers)
		MP_TRY(mp_choose_partner(pairer, seeker->function, &families, mp_key_of_kin(kinship, seeker->key),
								 needs_likeness ? MP_HALF_ALIKE : MP_NOTHING_ALIKE));
	return NULL;
}

struct mp_error *mp_pair_respelt(struct mp_pairer *pairer)
{
	const struct mp_pairing *pairing = pairer->pairing;
	MP_AUTO(mp_respelling) respelling = {0};
	for (uint32_t function = 0; function < pairing->partners.count; function++) {
		uint32_t partner = pairing->partners.items[function];
		if (partner != MP_NO_ID &&
			pairing->before->guids.list.items[function] != pairing->after->guids.list.items[partner])
			MP_TRY(mp_learn_respelling(&respelling, mp_inventory_name(pairing->before, function).name,
									   mp_inventory_name(pairing->after, partner).name));
	}
	for (uint32_t function = 0; respelling.list.count && function < pairing->partners.count; function++) {
		if (!mp_is_unpaired(pairing, function))
			continue;
		pairer->name.size = 0;
		struct mp_str symbol = mp_inventory_name(pairing->before, function).name;
		mp_put_respelt(&pairer->name, &respelling, symbol, mp_may_name_lambda(symbol));
		MP_TRY(mp_buffer_error(&pairer->name));
		struct mp_str name = mp_buffer_str(&pairer->name);
		uint32_t namesake = mp_keys_find(&pairing->after->guids, mp_guid(name));
		if (mp_is_free(pairing, namesake) &&
			(!mp_may_name_lambda(name) || mp_likeness_of_calls(pairing, function, namesake) > MP_NOTHING_ALIKE))
			MP_TRY(mp_pair_up(pairer, function, namesake));
	}
	return NULL;
}
