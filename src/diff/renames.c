// A function that only one side has is taken for a renamed function of the other if it has like neighbours, and also
// the same amounts, the same body, the same place among its caller's calls or many neighbours in common. Each round's
// findings are known neighbours in the next.
#include "diff/match.h"

enum {
	ROUNDS = 6,
	// Of the functions that share a trait, only so many with the nearest weights are compared.
	WINDOW = 8,
	// Fewer traits in common happen by chance.
	TELLING_TRAITS = 4,
};

// Nor do two functions have much in common if each allocates once or twice.
static const double telling_events = 8;

enum aspect { NEIGHBOURS, BODY, PLACES, SIBLINGS, ASPECTS };
enum trait_type {
	CALLER,
	CALLEE,
	OWN_POSITION,
	OWN_COLUMN,
	CALL_POSITION,
	CALL_COLUMN,
	CALL_RANK,
	CALL_BEFORE,
	CALL_AFTER
};

/** In place of a neighbour that has no counterpart yet. */
#define STRANGER (MP_NO_ID - 1)

struct trait {
	uint32_t function;
	enum aspect aspect;
	uint64_t key;
};

struct candidate {
	struct mp_diff_tally tally;
	bool has_known_neighbour, is_called, has_sites;
	struct {
		size_t first, count;
	} traits[ASPECTS];
	uint32_t best;
	double best_score, second_score;
};

struct round {
	struct mp_matching *matching;
	struct candidate *candidates; // by function
	MP_VEC(struct trait) traits, by_key;
	struct mp_keys compared;
};

static void round_deinit(struct round *round)
{
	free(round->candidates);
	MP_VEC_FREE(&round->traits);
	MP_VEC_FREE(&round->by_key);
	mp_keys_deinit(&round->compared);
}

static enum mp_side side_of(const struct round *round, uint32_t function)
{
	return round->matching->functions.items[function].label[MP_BEFORE] ? MP_BEFORE : MP_AFTER;
}

static struct mp_error *add_trait(struct round *round, uint32_t function, enum trait_type type, uint64_t value)
{
	static const enum aspect aspects[] = {[CALLER] = NEIGHBOURS, [CALLEE] = NEIGHBOURS,    [OWN_POSITION] = BODY,
										  [OWN_COLUMN] = BODY,   [CALL_POSITION] = BODY,   [CALL_COLUMN] = BODY,
										  [CALL_RANK] = PLACES,  [CALL_BEFORE] = SIBLINGS, [CALL_AFTER] = SIBLINGS};
	return MP_PUSH(&round->traits, (struct trait){function, aspects[type], mp_hash_pair(type, value)});
}

static uint32_t as_known(const struct round *round, uint32_t function)
{
	return function != MP_NO_ID && mp_function_is_lone(round->matching, function) ? STRANGER : function;
}

static struct mp_error *add_neighbour(struct round *round, uint32_t function, enum trait_type type, uint32_t neighbour)
{
	neighbour = as_known(round, neighbour);
	round->candidates[function].has_known_neighbour |= neighbour < STRANGER;
	return add_trait(round, function, type, neighbour);
}

static struct mp_error *add_position(struct round *round, uint32_t function, enum trait_type type, uint32_t line,
									 uint32_t column)
{
	if (column)
		MP_TRY(add_trait(round, function, type == OWN_POSITION ? OWN_COLUMN : CALL_COLUMN, column));
	return add_trait(round, function, type, (uint64_t)line << 32 | column);
}

// `sites` are all those of one function, in order.
static struct mp_error *describe_function(struct round *round, enum mp_side side, const struct mp_site *const *sites,
										  size_t count)
{
	const struct mp_matching *matching = round->matching;
	const struct mp_stacks *stacks = &matching->sides[side].view->stacks;
	uint32_t first_line = mp_frame_of(stacks, sites[0]->frame)->line_offset;
	round->candidates[sites[0]->function].has_sites = true;
	for (size_t rank = 0; rank < count; rank++) {
		const struct mp_site *site = sites[rank];
		const struct mp_frame *at = mp_frame_of(stacks, site->frame);
		if (mp_function_is_lone(matching, site->function)) {
			mp_tally_add(&round->candidates[site->function].tally, mp_comparable(matching, side, site->tally));
			MP_TRY(add_neighbour(round, site->function, CALLEE, site->callee));
			MP_TRY(add_position(round, site->function, OWN_POSITION, at->line_offset - first_line, at->column));
		}
		if (site->callee != MP_NO_ID && mp_function_is_lone(matching, site->callee)) {
			round->candidates[site->callee].is_called = true;
			MP_TRY(add_neighbour(round, site->callee, CALLER, site->function));
			MP_TRY(add_position(round, site->callee, CALL_POSITION, at->line_offset, at->column));
			MP_TRY(add_trait(round, site->callee, CALL_RANK, (uint64_t)rank << 32 | count));
			if (rank > 0)
				MP_TRY(add_trait(round, site->callee, CALL_BEFORE, as_known(round, sites[rank - 1]->callee)));
			if (rank + 1 < count)
				MP_TRY(add_trait(round, site->callee, CALL_AFTER, as_known(round, sites[rank + 1]->callee)));
		}
	}
	return NULL;
}

