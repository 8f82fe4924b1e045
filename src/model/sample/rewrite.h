// Takes counts out of a sample profile.
#ifndef MP_MODEL_SAMPLE_REWRITE_H
#define MP_MODEL_SAMPLE_REWRITE_H

#include "model/profile.h"

struct mp_sample_rewrite {
	/** For each count, with its inline chain and call path as in a view: leaf first. NULL keeps all. */
	bool (*keeps)(const void *context, const struct mp_frame *frames, size_t depth);
	const void *context;
	/** Asked first, for each top-level node with all that is in it. NULL keeps all. */
	bool (*keeps_root)(const void *context, const struct mp_sample_node *root);
};

/** Totals shrink with their counts. A function with nothing left goes, from the list of symbols too, where it would
 * tell the compiler that the function never runs. */
MP_MUST_USE struct mp_error *mp_rewrite_samples(struct mp_profile *profile, const struct mp_sample_rewrite *rewrite);

#endif
