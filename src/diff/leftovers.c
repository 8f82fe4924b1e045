// Finds counterparts for the contexts that do not pass through the same sites as any context of the other side. Each
// pass sorts the pairs into buckets by a likeness of their stacks, and joins within a bucket what the amounts allow.
#include "diff/match.h"

/** The runtime cuts stacks at a fixed depth, so a frame added to a deep one pushes another out at its root. */
enum { TELLING_DEPTH = 12 };

struct entry {
	uint64_t key;
	uint32_t pair;
	enum mp_side side; // MP_SIDES for a pair that has both
	bool has_lone_function;
	struct mp_diff_tally tally; // of a lone pair; comparable between the sides
};

struct list {
	struct entry *items;
	size_t count;
};

struct pass;

struct leftovers {
	struct mp_matching *matching;
	const struct pass *pass;
	uint32_t *joined_to; // by pair: itself, or the pair that took it in
	uint8_t *levels;     // by pair: how loosely it was joined
	MP_VEC(struct entry) entries;
	struct mp_keys wanting[MP_SIDES]; // the chains of functions of the pairs that have less on that side
};

struct pass {
	/** False if the pass does not apply to the pair. */
	bool (*key_of)(const struct leftovers *state, const struct mp_pair *pair, uint64_t *key);
	enum mp_match_level level;
	enum {
		SAME_CODE,   // a bucket is the same code whatever its amounts
		NEARBY_CODE, // only if the amounts are alike, or nothing but a frame in the middle differs
		OTHER_CODE,  // only one by one, and if the amounts are all but equal
	} trust;
};

static void leftovers_deinit(struct leftovers *state)
{
	free(state->joined_to);
	free(state->levels);
	MP_VEC_FREE(&state->entries);
	MP_EACH_SIDE(side)
		mp_keys_deinit(&state->wanting[side]);
}

// A chain's key is a polynomial in this, so that the key without one frame follows from the whole in constant time.
static const uint64_t chain_base = 0x9e3779b97f4a7c15;
static const uint64_t chain_base_inverse = 0xf1de83e19937733d; // modulo 2^64

static uint64_t term_of(struct mp_path path, size_t level)
{
	return mp_hash_u64(mp_path_site(path, level)->function + 1ULL);
}

static bool key_of_functions(const struct leftovers *state, const struct mp_pair *pair, uint64_t *key)
{
	struct mp_path path = mp_pair_path(state->matching, pair);
	*key = 0;
	for (size_t level = 0; level < path.depth; level++)
		*key = *key * chain_base + term_of(path, level);
	return true;
}

// Without the functions that only one side has; the others keep their sites where those have counterparts.
static bool key_of_lasting_sites(const struct leftovers *state, const struct mp_pair *pair, uint64_t *key)
{
	struct mp_path path = mp_pair_path(state->matching, pair);
	*key = 0;
	for (size_t level = 0; level < path.depth; level++) {
		const struct mp_site *site = mp_path_site(path, level);
		if (!mp_function_is_lone(state->matching, site->function))
			*key =
				mp_hash_pair(*key, (uint64_t)site->function << 32 | (site->has_counterpart ? site->shared : MP_NO_ID));
	}
	return true;
}

// Of the innermost `most` functions that both sides have under one name. Returns how many there were.
static size_t hash_lasting_names(const struct mp_matching *matching, struct mp_path path, size_t most, uint64_t *key)
{
	size_t count = 0;
	*key = 0;
	for (size_t level = 0; level < path.depth && count < most; level++) {
		uint32_t function = mp_path_site(path, level)->function;
		if (!mp_function_is_lone(matching, function) && !mp_function_is_renamed(matching, function)) {
			*key = *key * chain_base + term_of(path, level);
			count++;
		}
	}
	return count;
}

static bool key_of_lasting_functions(const struct leftovers *state, const struct mp_pair *pair, uint64_t *key)
{
	struct mp_path path = mp_pair_path(state->matching, pair);
	*key = 0;
	for (size_t level = 0; level < path.depth; level++)
		if (!mp_function_is_lone(state->matching, mp_path_site(path, level)->function))
			*key = *key * chain_base + term_of(path, level);
	return true;
}

// Not for whole pairs: their renames hold, and the growth of one must not swallow code that was removed beside it.
static bool key_of_lasting_names(const struct leftovers *state, const struct mp_pair *pair, uint64_t *key)
{
	hash_lasting_names(state->matching, mp_pair_path(state->matching, pair), SIZE_MAX, key);
	return mp_pair_is_lone(pair);
}

