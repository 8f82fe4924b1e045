// The facts of a diff in words and figures. Text, Markdown and HTML only lay them out, and escape them.
#ifndef MP_OUTPUT_DIFF_FACTS_H
#define MP_OUTPUT_DIFF_FACTS_H

#include "diff/diff.h"

double mp_percent_of_side(const struct mp_diff *diff, enum mp_side side, double weight);
/** "3.1x" or "-42%", as the totals stand. */
struct mp_figure mp_total_ratio(const struct mp_diff *diff);
/** "93.1%". */
struct mp_figure mp_similarity(const struct mp_diff *diff);

/** The stack of the context that changed most. Its depth is 0 if the change has no function. */
struct mp_example {
	const struct mp_view *view;
	mp_context_id context;
	struct mp_stack stack;
};

struct mp_change_facts {
	const char *kind;
	struct mp_str name;            // the brief one of the function to look at
	const struct mp_label *former; // NULL unless that was renamed
	struct mp_example example;
	struct mp_figure weights[MP_SIDES]; // in their unit; for sampled profiles, as shares of each side's total
	struct mp_figure amount;            // "+18.1 MiB", "+12.5 pts", or for a flip "now cold"
	/** "3.1x" or "-42%", net of the length of the runs if that is ignored; empty unless it has grown or shrunk. */
	struct mp_figure ratio;
};

struct mp_change_facts mp_describe_change(const struct mp_diff *diff, const struct mp_change *change);
/** "store.cc:17:13  (was load)", or nothing. */
void mp_put_change_position(struct mp_buffer *out, const struct mp_change *change, const struct mp_change_facts *facts);
/** "126.6 MiB, 412,000 allocations, 206 contexts (mean of 2 runs)", from the given amount on. */
void mp_put_side_summary(struct mp_buffer *out, const struct mp_diff *diff, enum mp_side side, size_t first_amount);
/** "177 exact (51.2%), 17 moved (20.3%), 2 unmatched (3.5%)". */
void mp_put_match_summary(struct mp_buffer *out, const struct mp_diff *diff, enum mp_side side);
/** "judged against 1.25 times the amounts before". */
void mp_put_scale(struct mp_buffer *out, const struct mp_diff *diff);
/** "93.1% similar, total +4.0%", and the scale if the length of the runs is ignored. */
void mp_put_overall(struct mp_buffer *out, const struct mp_diff *diff);
/** "4 changes: 1 grown, 3 new" or "No significant change", and a word on the total if it grew too much. */
void mp_put_verdict(struct mp_buffer *out, const struct mp_diff *diff);

#endif
