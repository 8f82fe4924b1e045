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
	bool has_uncounted;         // an input does not say how many it holds
	mp_u64_vec cold_weights;    // by context: the sum over the runs in which it was cold
};

/** May take from `view`, which is of the kind of the earlier runs. Finish `runs->view` after the last. */
MP_MUST_USE struct mp_error *mp_runs_add(struct mp_runs *runs, struct mp_view *view);
/** Amounts are per run if every input says how many it holds. Otherwise this makes them per input, on both sides. */
MP_MUST_USE struct mp_error *mp_agree_on_runs(struct mp_runs *before, struct mp_runs *after, struct mp_log *log);
void mp_runs_deinit(struct mp_runs *runs);

#endif
