#include "diff/blame.h"

// So many of a helper's pairs are asked whether they changed too, which keeps the time linear.
enum { MOST_WITNESSES = 2048 };

// Whether the ratio of `other` is nearer to 1 than to that of the change.
static bool has_stayed(struct mp_amounts other, struct mp_amounts change)
{
	// The other's ratio is held against the square root of the change's, without dividing by what may be 0.
	double own = other.found * other.found * change.expected, halfway = other.expected * other.expected * change.found;
	return change.found > change.expected ? own < halfway : own > halfway;
}

static bool came_or_went(const struct mp_matching *matching, uint32_t function)
{
	return mp_function_is_lone(matching, function) && !matching->functions.items[function].passage.is_matched;
}

// Code that only one side has is blamed where it begins. SIZE_MAX if only the route is new.
//     main > feature (new) > helper:  feature
//     main > load > helper, with a new call in load:  load
static size_t level_of_lone_code(const struct mp_matching *matching, struct mp_path path, const bool *is_common)
{
	for (size_t level = path.depth; level-- > 0;) {
		if (!is_common[level])
			continue;
		if (came_or_went(matching, mp_function_at(matching, path, level)))
			return level;
		bool calls_lone_code = level && came_or_went(matching, mp_function_at(matching, path, level - 1));
		if (!matching->steps.items[path.steps[level]].passage.is_matched && !(calls_lone_code && is_common[level - 1]))
			return level;
	}
	return SIZE_MAX;
}

static struct mp_error *sort_by_first_step(struct mp_blamer *blamer)
{
	const struct mp_matching *matching = &blamer->judge->diff->matching;
	for (uint32_t pair = MP_FRAMELESS_PAIR + 1; pair < matching->pairs.count; pair++)
		MP_TRY(MP_PUSH(&blamer->by_first_step, (uint64_t)mp_pair_path(matching, pair).steps[0] << 32 | pair));
	MP_SORT(&blamer->by_first_step, mp_compare_u64);
	return NULL;
}

// Adds up, for each level, the other pairs that have the same path up to there and then part from it. Code that came or
// went is no witness.
static struct mp_error *hear_witnesses(struct mp_blamer *blamer, struct mp_path path)
{
	const struct mp_matching *matching = &blamer->judge->diff->matching;
	if (!blamer->by_first_step.count)
		MP_TRY(sort_by_first_step(blamer));
	blamer->witnesses.count = 0;
	MP_TRY(MP_RESIZE(&blamer->witnesses, path.depth));
	size_t first = MP_COUNT_LEADING(key, &blamer->by_first_step, *key >> 32 < path.steps[0]);
	size_t end = MP_COUNT_LEADING(key, &blamer->by_first_step, *key >> 32 <= path.steps[0]);
	for (size_t i = first; i < end; i += 1 + (end - first) / MOST_WITNESSES) {
		uint32_t pair = (uint32_t)blamer->by_first_step.items[i], cause = blamer->causes->of_pair[pair];
		if (cause == blamer->causes->list.count ||
			(cause < MP_SET_ASIDE && mp_is_all_lone(&blamer->causes->list.items[cause].sum)))
			continue;
		struct mp_path own = mp_pair_path(matching, pair);
		size_t common = 1;
		while (common < MP_MIN(own.depth, path.depth) && own.steps[common] == path.steps[common])
			common++;
		struct mp_pair_sum sum = mp_sum_of_pair(blamer->judge, pair);
		mp_pair_sum_add(&blamer->witnesses.items[common - 1], &sum, 1);
	}
	return NULL;
}

// Whether the witnesses would have shown the change, had they had it.
static bool can_tell(const struct mp_judge *judge, struct mp_pair_sum witnesses, struct mp_amounts change)
{
	if (change.expected <= 0 || witnesses.amounts.expected <= 0)
		return witnesses.amounts.expected > 0;
	witnesses.amounts.found = witnesses.amounts.expected * change.found / change.expected;
	return mp_has_moved(judge, &witnesses);
}

static enum mp_owner owner_at(const struct mp_matching *matching, struct mp_path path, size_t level)
{
	return matching->functions.items[mp_function_at(matching, path, level)].owner;
}

// The innermost function that all the pairs pass through, unless it did for its other callers what it did before.
//     user4 > helper 3x, user5 > helper 3x:  helper
//     user4 > helper 3x, user5 > helper as before:  user4
struct mp_error *mp_choose_level(struct mp_blamer *blamer, struct mp_cause *cause, const bool *is_common)
{
	const struct mp_matching *matching = &blamer->judge->diff->matching;
	struct mp_path path = mp_pair_path(matching, cause->example);
	cause->level = mp_is_all_lone(&cause->sum) ? level_of_lone_code(matching, path, is_common) : SIZE_MAX;
	if (cause->level != SIZE_MAX)
		return NULL;
	MP_TRY(hear_witnesses(blamer, path));
	bool is_helper = true; // the function so far, or there is none yet
	for (size_t level = 0; level < path.depth; level++) {
		const struct mp_pair_sum *others = &blamer->witnesses.items[level];
		if (is_helper && is_common[level]) {
			cause->level = level;
			is_helper = owner_at(matching, path, level) > owner_at(matching, path, path.depth - 1);
		}
		if (is_helper || !can_tell(blamer->judge, *others, cause->sum.amounts))
			continue;
		if (!has_stayed(others->amounts, cause->sum.amounts))
			break;
		is_helper = true;
	}
	return NULL;
}

void mp_blamer_deinit(struct mp_blamer *blamer)
{
	MP_VEC_FREE(&blamer->by_first_step);
	MP_VEC_FREE(&blamer->witnesses);
}
