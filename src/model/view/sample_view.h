// The counts of a sample profile as stacks: each record, under its inline chain and its calling context.
#ifndef MP_MODEL_VIEW_SAMPLE_VIEW_H
#define MP_MODEL_VIEW_SAMPLE_VIEW_H

#include "model/sample/samples.h"
#include "model/view/view.h"

/** Adds to a view of the sample kind. The weights are the counts of the records, as in the summary that the compiler
 * reads, and not the totals, which may be scaled by the size of the code. */
MP_MUST_USE struct mp_error *mp_view_add_samples(struct mp_view *view, const struct mp_samples *samples,
												 const struct mp_stacks *stacks);

#endif
