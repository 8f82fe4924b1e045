// A diff in words and figures, as the table, Markdown and HTML all put it. Nothing here is escaped.
#ifndef MP_OUTPUT_DIFF_FACTS_H
#define MP_OUTPUT_DIFF_FACTS_H

#include "diff/diff.h"

/** A mean as the whole number that is shown for it. */
uint64_t mp_rounded(double amount);
double mp_percent_of_side(const struct mp_diff *diff, enum mp_side side, double weight);
/** A weight in its unit; for sampled profiles, as a share of that side's total. */
struct mp_figure mp_diff_weight(const struct mp_diff *diff, enum mp_side side, double weight);
/** "+18.1 MiB", "+12.5 pts", or for a flip "now cold". */
struct mp_figure mp_change_amount(const struct mp_diff *diff, const struct mp_change *change);
/** "3.1x" or "-42%", net of the length of the runs if that is ignored; empty unless it has grown or shrunk. */
struct mp_figure mp_change_ratio(const struct mp_diff *diff, const struct mp_change *change);
/** The same for the total, as it stands. */
struct mp_figure mp_total_ratio(const struct mp_diff *diff);
/** "93.1%". */
struct mp_figure mp_similarity(const struct mp_diff *diff);

/** The brief name of the function to look at. */
struct mp_str mp_change_name(const struct mp_diff *diff, const struct mp_change *change);
/** NULL unless that function was renamed. */
const struct mp_label *mp_change_former_label(const struct mp_diff *diff, const struct mp_change *change);

/** The stack of the context that changed most. Its depth is 0 if the change has no function. */
struct mp_example {
	const struct mp_view *view;
	mp_context_id context;
	struct mp_stack stack;
};

struct mp_example mp_change_example(const struct mp_diff *diff, const struct mp_change *change);
/** "store.cc:17:13", or nothing. */
void mp_put_change_position(struct mp_buffer *out, const struct mp_diff *diff, const struct mp_change *change);
/** "126.6 MiB, 412,000 allocations, 206 contexts (mean of 2 runs)", from the given amount on. */
void mp_put_side_summary(struct mp_buffer *out, const struct mp_diff *diff, enum mp_side side, size_t first_amount);
/** "177 exact (51.2%), 17 moved (20.3%), 2 unmatched (3.5%)". */
void mp_put_match_summary(struct mp_buffer *out, const struct mp_diff *diff, enum mp_side side);
/** "4 changes: 1 grown, 3 new" or "No significant change", and a word on the total if it grew too much. */
void mp_put_verdict(struct mp_buffer *out, const struct mp_diff *diff);

#endif
