#include "diff/diff.h"

#include "diff/blame.h"

const char *mp_change_kind_name(enum mp_change_kind kind)
{
	static const char *const names[MP_CHANGE_KINDS] = {"grown", "shrunk", "new", "removed", "flipped"};
	return names[kind];
}

const char *mp_change_class_name(const struct mp_diff *diff, const struct mp_change *change, enum mp_side side)
{
	if (!mp_diff_kind(diff)->has_classes || change->tally[side].weight == 0)
		return NULL;
	if (mp_tally_is_cold(change->tally[side]))
		return mp_heat_name(MP_COLD);
	const struct mp_matching *matching = &diff->matching;
	mp_context_id example =
		change->example == MP_NO_ID ? MP_NO_ID : matching->pairs.items[change->example].example[side];
	bool is_hot = example != MP_NO_ID && mp_context_heat(matching->sides[side].view, example) == MP_HOT;
	return mp_heat_name(is_hot ? MP_HOT : MP_NOT_COLD);
}

static void add_up(struct mp_diff *diff)
{
	MP_EACH_SIDE(side) {
		const struct mp_matched_side *own = &diff->matching.sides[side];
		for (mp_context_id context = 0; context < mp_context_count(own->view); context++) {
			struct mp_diff_tally tally = mp_context_tally(own->runs, context);
			struct mp_match_count *count = &diff->matched[side][own->levels_of[context]];
			count->contexts++;
			count->weight += tally.weight;
			mp_tally_add(&diff->totals[side], tally);
		}
	}
	double before = diff->totals[MP_BEFORE].weight, after = diff->totals[MP_AFTER].weight;
	if (before == 0 || after == 0) {
		diff->similarity = before == after;
		return;
	}
	MP_EACH(pair, &diff->matching.pairs)
		diff->similarity += MP_MIN(pair->tally[MP_BEFORE].weight / before, pair->tally[MP_AFTER].weight / after);
}

static struct mp_error *judge_total(struct mp_diff *diff, const struct mp_judge *judge)
{
	MP_AUTO_FREE mp_u32_vec all = {0};
	for (uint32_t pair = 0; pair < diff->matching.pairs.count; pair++)
		MP_TRY(MP_PUSH(&all, pair));
	struct mp_pair_sum total = mp_measure_pairs(judge, &all);
	diff->total_grew = mp_exceeds_total_limit(judge, &total);
	return NULL;
}

static int by_importance(const void *untyped_a, const void *untyped_b)
{
	const struct mp_change *a = untyped_a, *b = untyped_b;
	if (a->size != b->size)
		return MP_ORDER(b->size, a->size);
	return a->kind != b->kind ? MP_ORDER(a->kind, b->kind) : MP_ORDER(a->example, b->example);
}

struct mp_error *mp_diff_runs(struct mp_diff *diff, const struct mp_runs *before, const struct mp_runs *after,
							  const struct mp_diff_options *options)
{
	MP_TRY(mp_check_comparable(mp_kind_of_view(&before->view), mp_kind_of_view(&after->view)));
	diff->options = *options;
	diff->options.normalizes |= before->view.kind->is_sampled;
	MP_TRY(mp_match(&diff->matching, before, after, diff->options.normalizes));
	add_up(diff);

	MP_AUTO(mp_judge) judge = {0};
	MP_AUTO(mp_pair_groups) groups = {0};
	MP_TRY(mp_judge_init(&judge, diff));
	MP_TRY(mp_pair_groups_init(&groups, &diff->matching));
	MP_TRY(MP_ALLOCATE(&diff->verdicts, diff->matching.pairs.count));
	MP_TRY(judge_total(diff, &judge));
	MP_TRY(mp_blame_amounts(diff, &judge, &groups));
	if (mp_diff_kind(diff)->has_classes)
		MP_TRY(mp_blame_flips(diff, &groups));
	MP_SORT(&diff->changes, by_importance);
	return NULL;
}

void mp_diff_deinit(struct mp_diff *diff)
{
	mp_matching_deinit(&diff->matching);
	MP_VEC_FREE(&diff->changes);
	free(diff->verdicts);
	*diff = (struct mp_diff){0};
}
