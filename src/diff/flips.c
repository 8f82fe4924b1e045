// Contexts that clang would now hint differently.
#include "diff/entries.h"
#include "model/view/profile_view.h"

// A context has a class if it has it for so much of its bytes, over the runs.
static const double nearly_always = 0.9;
// Flips both ways in one function that are this close in size are two statements that changed places.
static const double swapped = 0.8;

enum way { STAYED, NOW_COLD, NO_LONGER_COLD };

// A context that sits on a threshold crosses it from run to run, so a mean that decides the class must have moved.
//     lifetime 300 s -> 100 s is a flip;  201 s -> 199 s is none
static bool is_clear_flip(const struct mp_diff *diff, struct mp_means cold, struct mp_means warm)
{
	const struct mp_thresholds *thresholds = &diff->options.thresholds;
	double factor = 1 + diff->options.min_change_percent / 100;
	bool dies_sooner =
		warm.lifetime_ms < 1000.0 * thresholds->cold_lifetime_seconds && warm.lifetime_ms * factor <= cold.lifetime_ms;
	bool is_busier = warm.density >= thresholds->cold_density && warm.density >= cold.density * factor;
	return dies_sooner || is_busier;
}

static double cold_share(struct mp_diff_tally tally)
{
	return tally.weight > 0 ? tally.cold / tally.weight : 0;
}

// One call may have a library allocate blocks of both classes. Most of its bytes must have flipped, and its largest
// context clearly.
static enum way way_of(const struct mp_diff *diff, const struct mp_pair *pair)
{
	enum mp_side side = cold_share(pair->tally[MP_AFTER]) > cold_share(pair->tally[MP_BEFORE]) ? MP_AFTER : MP_BEFORE;
	enum mp_side other = mp_other_side(side);
	if (!pair->depth || mp_pair_is_lone(pair) || cold_share(pair->tally[side]) - cold_share(pair->tally[other]) < 0.5)
		return STAYED;
	const struct mp_runs *cold = diff->matching.sides[side].runs, *warm = diff->matching.sides[other].runs;
	bool has_flipped = cold_share(mp_context_tally(cold, pair->example[side])) > nearly_always &&
					   cold_share(mp_context_tally(warm, pair->example[other])) < 1 - nearly_always &&
					   is_clear_flip(diff, mp_context_means(&cold->view, pair->example[side]),
									 mp_context_means(&warm->view, pair->example[other]));
	return !has_flipped ? STAYED : side == MP_AFTER ? NOW_COLD : NO_LONGER_COLD;
}

struct flip {
	uint32_t pair, entry;
	enum way way;
};

struct flips {
	struct mp_diff *diff;
	MP_VEC(struct flip) list;
	struct mp_keys inner_paths; // of the pairs that flipped, from the leaf to each level
	MP_VEC(bool) has_witness;   // beside those: a pair that stayed has it too
	struct mp_keys keys;
	mp_changes entries; // beside `keys`
};

static void flips_deinit(struct flips *flips)
{
	MP_VEC_FREE(&flips->list);
	mp_keys_deinit(&flips->inner_paths);
	MP_VEC_FREE(&flips->has_witness);
	mp_keys_deinit(&flips->keys);
	MP_VEC_FREE(&flips->entries);
}

static uint64_t longer(uint32_t inner_path, uint32_t step)
{
	return (uint64_t)inner_path << 32 | step;
}

static struct mp_error *find_witnesses(struct flips *flips)
{
	const struct mp_matching *matching = &flips->diff->matching;
	MP_EACH(flip, &flips->list) {
		struct mp_path path = mp_pair_path(matching, flip->pair);
		uint32_t inner = MP_NO_ID;
		for (size_t level = 0; level < path.depth; level++)
			MP_TRY(mp_keys_add(&flips->inner_paths, longer(inner, path.steps[level]), &inner));
	}
	MP_TRY(MP_RESIZE(&flips->has_witness, flips->inner_paths.list.count));
	for (uint32_t pair = 0; pair < matching->pairs.count; pair++) {
		if (flips->diff->verdicts[pair].has_flipped || mp_pair_is_lone(&matching->pairs.items[pair]))
			continue;
		struct mp_path path = mp_pair_path(matching, pair);
		uint32_t inner = MP_NO_ID;
		for (size_t level = 0; level < path.depth; level++) {
			inner = mp_keys_find(&flips->inner_paths, longer(inner, path.steps[level]));
			if (inner == MP_NO_ID)
				break;
			flips->has_witness.items[inner] = true;
		}
	}
	return NULL;
}