static bool key_of_inner_functions(const struct leftovers *state, const struct mp_pair *pair, uint64_t *key)
{
	struct mp_path path = mp_pair_path(state->matching, pair);
	return hash_lasting_names(state->matching, path, TELLING_DEPTH, key) == TELLING_DEPTH;
}

// A lone pair takes the key of its chain less one frame, if a pair with that chain is short of what it has.
static bool key_less_one_frame(const struct leftovers *state, const struct mp_pair *pair, uint64_t *key)
{
	key_of_functions(state, pair, key);
	if (!mp_pair_is_lone(pair))
		return true;
	struct mp_path path = mp_pair_path(state->matching, pair);
	uint64_t inner = *key, outer = 0, power = 1;
	for (size_t level = path.depth; level--; power *= chain_base) {
		inner = (inner - term_of(path, level)) * chain_base_inverse;
		uint64_t shorter = inner * power + outer;
		if (mp_keys_find(&state->wanting[mp_pair_side(pair)], shorter) != MP_NO_ID) {
			*key = shorter;
			break;
		}
		outer += term_of(path, level) * power;
	}
	return true;
}

static bool key_of_leaf(const struct leftovers *state, const struct mp_pair *pair, uint64_t *key)
{
	struct mp_path path = mp_pair_path(state->matching, pair);
	*key = path.depth ? mp_path_site(path, 0)->shared : 0;
	return path.depth && mp_pair_is_lone(pair);
}

static const struct pass passes[] = {
	{key_of_functions, MP_MATCH_MOVED, SAME_CODE},              // a call moved far, or was split or joined
	{key_of_lasting_sites, MP_MATCH_RESHAPED, NEARBY_CODE},     // a function was extracted, or inlined by hand
	{key_of_lasting_functions, MP_MATCH_RESHAPED, NEARBY_CODE}, // the same with moved calls, or a rename was missed
	{key_of_lasting_names, MP_MATCH_RESHAPED, NEARBY_CODE},     // a rename was guessed wrongly
	{key_less_one_frame, MP_MATCH_RESHAPED, NEARBY_CODE},       // a call now goes through a function that was there
	{key_of_inner_functions, MP_MATCH_RESHAPED, NEARBY_CODE},   // any of those, in a stack that was cut
	{key_of_leaf, MP_MATCH_RESHAPED, OTHER_CODE},               // a call moved to another caller
};

// How much less the pair has on `side` than on the other; 0 if that is little for its size.
static double shortfall(const struct mp_matching *matching, const struct mp_pair *pair, enum mp_side side)
{
	enum mp_side other = mp_other_side(side);
	double has = mp_comparable(matching, side, pair->tally[side]).weight;
	double should_have = mp_comparable(matching, other, pair->tally[other]).weight;
	return has < 0.9 * should_have ? should_have - has : 0;
}

static struct mp_pair *pair_of(const struct leftovers *state, const struct entry *entry)
{
	return &state->matching->pairs.items[entry->pair];
}

static bool is_free(const struct leftovers *state, const struct entry *entry)
{
	return state->joined_to[entry->pair] == entry->pair && mp_pair_is_lone(pair_of(state, entry));
}

static void join(struct leftovers *state, const struct entry *host, const struct entry *guest)
{
	struct mp_pair *into = pair_of(state, host), *from = pair_of(state, guest);
	enum mp_side side = guest->side;
	enum mp_match_level level = state->pass->level;
	bool same_depth = mp_pair_path(state->matching, into).depth == mp_pair_path(state->matching, from).depth;
	if (same_depth && host->has_lone_function && guest->has_lone_function)
		level = MP_MATCH_RENAMED;
	if (mp_pair_is_lone(into))
		state->levels[host->pair] = (uint8_t)level;
	state->levels[guest->pair] = (uint8_t)level;
	state->joined_to[guest->pair] = host->pair;
	if (into->example[side] == MP_NO_ID || from->tally[side].weight > into->tally[side].weight)
		into->example[side] = from->example[side];
	mp_tally_add(&into->tally[side], from->tally[side]);
}

static int by_class_and_falling_weight(const struct entry *a, const struct entry *b)
{
	int order = MP_ORDER(mp_tally_is_cold(a->tally), mp_tally_is_cold(b->tally));
	return order ? order : MP_ORDER(b->tally.weight, a->tally.weight);
}

