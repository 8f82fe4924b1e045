#include "diff/diff.h"

#include "diff/entries.h"
#include "diff/spread.h"

const char *mp_change_kind_name(enum mp_change_kind kind)
{
	static const char *const names[MP_CHANGE_KINDS] = {"grown", "shrunk", "new", "removed", "flipped", "retained"};
	return names[kind];
}

const char *mp_change_class_name(const struct mp_diff *diff, const struct mp_change *change, enum mp_side side)
{
	if (!mp_diff_kind(diff)->has_classes || change->tally[side].weight == 0 || change->example == MP_FRAMELESS_PAIR)
		return NULL;
	if (mp_tally_is_cold(change->tally[side]))
		return mp_heat_name(MP_COLD);
	const struct mp_matching *matching = &diff->matching;
	mp_context_id example =
		change->example == MP_NO_ID ? MP_NO_ID : matching->pairs.items[change->example].example[side];
	bool is_hot = example != MP_NO_ID && mp_context_heat(matching->sides[side].view, example) == MP_HOT;
	return mp_heat_name(is_hot ? MP_HOT : MP_NOT_COLD);
}

struct mp_example mp_example_of(const struct mp_diff *diff, const struct mp_change *change)
{
	const struct mp_matching *matching = &diff->matching;
	if (change->example == MP_NO_ID || change->example == MP_FRAMELESS_PAIR)
		return (struct mp_example){0};
	const struct mp_pair *pair = &matching->pairs.items[change->example];
	const struct mp_matched_side *own = &matching->sides[pair->side];
	struct mp_example example = {own->view, pair->example[pair->side],
								 mp_context_stack(own->view, pair->example[pair->side]),
								 mp_stack_level(matching, pair, change->level)};
	mp_frame_id frame = example.stack.frames[example.level];
	const struct mp_matched_function *function = &matching->functions.items[own->frames[frame].function];
	example.label = function->is_renamed ? function->label[MP_AFTER] : mp_frame_label(own->view, frame);
	example.former = function->is_renamed ? function->label[MP_BEFORE] : NULL;
	return example;
}

struct mp_source_place mp_place_of_change(const struct mp_diff *diff, const struct mp_change *change)
{
	const struct mp_matching *matching = &diff->matching;
	struct mp_example example = mp_example_of(diff, change);
	if (example.view == matching->sides[MP_AFTER].view)
		return mp_frame_place(example.view, example.stack.frames[example.level]);
	for (size_t level = example.level; level < example.stack.depth; level++) {
		mp_frame_id frame = example.stack.frames[level];
		const struct mp_label *now =
			matching->functions.items[matching->sides[MP_BEFORE].frames[frame].function].label[MP_AFTER];
		if (now && now->owner == MP_OWN_CODE && now->file.size && now->line)
			return (struct mp_source_place){now->file, now->line, 0, mp_frame_label(example.view, frame)->brief,
											now->line};
	}
	return (struct mp_source_place){0};
}

static void add_up(struct mp_diff *diff)
{
	MP_EACH_SIDE(side) {
		const struct mp_matched_side *own = &diff->matching.sides[side];
		for (mp_context_id context = 0; context < mp_context_count(own->view); context++) {
			struct mp_match_count *count = &diff->matched[side][own->levels_of[context]];
			count->contexts++;
			count->weight += (double)mp_context_value(own->view, context, MP_WEIGHT) / (double)own->runs->count;
		}
		MP_EACH(pair, &diff->matching.pairs)
			mp_tally_add(&diff->totals[side], pair->tally[side]);
	}
}

static uint64_t key_of_functions(const struct mp_matching *matching, uint32_t pair)
{
	struct mp_path path = mp_pair_path(matching, pair);
	uint64_t key = 0;
	for (size_t level = 0; level < path.depth; level++)
		key = mp_hash_u64(key + 1 + mp_function_at(matching, path, level));
	return key;
}

struct shares {
	double of[MP_SIDES];
};

