#include "diff/match.h"

#include "model/view/namesakes.h"

const char *mp_match_level_name(enum mp_match_level level)
{
	static const char *const names[MP_MATCH_LEVELS] = {"exact", "moved", "renamed", "reshaped", "unmatched"};
	return names[level];
}

struct mp_diff_tally mp_context_tally(const struct mp_runs *runs, mp_context_id context)
{
	// The last amount counts events: allocations, or the samples themselves.
	size_t events = runs->view.kind->amount_count - 1;
	double count = (double)runs->count;
	return (struct mp_diff_tally){.weight = (double)mp_context_value(&runs->view, context, MP_WEIGHT) / count,
								  .events = (double)mp_context_value(&runs->view, context, events) / count,
								  .cold = (double)runs->cold_weights.items[context] / count};
}

// Gives each label of both sides in turn the GUID that it is paired by. Namesakes in one recording are told apart in
// the other too, even if only one of them was sampled there.
static struct mp_error *list_guids(const struct mp_matching *matching, mp_u64_vec *guids)
{
	const struct mp_view *before = matching->sides[MP_BEFORE].view, *after = matching->sides[MP_AFTER].view;
	const struct mp_labels *lists[] = {&before->functions, &after->functions};
	if (before->kind->content == MP_HOLDS_RECORDING && after->kind->content == MP_HOLDS_RECORDING)
		return mp_list_namesake_guids(lists, MP_COUNT(lists), guids);
	MP_EACH_SIDE(side)
		MP_EACH(label, &lists[side]->list)
			MP_TRY(MP_PUSH(guids, label->guid));
	return NULL;
}

// Fills `numbers`, which like `guids` is beside the view's labels.
static struct mp_error *number_functions(struct mp_matching *matching, enum mp_side side, const uint64_t *guids,
										 struct mp_keys *known, mp_u32_vec *numbers)
{
	MP_EACH(label, &matching->sides[side].view->functions.list) {
		uint32_t number;
		MP_TRY(mp_keys_add(known, guids[numbers->count], &number));
		MP_TRY(MP_RESIZE(&matching->functions, known->list.count));
		matching->functions.items[number].label[side] = label;
		MP_TRY(MP_PUSH(numbers, number));
	}
	return NULL;
}

static struct mp_error *list_sites(struct mp_matching *matching, enum mp_side side, const mp_u64_vec *guids,
								   struct mp_keys *functions)
{
	struct mp_matched_side *own = &matching->sides[side];
	const struct mp_view *view = own->view;
	MP_AUTO_FREE mp_u32_vec numbers = {0};
	if (view->functions.list.count)
		MP_TRY(number_functions(matching, side,
								guids->items + (side == MP_AFTER ? guids->count - view->functions.list.count : 0),
								functions, &numbers));
	MP_TRY(MP_ALLOCATE(&own->paths, view->stacks.members.count));

	MP_AUTO(mp_keys) known = {0};
	uint32_t *step = own->paths;
	for (mp_context_id context = 0; context < mp_context_count(view); context++) {
		struct mp_stack stack = mp_context_stack(view, context);
		struct mp_diff_tally tally = mp_context_tally(own->runs, context);
		uint32_t callee = MP_NO_ID;
		for (size_t level = 0; level < stack.depth; level++, step++) {
			mp_frame_id frame = stack.frames[level];
			uint32_t function = numbers.items[view->frame_functions.items[frame]];
			MP_TRY(mp_keys_add(&known, (uint64_t)frame << 32 | callee, step));
			if (*step == own->sites.count)
				MP_TRY(MP_PUSH(&own->sites, (struct mp_site){.frame = frame, .function = function, .callee = callee}));
			mp_tally_add(&own->sites.items[*step].tally, tally);
			callee = function;
		}
	}
	return NULL;
}

// The ratio of the totals would be thrown off by the very changes that are sought, so the functions vote.
static struct mp_error *estimate_scale(struct mp_matching *matching)
{
	MP_AUTO_FREE struct {
		double weight[MP_SIDES];
	} *own = NULL;
	MP_TRY(MP_ALLOCATE(&own, matching->functions.count));
	double total[MP_SIDES] = {0};
	MP_EACH_SIDE(side) {
		MP_EACH(site, &matching->sides[side].sites) {
			if (site->callee == MP_NO_ID) {
				own[site->function].weight[side] += site->tally.weight;
				total[side] += site->tally.weight;
			}
		}
	}
	if (total[MP_BEFORE] == 0 || total[MP_AFTER] == 0)
		return NULL;

	MP_AUTO_FREE mp_votes votes = {0};
	for (size_t function = 0; function < matching->functions.count; function++) {
		double before = own[function].weight[MP_BEFORE], after = own[function].weight[MP_AFTER];
		if (before > 0 && after > 0)
			MP_TRY(MP_PUSH(&votes, (struct mp_vote){.value = after / before,
													.weight = before / total[MP_BEFORE] + after / total[MP_AFTER]}));
	}
	matching->scale = mp_typical_value(&votes, total[MP_AFTER] / total[MP_BEFORE]);
	return NULL;
}

