// Finds counterparts for the pairs that have only one side. Each rule sorts them into buckets by what is left of their
// paths without the functions that came or went, and joins a bucket if its amounts allow.
#include "diff/match.h"

// Paths that agree for so many functions from the leaf are as good as equal.
enum { MOST_INNER_FUNCTIONS = 12 };

// Amounts that are this close may be those of the same code in two runs.
static const double alike = 0.75;
// A pair that lost more than a tenth may have lost it to another.
static const double whole_enough = 0.9;

struct rule {
	size_t inner_functions; // that make the key; 0 for the whole path
	bool has_places;        // in the key
	bool takes_lone_functions;
};

struct bucket {
	struct mp_diff_tally sum[MP_SIDES];
	uint32_t heaviest_plus_one[MP_SIDES];
	bool has_lone_function[MP_SIDES];
	// The whole pair that is shortest on that side.
	uint32_t host[MP_SIDES];
	double shortfall[MP_SIDES];
};

struct stray {
	uint32_t pair, bucket;
	bool has_lone_function;
};

struct leftovers {
	const struct mp_matching *matching;
	uint32_t *hosts;
	uint8_t *levels;
	double (*weights)[MP_SIDES]; // by pair, with its guests', as in runs of one length
	MP_VEC(struct stray) strays;
	struct mp_keys keys;
	MP_VEC(struct bucket) buckets; // beside `keys`
};

static void leftovers_deinit(struct leftovers *state)
{
	free(state->weights);
	MP_VEC_FREE(&state->strays);
	mp_keys_deinit(&state->keys);
	MP_VEC_FREE(&state->buckets);
}

// 0 if nothing is left of the path.
static uint64_t key_of(const struct mp_matching *matching, uint32_t pair, struct rule rule)
{
	struct mp_path path = mp_pair_path(matching, pair);
	uint64_t key = 0;
	size_t left = rule.inner_functions ? rule.inner_functions : SIZE_MAX;
	for (size_t level = 0; level < path.depth && left; level++) {
		const struct mp_path_step *step = &matching->steps.items[path.steps[level]];
		if (mp_function_is_lone(matching, step->function))
			continue;
		key = mp_hash_u64(key + 1 + ((uint64_t)(rule.has_places ? step->shared_place : 0) << 32 | step->function));
		left--;
	}
	return key;
}

static struct mp_error *add_to_bucket(struct leftovers *state, struct stray *stray, struct rule rule)
{
	const struct mp_pair *pair = &state->matching->pairs.items[stray->pair];
	uint64_t key =
		rule.takes_lone_functions || !stray->has_lone_function ? key_of(state->matching, stray->pair, rule) : 0;
	stray->bucket = MP_NO_ID;
	if (!key)
		return NULL;
	MP_TRY(mp_keys_add(&state->keys, key, &stray->bucket));
	MP_TRY(MP_RESIZE(&state->buckets, state->keys.list.count));
	struct bucket *bucket = &state->buckets.items[stray->bucket];
	uint32_t *heaviest = &bucket->heaviest_plus_one[pair->side];
	if (!*heaviest || state->weights[stray->pair][pair->side] > state->weights[*heaviest - 1][pair->side])
		*heaviest = stray->pair + 1;
	mp_tally_add(&bucket->sum[pair->side], pair->tally[pair->side]);
	bucket->has_lone_function[pair->side] |= stray->has_lone_function;
	return NULL;
}

// Under a shared helper any pair may be short for reasons of its own. Only the callers of a library's samples are so
// unreliable that they are overlooked altogether.
static bool may_be_host(const struct mp_matching *matching, uint32_t pair, struct rule rule)
{
	struct mp_path path = mp_pair_path(matching, pair);
	return path.depth &&
		   (!rule.inner_functions || matching->functions.items[mp_function_at(matching, path, 0)].owner != MP_OWN_CODE);
}

// One call became two, or a part of its work moved into a new function: the stray makes up what a pair is short of.
//     load +1 9 MB  ->  load +1 4 MB;  load +2 > load_more 5 MB
static void find_hosts(struct leftovers *state, struct rule rule)
{
	const struct mp_matching *matching = state->matching;
	for (uint32_t pair = 0; pair < matching->pairs.count; pair++) {
		double before = state->weights[pair][MP_BEFORE], after = state->weights[pair][MP_AFTER];
		if (before == 0 || after == 0 || mp_closeness(before, after) >= whole_enough ||
			!may_be_host(matching, pair, rule))
			continue;
		uint32_t number = mp_keys_find(&state->keys, key_of(matching, pair, rule));
		enum mp_side side = before < after ? MP_BEFORE : MP_AFTER;
		double shortfall = MP_MAX(before, after) - MP_MIN(before, after);
		if (number != MP_NO_ID && shortfall > state->buckets.items[number].shortfall[side]) {
			state->buckets.items[number].shortfall[side] = shortfall;
			state->buckets.items[number].host[side] = pair;
		}
	}
}

static bool has_alike_sides(const struct mp_matching *matching, const struct bucket *bucket)
{
	struct mp_diff_tally before = bucket->sum[MP_BEFORE], after = bucket->sum[MP_AFTER];
	return mp_closeness(before.weight * matching->scale, after.weight) >= alike &&
		   mp_closeness(before.events * matching->scale, after.events) >= alike;
}