// It goes by chains of functions, so that statements may change places. Memory that is now kept alive is only as
// similar as its live bytes are.
static struct mp_error *measure_similarity(struct mp_diff *diff)
{
	MP_AUTO(mp_keys) keys = {0};
	MP_AUTO_FREE MP_VEC(struct shares) chains = {0};
	for (uint32_t pair = 0; pair < diff->matching.pairs.count; pair++) {
		const struct mp_diff_tally *tally = diff->matching.pairs.items[pair].tally;
		double likeness =
			diff->verdicts[pair].is_retained ? mp_closeness(tally[MP_BEFORE].live, tally[MP_AFTER].live) : 1;
		uint32_t chain;
		MP_TRY(mp_keys_add(&keys, key_of_functions(&diff->matching, pair), &chain));
		MP_TRY(MP_RESIZE(&chains, keys.list.count));
		MP_EACH_SIDE(side) {
			double amount = mp_quantity_of(tally[side], diff->options.quantity);
			if (amount > 0)
				chains.items[chain].of[side] +=
					likeness * amount / mp_quantity_of(diff->totals[side], diff->options.quantity);
		}
	}
	MP_EACH(chain, &chains)
		diff->similarity += MP_MIN(chain->of[MP_BEFORE], chain->of[MP_AFTER]);
	return NULL;
}

// A pair may hold contexts that no budget counts. It is covered only if those are next to nothing, on its later side
// or, for code that is gone, on its earlier one.
static struct mp_error *cover_pairs(struct mp_diff *diff, enum mp_side side, const mp_coverage *coverage)
{
	const double most_uncounted = 0.1, rounding = 1e-9;
	double least_change = mp_smaller_total(diff, MP_OF_WEIGHT) * diff->options.min_share_percent / 100;
	const struct mp_matched_side *own = &diff->matching.sides[side];
	MP_AUTO_FREE double *covered = NULL; // by pair
	MP_TRY(MP_ALLOCATE(&covered, diff->matching.pairs.count));
	for (mp_context_id context = 0; context < coverage->count; context++) {
		uint32_t number = own->pair_of[context];
		const struct mp_pair *pair = &diff->matching.pairs.items[number];
		if (!coverage->items[context] || pair->side != side)
			continue;
		covered[number] += mp_context_tally(own->runs, context).weight;
		double weight = pair->tally[side].weight;
		if (weight - covered[number] <= MP_MIN(most_uncounted * weight, MP_MAX(least_change, rounding * weight)))
			diff->verdicts[number].budget = coverage->items[context];
	}
	return NULL;
}

static struct mp_error *apply_budgets(struct mp_diff *diff, struct mp_log *log)
{
	const struct mp_budgets *budgets = diff->options.budgets;
	const struct mp_matched_side *sides = diff->matching.sides;
	MP_EACH(budget, &budgets->list) {
		if (budget->is_of_no_frames)
			diff->verdicts[MP_FRAMELESS_PAIR].budget = budget;
		if (!budget->has_unit && diff->options.quantity == MP_OF_EVENTS)
			return mp_fail(MP_LINE(budgets->path, budget->line),
						   "a budget limits bytes, even with --value allocations; give this one a unit, such as B");
	}
	MP_AUTO_FREE mp_coverage earlier = {0};
	MP_AUTO_FREE mp_coverage later = {0};
	MP_TRY(mp_measure_spending(&diff->spending, &later, budgets, sides[MP_AFTER].view,
							   sides[MP_AFTER].runs->stated_count, log));
	MP_TRY(cover_pairs(diff, MP_AFTER, &later));
	if (diff->matched[MP_BEFORE][MP_UNMATCHED].contexts)
		MP_TRY(mp_find_coverage(&earlier, budgets, sides[MP_BEFORE].view));
	return cover_pairs(diff, MP_BEFORE, &earlier);
}

// The side that has an account may have lost much that the other cannot be asked about.
static struct mp_error *note_uncompared(const struct mp_diff *diff, struct mp_log *log)
{
	const struct mp_view *view = diff->matching.sides[MP_AFTER].view;
	uint64_t frameless = view->kind->has_classes ? mp_bytes_without_frames(&view->account) : 0;
	if (mp_compares_accounts(&diff->matching) || !frameless ||
		mp_percent(frameless, view->totals[MP_WEIGHT]) < diff->options.min_share_percent)
		return NULL;
	return mp_warn(log, MP_RULE_ACCOUNT_LEFT_OUT, MP_NOWHERE,
				   "the bytes without frames are not compared, since an input has no account of them; make it anew "
				   "from its raw profiles, as an indexed file");
}

