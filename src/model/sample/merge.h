// Adds the counts of one sample node to another.
#ifndef MP_MODEL_SAMPLE_MERGE_H
#define MP_MODEL_SAMPLE_MERGE_H

#include "model/sample/samples.h"

struct mp_sample_merger {
	struct mp_samples *samples; // owns the nodes that are added to
	uint64_t weight;
	const struct mp_names *names;   // for messages; may be NULL
	struct mp_checksums *checksums; // if set, a function must have one checksum in all nodes
	bool unites_attributes;         // otherwise a node keeps its own, and only a new one takes those of its source
	uint16_t inlinee_attributes;    // for every inlinee that is added to
};

/** `from` may belong to another profile. Differing checksums and a sum past 64 bits are errors, with no place. */
MP_MUST_USE struct mp_error *mp_sample_merge(struct mp_sample_merger *merger, struct mp_sample_node *into,
											 const struct mp_sample_node *from);
/** The same into the top-level node of a context, which if new takes the attributes of `from`. */
MP_MUST_USE struct mp_error *mp_sample_merge_at(struct mp_sample_merger *merger, mp_stack_id context,
												const struct mp_sample_node *from);

#endif
