// The suspects are the functions and the steps whose pairs changed as a sum, and single pairs. Each in turn is narrowed
// down to the pairs that changed together, and takes those from the suspects that follow.
#include "diff/causes.h"

#include "diff/blame.h"

#include <math.h>

// What a wide suspect is left with once its parts have been heard gets one more hearing.
enum { ROUNDS = 2 };
// A suspect is mostly narrowed down in a step or two. This bounds the time where each level of a stack differs a
// little.
enum { MOST_NARROWINGS = 8 };

struct suspect {
	size_t first; // in `filed`
	struct mp_amounts amounts;
	uint32_t pair_count, last_pair;
};

/** A group on the path of the pair that changed most, with the members that pass through it. */
struct part {
	uint32_t group, last_pair;
	struct mp_pair_sum sum;
};

struct inquiry {
	struct mp_causes *causes;
	const struct mp_judge *judge;
	const struct mp_matching *matching;
	MP_VEC(struct suspect) suspects;
	mp_u32_vec filed; // the pairs of each suspect in turn
	struct mp_blamer blamer;

	mp_u32_vec members; // of the suspect being heard
	MP_VEC(struct part) parts;
	uint32_t *part_plus_one; // by group
	MP_VEC(bool) is_common;  // by level of that path: all members pass through its function
};

static void inquiry_deinit(struct inquiry *inquiry)
{
	MP_VEC_FREE(&inquiry->suspects);
	MP_VEC_FREE(&inquiry->filed);
	mp_blamer_deinit(&inquiry->blamer);
	MP_VEC_FREE(&inquiry->members);
	MP_VEC_FREE(&inquiry->parts);
	free(inquiry->part_plus_one);
	MP_VEC_FREE(&inquiry->is_common);
}

// A function's group has its number, and those of the steps follow.
static size_t group_count(const struct mp_matching *matching)
{
	return matching->functions.count + matching->steps.count;
}

// A path has two groups at each level: the function's, and then the step's.
static uint32_t group_at(const struct mp_matching *matching, struct mp_path path, size_t at)
{
	return at % 2 ? (uint32_t)matching->functions.count + path.steps[at / 2] : mp_function_at(matching, path, at / 2);
}

#define EACH_GROUP(group, matching, pair) \
	for (struct mp_path path_ = mp_pair_path((matching), (pair)); path_.depth; path_.depth = 0) \
		for (uint32_t at_ = 0, group; at_ < 2 * path_.depth && (group = group_at((matching), path_, at_), true); at_++)

static bool is_open(const struct inquiry *inquiry, uint32_t pair)
{
	return inquiry->causes->of_pair[pair] == MP_UNEXPLAINED;
}

// How well one ratio explains the amounts, as the deviance of a count. Code that stayed as it was lowers it, and code
// that changed by the same ratio raises it.
static double fit_of(struct mp_amounts amounts)
{
	double found = amounts.found, expected = MP_MAX(amounts.expected, 1e-9 * found);
	return (found > 0 ? found * log(found / expected) : 0) - (found - expected);
}

static int by_falling_fit(const void *untyped_a, const void *untyped_b)
{
	const struct suspect *a = untyped_a, *b = untyped_b;
	int order = MP_ORDER(fit_of(b->amounts), fit_of(a->amounts));
	return order ? order : MP_ORDER(a->first, b->first);
}

static void add_up_groups(const struct inquiry *inquiry, struct suspect *groups)
{
	for (uint32_t pair = MP_FRAMELESS_PAIR + 1; pair < inquiry->matching->pairs.count; pair++) {
		if (!is_open(inquiry, pair))
			continue;
		EACH_GROUP(group, inquiry->matching, pair)
		{
			if (groups[group].last_pair == pair)
				continue;
			mp_amounts_add(&groups[group].amounts, inquiry->judge->amounts[pair], 1);
			groups[group].pair_count++;
			groups[group].last_pair = pair;
		}
	}
}

// `next` is by group: where its next pair goes, counted from 1, or 0 if it is no suspect.
static void file_pairs(struct inquiry *inquiry, const struct suspect *groups, size_t *next)
{
	for (uint32_t pair = 0; pair < inquiry->matching->pairs.count; pair++) {
		if (!is_open(inquiry, pair))
			continue;
		EACH_GROUP(group, inquiry->matching, pair)
		{
			size_t at = next[group] - 1;
			if (next[group] && (at == groups[group].first || inquiry->filed.items[at - 1] != pair))
				inquiry->filed.items[next[group]++ - 1] = pair;
		}
	}
}