// Without what was inlined at its leaf, since samples wander between a function and what it inlines.
static uint64_t key_of_real_calls(const struct mp_matching *matching, const struct mp_pair *pair)
{
	enum mp_side side = mp_pair_side(pair);
	struct mp_path path = mp_pair_path(matching, pair);
	size_t level = 0;
	while (level < path.depth && mp_context_is_inline(matching->sides[side].view, pair->example[side], level))
		level++;
	uint64_t key = 0;
	for (; level < path.depth; level++)
		key = mp_hash_pair(key, mp_path_site(path, level)->function);
	return key;
}

// One busy caller of a shared helper carries the helper's whole vote, so the chains of calls vote again if they can:
// most of the weight must be in chains with enough events to have a ratio.
static struct mp_error *refine_scale(struct mp_matching *matching)
{
	const double telling_events = 20;
	MP_AUTO(mp_keys) keys = {0};
	MP_AUTO_FREE MP_VEC(struct mp_pair) chains = {0};
	double total[MP_SIDES] = {0};
	MP_EACH(pair, &matching->pairs) {
		uint32_t chain;
		MP_TRY(mp_keys_add(&keys, key_of_real_calls(matching, pair), &chain));
		MP_TRY(MP_RESIZE(&chains, keys.list.count));
		MP_EACH_SIDE(side) {
			mp_tally_add(&chains.items[chain].tally[side], pair->tally[side]);
			total[side] += pair->tally[side].weight;
		}
	}

	MP_AUTO_FREE mp_votes votes = {0};
	double voting = 0;
	MP_EACH(chain, &chains) {
		struct mp_diff_tally before = chain->tally[MP_BEFORE], after = chain->tally[MP_AFTER];
		if (MP_MIN(before.events, after.events) < telling_events || MP_MIN(before.weight, after.weight) == 0)
			continue;
		double share = (before.weight / total[MP_BEFORE] + after.weight / total[MP_AFTER]) / 2;
		MP_TRY(MP_PUSH(&votes, (struct mp_vote){.value = after.weight / before.weight, .weight = share}));
		voting += share;
	}
	if (voting > 0.5)
		matching->scale = mp_typical_value(&votes, matching->scale);
	return NULL;
}

static struct mp_error *pair_by_sites(struct mp_matching *matching, enum mp_side side, struct mp_keys *paths)
{
	struct mp_matched_side *own = &matching->sides[side];
	MP_TRY(MP_ALLOCATE(&own->pair_of, mp_context_count(own->view)));
	MP_TRY(MP_ALLOCATE(&own->levels_of, mp_context_count(own->view)));
	for (mp_context_id context = 0; context < mp_context_count(own->view); context++) {
		struct mp_path path = mp_context_path(matching, side, context);
		uint64_t key = 0;
		enum mp_match_level loosest = MP_MATCH_EXACT;
		for (size_t level = 0; level < path.depth; level++) {
			key = mp_hash_u64(key + mp_path_site(path, level)->shared + 1);
			loosest = MP_MAX(loosest, mp_path_site(path, level)->level);
		}
		own->levels_of[context] = (uint8_t)loosest;
		MP_TRY(mp_keys_add(paths, key, &own->pair_of[context]));
		if (own->pair_of[context] == matching->pairs.count)
			MP_TRY(MP_PUSH(&matching->pairs, (struct mp_pair){.example = {MP_NO_ID, MP_NO_ID}}));

		struct mp_pair *pair = &matching->pairs.items[own->pair_of[context]];
		struct mp_diff_tally tally = mp_context_tally(own->runs, context);
		if (pair->example[side] == MP_NO_ID || tally.weight > mp_context_tally(own->runs, pair->example[side]).weight)
			pair->example[side] = context;
		mp_tally_add(&pair->tally[side], tally);
	}
	return NULL;
}

struct mp_error *mp_match(struct mp_matching *matching, const struct mp_runs *before, const struct mp_runs *after,
						  bool ignores_length)
{
	*matching = (struct mp_matching){
		.sides = {{.runs = before, .view = &before->view}, {.runs = after, .view = &after->view}}, .scale = 1};
	MP_AUTO_FREE mp_u64_vec guids = {0};
	MP_AUTO(mp_keys) functions = {0};
	MP_TRY(list_guids(matching, &guids));
	MP_EACH_SIDE(side)
		MP_TRY(list_sites(matching, side, &guids, &functions));
	if (ignores_length)
		MP_TRY(estimate_scale(matching));
	MP_TRY(mp_match_renames(matching));
	MP_TRY(mp_align_sites(matching));

	MP_AUTO(mp_keys) paths = {0};
	MP_EACH_SIDE(side)
		MP_TRY(pair_by_sites(matching, side, &paths));
	MP_TRY(mp_match_leftovers(matching));
	// Which callers a sample profile records depends on inlining, so only its functions can vote.
	return ignores_length && before->view.kind != &mp_sample_kind ? refine_scale(matching) : NULL;
}

void mp_matching_deinit(struct mp_matching *matching)
{
	MP_EACH_SIDE(side) {
		MP_VEC_FREE(&matching->sides[side].sites);
		free(matching->sides[side].paths);
		free(matching->sides[side].pair_of);
		free(matching->sides[side].levels_of);
	}
	MP_VEC_FREE(&matching->functions);
	MP_VEC_FREE(&matching->pairs);
	*matching = (struct mp_matching){0};
}
