// Adds the counts of one sample node to another.
#ifndef MP_MODEL_SAMPLE_MERGE_H
#define MP_MODEL_SAMPLE_MERGE_H

#include "model/sample/samples.h"

struct mp_sample_merger {
	struct mp_samples *samples; // owns the nodes that are added to
	uint64_t weight;
	struct mp_keys *conflicts; // gathers the functions whose checksums differed; may be NULL
	bool has_saturated;
};

/** `into` takes the checksum of `from` if it has none; if it has another, it stays as it is. It keeps its attributes,
 * while inlinees that are new to it bring their own. `from` may belong to another profile. */
MP_MUST_USE struct mp_error *mp_sample_merge(struct mp_sample_merger *merger, struct mp_sample_node *into,
											 const struct mp_sample_node *from);
/** The same into the top-level node of a context, which if new takes the attributes of `from`. */
MP_MUST_USE struct mp_error *mp_sample_merge_at(struct mp_sample_merger *merger, mp_stack_id context,
												const struct mp_sample_node *from);

#endif
