#include "diff/groups.h"

/** So many of a helper's pairs are asked whether they changed too, which keeps the time linear. */
enum { MOST_WITNESSES = 1024 };

// Counts each group's pairs in `next`, or with `groups->pairs` there, files them at `next`.
static struct mp_error *file_pairs(struct mp_pair_groups *groups, size_t *next)
{
	const struct mp_matching *matching = groups->matching;
	MP_AUTO_FREE uint32_t *last_pair_plus_one = NULL; // so that recursion files a pair once
	MP_TRY(MP_ALLOCATE(&last_pair_plus_one, groups->count));
	for (uint32_t pair = 0; pair < matching->pairs.count; pair++) {
		struct mp_path path = mp_pair_path(matching, &matching->pairs.items[pair]);
		bool is_all_library =
			path.depth && groups->is_library[mp_path_site(path, mp_path_head(groups, path))->function];
		for (size_t level = 0; level < path.depth; level++) {
			const struct mp_site *site = mp_path_site(path, level);
			if (groups->is_library[site->function] && !is_all_library)
				continue;
			uint32_t both[] = {site->function, mp_site_group(groups, site)};
			for (size_t i = 0; i < MP_COUNT(both); i++) {
				if (last_pair_plus_one[both[i]] == pair + 1)
					continue;
				if (!last_pair_plus_one[both[i]])
					groups->first_levels[both[i]] = (uint32_t)level;
				last_pair_plus_one[both[i]] = pair + 1;
				if (groups->pairs)
					groups->pairs[next[both[i]]] = pair;
				next[both[i]]++;
			}
		}
	}
	return NULL;
}

// A pair is filed by one of its paths alone, so a frame that was removed from matched stacks would look like dead code.
static void weigh_matches(struct mp_pair_groups *groups, enum mp_side side)
{
	const struct mp_matched_side *own = &groups->matching->sides[side];
	for (mp_context_id context = 0; context < mp_context_count(own->view); context++) {
		if (own->levels_of[context] == MP_UNMATCHED)
			continue;
		struct mp_path path = mp_context_path(groups->matching, side, context);
		double weight = mp_context_tally(own->runs, context).weight;
		for (size_t level = 0; level < path.depth; level++) {
			groups->matched_weights[mp_path_site(path, level)->function] += weight;
			groups->matched_weights[mp_site_group(groups, mp_path_site(path, level))] += weight;
		}
	}
}

struct mp_error *mp_pair_groups_init(struct mp_pair_groups *groups, const struct mp_matching *matching)
{
	*groups =
		(struct mp_pair_groups){.matching = matching, .count = matching->functions.count + matching->shared_site_count};
	MP_TRY(MP_ALLOCATE(&groups->is_library, matching->functions.count));
	// Only one side may have come with names.
	for (size_t function = 0; function < matching->functions.count; function++) {
		MP_EACH_SIDE(side) {
			const struct mp_label *label = matching->functions.items[function].label[side];
			groups->is_library[function] |= label && label->owner;
		}
	}

	MP_TRY(MP_ALLOCATE(&groups->matched_weights, groups->count));
	MP_EACH_SIDE(side)
		weigh_matches(groups, side);

	MP_AUTO_FREE size_t *next = NULL;
	MP_TRY(MP_ALLOCATE(&next, groups->count));
	MP_TRY(MP_ALLOCATE(&groups->starts, groups->count + 1));
	MP_TRY(MP_ALLOCATE(&groups->first_levels, groups->count));
	MP_TRY(file_pairs(groups, next));
	for (size_t group = 0; group < groups->count; group++) {
		groups->starts[group + 1] = groups->starts[group] + next[group];
		next[group] = groups->starts[group];
	}
	MP_TRY(MP_ALLOCATE(&groups->pairs, groups->starts[groups->count]));
	return file_pairs(groups, next);
}

void mp_pair_groups_deinit(struct mp_pair_groups *groups)
{
	free(groups->is_library);
	free(groups->matched_weights);
	free(groups->first_levels);
	free(groups->starts);
	free(groups->pairs);
}

size_t mp_path_head(const struct mp_pair_groups *groups, struct mp_path path)
{
	for (size_t level = 0; level < path.depth; level++)
		if (!groups->is_library[mp_path_site(path, level)->function])
			return level;
	return 0;
}

size_t mp_level_in_group(const struct mp_pair_groups *groups, struct mp_path path, uint32_t group)
{
	for (size_t level = 0; level < path.depth; level++) {
		const struct mp_site *site = mp_path_site(path, level);
		if (site->function == group || mp_site_group(groups, site) == group)
			return level;
	}
	return 0;
}

// For how many levels, from the leaf, two paths pass through the same sites.
static size_t common_depth(struct mp_path a, struct mp_path b)
{
	size_t level = 0;
	while (level < MP_MIN(a.depth, b.depth) && mp_path_site(a, level)->shared == mp_path_site(b, level)->shared)
		level++;
	return level;
}

size_t mp_level_past_helpers(const struct mp_pair_groups *groups, struct mp_path path, size_t level,
							 bool (*has_stayed)(const void *context, uint32_t pair), const void *context)
{
	const struct mp_matching *matching = groups->matching;
	struct mp_pair_list witnesses = mp_pairs_in_group(groups, mp_site_group(groups, mp_path_site(path, level)));
	witnesses.count = MP_MIN(witnesses.count, MOST_WITNESSES);
	size_t parting = level;
	MP_EACH(pair, &witnesses) {
		if (!has_stayed(context, *pair))
			continue;
		size_t common = common_depth(path, mp_pair_path(matching, &matching->pairs.items[*pair]));
		parting = MP_MAX(parting, common);
	}
	while (parting < path.depth && groups->is_library[mp_path_site(path, parting)->function])
		parting++;
	return parting < path.depth ? parting : level;
}
