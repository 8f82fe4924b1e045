// A suspect explains a change if the contexts that pass through it changed together. Suspects are heard in order of
// the size of their change, and each takes the contexts that it explains from those that come later.
#include "diff/blame.h"

#include <math.h>

/** Code that came or went as a whole is set aside first, so that it is no part of its callers' growth. */
enum rank { WHOLE_FUNCTION, WHOLE_SITE, CHANGED };

struct suspect {
	uint32_t group; // MP_NO_ID for a pair on its own
	uint32_t pair;  // that pair, or the group's first
	enum rank rank;
	double size;
	size_t level; // in that pair's path; only where the rank is not CHANGED
};

/** A group on the path of the pair that changed most, with its part in the group being heard. */
struct part {
	uint32_t group, last_pair;
	size_t level;
	struct mp_pair_sum sum;
};

struct finding {
	struct mp_change change;
	struct mp_pair_sum sum;
	size_t merged_into; // its own number if it stands
};

struct blame {
	struct mp_diff *diff;
	const struct mp_judge *judge;
	const struct mp_pair_groups *groups;
	MP_VEC(struct suspect) suspects;
	MP_VEC(struct finding) findings;
	uint32_t *finding_plus_one; // by pair
	bool *is_acquitted;         // by group: it does not explain the change of a wider suspect

	mp_u32_vec members; // of the suspect being heard
	MP_VEC(struct part) parts;
	uint32_t *part_plus_one; // by group
};

static void blame_deinit(struct blame *blame)
{
	MP_VEC_FREE(&blame->suspects);
	MP_VEC_FREE(&blame->findings);
	free(blame->finding_plus_one);
	free(blame->is_acquitted);
	MP_VEC_FREE(&blame->members);
	MP_VEC_FREE(&blame->parts);
	free(blame->part_plus_one);
}

static struct mp_path path_of(const struct blame *blame, uint32_t pair)
{
	return mp_pair_path(&blame->diff->matching, &blame->diff->matching.pairs.items[pair]);
}

static bool is_one_sided(const struct mp_pair_sum *sum)
{
	return sum->tally[MP_BEFORE].weight == 0 || sum->tally[MP_AFTER].weight == 0;
}

static int by_rank_and_size(const void *untyped_a, const void *untyped_b)
{
	const struct suspect *a = untyped_a, *b = untyped_b;
	if (a->rank != b->rank)
		return MP_ORDER(a->rank, b->rank);
	if (a->size != b->size)
		return MP_ORDER(b->size, a->size);
	if (a->level != b->level)
		return MP_ORDER(b->level, a->level); // new code is blamed where it begins
	return a->group != b->group ? MP_ORDER(a->group, b->group) : MP_ORDER(a->pair, b->pair);
}

static bool is_lone(const struct blame *blame, uint32_t pair)
{
	return mp_pair_is_lone(&blame->diff->matching.pairs.items[pair]);
}

static struct mp_error *suspect_group(struct blame *blame, uint32_t group)
{
	const struct mp_pair_groups *groups = blame->groups;
	struct mp_pair_list members = mp_pairs_in_group(groups, group);
	struct mp_pair_sum sum = {0}, unmatched = {0};
	MP_EACH(pair, &members) {
		mp_pair_sum_add_pair(&sum, blame->judge, *pair);
		if (is_lone(blame, *pair))
			mp_pair_sum_add_pair(&unmatched, blame->judge, *pair);
	}
	struct suspect suspect = {.group = group, .rank = CHANGED, .size = fabs(mp_excess(blame->judge, &sum))};
	if (suspect.size == 0 || suspect.size < blame->judge->least_size)
		return NULL;
	suspect.pair = members.items[0];

