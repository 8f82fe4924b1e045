// Every difference in the contents of two profiles, with no tolerance at all.
#ifndef MP_DIFF_EXACT_H
#define MP_DIFF_EXACT_H

#include "diff/facts.h"
#include "diff/tally.h"
#include "model/view/labels.h"

struct mp_difference {
	const struct mp_fact *fact[MP_SIDES]; // NULL on a side that lacks it
};

struct mp_exact_diff {
	struct mp_facts facts[MP_SIDES];
	mp_schema schema; // the metrics that both have
	MP_VEC(struct mp_difference) differences;
	struct mp_labels labels;
};

/** The profiles must outlive the result. An error about their kinds has no place. */
MP_MUST_USE struct mp_error *mp_diff_exactly(struct mp_exact_diff *diff, const struct mp_profile *before,
											 const struct mp_profile *after);
void mp_exact_diff_deinit(struct mp_exact_diff *diff);

static inline enum mp_side mp_difference_side(const struct mp_difference *difference)
{
	return difference->fact[MP_BEFORE] ? MP_BEFORE : MP_AFTER;
}

static inline struct mp_stack mp_difference_stack(const struct mp_exact_diff *diff,
												  const struct mp_difference *difference)
{
	enum mp_side side = mp_difference_side(difference);
	mp_stack_id stack = difference->fact[side]->stack;
	return stack == MP_NO_ID ? (struct mp_stack){0} : mp_stack_of(diff->facts[side].stacks, stack);
}

static inline const struct mp_frame *mp_difference_frame(const struct mp_exact_diff *diff,
														 const struct mp_difference *difference, size_t level)
{
	return mp_frame_of(diff->facts[mp_difference_side(difference)].stacks,
					   mp_difference_stack(diff, difference).frames[level]);
}

#endif