static struct mp_error *list_suspects(struct inquiry *inquiry)
{
	const struct mp_matching *matching = inquiry->matching;
	MP_AUTO_FREE struct suspect *groups = NULL;
	MP_AUTO_FREE size_t *next = NULL;
	MP_TRY(MP_ALLOCATE(&groups, group_count(matching)));
	MP_TRY(MP_ALLOCATE(&next, group_count(matching)));
	add_up_groups(inquiry, groups);
	size_t filed = 0;
	for (uint32_t group = 0; group < group_count(matching); group++) {
		if (!mp_is_large(inquiry->judge, groups[group].amounts))
			continue;
		groups[group].first = filed;
		next[group] = filed + 1;
		filed += groups[group].pair_count;
		MP_TRY(MP_PUSH(&inquiry->suspects, groups[group]));
	}
	MP_TRY(MP_RESIZE(&inquiry->filed, filed));
	if (filed)
		file_pairs(inquiry, groups, next);

	for (uint32_t pair = 0; pair < matching->pairs.count; pair++) {
		struct mp_amounts amounts = inquiry->judge->amounts[pair];
		if (!is_open(inquiry, pair) || !mp_is_large(inquiry->judge, amounts))
			continue;
		MP_TRY(MP_PUSH(&inquiry->suspects, (struct suspect){inquiry->filed.count, amounts, 1}));
		MP_TRY(MP_PUSH(&inquiry->filed, pair));
	}
	MP_SORT(&inquiry->suspects, by_falling_fit);
	return NULL;
}

static uint32_t most_changed_member(const struct inquiry *inquiry, const struct mp_pair_sum *sum)
{
	double direction = copysign(1, mp_excess(sum->amounts)), most = -INFINITY;
	uint32_t found = inquiry->members.items[0];
	MP_EACH(pair, &inquiry->members) {
		double excess = direction * mp_excess(inquiry->judge->amounts[*pair]);
		if (excess > most || (excess == most && mp_compare_pairs(inquiry->matching, *pair, found) < 0)) {
			most = excess;
			found = *pair;
		}
	}
	return found;
}

static struct mp_error *list_parts(struct inquiry *inquiry, uint32_t example)
{
	MP_EACH(part, &inquiry->parts)
		inquiry->part_plus_one[part->group] = 0;
	inquiry->parts.count = 0;
	EACH_GROUP(group, inquiry->matching, example)
	{
		if (inquiry->part_plus_one[group])
			continue;
		MP_TRY(MP_PUSH(&inquiry->parts, (struct part){group}));
		inquiry->part_plus_one[group] = (uint32_t)inquiry->parts.count;
	}
	MP_EACH(pair, &inquiry->members) {
		struct mp_pair_sum own = mp_sum_of_pair(inquiry->judge, *pair);
		EACH_GROUP(group, inquiry->matching, *pair)
		{
			struct part *part =
				inquiry->part_plus_one[group] ? &inquiry->parts.items[inquiry->part_plus_one[group] - 1] : NULL;
			if (!part || part->last_pair == *pair)
				continue;
			mp_pair_sum_add(&part->sum, &own, 1);
			part->last_pair = *pair;
		}
	}
	return NULL;
}

// A part and the rest have one cause if the rest moved too, and by the same ratio.
//     loop > part1 2x, loop > part2 2x:  one cause
//     loop > part1 8x, loop > part2 2x:  two
static bool have_one_cause(const struct mp_judge *judge, const struct mp_pair_sum *part, const struct mp_pair_sum *rest)
{
	if (part->amounts.expected <= 0 || !mp_has_moved(judge, rest))
		return false;
	struct mp_pair_sum imagined = *rest;
	double expected = rest->amounts.expected * part->amounts.found / part->amounts.expected;
	imagined.amounts = (struct mp_amounts){rest->amounts.found, expected, expected, expected};
	return !mp_has_moved(judge, &imagined);
}

