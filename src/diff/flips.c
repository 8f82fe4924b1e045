// Contexts that clang would now hint differently.
#include "diff/blame.h"

enum way { STAYED, NOW_COLD, NO_LONGER_COLD, MIXED };

static struct mp_means means_of(const struct mp_matching *matching, const struct mp_pair *pair, enum mp_side side)
{
	const struct mp_view *view = matching->sides[side].view;
	return mp_means_of(mp_context_value(view, pair->example[side], MP_VALUE_ALLOCATIONS),
					   mp_context_value(view, pair->example[side], MP_VALUE_LIFETIME),
					   mp_context_value(view, pair->example[side], MP_VALUE_DENSITY));
}

// A context that sits on a threshold crosses it from run to run, so a mean that decides the class must have moved.
static bool is_clear_flip(const struct mp_diff *diff, struct mp_means cold, struct mp_means warm)
{
	const struct mp_thresholds *thresholds = &diff->options.thresholds;
	double factor = 1 + diff->options.min_change_percent / 100;
	bool dies_sooner =
		warm.lifetime_ms < 1000.0 * thresholds->cold_lifetime_seconds && warm.lifetime_ms * factor <= cold.lifetime_ms;
	bool is_busier = warm.density >= thresholds->cold_density && warm.density >= cold.density * factor;
	return dies_sooner || is_busier;
}

static enum way way_of(const struct mp_diff *diff, const struct mp_pair *pair)
{
	if (mp_pair_is_lone(pair))
		return STAYED;
	MP_EACH_SIDE(side) {
		enum mp_side other = mp_other_side(side);
		struct mp_diff_tally cold = pair->tally[side], warm = pair->tally[other];
		if (cold.cold > 0.9 * cold.weight && warm.cold < 0.1 * warm.weight &&
			is_clear_flip(diff, means_of(&diff->matching, pair, side), means_of(&diff->matching, pair, other)))
			return side == MP_AFTER ? NOW_COLD : NO_LONGER_COLD;
	}
	return STAYED;
}

struct flips {
	struct mp_diff *diff;
	const struct mp_pair_groups *groups;
	uint8_t *pair_ways, *group_ways;
	uint32_t *entry_of; // by pair that flipped
	struct mp_keys keys;
	MP_VEC(struct mp_change) entries; // beside `keys`
};

static void flips_deinit(struct flips *flips)
{
	free(flips->pair_ways);
	free(flips->group_ways);
	free(flips->entry_of);
	mp_keys_deinit(&flips->keys);
	MP_VEC_FREE(&flips->entries);
}

static enum way way_of_group(const struct flips *flips, struct mp_pair_list group)
{
	MP_EACH(pair, &group)
		if (flips->pair_ways[*pair] != flips->pair_ways[group.items[0]])
			return MIXED;
	return group.count ? flips->pair_ways[group.items[0]] : STAYED;
}

static bool has_stayed(const void *pair_ways, uint32_t pair)
{
	return ((const uint8_t *)pair_ways)[pair] == STAYED;
}

// The innermost site through which nothing else passes, so that a shared helper is not blamed. There is none if only
// some of the helper's allocations flipped.
static size_t level_to_blame(const struct flips *flips, struct mp_path path, enum way way)
{
	for (size_t level = 0; level < path.depth; level++) {
		const struct mp_site *site = mp_path_site(path, level);
		if (!flips->groups->is_library[site->function] && flips->group_ways[mp_site_group(flips->groups, site)] == way)
			return level;
	}
	return mp_level_past_helpers(flips->groups, path, mp_path_head(flips->groups, path), has_stayed, flips->pair_ways);
}

static struct mp_error *add_flip(struct flips *flips, uint32_t number)
{
	const struct mp_matching *matching = &flips->diff->matching;
	const struct mp_pair *pair = &matching->pairs.items[number];
	struct mp_path path = mp_pair_path(matching, pair);
	size_t level = level_to_blame(flips, path, flips->pair_ways[number]);
	uint32_t function = mp_path_site(path, level)->function;
	MP_TRY(mp_keys_add(&flips->keys, (uint64_t)function << 2 | flips->pair_ways[number], &flips->entry_of[number]));
	MP_TRY(MP_RESIZE(&flips->entries, flips->keys.list.count));

	struct mp_change *entry = &flips->entries.items[flips->entry_of[number]];
	double weight = pair->tally[MP_AFTER].weight;
	if (!entry->context_count++ || weight > matching->pairs.items[entry->example].tally[MP_AFTER].weight) {
		entry->example = number;
		entry->level = level;
	}
	entry->kind = MP_FLIPPED;
	entry->function = function;
	entry->size += weight;
	MP_EACH_SIDE(side)
		mp_tally_add(&entry->tally[side], pair->tally[side]);
	return NULL;
}

struct mp_error *mp_blame_flips(struct mp_diff *diff, const struct mp_pair_groups *groups)
{
	const struct mp_matching *matching = &diff->matching;
	MP_AUTO(flips) flips = {.diff = diff, .groups = groups};
	MP_TRY(MP_ALLOCATE(&flips.pair_ways, matching->pairs.count));
	MP_TRY(MP_ALLOCATE(&flips.entry_of, matching->pairs.count));
	MP_TRY(MP_ALLOCATE(&flips.group_ways, groups->count));
	for (uint32_t pair = 0; pair < matching->pairs.count; pair++)
		if (mp_pair_path(matching, &matching->pairs.items[pair]).depth)
			flips.pair_ways[pair] = (uint8_t)way_of(diff, &matching->pairs.items[pair]);
	for (uint32_t group = 0; group < groups->count; group++)
		flips.group_ways[group] = (uint8_t)way_of_group(&flips, mp_pairs_in_group(groups, group));
	for (uint32_t pair = 0; pair < matching->pairs.count; pair++)
		if (flips.pair_ways[pair] != STAYED)
			MP_TRY(add_flip(&flips, pair));

	double whole = MP_MIN(diff->totals[MP_BEFORE].weight * matching->scale, diff->totals[MP_AFTER].weight);
	double least_size = whole * diff->options.min_flip_share_percent / 100;
	MP_EACH(entry, &flips.entries)
		if (entry->size >= least_size)
			MP_TRY(MP_PUSH(&diff->changes, *entry));
	for (uint32_t pair = 0; pair < matching->pairs.count; pair++)
		if (flips.pair_ways[pair] != STAYED)
			diff->verdicts[pair].has_flipped = flips.entries.items[flips.entry_of[pair]].size >= least_size;
	return NULL;
}
