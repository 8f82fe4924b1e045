// Gives the functions of a sample profile other GUIDs, and its locations coarser discriminators.
#ifndef MP_MODEL_SAMPLE_RELABEL_H
#define MP_MODEL_SAMPLE_RELABEL_H

#include "model/profile.h"

struct mp_sample_labels {
	/** For every mention of a function or a vtable. NULL keeps them all. */
	uint64_t (*function)(void *context, uint64_t function);
	void *context;
	uint32_t dropped_bits; // of each discriminator
};

/** What comes to have the same labels is added up, so two probe checksums and a sum past 64 bits are errors. */
MP_MUST_USE struct mp_error *mp_relabel_samples(struct mp_profile *profile, const struct mp_sample_labels *labels);

#endif
