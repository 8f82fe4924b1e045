#include "match/pairer.h"

struct mp_error *mp_pair_up(struct mp_pairer *pairer, uint32_t function, uint32_t partner)
{
	pairer->pairing->partners.items[function] = partner;
	pairer->pairing->is_taken.items[partner] = true;
	return MP_PUSH(&pairer->unaligned, function);
}

bool mp_is_free(const struct mp_pairing *pairing, uint32_t callee)
{
	if (!mp_is_function(callee) || pairing->is_taken.items[callee])
		return false;
	const struct mp_inventory_function *function = &pairing->after->functions.items[callee];
	return mp_has_frames(function) || function->has_probes;
}

// A call counts whole where it stands in its place, less on another line, and half where only its callee or its column
// is there. That a function allocates somewhere says nothing.
unsigned mp_likeness_of_calls(const struct mp_pairing *pairing, uint32_t function, uint32_t candidate)
{
	const struct mp_inventory_function *old = &pairing->before->functions.items[function];
	const struct mp_inventory_function *new = &pairing->after->functions.items[candidate];
	if (mp_pairs_profiles(pairing))
		return (unsigned)((double)MP_ALL_ALIKE * mp_share_of_calls_kept(pairing, function, candidate));
	if (old->checksum)
		return old->checksum == new->checksum ? MP_ALL_ALIKE : MP_NOTHING_ALIKE;
	static const unsigned worth[] = {MP_NOTHING_ALIKE, MP_HALF_ALIKE, MP_HALF_ALIKE + MP_ALL_ALIKE / 4, MP_ALL_ALIKE};
	unsigned sum = 0, count = (unsigned)MP_MIN(old->calls.count, MP_MOST_CALLS_COMPARED);
	for (unsigned i = 0; i < count; i++) {
		const struct mp_call *was = &old->calls.items[i],
							 *is = mp_call_to(pairing, was->callee, candidate, was->position);
		if (is && is->position != MP_NO_POSITION && mp_route_of(pairing, was->callee, is) != MP_LEADS_ELSEWHERE)
			sum += MP_ALL_ALIKE;
		else
			sum += worth[mp_find_echo(pairing, was, new, MP_MOST_CALLS_SEARCHED)];
	}
	return count ? sum / count : MP_NOTHING_ALIKE;
}

static int by_key(const void *first, const void *second)
{
	const struct mp_possible_partner *a = first, *b = second;
	return a->key != b->key ? MP_ORDER(a->key, b->key) : MP_ORDER(a->function, b->function);
}

void mp_sort_possible_partners(mp_possible_partners *candidates)
{
	MP_SORT(candidates, by_key);
}

struct mp_error *mp_choose_partner(struct mp_pairer *pairer, uint32_t function, const mp_possible_partners *entries,
								   uint64_t key, unsigned least)
{
	size_t first = MP_COUNT_LEADING(entry, entries, entry->key < key);
	size_t end = MP_COUNT_LEADING(entry, entries, entry->key <= key);
	uint32_t best = MP_NO_ID;
	bool is_tied = false;
	for (size_t i = first; i < end && end - first <= MP_MOST_CANDIDATES; i++) {
		uint32_t candidate = entries->items[i].function;
		if (candidate == best || !mp_is_free(pairer->pairing, candidate))
			continue;
		unsigned score = mp_likeness_of_calls(pairer->pairing, function, candidate);
		if (score < least)
			continue;
		is_tied = best != MP_NO_ID && score == least;
		best = candidate;
		least = score;
	}
	return best == MP_NO_ID || is_tied ? NULL : mp_pair_up(pairer, function, best);
}

struct mp_error *mp_find_family(struct mp_pairer *pairer, const struct mp_inventory *inventory, uint32_t function,
								enum mp_kinship kinship, uint64_t *key)
{
	bool is_after = inventory == pairer->pairing->after;
	struct mp_kin_keys *family = &pairer->families[is_after][function];
	if (!family->is_known)
		MP_TRY(mp_find_kin_keys(mp_inventory_name(inventory, function).name, &pairer->name, family->keys));
	family->is_known = true;
	pairer->pairing->last_names[is_after].items[function] = family->keys[MP_SAME_LAST_NAME];
	*key = family->keys[kinship];
	return NULL;
}

void mp_pairer_deinit(struct mp_pairer *pairer)
{
	MP_VEC_FREE(&pairer->unaligned);
	free(pairer->families[0]);
	free(pairer->families[1]);
	mp_keys_deinit(&pairer->nominees);
	MP_VEC_FREE(&pairer->nominators);
	mp_buffer_deinit(&pairer->name);
}
