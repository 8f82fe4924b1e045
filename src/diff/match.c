#include "diff/match.h"

#include "model/view/ranking.h"

const char *mp_match_level_name(enum mp_match_level level)
{
	static const char *const names[MP_MATCH_LEVELS] = {"exact", "moved", "renamed", "reshaped", "unmatched"};
	return names[level];
}

int mp_compare_pairs(const struct mp_matching *matching, uint32_t first, uint32_t second)
{
	const struct mp_pair *a = &matching->pairs.items[first], *b = &matching->pairs.items[second];
	if (!a->depth || !b->depth || a->side != b->side)
		return a->depth != b->depth ? MP_ORDER(a->depth, b->depth) : MP_ORDER(a->side, b->side);
	const struct mp_view *view = matching->sides[a->side].view;
	return mp_compare_stacks(&view->stacks, mp_context_stack(view, a->example[a->side]), &view->stacks,
							 mp_context_stack(view, b->example[b->side]));
}

static bool has_all_builds_of(const struct mp_names *names, const struct mp_names *other)
{
	MP_EACH(module, &other->modules) {
		bool is_there = false;
		MP_EACH(own, &names->modules)
			is_there |= module->build_id.size && mp_str_equal(own->build_id, module->build_id);
		if (!is_there)
			return false;
	}
	return other->modules.count;
}

static void pass(struct mp_passage *passage, const struct mp_pair *pair, bool is_matched)
{
	MP_EACH_SIDE(side)
		passage->weight[side] += pair->tally[side].weight;
	passage->is_matched |= is_matched;
}

// This goes by the pairs before they are joined, since a guest has a path of its own.
static struct mp_error *weigh_passages(struct mp_matching *matching, const uint8_t *levels)
{
	MP_AUTO_FREE uint32_t *last_pair = NULL; // by function, so that recursion counts once
	MP_TRY(MP_ALLOCATE(&last_pair, matching->functions.count));
	for (uint32_t number = MP_FRAMELESS_PAIR + 1; number < matching->pairs.count; number++) {
		const struct mp_pair *pair = &matching->pairs.items[number];
		bool is_matched = !mp_pair_is_lone(pair) || levels[number];
		struct mp_path path = mp_pair_path(matching, number);
		for (size_t level = 0; level < path.depth; level++) {
			struct mp_path_step *step = &matching->steps.items[path.steps[level]];
			pass(&step->passage, pair, is_matched);
			if (last_pair[step->function] != number)
				pass(&matching->functions.items[step->function].passage, pair, is_matched);
			last_pair[step->function] = number;
		}
	}
	return NULL;
}

static void take_in(const struct mp_matching *matching, struct mp_pair *host, const struct mp_pair *guest)
{
	enum mp_side side = guest->side;
	if (host->example[side] == MP_NO_ID ||
		mp_outranks(matching->sides[side].view, guest->example[side], host->example[side])) {
		host->example[side] = guest->example[side];
		if (side == host->side) {
			host->first_step = guest->first_step;
			host->depth = guest->depth;
		}
	}
	mp_tally_add(&host->tally[side], guest->tally[side]);
}

static struct mp_error *join_pairs(struct mp_matching *matching, const uint32_t *hosts, const uint8_t *levels)
{
	MP_AUTO_FREE uint32_t *numbers = NULL;
	MP_TRY(MP_ALLOCATE(&numbers, matching->pairs.count));
	for (uint32_t old = 0; old < matching->pairs.count; old++)
		if (hosts[old] != old)
			take_in(matching, &matching->pairs.items[hosts[old]], &matching->pairs.items[old]);
	uint32_t kept = 0;
	for (uint32_t old = 0; old < matching->pairs.count; old++) {
		if (hosts[old] == old) {
			numbers[old] = kept;
			matching->pairs.items[kept++] = matching->pairs.items[old];
		}
	}
	matching->pairs.count = kept;

	MP_EACH_SIDE(side) {
		struct mp_matched_side *own = &matching->sides[side];
		for (mp_context_id context = 0; context < mp_context_count(own->view); context++) {
			uint32_t old = own->pair_of[context];
			own->pair_of[context] = numbers[hosts[old]];
			bool is_lone = mp_pair_is_lone(&matching->pairs.items[own->pair_of[context]]);
			own->levels_of[context] = is_lone ? MP_UNMATCHED : MP_MAX(own->levels_of[context], levels[old]);
		}
	}
	return NULL;
}

struct mp_error *mp_match(struct mp_matching *matching, const struct mp_runs *before, const struct mp_runs *after,
						  struct mp_match_options options)
{
	*matching =
		(struct mp_matching){.sides = {{.runs = before, .view = &before->view}, {.runs = after, .view = &after->view}},
							 .is_of_one_build = has_all_builds_of(&before->view.names, &after->view.names) &&
												has_all_builds_of(&after->view.names, &before->view.names),
							 .scale = 1};
	MP_TRY(mp_match_places(matching, options));
	if (options.ignores_length)
		MP_TRY(mp_estimate_scale(matching));
	MP_TRY(mp_pair_by_paths(matching));

	MP_AUTO_FREE uint32_t *hosts = NULL;
	MP_AUTO_FREE uint8_t *levels = NULL;
	MP_TRY(MP_ALLOCATE(&hosts, matching->pairs.count));
	MP_TRY(MP_ALLOCATE(&levels, matching->pairs.count));
	for (uint32_t pair = 0; pair < matching->pairs.count; pair++)
		hosts[pair] = pair;
	if (!matching->is_of_one_build)
		MP_TRY(mp_match_leftovers(matching, hosts, levels));
	MP_TRY(weigh_passages(matching, levels));
	return join_pairs(matching, hosts, levels);
}

void mp_matching_deinit(struct mp_matching *matching)
{
	MP_EACH_SIDE(side) {
		free(matching->sides[side].frames);
		free(matching->sides[side].pair_of);
		free(matching->sides[side].levels_of);
	}
	MP_VEC_FREE(&matching->functions);
	MP_VEC_FREE(&matching->steps);
	MP_VEC_FREE(&matching->paths);
	MP_VEC_FREE(&matching->pairs);
	*matching = (struct mp_matching){0};
}