static int by_function_and_position(const void *untyped_a, const void *untyped_b, void *stacks)
{
	const struct mp_site *a = *(const struct mp_site *const *)untyped_a, *b = *(const struct mp_site *const *)untyped_b;
	if (a->function != b->function)
		return MP_ORDER(a->function, b->function);
	int order = mp_compare_frames(mp_frame_of(stacks, a->frame), mp_frame_of(stacks, b->frame));
	return order ? order : MP_ORDER(a->callee, b->callee);
}

static struct mp_error *describe_side(struct round *round, enum mp_side side)
{
	const struct mp_matched_side *own = &round->matching->sides[side];
	MP_AUTO_FREE MP_VEC(const struct mp_site *) sorted = {0};
	MP_EACH(site, &own->sites)
		MP_TRY(MP_PUSH(&sorted, site));
	MP_SORT_WITH(&sorted, by_function_and_position, &own->view->stacks);
	for (size_t start = 0, end = 0; start < sorted.count; start = end) {
		while (end < sorted.count && sorted.items[end]->function == sorted.items[start]->function)
			end++;
		MP_TRY(describe_function(round, side, sorted.items + start, end - start));
	}
	return NULL;
}

static int by_function(const void *untyped_a, const void *untyped_b)
{
	const struct trait *a = untyped_a, *b = untyped_b;
	if (a->function != b->function)
		return MP_ORDER(a->function, b->function);
	return a->aspect != b->aspect ? MP_ORDER(a->aspect, b->aspect) : MP_ORDER(a->key, b->key);
}

static int by_key_and_weight(const void *untyped_a, const void *untyped_b, void *context)
{
	const struct trait *a = untyped_a, *b = untyped_b;
	const struct candidate *candidates = context;
	if (a->key != b->key)
		return MP_ORDER(a->key, b->key);
	int order = MP_ORDER(candidates[a->function].tally.weight, candidates[b->function].tally.weight);
	return order ? order : MP_ORDER(a->function, b->function);
}

static struct mp_error *describe(struct round *round)
{
	size_t count = round->matching->functions.count;
	MP_TRY(MP_ALLOCATE(&round->candidates, count));
	for (size_t function = 0; function < count; function++)
		round->candidates[function] = (struct candidate){.best = MP_NO_ID};
	MP_EACH_SIDE(side)
		MP_TRY(describe_side(round, side));
	for (uint32_t function = 0; function < count; function++)
		if (round->candidates[function].has_sites && !round->candidates[function].is_called &&
			mp_function_is_lone(round->matching, function))
			MP_TRY(add_neighbour(round, function, CALLER, MP_NO_ID));

	MP_SORT(&round->traits, by_function);
	size_t kept = 0;
	MP_EACH(trait, &round->traits) {
		if (kept && by_function(trait, &round->traits.items[kept - 1]) == 0)
			continue;
		struct candidate *candidate = &round->candidates[trait->function];
		if (!candidate->traits[trait->aspect].count++)
			candidate->traits[trait->aspect].first = kept;
		round->traits.items[kept++] = *trait;
	}
	round->traits.count = kept;
	return NULL;
}

struct likeness {
	size_t common;
	double share; // Dice's coefficient
};

static struct likeness compare_traits(const struct round *round, uint32_t a, uint32_t b, enum aspect aspect)
{
	if (round->candidates[a].traits[aspect].count > round->candidates[b].traits[aspect].count)
		return compare_traits(round, b, a, aspect);
	const struct trait *few = round->traits.items + round->candidates[a].traits[aspect].first;
	const struct trait *many = round->traits.items + round->candidates[b].traits[aspect].first;
	size_t few_count = round->candidates[a].traits[aspect].count,
		   many_count = round->candidates[b].traits[aspect].count;
	size_t common = 0;
	for (size_t i = 0; i < few_count; i++) {
		struct trait sought = {b, aspect, few[i].key};
		common += bsearch(&sought, many, many_count, sizeof(sought), by_function) != NULL;
	}
	return (struct likeness){common, !common ? 0 : 2.0 * (double)common / (double)(few_count + many_count)};
}