static int by_bucket(const void *untyped_a, const void *untyped_b)
{
	const struct entry *a = untyped_a, *b = untyped_b;
	if (a->key != b->key)
		return MP_ORDER(a->key, b->key);
	int order = a->side != b->side ? MP_ORDER(a->side, b->side) : by_class_and_falling_weight(a, b);
	return order ? order : MP_ORDER(a->pair, b->pair);
}

static bool are_alike(const struct leftovers *state, const struct entry *a, const struct entry *b)
{
	bool is_strict = state->pass->trust == OTHER_CODE;
	if (is_strict && a->has_lone_function && b->has_lone_function)
		return false; // one function went and another came, and all that they share is a helper
	return mp_tally_is_cold(a->tally) == mp_tally_is_cold(b->tally) &&
		   mp_tally_closeness(a->tally, b->tally) >= (is_strict ? 0.9 : 0.8);
}

static void join_one_by_one(struct leftovers *state, struct list before, struct list after)
{
	for (size_t i = 0, j = 0; i < before.count && j < after.count;) {
		if (are_alike(state, &before.items[i], &after.items[j]))
			join(state, &before.items[i++], &after.items[j++]);
		else if (by_class_and_falling_weight(&before.items[i], &after.items[j]) < 0)
			i++;
		else
			j++;
	}
}

static bool share_their_leaf(const struct leftovers *state, const struct entry *a, const struct entry *b)
{
	struct mp_path first = mp_pair_path(state->matching, pair_of(state, a));
	struct mp_path second = mp_pair_path(state->matching, pair_of(state, b));
	return first.depth && second.depth && mp_path_site(first, 0)->shared == mp_path_site(second, 0)->shared;
}

// Makes one pair of all that is still free in a bucket.
static void join_wholesale(struct leftovers *state, const struct list lists[MP_SIDES])
{
	const struct entry *first[MP_SIDES] = {0};
	struct mp_diff_tally sum[MP_SIDES] = {0};
	bool has_lone_function[MP_SIDES] = {0};
	MP_EACH_SIDE(side) {
		MP_EACH(entry, &lists[side]) {
			if (is_free(state, entry)) {
				first[side] = first[side] ? first[side] : entry;
				has_lone_function[side] |= entry->has_lone_function;
				mp_tally_add(&sum[side], entry->tally);
			}
		}
	}
	if (!first[MP_BEFORE] || !first[MP_AFTER])
		return;
	bool sums_agree = mp_closeness(sum[MP_BEFORE].weight, sum[MP_AFTER].weight) >= 0.8 &&
					  mp_closeness(sum[MP_BEFORE].events, sum[MP_AFTER].events) >= 0.5;
	bool is_detour = !(has_lone_function[MP_BEFORE] && has_lone_function[MP_AFTER]) &&
					 share_their_leaf(state, first[MP_BEFORE], first[MP_AFTER]);
	if (state->pass->trust != SAME_CODE && !sums_agree && !is_detour)
		return;
	MP_EACH_SIDE(side)
		MP_EACH(entry, &lists[side])
			if (entry != first[MP_BEFORE] && is_free(state, entry))
				join(state, first[MP_BEFORE], entry);
}

// A context that was split in two, or two that became one: the lone part makes up what a whole pair is short of.
static void fill_shortfalls(struct leftovers *state, struct list lone, struct list bucket)
{
	if (!lone.count)
		return;
	enum mp_side side = lone.items[0].side;
	const struct entry *host = NULL;
	double most = 0;
	MP_EACH(entry, &bucket) {
		bool is_whole = state->joined_to[entry->pair] == entry->pair && !mp_pair_is_lone(pair_of(state, entry));
		double missing = is_whole ? shortfall(state->matching, pair_of(state, entry), side) : 0;
		if (missing > most) {
			most = missing;
			host = entry;
		}
	}
	MP_EACH(entry, &lone) {
		if (host && is_free(state, entry) && most >= 0.75 * entry->tally.weight) {
			join(state, host, entry);
			most -= entry->tally.weight;
		}
	}
}

static void settle_bucket(struct leftovers *state, struct list bucket)
{
	struct list lone[MP_SIDES] = {{bucket.items, 0}, {bucket.items, 0}};
	MP_EACH(entry, &bucket)
		if (entry->side != MP_SIDES)
			lone[entry->side].count++;
	lone[MP_AFTER].items += lone[MP_BEFORE].count;

	join_one_by_one(state, lone[MP_BEFORE], lone[MP_AFTER]);
	if (state->pass->trust == OTHER_CODE)
		return;
	join_wholesale(state, lone);
	MP_EACH_SIDE(side)
		fill_shortfalls(state, lone[side], bucket);
}

