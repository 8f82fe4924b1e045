#include "diff/exact.h"

typedef MP_VEC(const struct mp_fact *) fact_list;

// Both lists are sorted, so one pass leaves the facts that have no equal.
static struct mp_error *drop_equal_facts(const struct mp_facts facts[MP_SIDES], fact_list *only_before,
										 fact_list *only_after)
{
	size_t i = 0, j = 0;
	while (i < facts[MP_BEFORE].list.count && j < facts[MP_AFTER].list.count) {
		const struct mp_fact *a = &facts[MP_BEFORE].list.items[i], *b = &facts[MP_AFTER].list.items[j];
		int order = a->subject != b->subject ? MP_ORDER(a->subject, b->subject) : MP_ORDER(a->value, b->value);
		if (order)
			MP_TRY(order < 0 ? MP_PUSH(only_before, a) : MP_PUSH(only_after, b));
		i += order <= 0;
		j += order >= 0;
	}
	for (; i < facts[MP_BEFORE].list.count; i++)
		MP_TRY(MP_PUSH(only_before, &facts[MP_BEFORE].list.items[i]));
	for (; j < facts[MP_AFTER].list.count; j++)
		MP_TRY(MP_PUSH(only_after, &facts[MP_AFTER].list.items[j]));
	return NULL;
}

static int by_what_and_place(const void *untyped_a, const void *untyped_b, void *context)
{
	const struct mp_exact_diff *diff = context;
	const struct mp_difference *a = untyped_a, *b = untyped_b;
	const struct mp_fact *x = a->fact[mp_difference_side(a)], *y = b->fact[mp_difference_side(b)];
	int order = strcmp(x->what, y->what);
	if (!order)
		order = mp_compare_stacks(diff->facts[mp_difference_side(a)].stacks, mp_difference_stack(diff, a),
								  diff->facts[mp_difference_side(b)].stacks, mp_difference_stack(diff, b));
	if (!order)
		order = MP_ORDER(x->function, y->function);
	if (!order)
		order = mp_str_compare(x->name, y->name);
	return order ? order : MP_ORDER(x->value, y->value);
}

struct mp_error *mp_diff_exactly(struct mp_exact_diff *diff, const struct mp_profile *before,
								 const struct mp_profile *after)
{
	MP_TRY(mp_check_comparable((struct mp_kind){mp_kind_of_profile(before).content},
							   (struct mp_kind){mp_kind_of_profile(after).content}));
	diff->schema = before->heap.schema & after->heap.schema;
	MP_TRY(mp_list_facts(&diff->facts[MP_BEFORE], before, diff->schema));
	MP_TRY(mp_list_facts(&diff->facts[MP_AFTER], after, diff->schema));
	MP_AUTO_FREE fact_list gone = {0};
	MP_AUTO_FREE fact_list come = {0};
	MP_TRY(drop_equal_facts(diff->facts, &gone, &come));

	for (size_t i = 0, j = 0; i < gone.count || j < come.count;) {
		int order = i == gone.count   ? 1
					: j == come.count ? -1
									  : MP_ORDER(gone.items[i]->subject, come.items[j]->subject);
		struct mp_difference difference = {0};
		if (order <= 0)
			difference.fact[MP_BEFORE] = gone.items[i++];
		if (order >= 0)
			difference.fact[MP_AFTER] = come.items[j++];
		MP_TRY(MP_PUSH(&diff->differences, difference));
	}
	MP_SORT_WITH(&diff->differences, by_what_and_place, diff);
	return NULL;
}

void mp_exact_diff_deinit(struct mp_exact_diff *diff)
{
	MP_EACH_SIDE(side)
		mp_facts_deinit(&diff->facts[side]);
	MP_VEC_FREE(&diff->differences);
	mp_labels_deinit(&diff->labels);
}
