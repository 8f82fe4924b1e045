// Pairs functions: by name, then by what is left of a name, then by who calls them and what they call.
#include "match/pairing.h"

#include "match/kinship.h"
#include "match/lambdas.h"
#include "match/respelling.h"
#include "match/traffic.h"

// Of one function, so that a name with thousands of instances or a callee of thousands costs no more than another.
enum { MOST_CANDIDATES = 32, MOST_CALLS_COMPARED = 64, MOST_CALLS_SEARCHED = 256 };

// Functions of the later inventory, sorted by what they are looked up by.
struct entry {
	uint64_t key;
	uint32_t function;
};

typedef MP_VEC(struct entry) entry_list;

struct family {
	bool is_known;
	uint64_t keys[MP_KINSHIPS];
};

struct pairer {
	struct mp_pairing *pairing;
	mp_u32_vec unaligned;       // paired, and yet to be searched for renamed callees
	struct family *families[2]; // by function, before and after
	struct mp_keys nominees;    // a function and one that is called in its stead
	mp_u64_vec nominators;      // beside those: the first such call's function and position
	struct mp_buffer name;
};

static void pairer_deinit(struct pairer *pairer)
{
	MP_VEC_FREE(&pairer->unaligned);
	free(pairer->families[0]);
	free(pairer->families[1]);
	mp_keys_deinit(&pairer->nominees);
	MP_VEC_FREE(&pairer->nominators);
	mp_buffer_deinit(&pairer->name);
}

static struct mp_error *pair(struct pairer *pairer, uint32_t function, uint32_t partner)
{
	pairer->pairing->partners.items[function] = partner;
	pairer->pairing->is_taken.items[partner] = true;
	return MP_PUSH(&pairer->unaligned, function);
}

static bool is_unpaired(const struct mp_pairing *pairing, uint32_t callee)
{
	return mp_is_function(callee) && pairing->partners.items[callee] == MP_NO_ID;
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
	unsigned sum = 0, count = (unsigned)MP_MIN(old->calls.count, MOST_CALLS_COMPARED);
	for (unsigned i = 0; i < count; i++) {
		const struct mp_call *was = &old->calls.items[i],
							 *is = mp_call_to(pairing, was->callee, candidate, was->position);
		if (is && is->position != MP_NO_POSITION && mp_route_of(pairing, was->callee, is) != MP_LEADS_ELSEWHERE)
			sum += MP_ALL_ALIKE;
		else
			sum += worth[mp_find_echo(pairing, was, new, MOST_CALLS_SEARCHED)];
	}
	return count ? sum / count : MP_NOTHING_ALIKE;
}

static int by_key(const void *first, const void *second)
{
	const struct entry *a = first, *b = second;
	return a->key != b->key ? MP_ORDER(a->key, b->key) : MP_ORDER(a->function, b->function);
}

