// Leaves a sample profile with one node for each function, whoever called or inlined it.
#ifndef MP_MODEL_SAMPLE_FLATTEN_H
#define MP_MODEL_SAMPLE_FLATTEN_H

#include "model/profile.h"

/** The contexts of a function are added up. Without contexts, each inlinee becomes a call to its function, which gets
 * its counts. A function with two probe checksums and a sum past 64 bits are errors. */
MP_MUST_USE struct mp_error *mp_flatten_samples(struct mp_profile *profile);

#endif
