// The facts of a diff in words and figures. The formats only lay them out, and escape them.
#ifndef MP_OUTPUT_DIFF_FACTS_H
#define MP_OUTPUT_DIFF_FACTS_H

#include "diff/gate.h"

/** In the quantity that is compared. */
double mp_percent_of_side(const struct mp_diff *diff, enum mp_side side, struct mp_diff_tally tally);
struct mp_figure mp_quantity_figure(const struct mp_diff *diff, enum mp_quantity quantity, double amount);
/** "3.1x" or "-42%"; empty if there was nothing before. */
struct mp_figure mp_ratio_of(double before, double after);
/** That of the totals, as they stand. */
struct mp_figure mp_total_ratio(const struct mp_diff *diff);
/** "93.1%". */
struct mp_figure mp_similarity(const struct mp_diff *diff);

struct mp_change_facts {
	const char *kind;
	struct mp_str name; // the brief one of the function to look at
	struct mp_example example;
	enum mp_quantity quantity;
	struct mp_figure weights[MP_SIDES]; // in their unit; for sampled profiles, as shares of each side's total
	struct mp_figure amount;            // "+18.1 MiB", "+18.1 MiB alive", "+12.5 pts", or for a flip "now cold"
	/** "3.1x" or "-42%", net of the length of the runs if that is ignored; empty unless both sides have some. */
	struct mp_figure ratio;
};

struct mp_change_facts mp_describe_change(const struct mp_diff *diff, const struct mp_change *change);
/** "store.cc:17:13  (was load)  (in the budget for Store)", or nothing. */
void mp_put_change_position(struct mp_buffer *out, const struct mp_change *change, const struct mp_change_facts *facts);
/** "grown: parse at parse.cc:17:13, from 1.0 MiB to 3.0 MiB (+2.0 MiB, 3.0x)". */
void mp_put_change(struct mp_buffer *out, const struct mp_diff *diff, const struct mp_change *change);
/** "the total grew by more than 10%, from 9.5 MiB to 11.4 MiB". */
void mp_put_total_growth(struct mp_buffer *out, const struct mp_diff *diff);
/** "126.6 MiB, 412,000 allocations, 206 contexts (mean of 2 runs)", from the given amount on. */
void mp_put_side_summary(struct mp_buffer *out, const struct mp_diff *diff, enum mp_side side, size_t first_amount);
/** "177 exact (51.2%), 17 moved (20.3%), 2 unmatched (3.5%)". */
void mp_put_match_summary(struct mp_buffer *out, const struct mp_diff *diff, enum mp_side side);
/** "judged against 1.25 times the amounts before". */
void mp_put_scale(struct mp_buffer *out, const struct mp_diff *diff);
/** "93.1% similar, total +4.0%", and the scale if the length of the runs is ignored. */
void mp_put_overall(struct mp_buffer *out, const struct mp_diff *diff);
/** "4 changes: 1 grown, 3 new" or "No significant change", a word on the total if it grew too much, and ". The gate
 * fails on grown" or ". The gate passes" if there is one. */
void mp_put_verdict(struct mp_buffer *out, const struct mp_diff *diff, struct mp_gate gate);
/** "a change is at least 20.0% of the smaller amount", and the other thresholds. */
void mp_put_thresholds(struct mp_buffer *out, const struct mp_diff *diff);
/** What introduces the changes that noise excuses. */
void mp_put_excuse(struct mp_buffer *out, const struct mp_diff *diff);

/** A list for people has the first `top` changes, and up to as many that fail the gate, however small. Set the first
 * two fields. */
struct mp_listing {
	size_t top;
	struct mp_gate gate;
	size_t seen, failing, unlisted;
};

/** Call it for each change in turn. */
bool mp_lists_change(struct mp_listing *listing, const struct mp_change *change);

#endif