// A helper whose allocation kept its class for other callers is not to blame.
//     fonts > helper flips, icons > helper stays cold:  fonts
static size_t level_to_blame(const struct flips *flips, struct mp_path path)
{
	uint32_t inner = MP_NO_ID;
	for (size_t level = 0; level + 1 < path.depth; level++) {
		inner = mp_keys_find(&flips->inner_paths, longer(inner, path.steps[level]));
		if (!flips->has_witness.items[inner])
			return level;
	}
	return path.depth - 1;
}

static uint64_t key_of(uint32_t function, enum way way, bool is_budgeted)
{
	return (uint64_t)function << 2 | (uint64_t)is_budgeted << 1 | (way == NOW_COLD);
}

static struct mp_error *add_to_entry(struct flips *flips, struct flip *flip)
{
	const struct mp_matching *matching = &flips->diff->matching;
	const struct mp_pair *pair = &matching->pairs.items[flip->pair];
	const struct mp_budget *budget = flips->diff->verdicts[flip->pair].budget;
	struct mp_path path = mp_pair_path(matching, flip->pair);
	size_t level = level_to_blame(flips, path);
	MP_TRY(mp_keys_add(&flips->keys, key_of(mp_function_at(matching, path, level), flip->way, budget), &flip->entry));
	MP_TRY(MP_RESIZE(&flips->entries, flips->keys.list.count));

	struct mp_change *entry = &flips->entries.items[flip->entry];
	if (!entry->context_count++ ||
		pair->tally[MP_AFTER].weight > matching->pairs.items[entry->example].tally[MP_AFTER].weight) {
		entry->example = flip->pair;
		entry->level = level;
		entry->budget = budget;
	}
	entry->kind = MP_FLIPPED;
	entry->size += pair->tally[MP_AFTER].weight / flips->diff->totals[MP_AFTER].weight;
	MP_EACH_SIDE(side)
		mp_tally_add(&entry->tally[side], pair->tally[side]);
	return NULL;
}

static bool is_listed(const struct flips *flips, uint32_t number)
{
	const struct mp_diff *diff = flips->diff;
	double whole = MP_MIN(diff->totals[MP_BEFORE].weight * diff->matching.scale, diff->totals[MP_AFTER].weight);
	double weight = flips->entries.items[number].tally[MP_AFTER].weight;
	uint32_t opposite = mp_keys_find(&flips->keys, flips->keys.list.items[number] ^ 1);
	return weight >= whole * diff->options.min_flip_share_percent / 100 &&
		   (opposite == MP_NO_ID ||
			mp_closeness(weight, flips->entries.items[opposite].tally[MP_AFTER].weight) < swapped);
}

struct mp_error *mp_enter_flips(struct mp_diff *diff)
{
	MP_AUTO(flips) flips = {diff};
	for (uint32_t pair = 0; diff->totals[MP_AFTER].weight > 0 && pair < diff->matching.pairs.count; pair++) {
		struct flip flip = {pair, .way = way_of(diff, &diff->matching.pairs.items[pair])};
		diff->verdicts[pair].has_flipped = flip.way != STAYED;
		if (flip.way != STAYED)
			MP_TRY(MP_PUSH(&flips.list, flip));
	}
	if (flips.list.count)
		MP_TRY(find_witnesses(&flips));
	MP_EACH(flip, &flips.list)
		MP_TRY(add_to_entry(&flips, flip));
	for (uint32_t entry = 0; entry < flips.entries.count; entry++)
		if (is_listed(&flips, entry))
			MP_TRY(MP_PUSH(&diff->changes, flips.entries.items[entry]));
	MP_EACH(flip, &flips.list)
		diff->verdicts[flip->pair].has_flipped = is_listed(&flips, flip->entry);
	return NULL;
}