// The part that explains most, of those that changed on their own. NULL if there is none.
static const struct part *find_narrower(const struct inquiry *inquiry, const struct mp_pair_sum *whole)
{
	const struct part *best = NULL;
	MP_EACH(part, &inquiry->parts) {
		if (part->sum.pair_count == whole->pair_count || !mp_is_significant(inquiry->judge, &part->sum) ||
			mp_has_grown(&part->sum) != mp_has_grown(whole))
			continue;
		struct mp_pair_sum rest = *whole;
		mp_pair_sum_add(&rest, &part->sum, -1);
		if (!have_one_cause(inquiry->judge, &part->sum, &rest) &&
			(!best || fit_of(part->sum.amounts) > fit_of(best->sum.amounts)))
			best = part;
	}
	return best;
}

static bool passes_through(const struct mp_matching *matching, uint32_t pair, uint32_t wanted)
{
	EACH_GROUP(group, matching, pair)
	if (group == wanted)
		return true;
	return false;
}

// The parts are those of the example.
static struct mp_error *convict(struct inquiry *inquiry, struct mp_cause cause)
{
	struct mp_path path = mp_pair_path(inquiry->matching, cause.example);
	uint32_t number = (uint32_t)inquiry->causes->list.count;
	MP_TRY(MP_RESIZE(&inquiry->is_common, path.depth));
	for (size_t level = 0; level < path.depth; level++) {
		uint32_t part = inquiry->part_plus_one[mp_function_at(inquiry->matching, path, level)] - 1;
		inquiry->is_common.items[level] = inquiry->parts.items[part].sum.pair_count == cause.sum.pair_count;
	}
	MP_EACH(pair, &inquiry->members)
		inquiry->causes->of_pair[*pair] = number;
	cause.is_in_one_function = !path.depth || inquiry->is_common.items[0];
	if (path.depth)
		MP_TRY(mp_choose_level(&inquiry->blamer, &cause, inquiry->is_common.items));
	return MP_PUSH(&inquiry->causes->list, cause);
}

static struct mp_error *hear(struct inquiry *inquiry, const struct suspect *suspect)
{
	mp_u32_vec *members = &inquiry->members;
	members->count = 0;
	for (size_t i = suspect->first; i < suspect->first + suspect->pair_count; i++)
		if (is_open(inquiry, inquiry->filed.items[i]))
			MP_TRY(MP_PUSH(members, inquiry->filed.items[i]));
	struct mp_cause cause = {mp_sum_of_pairs(inquiry->judge, members)};
	if (!mp_is_significant(inquiry->judge, &cause.sum))
		return NULL;
	for (int narrowings = 0;; narrowings++) {
		cause.example = most_changed_member(inquiry, &cause.sum);
		MP_TRY(list_parts(inquiry, cause.example));
		const struct part *part =
			mp_is_all_lone(&cause.sum) || narrowings == MOST_NARROWINGS ? NULL : find_narrower(inquiry, &cause.sum);
		if (!part)
			return convict(inquiry, cause);
		size_t kept = 0;
		MP_EACH(pair, members)
			if (passes_through(inquiry->matching, *pair, part->group))
				members->items[kept++] = *pair;
		members->count = kept;
		cause.sum = part->sum;
	}
}

// No sum has changed by more than all that grew, or all that shrank.
static bool may_have_cause(const struct mp_causes *causes, const struct mp_judge *judge)
{
	double grown = 0, shrunk = 0;
	for (uint32_t pair = 0; pair < judge->diff->matching.pairs.count; pair++) {
		double excess = causes->of_pair[pair] == MP_UNEXPLAINED ? mp_excess(judge->amounts[pair]) : 0;
		*(excess > 0 ? &grown : &shrunk) += fabs(excess);
	}
	return MP_MAX(grown, shrunk) >= judge->least_size;
}

struct mp_error *mp_find_causes(struct mp_causes *causes, const struct mp_judge *judge)
{
	if (!may_have_cause(causes, judge))
		return NULL;
	MP_AUTO(inquiry) inquiry = {causes, judge, &judge->diff->matching, .blamer = {judge, causes}};
	MP_TRY(MP_ALLOCATE(&inquiry.part_plus_one, group_count(inquiry.matching)));
	MP_TRY(list_suspects(&inquiry));
	for (int round = 0; round < ROUNDS; round++)
		MP_EACH(suspect, &inquiry.suspects)
			MP_TRY(hear(&inquiry, suspect));
	return NULL;
}

void mp_causes_deinit(struct mp_causes *causes)
{
	MP_VEC_FREE(&causes->list);
	free(causes->of_pair);
}
