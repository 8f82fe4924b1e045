// What changed between two builds, and which function to look at for each change. docs/comparing-releases.md states
// the rules.
#ifndef MP_DIFF_DIFF_H
#define MP_DIFF_DIFF_H

#include "budgets/spending.h"
#include "diff/match.h"

struct mp_diff_options {
	enum mp_quantity quantity;     // the weight or the events
	double min_share_percent;      // of the smaller total; negative for the default of the profiles' kind
	double min_change_percent;     // of the smaller amount
	double min_flip_share_percent; // of the smaller total
	double max_total_growth_percent;
	double noise_sigmas;
	double assumed_noise_percent; // one standard deviation of a heap amount, while there are no runs to measure it
	bool lists_excused;           // what only the noise keeps from being a change
	bool spells_all;              // and not only the functions on the stacks of the changes
	bool is_threaded;             // a second thread may help
	bool normalizes;              // CPU profiles always are
	/** The ones that the views were classified by. */
	struct mp_thresholds thresholds;
	const struct mp_budgets *budgets; // may be NULL; must outlive the result
};

/** An initializer, with all but the thresholds. */
#define MP_DIFF_DEFAULTS \
	.min_share_percent = -1, .min_change_percent = 20, .min_flip_share_percent = 0.1, .max_total_growth_percent = 10, \
	.noise_sigmas = 4, .assumed_noise_percent = 8

enum mp_change_kind { MP_GROWN, MP_SHRUNK, MP_NEW, MP_REMOVED, MP_FLIPPED, MP_RETAINED, MP_CHANGE_KINDS };

/** The contexts that changed for one cause. */
struct mp_change {
	enum mp_change_kind kind;
	/** The pair that changed most. MP_NO_ID for growth that is spread over everything else. */
	uint32_t example;
	size_t level; // of the function to look at, in that pair's path
	struct mp_diff_tally tally[MP_SIDES];
	double expected; // what its quantity would be now, had nothing changed
	size_t context_count;
	double size;                    // the share of the total that it concerns, which sets the order
	const struct mp_budget *budget; // that covers it, or NULL
};

typedef MP_VEC(struct mp_change) mp_changes;

struct mp_match_count {
	size_t contexts;
	double weight;
};

struct mp_pair_verdict {
	const struct mp_budget *budget; // that covers it, or NULL
	bool has_changed, has_flipped, is_retained;
};

struct mp_diff {
	struct mp_diff_options options;
	struct mp_matching matching;
	struct mp_diff_tally totals[MP_SIDES]; // with what has no frames
	struct mp_match_count matched[MP_SIDES][MP_MATCH_LEVELS];
	double similarity; // the overlap of the two sides' shares, from 0 to 1
	/** The runs differ because their inputs do, and both sides had those inputs. Batches of one rank had the same. */
	bool has_shared_inputs;
	uint8_t batch_of_rank[MP_SIDES][MP_BATCHES];
	/** Of what no budget covers: it grew by more than the options allow, or it did but the runs differ as much. */
	bool total_grew, total_is_excused;

	mp_changes changes, excused;      // the largest first
	struct mp_pair_verdict *verdicts; // by pair
	mp_spending spending;             // of the later side
};

/** Each side has at least one run, and must outlive the result. An error about their kinds has no place. */
MP_MUST_USE struct mp_error *mp_diff_runs(struct mp_diff *diff, struct mp_runs *before, struct mp_runs *after,
										  const struct mp_diff_options *options, struct mp_log *log);
void mp_diff_deinit(struct mp_diff *diff);

const char *mp_change_kind_name(enum mp_change_kind kind);
/** The class of most of a change's weight on one side; NULL if it has none there, or the profiles have no classes. */
const char *mp_change_class_name(const struct mp_diff *diff, const struct mp_change *change, enum mp_side side);

/** The place of a change, in the context that changed most. */
struct mp_example {
	const struct mp_view *view; // NULL if the change has no function, and then the rest is 0
	mp_context_id context;
	struct mp_stack stack;
	size_t level;
	const struct mp_label *label;
	const struct mp_label *former; // NULL unless the function was renamed
};

struct mp_example mp_example_of(const struct mp_diff *diff, const struct mp_change *change);
/** Where to look in the later side's sources. For code that is gone, that is the first line of the function or of its
 * nearest caller that is still there. */
struct mp_source_place mp_place_of_change(const struct mp_diff *diff, const struct mp_change *change);

static inline const struct mp_view_kind *mp_diff_kind(const struct mp_diff *diff)
{
	return diff->matching.sides[MP_BEFORE].view->kind;
}

/** Of the bytes, allocations or samples of a run of the later side's length. */
static inline double mp_smaller_total(const struct mp_diff *diff, enum mp_quantity quantity)
{
	return MP_MIN(mp_quantity_of(diff->totals[MP_BEFORE], quantity) * diff->matching.scale,
				  mp_quantity_of(diff->totals[MP_AFTER], quantity));
}

static inline bool mp_compares_lifetimes(const struct mp_diff *diff)
{
	const struct mp_matched_side *sides = diff->matching.sides;
	return mp_diff_kind(diff)->has_classes && !sides[MP_BEFORE].view->lacks_lifetimes &&
		   !sides[MP_AFTER].view->lacks_lifetimes;
}

#endif