static struct mp_error *spell_functions(const struct mp_diff *diff, const mp_changes *changes,
										struct mp_runs *const runs[MP_SIDES])
{
	MP_EACH(change, changes) {
		struct mp_example example = mp_example_of(diff, change);
		struct mp_labels *before = &runs[MP_BEFORE]->view.functions, *after = &runs[MP_AFTER]->view.functions;
		for (size_t level = 0; level < example.stack.depth; level++)
			MP_TRY(mp_spell_label(&example.view->functions == before ? before : after,
								  example.view->frame_functions.items[example.stack.frames[level]]));
		if (example.former) {
			MP_TRY(mp_spell_label(before, (size_t)(example.former - before->list.items)));
			MP_TRY(mp_spell_label(after, (size_t)(example.label - after->list.items)));
		}
	}
	return NULL;
}

static int by_importance(const void *untyped_a, const void *untyped_b, void *matching)
{
	const struct mp_change *a = untyped_a, *b = untyped_b;
	if (a->size != b->size)
		return MP_ORDER(b->size, a->size);
	if (a->kind != b->kind)
		return MP_ORDER(a->kind, b->kind);
	return a->example == MP_NO_ID || b->example == MP_NO_ID ? MP_ORDER(a->example, b->example)
															: mp_compare_pairs(matching, a->example, b->example);
}

struct mp_error *mp_diff_runs(struct mp_diff *diff, struct mp_runs *before, struct mp_runs *after,
							  const struct mp_diff_options *options, struct mp_log *log)
{
	MP_TRY(mp_check_comparable(mp_kind_of_view(&before->view), mp_kind_of_view(&after->view)));
	MP_TRY(mp_agree_on_runs(before, after, log));
	diff->options = *options;
	diff->options.normalizes |= before->view.kind->is_sampled;
	// Time is spread over more functions than memory is, and teams fight for half a percent of it.
	if (options->min_share_percent < 0)
		diff->options.min_share_percent = before->view.kind->is_sampled ? 0.5 : 1;
	if (!before->view.kind->is_sampled && (!options->normalizes || options->budgets)) {
		MP_TRY(mp_warn_of_short_run(before, after, log));
		MP_TRY(mp_warn_of_short_run(after, before, log));
	}
	MP_TRY(mp_match(&diff->matching, before, after,
					(struct mp_match_options){diff->options.normalizes, options->is_threaded}));
	add_up(diff);
	MP_TRY(note_uncompared(diff, log));
	MP_TRY(mp_find_shared_inputs(diff));
	MP_TRY(MP_ALLOCATE(&diff->verdicts, diff->matching.pairs.count));
	struct mp_runs *const runs[MP_SIDES] = {before, after};
	bool spells_all = options->spells_all || options->budgets;
	for (size_t side = 0; spells_all && side < MP_SIDES; side++)
		MP_TRY(mp_spell_all_labels(&runs[side]->view.functions));
	if (options->budgets)
		MP_TRY(apply_budgets(diff, log));

	MP_TRY(mp_enter_amounts(diff));
	if (mp_compares_lifetimes(diff))
		MP_TRY(mp_enter_retained(diff));
	if (mp_diff_kind(diff)->has_classes)
		MP_TRY(mp_enter_flips(diff));
	MP_TRY(measure_similarity(diff));
	MP_SORT_WITH(&diff->changes, by_importance, &diff->matching);
	MP_SORT_WITH(&diff->excused, by_importance, &diff->matching);
	if (spells_all)
		return NULL;
	MP_TRY(spell_functions(diff, &diff->changes, runs));
	MP_TRY(spell_functions(diff, &diff->excused, runs));
	MP_TRY(mp_tell_labels_apart(&before->view.functions));
	return mp_tell_labels_apart(&after->view.functions);
}

void mp_diff_deinit(struct mp_diff *diff)
{
	mp_matching_deinit(&diff->matching);
	MP_VEC_FREE(&diff->changes);
	MP_VEC_FREE(&diff->excused);
	MP_VEC_FREE(&diff->spending);
	free(diff->verdicts);
	*diff = (struct mp_diff){0};
}
