// What changed between two builds, and which function to look at for each change. docs/comparing-releases.md states
// the rules.
#ifndef MP_DIFF_DIFF_H
#define MP_DIFF_DIFF_H

#include "diff/match.h"

struct mp_diff_options {
	double min_share_percent;      // of the smaller total
	double min_change_percent;     // of the smaller amount
	double min_flip_share_percent; // of the smaller total
	double max_total_growth_percent;
	double noise_sigmas;
	double assumed_noise_percent; // one standard deviation of a heap amount, while there are no runs to measure it
	bool normalizes;              // CPU profiles always are
	/** The ones that the views were classified by. */
	struct mp_thresholds thresholds;
};

/** An initializer, with all but the thresholds. */
#define MP_DIFF_DEFAULTS \
	.min_share_percent = 1, .min_change_percent = 20, .min_flip_share_percent = 0.1, .max_total_growth_percent = 10, \
	.noise_sigmas = 4, .assumed_noise_percent = 8

enum mp_change_kind { MP_GROWN, MP_SHRUNK, MP_NEW, MP_REMOVED, MP_FLIPPED, MP_CHANGE_KINDS };

/** The contexts that changed for one cause. */
struct mp_change {
	enum mp_change_kind kind;
	/** The one to look at, in the matching's functions. MP_NO_ID for growth that is spread over everything else. */
	uint32_t function;
	struct mp_diff_tally tally[MP_SIDES];
	size_t context_count;
	double size; // how much weight the change concerns; it sets the order
	/** The pair that changed most, and the function's level in its path. MP_NO_ID if there is no function. */
	uint32_t example;
	size_t level;
};

struct mp_match_count {
	size_t contexts;
	double weight;
};

struct mp_diff {
	struct mp_diff_options options;
	struct mp_matching matching;
	struct mp_diff_tally totals[MP_SIDES];
	struct mp_match_count matched[MP_SIDES][MP_MATCH_LEVELS];
	double similarity; // the overlap of the two sides' shares, from 0 to 1
	bool total_grew;   // by more than the options allow

	MP_VEC(struct mp_change) changes; // the largest first
	/** By pair: whether it is part of a change in amount, and of a change in class. */
	struct mp_pair_verdict {
		bool has_changed, has_flipped;
	} *verdicts;
};

/** Each side has at least one run, and must outlive the result. An error about their kinds has no place. */
MP_MUST_USE struct mp_error *mp_diff_runs(struct mp_diff *diff, const struct mp_runs *before,
										  const struct mp_runs *after, const struct mp_diff_options *options);
void mp_diff_deinit(struct mp_diff *diff);

const char *mp_change_kind_name(enum mp_change_kind kind);
/** The class of most of a change's weight on one side; NULL if it has none there, or the profiles have no classes. */
const char *mp_change_class_name(const struct mp_diff *diff, const struct mp_change *change, enum mp_side side);

static inline const struct mp_view_kind *mp_diff_kind(const struct mp_diff *diff)
{
	return diff->matching.sides[MP_BEFORE].view->kind;
}

#endif
