// What the steps that pair functions share. Each step pairs what it can of those that earlier ones have left.
#ifndef MP_MATCH_PAIRER_H
#define MP_MATCH_PAIRER_H

#include "match/kinship.h"
#include "match/traffic.h"

// Of one function, so that a name with thousands of instances or a callee of thousands costs no more than another.
enum { MP_MOST_CANDIDATES = 32, MP_MOST_CALLS_COMPARED = 64, MP_MOST_CALLS_SEARCHED = 256 };

// Functions of the later inventory, sorted by what they are looked up by.
struct mp_possible_partner {
	uint64_t key;
	uint32_t function;
};

typedef MP_VEC(struct mp_possible_partner) mp_possible_partners;

struct mp_kin_keys {
	bool is_known;
	uint64_t keys[MP_KINSHIPS];
};

struct mp_pairer {
	struct mp_pairing *pairing;
	mp_u32_vec unaligned;            // paired, and yet to be searched for renamed callees
	struct mp_kin_keys *families[2]; // by function, before and after
	struct mp_keys nominees;         // a function and one that is called in its stead
	mp_u64_vec nominators;           // beside those: the first such call's function and position
	struct mp_buffer name;
};

static inline bool mp_is_unpaired(const struct mp_pairing *pairing, uint32_t callee)
{
	return mp_is_function(callee) && pairing->partners.items[callee] == MP_NO_ID;
}

// The closest kinship that is not enough by itself. A binary has many functions that never ran, and so more namesakes.
static inline enum mp_kinship mp_first_guess(const struct mp_pairing *pairing)
{
	return mp_pairs_profiles(pairing) ? MP_SAME_LAST_NAME : MP_SAME_INNER_SCOPE;
}

MP_MUST_USE struct mp_error *mp_pair_up(struct mp_pairer *pairer, uint32_t function, uint32_t partner);
void mp_sort_possible_partners(mp_possible_partners *candidates);
/** Pairs the function with the one under the key that is most like it, unless another is just as like. */
MP_MUST_USE struct mp_error *mp_choose_partner(struct mp_pairer *pairer, uint32_t function,
											   const mp_possible_partners *entries, uint64_t key, unsigned least);
/** The key is 0 for a function with no name. */
MP_MUST_USE struct mp_error *mp_find_family(struct mp_pairer *pairer, const struct mp_inventory *inventory,
											uint32_t function, enum mp_kinship kinship, uint64_t *key);
void mp_pairer_deinit(struct mp_pairer *pairer);

// The steps in pairs_by_name.c.
MP_MUST_USE struct mp_error *mp_pair_by_name(struct mp_pairer *pairer, bool doubts_lambdas);
MP_MUST_USE struct mp_error *mp_pair_by_family(struct mp_pairer *pairer, enum mp_kinship kinship);
MP_MUST_USE struct mp_error *mp_pair_respelt(struct mp_pairer *pairer);

// The steps in pairs_by_calls.c.
MP_MUST_USE struct mp_error *mp_pair_by_callers(struct mp_pairer *pairer);
MP_MUST_USE struct mp_error *mp_pair_by_callees(struct mp_pairer *pairer);
MP_MUST_USE struct mp_error *mp_pair_roots(struct mp_pairer *pairer);

#endif