	// Even of new code, a few contexts find a counterpart by chance.
	bool is_function = mp_is_function_group(groups, group);
	bool may_be_whole = is_one_sided(&sum) || (is_function && mp_function_is_lone(groups->matching, group));
	double size = fabs(mp_excess(blame->judge, &unmatched));
	if (may_be_whole && groups->matched_weights[group] < size / 3) {
		suspect.rank = is_function ? WHOLE_FUNCTION : WHOLE_SITE;
		suspect.level = groups->first_levels[group];
		suspect.size = size;
	} else if (is_one_sided(&sum)) {
		return NULL;
	}
	return MP_PUSH(&blame->suspects, suspect);
}

static struct mp_error *list_suspects(struct blame *blame)
{
	const struct mp_judge *judge = blame->judge;
	for (uint32_t group = 0; group < blame->groups->count; group++)
		MP_TRY(suspect_group(blame, group));
	for (uint32_t pair = 0; pair < blame->diff->matching.pairs.count; pair++) {
		struct mp_pair_sum sum = mp_pair_sum_of_pair(judge, pair);
		struct suspect suspect = {
			.group = MP_NO_ID, .pair = pair, .rank = CHANGED, .size = fabs(mp_excess(judge, &sum))};
		if (path_of(blame, pair).depth && mp_is_significant(judge, &sum))
			MP_TRY(MP_PUSH(&blame->suspects, suspect));
	}
	MP_SORT(&blame->suspects, by_rank_and_size);
	return NULL;
}

// Of the suspect's pairs, those that are still unexplained.
static struct mp_error *gather_members(struct blame *blame, const struct suspect *suspect)
{
	struct mp_pair_list all = {&suspect->pair, 1};
	if (suspect->group != MP_NO_ID)
		all = mp_pairs_in_group(blame->groups, suspect->group);
	blame->members.count = 0;
	MP_EACH(pair, &all)
		if (!blame->finding_plus_one[*pair] && (suspect->rank == CHANGED || is_lone(blame, *pair)))
			MP_TRY(MP_PUSH(&blame->members, *pair));
	return NULL;
}

static uint32_t most_changed_member(const struct blame *blame, const struct mp_pair_sum *sum)
{
	double direction = copysign(1, mp_excess(blame->judge, sum)), most = -INFINITY;
	uint32_t found = MP_NO_ID;
	MP_EACH(pair, &blame->members) {
		struct mp_pair_sum own = mp_pair_sum_of_pair(blame->judge, *pair);
		double excess = direction * mp_excess(blame->judge, &own);
		if (excess > most) {
			most = excess;
			found = *pair;
		}
	}
	return found;
}

static double ratio_of(const struct mp_judge *judge, const struct mp_pair_sum *sum)
{
	return sum->tally[MP_AFTER].weight / mp_expected_weight(judge, sum);
}

enum stance { AGREES, DISAGREES, CANNOT_TELL };

// Whether a part bears out that the whole was multiplied by `ratio`.
static enum stance stance_of(const struct mp_judge *judge, const struct mp_pair_sum *part, double ratio)
{
	double expected = mp_expected_weight(judge, part), moved = part->tally[MP_AFTER].weight - expected;
	double needed = expected * MP_MIN(fabs(ratio - 1) / 2, judge->least_ratio);
	if ((ratio > 1 ? moved : -moved) > needed)
		return AGREES;
	struct mp_pair_sum imagined = mp_pair_sum_changed_by(judge, part, ratio);
	return mp_has_moved(judge, &imagined) || mp_has_moved(judge, part) ? DISAGREES : CANNOT_TELL;
}

// A function's own allocations may change by any ratio, but those of its callees have one cause only at one ratio.
static enum stance stance_of_member(const struct blame *blame, uint32_t pair, uint32_t function, double ratio)
{
	struct mp_pair_sum own = mp_pair_sum_of_pair(blame->judge, pair);
	enum stance stance = stance_of(blame->judge, &own, ratio);
	struct mp_path path = path_of(blame, pair);
	if (stance != AGREES || mp_path_site(path, mp_path_head(blame->groups, path))->function == function)
		return stance;
	own.tally[MP_BEFORE] = mp_tally_times(own.tally[MP_BEFORE], ratio);
	return mp_has_moved(blame->judge, &own) ? DISAGREES : AGREES;
}

