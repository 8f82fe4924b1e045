// One side of a comparison: one or more runs of the same build.
#ifndef MP_DIFF_RUNS_H
#define MP_DIFF_RUNS_H

#include "model/view/view.h"

struct mp_run {
	mp_u64_vec weights; // by context; it ends before the contexts that later runs brought
	uint64_t total;
};

struct mp_runs {
	struct mp_view view; // the sum of the runs
	MP_VEC(struct mp_run) list;
	mp_u64_vec cold_weights; // by context: the sum over the runs in which it was cold
};

/** Takes over a finished view and leaves it empty. An error about its kind has no place. */
MP_MUST_USE struct mp_error *mp_runs_add(struct mp_runs *runs, struct mp_view *view);
/** Fails, with no place, unless both hold the same sort of measurement at the same sort of position. */
MP_MUST_USE struct mp_error *mp_check_comparable(const struct mp_view *first, const struct mp_view *second);
void mp_runs_deinit(struct mp_runs *runs);

#endif