// How the two sides of a bucket are the same code, if they are.
static enum mp_match_level level_of(const struct mp_matching *matching, const struct bucket *bucket, struct rule rule)
{
	if (!bucket->heaviest_plus_one[MP_BEFORE] || !bucket->heaviest_plus_one[MP_AFTER])
		return MP_UNMATCHED;
	bool is_replaced = bucket->has_lone_function[MP_BEFORE] && bucket->has_lone_function[MP_AFTER];
	// The same allocation is reached by another route, or the runtime cut the stack at another frame.
	//     main > load > take 9 MB  ->  main > setup > take 9 MB
	if (rule.inner_functions)
		return !is_replaced && has_alike_sides(matching, bucket) ? MP_MATCH_RESHAPED : MP_UNMATCHED;
	// The same functions make other calls, whatever the amounts.
	//     parse +10 234 kB  ->  parse +40 202 kB
	if (!bucket->has_lone_function[MP_BEFORE] && !bucket->has_lone_function[MP_AFTER])
		return MP_MATCH_MOVED;
	// A function came between two others, whatever the amounts.
	//     load > take 9 MB  ->  load > wrapper > take 30 MB
	struct mp_path before = mp_pair_path(matching, bucket->heaviest_plus_one[MP_BEFORE] - 1);
	struct mp_path after = mp_pair_path(matching, bucket->heaviest_plus_one[MP_AFTER] - 1);
	if (!is_replaced && mp_function_at(matching, before, 0) == mp_function_at(matching, after, 0))
		return MP_MATCH_RESHAPED;
	// The allocation itself moved into another function, and stayed as it was.
	//     load 9 MB  ->  load > read_all 9 MB
	return has_alike_sides(matching, bucket) ? MP_MATCH_RESHAPED : MP_UNMATCHED;
}

// Returns whether it found a host.
static bool settle(struct leftovers *state, struct stray stray, struct rule rule)
{
	if (stray.bucket == MP_NO_ID)
		return false;
	struct bucket *bucket = &state->buckets.items[stray.bucket];
	enum mp_side side = state->matching->pairs.items[stray.pair].side;
	enum mp_match_level level = level_of(state->matching, bucket, rule);
	double weight = state->weights[stray.pair][side];
	if (level != MP_UNMATCHED) {
		state->hosts[stray.pair] = bucket->heaviest_plus_one[MP_AFTER] - 1;
	} else if (bucket->shortfall[side] > alike * weight) {
		state->hosts[stray.pair] = bucket->host[side];
		bucket->shortfall[side] -= weight;
		level = stray.has_lone_function || rule.inner_functions ? MP_MATCH_RESHAPED : MP_MATCH_MOVED;
	} else {
		return false;
	}
	state->levels[stray.pair] = (uint8_t)level;
	if (state->hosts[stray.pair] != stray.pair)
		state->weights[state->hosts[stray.pair]][side] += weight;
	return true;
}

static struct mp_error *apply(struct leftovers *state, struct rule rule)
{
	mp_keys_clear(&state->keys);
	state->buckets.count = 0;
	MP_EACH(stray, &state->strays)
		MP_TRY(add_to_bucket(state, stray, rule));
	bool is_sampled = state->matching->sides[MP_BEFORE].view->kind->is_sampled;
	if (state->buckets.count && (rule.inner_functions ? rule.inner_functions == 1 && is_sampled : !rule.has_places))
		find_hosts(state, rule);
	size_t kept = 0;
	MP_EACH(stray, &state->strays)
		if (!settle(state, *stray, rule))
			state->strays.items[kept++] = *stray;
	state->strays.count = kept;
	return NULL;
}

static bool has_lone_function(const struct mp_matching *matching, struct mp_path path)
{
	for (size_t level = 0; level < path.depth; level++)
		if (mp_function_is_lone(matching, mp_function_at(matching, path, level)))
			return true;
	return false;
}

struct mp_error *mp_match_leftovers(const struct mp_matching *matching, uint32_t *hosts, uint8_t *levels)
{
	MP_AUTO(leftovers) state = {matching, hosts, levels};
	MP_TRY(MP_ALLOCATE(&state.weights, matching->pairs.count));
	for (uint32_t number = 0; number < matching->pairs.count; number++) {
		const struct mp_pair *pair = &matching->pairs.items[number];
		state.weights[number][MP_BEFORE] = pair->tally[MP_BEFORE].weight * matching->scale;
		state.weights[number][MP_AFTER] = pair->tally[MP_AFTER].weight;
		if (mp_pair_is_lone(pair))
			MP_TRY(MP_PUSH(&state.strays, (struct stray){number, MP_NO_ID,
														 has_lone_function(matching, mp_pair_path(matching, number))}));
	}
	MP_TRY(apply(&state, (struct rule){.has_places = true, .takes_lone_functions = true}));
	MP_TRY(apply(&state, (struct rule){.takes_lone_functions = true}));
	// New code is offered last, so that it does not vanish among contexts that come and go by chance.
	for (unsigned takes_lone_functions = 0; takes_lone_functions < 2; takes_lone_functions++)
		for (size_t depth = MOST_INNER_FUNCTIONS; depth; depth--)
			MP_TRY(apply(&state, (struct rule){depth, false, takes_lone_functions}));
	return NULL;
}