// Drops the members that disagree, and returns whether they were few. The square root of its weight gives a small
// context a say, and keeps many tiny ones from outvoting a large one.
static bool members_agree(struct blame *blame, uint32_t function, double ratio)
{
	double votes[CANNOT_TELL + 1] = {0};
	size_t kept = 0;
	MP_EACH(pair, &blame->members) {
		struct mp_pair_sum own = mp_pair_sum_of_pair(blame->judge, *pair);
		enum stance stance = stance_of_member(blame, *pair, function, ratio);
		double expected = mp_expected_weight(blame->judge, &own);
		votes[stance] += sqrt(expected > 0 ? expected : own.tally[MP_AFTER].weight / ratio);
		if (stance != DISAGREES)
			blame->members.items[kept++] = *pair;
	}
	blame->members.count = kept;
	return votes[AGREES] > 4 * votes[DISAGREES];
}

static void add_to_part(struct blame *blame, uint32_t group, uint32_t pair)
{
	if (!blame->part_plus_one[group])
		return;
	struct part *part = &blame->parts.items[blame->part_plus_one[group] - 1];
	if (part->last_pair != pair)
		mp_pair_sum_add_pair(&part->sum, blame->judge, pair);
	part->last_pair = pair;
}

static struct mp_error *list_parts(struct blame *blame, struct mp_path path)
{
	const struct mp_pair_groups *groups = blame->groups;
	MP_EACH(part, &blame->parts)
		blame->part_plus_one[part->group] = 0;
	blame->parts.count = 0;
	for (size_t level = 0; level < path.depth; level++) {
		const struct mp_site *site = mp_path_site(path, level);
		uint32_t both[] = {site->function, mp_site_group(groups, site)};
		for (size_t i = 0; i < MP_COUNT(both); i++) {
			if (groups->is_library[site->function] || blame->part_plus_one[both[i]])
				continue;
			MP_TRY(MP_PUSH(&blame->parts, (struct part){.group = both[i], .last_pair = MP_NO_ID, .level = level}));
			blame->part_plus_one[both[i]] = (uint32_t)blame->parts.count;
		}
	}
	MP_EACH(pair, &blame->members) {
		struct mp_path own = path_of(blame, *pair);
		for (size_t level = 0; level < own.depth; level++) {
			add_to_part(blame, mp_path_site(own, level)->function, *pair);
			add_to_part(blame, mp_site_group(groups, mp_path_site(own, level)), *pair);
		}
	}
	return NULL;
}

// A callee takes the blame if the rest of its caller did not move; a caller only if the helper's other callers are
// known to have stayed as they were.
static bool explains(const struct blame *blame, const struct part *part, const struct mp_pair_sum *whole, size_t level)
{
	const struct mp_judge *judge = blame->judge;
	if (mp_excess(judge, &part->sum) / mp_excess(judge, whole) < 2.0 / 3 || !mp_is_significant(judge, &part->sum))
		return false;
	struct mp_pair_sum rest = mp_pair_sum_less(whole, &part->sum);
	enum stance stance = stance_of(judge, &rest, ratio_of(judge, whole));
	if (stance == AGREES && mp_has_moved(judge, &rest))
		return false;
	if (part->level <= level || stance == DISAGREES)
		return true;
	// The others drifted the same way, but are nearer to no change than to this one.
	return stance == AGREES && fabs(log(ratio_of(judge, &rest))) < fabs(log(ratio_of(judge, whole))) / 2;
}

