// Reduces each context to its path, the calls that a user can act on, and makes one pair of the contexts with one path.
// So what a library does for one of the user's calls is netted there.
//     note +1 -> unordered_set::insert -> allocate
//     note +1 -> Flat::insert -> Flat::grow          both have the path  note +1
#include "diff/match.h"
#include "model/view/ranking.h"

// A function ends paths if stacks end in it for so much of its own weight, or of all weight. Less is put down to
// stacks that broke off by chance.
static const double ending_share_of_own = 0.05, ending_share_of_all = 0.0025;

// Without call stacks, a sample's callers are only those that its function was inlined into. Where a function also
// stands alone, they tell of the compiler's choices and not of the program, and both sides go without them.
//     helper  ->  main > middle > helper (inlined)          both have the path  helper
static struct mp_error *mark_ends(struct mp_matching *matching, const struct mp_matched_side *own)
{
	MP_AUTO_FREE struct {
		double passing, ending;
		mp_context_id last_plus_one;
	} *weights = NULL;
	MP_TRY(MP_ALLOCATE(&weights, matching->functions.count));
	for (mp_context_id context = 0; context < mp_context_count(own->view); context++) {
		struct mp_stack stack = mp_context_stack(own->view, context);
		double weight = (double)mp_context_value(own->view, context, MP_WEIGHT);
		for (size_t level = 0; level < stack.depth; level++) {
			uint32_t function = own->frames[stack.frames[level]].function;
			weights[function].passing += weights[function].last_plus_one == context + 1 ? 0 : weight;
			weights[function].ending += level + 1 == stack.depth ? weight : 0;
			weights[function].last_plus_one = context + 1;
		}
	}
	double of_all = ending_share_of_all * (double)own->view->totals[MP_WEIGHT];
	for (size_t i = 0; i < matching->functions.count; i++)
		matching->functions.items[i].ends_paths |=
			weights[i].ending > MP_MIN(ending_share_of_own * weights[i].passing, of_all);
	return NULL;
}

// The frames that count: up to the first that ends paths, and of those the ones nearest to the user's own code.
struct extent {
	size_t depth;
	enum mp_owner owner;
	bool keeps_leaf;
};

static const struct mp_matched_function *function_of(const struct mp_matching *matching, enum mp_side side,
													 mp_frame_id frame)
{
	return &matching->functions.items[matching->sides[side].frames[frame].function];
}

// A prebuilt library has no frame pointers, so a sample in it lacks its nearest caller, and which caller it then has
// depends on inlining. Its function stays in the path, by which the two routes can be matched.
//     index_words > (lost) > memcmp  ->  (lost: main, with index_words inlined) > memcmp
static struct extent extent_of(const struct mp_matching *matching, enum mp_side side, struct mp_stack stack)
{
	const struct mp_view *view = matching->sides[side].view;
	struct extent extent = {0, MP_STANDARD_LIBRARY};
	size_t head = 0;
	while (extent.depth < stack.depth) {
		const struct mp_matched_function *function = function_of(matching, side, stack.frames[extent.depth++]);
		if (function->owner < extent.owner) {
			extent.owner = function->owner;
			head = extent.depth - 1;
		}
		if (function->ends_paths)
			break;
		if (!view->kind->is_sampled && extent.owner == MP_OWN_CODE)
			extent.depth = stack.depth;
	}
	extent.keeps_leaf =
		head && view->kind->is_sampled &&
		!mp_str_equal(mp_frame_label(view, stack.frames[0])->module, mp_frame_label(view, stack.frames[head])->module);
	return extent;
}

static bool is_kept(struct extent extent, size_t level, const struct mp_matched_function *function)
{
	return function->owner == extent.owner || (!level && extent.keeps_leaf);
}

size_t mp_stack_level(const struct mp_matching *matching, const struct mp_pair *pair, size_t path_level)
{
	struct mp_stack stack = mp_context_stack(matching->sides[pair->side].view, pair->example[pair->side]);
	struct extent extent = extent_of(matching, pair->side, stack);
	for (size_t level = 0; level < extent.depth; level++)
		if (is_kept(extent, level, function_of(matching, pair->side, stack.frames[level])) && !path_level--)
			return level;
	return 0;
}

struct last_step {
	uint32_t callee, step_plus_one;
};

struct pather {
	struct mp_matching *matching;
	struct mp_keys steps, paths;
	/** By frame. Most always have one callee, which saves nearly every search. */
	MP_VEC(struct last_step) last_steps;
};

static void pather_deinit(struct pather *pather)
{
	mp_keys_deinit(&pather->steps);
	mp_keys_deinit(&pather->paths);
	MP_VEC_FREE(&pather->last_steps);
}

