// The bytes of a heap profile that are alive on average: their size times their lifetime, over the length of a run.
#ifndef MP_MODEL_VIEW_LIVE_H
#define MP_MODEL_VIEW_LIVE_H

#include "model/view/view.h"

/** A program that keeps nothing for so long is not taken to have ended sooner. */
#define MP_SHORTEST_GUESSED_RUN_MS 100.0

/** Sets the view's `run_ms`. */
void mp_time_view(struct mp_view *view);
/** In milliseconds. */
double mp_mean_lifetime(const struct mp_view *view, mp_context_id context);
/** Of those means. */
double mp_longest_lifetime(const struct mp_view *view);
/** The share of a run for which the context's blocks live, from 0 to 1. */
double mp_share_of_run(const struct mp_view *view, mp_context_id context, double run_ms);
/** In one run. */
double mp_live_bytes(const struct mp_view *view, mp_context_id context);

#endif
