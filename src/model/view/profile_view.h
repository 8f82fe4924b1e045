// From a profile of any kind to its view.
#ifndef MP_MODEL_VIEW_PROFILE_VIEW_H
#define MP_MODEL_VIEW_PROFILE_VIEW_H

#include "model/profile.h"
#include "model/sample/samples.h"
#include "model/view/view.h"

/** Fills an empty view, and does not finish it. NULL `thresholds` are clang's defaults. */
MP_MUST_USE struct mp_error *mp_view_add_profile(struct mp_view *view, const struct mp_profile *profile,
												 const struct mp_thresholds *thresholds);
/** The same, and finishes the view. */
MP_MUST_USE struct mp_error *mp_view_of_profile(struct mp_view *view, const struct mp_profile *profile,
												const struct mp_thresholds *thresholds);

/** Adds the contexts to a view of the heap kind. */
MP_MUST_USE struct mp_error *mp_view_add_heap(struct mp_view *view, const struct mp_heap *heap,
											  const struct mp_stacks *stacks, const struct mp_thresholds *thresholds);
/** The total that a view of the heap profile would have. */
MP_MUST_USE struct mp_error *mp_count_heap_bytes(const struct mp_profile *profile, uint64_t *bytes);
/** For each stack of a heap profile, the context that it is in the profile's view; MP_NO_ID if nothing allocates there.
 */
MP_MUST_USE struct mp_error *mp_find_contexts(const struct mp_profile *profile, struct mp_view *view,
											  mp_u32_vec *contexts);
extern const unsigned mp_metric_of_value[MP_MAX_VALUES];
/** The means of a context's sums. */
struct mp_means mp_context_means(const struct mp_view *view, mp_context_id context);

/** Adds to a view of the sample kind. The weights are the counts of the records, as in the summary that the compiler
 * reads, and not the totals, which may be scaled by the size of the code. */
MP_MUST_USE struct mp_error *mp_view_add_samples(struct mp_view *view, const struct mp_samples *samples,
												 const struct mp_stacks *stacks);

#endif