static bool has_lone_function(const struct mp_matching *matching, struct mp_path path)
{
	for (size_t level = 0; level < path.depth; level++)
		if (mp_function_is_lone(matching, mp_path_site(path, level)->function))
			return true;
	return false;
}

static bool is_settled(const struct leftovers *state, uint32_t number)
{
	const struct mp_pair *pair = &state->matching->pairs.items[number];
	return state->joined_to[number] != number ||
		   !(mp_pair_is_lone(pair) || shortfall(state->matching, pair, MP_BEFORE) > 0 ||
			 shortfall(state->matching, pair, MP_AFTER) > 0);
}

static struct mp_error *list_wanting(struct leftovers *state)
{
	for (uint32_t number = 0; number < state->matching->pairs.count; number++) {
		const struct mp_pair *pair = &state->matching->pairs.items[number];
		if (is_settled(state, number))
			continue;
		uint64_t key;
		key_of_functions(state, pair, &key);
		MP_EACH_SIDE(side)
			if (shortfall(state->matching, pair, side) > 0)
				MP_TRY(mp_keys_add(&state->wanting[side], key, NULL));
	}
	return NULL;
}

static struct mp_error *run_pass(struct leftovers *state)
{
	const struct mp_matching *matching = state->matching;
	if (state->pass->key_of == key_less_one_frame)
		MP_TRY(list_wanting(state));
	state->entries.count = 0;
	for (uint32_t number = 0; number < matching->pairs.count; number++) {
		const struct mp_pair *pair = &matching->pairs.items[number];
		struct entry entry = {.pair = number, .side = MP_SIDES};
		if (is_settled(state, number) || !state->pass->key_of(state, pair, &entry.key))
			continue;
		if (mp_pair_is_lone(pair)) {
			entry.side = mp_pair_side(pair);
			entry.tally = mp_comparable(matching, entry.side, pair->tally[entry.side]);
			entry.has_lone_function = has_lone_function(matching, mp_pair_path(matching, pair));
		}
		MP_TRY(MP_PUSH(&state->entries, entry));
	}
	MP_SORT(&state->entries, by_bucket);

	struct entry *entries = state->entries.items;
	for (size_t start = 0, end = 0; start < state->entries.count; start = end) {
		while (end < state->entries.count && entries[end].key == entries[start].key)
			end++;
		settle_bucket(state, (struct list){entries + start, end - start});
	}
	return NULL;
}

// Drops the pairs that were taken in. A host is whole from then on, so it is never a guest itself.
static struct mp_error *renumber(const struct leftovers *state)
{
	struct mp_matching *matching = state->matching;
	MP_AUTO_FREE uint32_t *numbers = NULL;
	MP_TRY(MP_ALLOCATE(&numbers, matching->pairs.count));
	uint32_t kept = 0;
	for (uint32_t old = 0; old < matching->pairs.count; old++) {
		if (state->joined_to[old] == old) {
			numbers[old] = kept;
			matching->pairs.items[kept++] = matching->pairs.items[old];
		}
	}
	matching->pairs.count = kept;

	MP_EACH_SIDE(side) {
		struct mp_matched_side *own = &matching->sides[side];
		for (mp_context_id context = 0; context < mp_context_count(own->view); context++) {
			uint32_t old = own->pair_of[context];
			own->pair_of[context] = numbers[state->joined_to[old]];
			bool is_lone = mp_pair_is_lone(&matching->pairs.items[own->pair_of[context]]);
			own->levels_of[context] = is_lone ? MP_UNMATCHED : MP_MAX(own->levels_of[context], state->levels[old]);
		}
	}
	return NULL;
}

struct mp_error *mp_match_leftovers(struct mp_matching *matching)
{
	MP_AUTO(leftovers) state = {.matching = matching};
	MP_TRY(MP_ALLOCATE(&state.joined_to, matching->pairs.count));
	MP_TRY(MP_ALLOCATE(&state.levels, matching->pairs.count));
	for (uint32_t pair = 0; pair < matching->pairs.count; pair++)
		state.joined_to[pair] = pair;
	for (state.pass = passes; state.pass < passes + MP_COUNT(passes); state.pass++)
		MP_TRY(run_pass(&state));
	return renumber(&state);
}
