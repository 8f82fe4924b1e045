// One side of a comparison: one or more runs of the same build.
#ifndef MP_DIFF_RUNS_H
#define MP_DIFF_RUNS_H

#include "diff/tally.h"
#include "model/view/view.h"

/** The inputs are dealt out to so many batches, whose spread shows the noise. So memory does not follow their number.
 */
enum { MP_BATCHES = 8 };

struct mp_batch_amounts {
	float of[MP_QUANTITIES];
};

struct mp_run_batch {
	/** By context, each quantity; for the live bytes, bytes times their lifetime. It ends before the contexts that only
	 * later batches brought. */
	MP_VEC(struct mp_batch_amounts) amounts;
	double events, bytes_without_frames; // in all
	uint64_t runs;
	uint64_t uncounted; // the inputs that do not say how many runs they hold
};

struct mp_runs {
	struct mp_view view; // the sum of the runs
	struct mp_run_batch batches[MP_BATCHES];
	uint64_t inputs;
	uint64_t count;          // of the runs in them all, by which sums become means
	uint64_t stated_count;   // the same before mp_agree_on_runs
	uint64_t uncounted;      // as in the batches
	mp_u64_vec cold_weights; // by context: the sum over the runs in which it was cold
	const char *leanest;     // the input with the fewest allocations or samples a run
	double fewest_events;    // that it has
	double run_ms;           // of a heap profile; set by mp_agree_on_runs
};

/** May take from `view`, which is of the kind of the earlier runs. Finish `runs->view`, unspelt, after the last.
 * `path` may be NULL, and must outlive the runs. */
MP_MUST_USE struct mp_error *mp_runs_add(struct mp_runs *runs, struct mp_view *view, const char *path);
/** Settles the number and the length of the runs where an input does not give them. */
MP_MUST_USE struct mp_error *mp_agree_on_runs(struct mp_runs *before, struct mp_runs *after, struct mp_log *log);
/** Warns of an input that is so much smaller than all others that its run may have been cut short. */
MP_MUST_USE struct mp_error *mp_warn_of_short_run(const struct mp_runs *runs, const struct mp_runs *other,
												  struct mp_log *log);
struct mp_diff_tally mp_context_tally(const struct mp_runs *runs, mp_context_id context);
void mp_runs_deinit(struct mp_runs *runs);

/** The profiles' own value for the weight or the events. */
static inline size_t mp_value_of(const struct mp_view_kind *kind, enum mp_quantity quantity)
{
	return quantity == MP_OF_EVENTS ? kind->amount_count - 1 : MP_WEIGHT;
}

static inline size_t mp_batch_count(const struct mp_runs *runs)
{
	return (size_t)MP_MIN(runs->inputs, MP_BATCHES);
}

/** Whether it is of heap profiles that all tell what they left out. */
static inline bool mp_has_account(const struct mp_runs *runs)
{
	return runs->view.kind->has_classes && mp_account_is_whole(&runs->view.account);
}

#endif