// 0 if the two are not one function.
static double score(const struct round *round, uint32_t a, uint32_t b)
{
	struct likeness neighbours = compare_traits(round, a, b, NEIGHBOURS);
	if (neighbours.share < 0.5)
		return 0;
	struct likeness body = compare_traits(round, a, b, BODY);
	struct mp_diff_tally x = round->candidates[a].tally, y = round->candidates[b].tally;
	double amounts = mp_tally_closeness(x, y);
	bool same_amounts = amounts >= 0.75 && (round->candidates[a].has_known_neighbour || body.share >= 0.5);
	// A function that changed along with its name keeps its count of events or their size.
	bool half_the_amounts =
		mp_closeness(x.events, y.events) >= 0.9 || mp_closeness(x.weight * y.events, y.weight * x.events) >= 0.9;
	// Samples are all of one size.
	bool is_sampled = round->matching->sides[MP_BEFORE].view->kind->is_sampled;
	bool same_siblings = compare_traits(round, a, b, SIBLINGS).share == 1 && neighbours.share == 1 &&
						 half_the_amounts && MP_MIN(x.events, y.events) >= telling_events && !is_sampled;
	bool same_body = body.common >= TELLING_TRAITS && body.share >= 0.5 && half_the_amounts;
	struct likeness places = compare_traits(round, a, b, PLACES);
	bool same_count = mp_closeness(x.events, y.events) >= 0.9 && x.events >= telling_events;
	bool same_place = places.share >= 0.5 && same_count;
	bool same_company = neighbours.share >= 0.75 && neighbours.common + same_count >= TELLING_TRAITS;
	if (!same_amounts && !same_body && !same_place && !same_siblings && !same_company)
		return 0;
	return neighbours.share + body.share + places.share + amounts + mp_closeness(x.events, y.events);
}

static void offer(struct candidate *candidate, uint32_t other, double score)
{
	if (score > candidate->best_score) {
		candidate->second_score = candidate->best_score;
		candidate->best_score = score;
		candidate->best = other;
	} else {
		candidate->second_score = MP_MAX(candidate->second_score, score);
	}
}

static struct mp_error *compare_once(struct round *round, uint32_t a, uint32_t b)
{
	size_t known = round->compared.list.count;
	MP_TRY(mp_keys_add(&round->compared, (uint64_t)MP_MIN(a, b) << 32 | MP_MAX(a, b), NULL));
	if (round->compared.list.count > known) {
		double likeness = score(round, MP_MIN(a, b), MP_MAX(a, b));
		offer(&round->candidates[a], b, likeness);
		offer(&round->candidates[b], a, likeness);
	}
	return NULL;
}

static struct mp_error *compare_likely(struct round *round)
{
	MP_TRY(MP_APPEND(&round->by_key, round->traits.items, round->traits.count));
	MP_SORT_WITH(&round->by_key, by_key_and_weight, round->candidates);
	const struct trait *traits = round->by_key.items;
	for (size_t i = 0; i < round->by_key.count; i++)
		for (size_t j = i + 1; j <= i + WINDOW && j < round->by_key.count && traits[j].key == traits[i].key; j++)
			if (side_of(round, traits[i].function) != side_of(round, traits[j].function))
				MP_TRY(compare_once(round, traits[i].function, traits[j].function));
	return NULL;
}

// Twins that cannot be told apart are left alone; their contexts still meet as leftovers.
static uint32_t former_self(const struct round *round, uint32_t function)
{
	const struct candidate *now = &round->candidates[function];
	if (now->best == MP_NO_ID || now->best_score == now->second_score)
		return function;
	const struct candidate *then = &round->candidates[now->best];
	return then->best == function && then->best_score > then->second_score ? now->best : function;
}

static struct mp_error *play_round(struct mp_matching *matching, bool *found_any)
{
	MP_AUTO(round) round = {.matching = matching};
	MP_TRY(describe(&round));
	MP_TRY(compare_likely(&round));
	*found_any = false;
	MP_EACH(site, &matching->sides[MP_AFTER].sites) {
		uint32_t former = former_self(&round, site->function);
		*found_any |= former != site->function;
		matching->functions.items[former].label[MP_AFTER] = matching->functions.items[site->function].label[MP_AFTER];
		site->function = former;
		if (site->callee != MP_NO_ID)
			site->callee = former_self(&round, site->callee);
	}
	return NULL;
}

struct mp_error *mp_match_renames(struct mp_matching *matching)
{
	bool found_any = true;
	for (int round = 0; round < ROUNDS && found_any; round++)
		MP_TRY(play_round(matching, &found_any));
	return NULL;
}
