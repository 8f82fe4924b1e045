#include "diff/diff.h"

#include "diff/entries.h"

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

// Memory that is now kept alive is only as similar as its live bytes are.
static void measure_similarity(struct mp_diff *diff)
{
	enum mp_quantity quantity = diff->options.quantity;
	double before = mp_quantity_of(diff->totals[MP_BEFORE], quantity),
		   after = mp_quantity_of(diff->totals[MP_AFTER], quantity);
	for (size_t number = 0; before > 0 && after > 0 && number < diff->matching.pairs.count; number++) {
		const struct mp_diff_tally *tally = diff->matching.pairs.items[number].tally;
		double overlap = MP_MIN(mp_quantity_of(tally[MP_BEFORE], quantity) / before,
								mp_quantity_of(tally[MP_AFTER], quantity) / after);
		bool lives_longer = diff->verdicts[number].is_retained && tally[MP_AFTER].live > tally[MP_BEFORE].live;
		diff->similarity += lives_longer ? overlap * tally[MP_BEFORE].live / tally[MP_AFTER].live : overlap;
	}
}

// A budget covers what it is held against, and code of its own that is gone.
static struct mp_error *apply_budgets(struct mp_diff *diff, struct mp_log *log)
{
	const struct mp_budgets *budgets = diff->options.budgets;
	const struct mp_matched_side *sides = diff->matching.sides;
	MP_TRY(mp_measure_spending(&diff->spending, budgets, sides[MP_AFTER].view, sides[MP_AFTER].runs->count, log));
	MP_AUTO_FREE mp_u32_vec contexts = {0};
	MP_EACH(budget, &budgets->list) {
		MP_EACH_SIDE(side) {
			contexts.count = 0;
			MP_TRY(mp_list_budgeted(budgets, budget, sides[side].view, &contexts));
			MP_EACH(context, &contexts) {
				uint32_t pair = sides[side].pair_of[*context];
				if (side == diff->matching.pairs.items[pair].side)
					diff->verdicts[pair].budget = budget;
			}
		}
		if (budget->is_of_no_frames)
			diff->verdicts[MP_FRAMELESS_PAIR].budget = budget;
		if (!budget->has_unit && diff->options.quantity == MP_OF_EVENTS)
			return mp_fail(MP_LINE(budgets->path, budget->line),
						   "a budget limits bytes, even with --value allocations; give this one a unit, such as B");
	}
	return NULL;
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

static int by_importance(const void *untyped_a, const void *untyped_b)
{
	const struct mp_change *a = untyped_a, *b = untyped_b;
	if (a->size != b->size)
		return MP_ORDER(b->size, a->size);
	return a->kind != b->kind ? MP_ORDER(a->kind, b->kind) : MP_ORDER(a->example, b->example);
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
	MP_TRY(mp_match(&diff->matching, before, after, diff->options.normalizes));
	add_up(diff);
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
	measure_similarity(diff);
	MP_SORT(&diff->changes, by_importance);
	MP_SORT(&diff->excused, by_importance);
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