// Finds the group with the fewest pairs that explains as much as the suspect's; of equals, the innermost.
static struct mp_error *narrow(struct blame *blame, const struct mp_pair_sum *whole, uint32_t *group)
{
	struct mp_path path = path_of(blame, most_changed_member(blame, whole));
	size_t own_level = mp_level_in_group(blame->groups, path, *group), best_level = own_level;
	MP_TRY(list_parts(blame, path));
	MP_EACH(part, &blame->parts) {
		size_t count = mp_pairs_in_group(blame->groups, part->group).count,
			   best = mp_pairs_in_group(blame->groups, *group).count;
		bool is_narrower = count < best || (count == best && part->level < best_level);
		if (is_narrower && !blame->is_acquitted[part->group] && explains(blame, part, whole, own_level)) {
			*group = part->group;
			best_level = part->level;
		}
	}
	return NULL;
}

static uint32_t function_of(const struct blame *blame, uint32_t group)
{
	struct mp_path path = path_of(blame, mp_pairs_in_group(blame->groups, group).items[0]);
	return mp_path_site(path, blame->groups->first_levels[group])->function;
}

struct charge {
	const struct mp_judge *judge;
	const struct mp_pair_sum *sum;
};

static bool has_stayed(const void *untyped, uint32_t pair)
{
	const struct charge *charge = untyped;
	struct mp_pair_sum own = mp_pair_sum_of_pair(charge->judge, pair);
	if (is_one_sided(&own))
		return false;
	return is_one_sided(charge->sum) ||
		   stance_of(charge->judge, &own, ratio_of(charge->judge, charge->sum)) == DISAGREES;
}

static bool all_members_pass(const struct blame *blame, const struct mp_site *site)
{
	MP_EACH(pair, &blame->members) {
		struct mp_path path = path_of(blame, *pair);
		size_t level = mp_level_in_group(blame->groups, path, mp_site_group(blame->groups, site));
		if (mp_path_site(path, level)->shared != site->shared)
			return false;
	}
	return true;
}

// Where the function at `level` is only a helper, that of the caller which all the members have in common.
static size_t level_to_blame(const struct blame *blame, struct mp_path path, size_t level,
							 const struct mp_pair_sum *change)
{
	size_t caller =
		mp_level_past_helpers(blame->groups, path, level, has_stayed, &(struct charge){blame->judge, change});
	return all_members_pass(blame, mp_path_site(path, caller)) ? caller : level;
}

static struct mp_error *convict(struct blame *blame, uint32_t group)
{
	struct finding finding = {.sum = mp_measure_pairs(blame->judge, &blame->members),
							  .merged_into = blame->findings.count};
	bool is_real = mp_is_significant(blame->judge, &finding.sum);
	if (is_real)
		MP_TRY(mp_shows_in_leaves(blame->judge, &blame->members, &finding.sum, &is_real));
	if (!is_real)
		return NULL;
	struct mp_change *change = &finding.change;
	change->example = most_changed_member(blame, &finding.sum);
	struct mp_path path = path_of(blame, change->example);
	size_t level =
		group == MP_NO_ID ? mp_path_head(blame->groups, path) : mp_level_in_group(blame->groups, path, group);
	change->level = level_to_blame(blame, path, level, &finding.sum);
	change->function = mp_path_site(path, change->level)->function;
	MP_TRY(MP_PUSH(&blame->findings, finding));
	MP_EACH(pair, &blame->members)
		blame->finding_plus_one[*pair] = (uint32_t)blame->findings.count;
	return NULL;
}

static struct mp_error *hear(struct blame *blame, struct suspect suspect)
{
	const uint32_t first = suspect.group;
	for (;;) {
		MP_TRY(gather_members(blame, &suspect));
		struct mp_pair_sum sum = mp_measure_pairs(blame->judge, &blame->members);
		if (suspect.group == MP_NO_ID || is_one_sided(&sum))
			return convict(blame, suspect.group);
		if (!mp_is_significant(blame->judge, &sum) ||
			!members_agree(blame, function_of(blame, suspect.group), ratio_of(blame->judge, &sum))) {
			if (suspect.group == first)
				return NULL;
			// It seemed to explain the first, but its other contexts say otherwise.
			blame->is_acquitted[suspect.group] = true;
			suspect.group = first;
			continue;
		}

		// Those that disagree are evidence for narrowing too.
		uint32_t narrowest = suspect.group;
		MP_TRY(gather_members(blame, &suspect));
		MP_TRY(narrow(blame, &sum, &narrowest));
		if (narrowest == suspect.group) {
			members_agree(blame, function_of(blame, suspect.group), ratio_of(blame->judge, &sum));
			return convict(blame, suspect.group);
		}
		suspect.group = narrowest;
	}
}

