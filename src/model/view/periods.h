// perf varies the period of its samples, so a view of recordings is filled with both the events and the samples of
// each stack. Where one of those will do, it becomes a view of samples alone. Views of other kinds stay as they are.
#ifndef MP_MODEL_VIEW_PERIODS_H
#define MP_MODEL_VIEW_PERIODS_H

#include "model/view/view.h"

/** Whether the events are in proportion to the samples, so that they say nothing more. */
bool mp_has_even_periods(const struct mp_view *view);
/** Shares the number of samples out again in proportion to the events, each to within one. */
void mp_level_periods(struct mp_view *view);
/** The same share of the samples as `weight` is of the total, rounded. */
uint64_t mp_weight_as_samples(const struct mp_view *view, uint64_t weight);

#endif
