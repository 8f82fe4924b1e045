// One side of a comparison: one or more runs of the same build.
#ifndef MP_DIFF_RUNS_H
#define MP_DIFF_RUNS_H

#include "model/view/view.h"

struct mp_run {
	mp_u64_vec weights; // by context; it ends before the contexts that later runs brought
	uint64_t total;
	uint64_t count; // of the runs that were merged into it
};

struct mp_runs {
	struct mp_view view;        // the sum of the runs
	MP_VEC(struct mp_run) list; // one for each input
	uint64_t count;             // of the runs in them all, by which sums become means
	bool has_uncounted;         // an input counts as one run only because it does not say
	mp_u64_vec cold_weights;    // by context: the sum over the runs in which it was cold
};

/** May take from `view`, which is of the kind of the earlier runs. Finish `runs->view` after the last. */
MP_MUST_USE struct mp_error *mp_runs_add(struct mp_runs *runs, struct mp_view *view);
/** Amounts are per run. If an input does not give its runs and seems to hold several, this makes them per input. */
MP_MUST_USE struct mp_error *mp_agree_on_runs(struct mp_runs *before, struct mp_runs *after, struct mp_log *log);
void mp_runs_deinit(struct mp_runs *runs);

#endif