static struct mp_error *find_step(struct pather *pather, const struct mp_matched_frame *frame, uint32_t callee,
								  struct last_step *last)
{
	uint32_t step;
	MP_TRY(mp_keys_add(&pather->steps, (uint64_t)frame->place << 32 | callee, &step));
	*last = (struct last_step){callee, step + 1};
	if (step < pather->matching->steps.count)
		return NULL;
	return MP_PUSH(&pather->matching->steps,
				   (struct mp_path_step){frame->function, frame->has_counterpart ? frame->place : MP_NO_ID,
										 .place = frame->place});
}

// Writes the path behind the last of the matching's, where it stays only if it is a new one.
static struct mp_error *find_pair(struct pather *pather, enum mp_side side, mp_context_id context)
{
	struct mp_matching *matching = pather->matching;
	struct mp_matched_side *own = &matching->sides[side];
	struct mp_stack stack = mp_context_stack(own->view, context);
	struct extent extent = extent_of(matching, side, stack);
	MP_TRY(MP_RESERVE(&matching->paths, matching->paths.count + extent.depth));
	uint32_t depth = 0, callee = MP_NO_ID;
	uint64_t key = 0;
	uint8_t loosest = MP_MATCH_EXACT;
	for (size_t level = 0; level < extent.depth; level++) {
		const struct mp_matched_frame *frame = &own->frames[stack.frames[level]];
		struct last_step *last = &pather->last_steps.items[stack.frames[level]];
		if (!is_kept(extent, level, &matching->functions.items[frame->function]))
			continue;
		if (!last->step_plus_one || last->callee != callee)
			MP_TRY(find_step(pather, frame, callee, last));
		matching->paths.items[matching->paths.count + depth++] = last->step_plus_one - 1;
		key = mp_hash_u64(key + last->step_plus_one);
		loosest = MP_MAX(loosest, frame->level);
		callee = frame->function;
	}
	own->levels_of[context] = loosest;
	MP_TRY(mp_keys_add(&pather->paths, key, &own->pair_of[context]));
	if (own->pair_of[context] < matching->pairs.count)
		return NULL;
	MP_TRY(MP_PUSH(&matching->pairs, (struct mp_pair){.example = {MP_NO_ID, MP_NO_ID}, matching->paths.count, depth}));
	matching->paths.count += depth;
	return NULL;
}

static struct mp_error *add_side(struct pather *pather, enum mp_side side)
{
	struct mp_matching *matching = pather->matching;
	struct mp_matched_side *own = &matching->sides[side];
	MP_TRY(MP_ALLOCATE(&own->pair_of, mp_context_count(own->view)));
	MP_TRY(MP_ALLOCATE(&own->levels_of, mp_context_count(own->view)));
	pather->last_steps.count = 0;
	MP_TRY(MP_RESIZE(&pather->last_steps, own->view->stacks.frames.count));
	for (mp_context_id context = 0; context < mp_context_count(own->view); context++) {
		MP_TRY(find_pair(pather, side, context));
		struct mp_pair *pair = &matching->pairs.items[own->pair_of[context]];
		if (pair->example[side] == MP_NO_ID || mp_outranks(own->view, context, pair->example[side]))
			pair->example[side] = context;
		pair->side = side;
		mp_tally_add(&pair->tally[side], mp_context_tally(own->runs, context));
	}
	if (mp_compares_accounts(matching))
		matching->pairs.items[MP_FRAMELESS_PAIR].tally[side].weight +=
			(double)mp_bytes_without_frames(&own->view->account) / (double)own->runs->count;
	return NULL;
}

struct mp_error *mp_pair_by_paths(struct mp_matching *matching)
{
	MP_AUTO(pather) pather = {matching};
	const struct mp_view *later = matching->sides[MP_AFTER].view;
	MP_TRY(mp_index_reserve(&pather.paths.index, mp_context_count(later)));
	MP_TRY(mp_index_reserve(&pather.steps.index, later->stacks.frames.count));
	MP_TRY(MP_RESERVE(&matching->pairs, mp_context_count(later)));
	MP_TRY(MP_RESERVE(&matching->paths, later->stacks.members.count));
	MP_TRY(mp_keys_add(&pather.paths, 0, NULL));
	MP_TRY(MP_PUSH(&matching->pairs, (struct mp_pair){.example = {MP_NO_ID, MP_NO_ID}}));
	MP_EACH_SIDE(side)
		if (matching->sides[side].view->kind->is_sampled)
			MP_TRY(mark_ends(matching, &matching->sides[side]));
	MP_EACH_SIDE(side)
		MP_TRY(add_side(&pather, side));
	return NULL;
}