// Findings under one function are one entry if they go the same way, or if new code there replaces old.
static struct mp_error *merge_findings(struct blame *blame)
{
	MP_AUTO(mp_keys) keys = {0};
	MP_AUTO_FREE mp_u32_vec firsts = {0};
	MP_EACH(finding, &blame->findings) {
		enum { REPLACED, MORE, LESS } way = mp_excess(blame->judge, &finding->sum) > 0 ? MORE : LESS;
		uint32_t number;
		MP_TRY(mp_keys_add(
			&keys, (uint64_t)finding->change.function << 2 | (is_one_sided(&finding->sum) ? REPLACED : way), &number));
		if (number == firsts.count) {
			MP_TRY(MP_PUSH(&firsts, (uint32_t)finding->merged_into));
		} else {
			finding->merged_into = firsts.items[number];
			mp_pair_sum_add(&blame->findings.items[finding->merged_into].sum, &finding->sum);
		}
	}
	return NULL;
}

static struct mp_error *add_change(struct blame *blame, struct mp_change change, const struct mp_pair_sum *sum)
{
	double excess = mp_excess(blame->judge, sum);
	if (is_one_sided(sum))
		change.kind = excess > 0 ? MP_NEW : MP_REMOVED;
	else
		change.kind = excess > 0 ? MP_GROWN : MP_SHRUNK;
	memcpy(change.tally, sum->tally, sizeof(change.tally));
	change.context_count = sum->pair_count;
	change.size = fabs(excess);
	return MP_PUSH(&blame->diff->changes, change);
}

static struct mp_error *publish(struct blame *blame)
{
	struct mp_diff *diff = blame->diff;
	for (size_t number = 0; number < blame->findings.count; number++) {
		const struct finding *finding = &blame->findings.items[number];
		if (finding->merged_into == number && mp_is_significant(blame->judge, &finding->sum))
			MP_TRY(add_change(blame, finding->change, &finding->sum));
	}

	blame->members.count = 0;
	for (uint32_t pair = 0; pair < diff->matching.pairs.count; pair++) {
		if (blame->finding_plus_one[pair]) {
			size_t entry = blame->findings.items[blame->finding_plus_one[pair] - 1].merged_into;
			diff->verdicts[pair].has_changed = mp_is_significant(blame->judge, &blame->findings.items[entry].sum);
		}
		if (!diff->verdicts[pair].has_changed)
			MP_TRY(MP_PUSH(&blame->members, pair));
	}
	struct mp_pair_sum rest = mp_measure_pairs(blame->judge, &blame->members);
	if (mp_exceeds_total_limit(blame->judge, &rest))
		return add_change(blame, (struct mp_change){.function = MP_NO_ID, .example = MP_NO_ID}, &rest);
	return NULL;
}

struct mp_error *mp_blame_amounts(struct mp_diff *diff, const struct mp_judge *judge,
								  const struct mp_pair_groups *groups)
{
	MP_AUTO(blame) blame = {.diff = diff, .judge = judge, .groups = groups};
	MP_TRY(MP_ALLOCATE(&blame.finding_plus_one, diff->matching.pairs.count));
	MP_TRY(MP_ALLOCATE(&blame.part_plus_one, groups->count));
	MP_TRY(MP_ALLOCATE(&blame.is_acquitted, groups->count));
	MP_TRY(list_suspects(&blame));
	MP_EACH(suspect, &blame.suspects)
		MP_TRY(hear(&blame, *suspect));
	MP_TRY(merge_findings(&blame));
	return publish(&blame);
}
