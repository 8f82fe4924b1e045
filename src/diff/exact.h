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

/** These label the functions as they go. */
MP_MUST_USE struct mp_error *mp_put_exact_text(struct mp_buffer *out, struct mp_exact_diff *diff, bool has_color);
MP_MUST_USE struct mp_error *mp_put_exact_json(struct mp_buffer *out, struct mp_exact_diff *diff);

#endif