// Pairs the function with the one under the key that is most like it, unless another is just as like.
static struct mp_error *choose(struct pairer *pairer, uint32_t function, const entry_list *entries, uint64_t key,
							   unsigned least)
{
	size_t first = MP_COUNT_LEADING(entry, entries, entry->key < key);
	size_t end = MP_COUNT_LEADING(entry, entries, entry->key <= key);
	uint32_t best = MP_NO_ID;
	bool is_tied = false;
	for (size_t i = first; i < end && end - first <= MOST_CANDIDATES; i++) {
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
	return best == MP_NO_ID || is_tied ? NULL : pair(pairer, function, best);
}

// 0 for a function with no name.
static struct mp_error *find_family(struct pairer *pairer, const struct mp_inventory *inventory, uint32_t function,
									enum mp_kinship kinship, uint64_t *key)
{
	bool is_after = inventory == pairer->pairing->after;
	struct family *family = &pairer->families[is_after][function];
	if (!family->is_known)
		MP_TRY(mp_find_kin_keys(mp_inventory_name(inventory, function).name, &pairer->name, family->keys));
	family->is_known = true;
	pairer->pairing->last_names[is_after].items[function] = family->keys[MP_SAME_LAST_NAME];
	*key = family->keys[kinship];
	return NULL;
}

// The closest kinship that is not enough by itself. A binary has many functions that never ran, and so more namesakes.
static enum mp_kinship first_guess(const struct mp_pairing *pairing)
{
	return mp_pairs_profiles(pairing) ? MP_SAME_LAST_NAME : MP_SAME_INNER_SCOPE;
}

static struct mp_error *pair_by_family(struct pairer *pairer, enum mp_kinship kinship)
{
	const struct mp_pairing *pairing = pairer->pairing;
	MP_AUTO_FREE entry_list seekers = {0};
	MP_AUTO_FREE entry_list families = {0};
	bool seeks_only_lambdas = true;
	for (struct entry old = {0}; old.function < pairing->partners.count; old.function++) {
		if (!is_unpaired(pairing, old.function))
			continue;
		MP_TRY(find_family(pairer, pairing->before, old.function, kinship, &old.key));
		bool is_lambda = mp_may_name_lambda(mp_inventory_name(pairing->before, old.function).name);
		if (!old.key || (is_lambda && kinship == MP_SAME_BUT_FOR_SUFFIX))
			continue;
		seeks_only_lambdas &= is_lambda;
		MP_TRY(MP_PUSH(&seekers, old));
	}
	for (struct entry new = {0}; seekers.count && new.function < pairing->is_taken.count; new.function++) {
		if (!mp_is_free(pairing, new.function) ||
			(seeks_only_lambdas && !mp_may_name_lambda(mp_inventory_name(pairing->after, new.function).name)))
			continue;
		MP_TRY(find_family(pairer, pairing->after, new.function, kinship, &new.key));
		MP_TRY(MP_PUSH(&families, new));
	}
	MP_SORT(&families, by_key);
	bool needs_likeness = kinship >= first_guess(pairing);
	MP_EACH(seeker, &seekers)
		MP_TRY(choose(pairer, seeker->function, &families, mp_key_of_kin(kinship, seeker->key),
					  needs_likeness ? MP_HALF_ALIKE : MP_NOTHING_ALIKE));
	return NULL;
}

// A profile has a call for each class behind a virtual call. They share their last name, so only likeness tells.
static struct mp_error *pair_one_of_several(struct pairer *pairer, const struct mp_call *was, mp_position destination,
											bool *are_several)
{
	MP_AUTO_FREE entry_list callees = {0};
	MP_EACH_CALL_AT(is, mp_partner_of(pairer->pairing, was->function), destination)
		if (callees.count <= MOST_CANDIDATES)
			MP_TRY(MP_PUSH(&callees, (struct entry){0, is->callee}));
	*are_several = callees.count > 1;
	return *are_several ? choose(pairer, was->callee, &callees, 0, MP_HALF_ALIKE) : NULL;
}

// Whether most of its calls that have been found again have another column.
static bool is_reformatted(const struct mp_pairing *pairing, uint32_t function)
{
	const mp_calls *calls = &pairing->before->functions.items[function].calls;
	int lead = 0;
	for (const struct mp_call *call = calls->items; call < calls->items + MP_MIN(calls->count, MOST_CALLS_COMPARED);
		 call++) {
		mp_position now = pairing->destinations.items[call - pairing->before->calls.items];
		if (now != MP_NO_POSITION && !is_unpaired(pairing, call->callee))
			lead += mp_column_of(now) == mp_column_of(call->position) ? -1 : 1;
	}
	return lead > 0;
}

// A function that is renamed and reformatted at once keeps nothing but its callees, which may be a mere allocator. That
// will do if its caller shows the reformatting, or once two calls agree on it.
static struct mp_error *nominate(struct pairer *pairer, const struct mp_call *was, uint32_t candidate)
{
	const struct mp_pairing *pairing = pairer->pairing;
	if (mp_pairs_profiles(pairing) || !mp_has_same_callees(pairing, was->callee, candidate))
		return NULL;
	if (is_reformatted(pairing, was->function))
		return pair(pairer, was->callee, candidate);
	uint32_t number;
	uint64_t site = (uint64_t)was->function << 32 | was->position;
	MP_TRY(mp_keys_add(&pairer->nominees, (uint64_t)was->callee << 32 | candidate, &number));
	if (number == pairer->nominators.count)
		MP_TRY(MP_PUSH(&pairer->nominators, site));
	return pairer->nominators.items[number] == site ? NULL : pair(pairer, was->callee, candidate);
}

// A call that has its partner leads to the callee's, if that has the same last name or does much the same.
static struct mp_error *pair_callee(struct pairer *pairer, const struct mp_call *was, mp_position destination)
{
	const struct mp_pairing *pairing = pairer->pairing;
	bool are_several = false;
	if (mp_pairs_profiles(pairing))
		MP_TRY(pair_one_of_several(pairer, was, destination, &are_several));
	const struct mp_call *is = mp_call_to(pairing, was->callee, pairing->partners.items[was->function], destination);
	uint64_t old_name, new_name;
	if (are_several || !is || !mp_is_free(pairing, is->callee))
		return NULL;
	MP_TRY(find_family(pairer, pairing->before, was->callee, MP_SAME_LAST_NAME, &old_name));
	MP_TRY(find_family(pairer, pairing->after, is->callee, MP_SAME_LAST_NAME, &new_name));
	bool is_kin =
		(old_name && old_name == new_name) || mp_likeness_of_calls(pairing, was->callee, is->callee) >= MP_HALF_ALIKE;
	return is_kin ? pair(pairer, was->callee, is->callee) : nominate(pairer, was, is->callee);
}

static struct mp_error *pair_by_callers(struct pairer *pairer)
{
	struct mp_pairing *pairing = pairer->pairing;
	while (pairer->unaligned.count) {
		uint32_t function = pairer->unaligned.items[--pairer->unaligned.count];
		bool is_aligned = false;
		MP_EACH(call, &pairing->before->functions.items[function].calls) {
			if (!is_unpaired(pairing, call->callee))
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
static struct mp_error *pair_by_callees(struct pairer *pairer)
{
	const struct mp_pairing *pairing = pairer->pairing;
	MP_AUTO_FREE entry_list callers = {0};
	bool has_callers = false;
	MP_EACH(call, &pairing->before->calls) {
		if (!is_unpaired(pairing, call->function) || !mp_is_function(call->callee) ||
			is_unpaired(pairing, call->callee))
			continue;
		for (size_t i = 0; !has_callers && i < pairing->after->calls.count; i++) {
			const struct mp_call *new = &pairing->after->calls.items[i];
			if (mp_is_free(pairing, new->function))
				MP_TRY(MP_PUSH(&callers, (struct entry){new->callee, new->function}));
		}
		if (!has_callers)
			MP_SORT(&callers, by_key);
		has_callers = true;
		MP_TRY(choose(pairer, call->function, &callers, pairing->partners.items[call->callee], MP_HALF_ALIKE + 1));
	}
	return NULL;
}

// In a flat profile a function has neither callers nor callees, so it is looked up by the places of its samples.
static struct mp_error *pair_roots(struct pairer *pairer)
{
	const struct mp_pairing *pairing = pairer->pairing;
	MP_AUTO_FREE entry_list places = {0};
	MP_EACH(call, &pairing->after->calls)
		if (mp_is_free(pairing, call->function) && !pairing->after->functions.items[call->function].callers)
			MP_TRY(MP_PUSH(&places, (struct entry){call->position, call->function}));
	MP_SORT(&places, by_key);
	MP_EACH(call, &pairing->before->calls)
		if (is_unpaired(pairing, call->function) && !pairing->before->functions.items[call->function].callers)
			MP_TRY(choose(pairer, call->function, &places, call->position, MP_HALF_ALIKE + 1));
	return NULL;
}

static struct mp_error *pair_renumbered(struct pairer *pairer)
{
	MP_AUTO_FREE mp_renumbered_list found = {0};
	MP_AUTO_FREE entry_list candidates = {0};
	MP_TRY(mp_find_renumbered(pairer->pairing, &found));
	MP_EACH(one, &found)
		MP_TRY(MP_PUSH(&candidates, (struct entry){one->function, one->candidate}));
	MP_SORT(&candidates, by_key);
	MP_EACH(one, &found)
		if (is_unpaired(pairer->pairing, one->function))
			MP_TRY(choose(pairer, one->function, &candidates, one->function, MP_NOTHING_ALIKE));
	return NULL;
}

// A lambda keeps its name only if it still makes its calls, or else as a last resort.
static struct mp_error *pair_by_name(struct pairer *pairer, bool doubts_lambdas)
{
	const struct mp_pairing *pairing = pairer->pairing;
	for (unsigned takes_lambdas = 0; takes_lambdas < 2; takes_lambdas++) {
		// Between two profiles, the traffic tells which lambda is which.
		if (takes_lambdas && doubts_lambdas && !mp_pairs_profiles(pairing))
			MP_TRY(pair_renumbered(pairer));
		for (uint32_t function = 0; function < pairing->partners.count; function++) {
			uint32_t namesake = mp_keys_find(&pairing->after->guids, pairing->before->guids.list.items[function]);
			if (!is_unpaired(pairing, function) || namesake == MP_NO_ID || pairing->is_taken.items[namesake])
				continue;
			bool is_doubted = doubts_lambdas && pairing->before->functions.items[function].calls.count &&
							  mp_is_free(pairing, namesake) &&
							  mp_may_name_lambda(mp_inventory_name(pairing->after, namesake).name);
			if (!is_doubted || (takes_lambdas && mp_likeness_of_calls(pairing, function, namesake) > MP_NOTHING_ALIKE))
				MP_TRY(pair(pairer, function, namesake));
		}
	}
	return NULL;
}

static struct mp_error *pair_respelt(struct pairer *pairer)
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
		if (!is_unpaired(pairing, function))
			continue;
		pairer->name.size = 0;
		struct mp_str symbol = mp_inventory_name(pairing->before, function).name;
		mp_put_respelt(&pairer->name, &respelling, symbol, mp_may_name_lambda(symbol));
		MP_TRY(mp_buffer_error(&pairer->name));
		struct mp_str name = mp_buffer_str(&pairer->name);
		uint32_t namesake = mp_keys_find(&pairing->after->guids, mp_guid(name));
		if (mp_is_free(pairing, namesake) &&
			(!mp_may_name_lambda(name) || mp_likeness_of_calls(pairing, function, namesake) > MP_NOTHING_ALIKE))
			MP_TRY(pair(pairer, function, namesake));
	}
	return NULL;
}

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
	MP_AUTO(pairer) pairer = {pairing};
	MP_TRY(begin(pairing));
	MP_TRY(MP_ALLOCATE(&pairer.families[0], pairing->before->functions.count));
	MP_TRY(MP_ALLOCATE(&pairer.families[1], pairing->after->functions.count));
	MP_TRY(pair_by_name(&pairer, true));
	for (enum mp_kinship kinship = 0; kinship < MP_KINSHIPS; kinship++) {
		// A caller knows which of many instances or overloads it calls, so it is asked before any guess by likeness.
		if (kinship == first_guess(pairing)) {
			MP_TRY(pair_by_name(&pairer, false));
			MP_TRY(pair_by_callers(&pairer));
			MP_TRY(pair_respelt(&pairer));
		}
		MP_TRY(pair_by_family(&pairer, kinship));
	}
	MP_TRY(pair_by_callers(&pairer));
	MP_TRY(pair_respelt(&pairer));
	MP_TRY(pair_by_callees(&pairer));
	if (mp_pairs_profiles(pairing))
		MP_TRY(pair_roots(&pairer));
	return pair_by_callers(&pairer);
}

struct mp_error *mp_pair_inventories(struct mp_pairing *pairing)
{
	MP_TRY(mp_pair_functions(pairing));
	for (uint32_t function = 0; function < pairing->partners.count; function++)
		if (!is_unpaired(pairing, function))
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
