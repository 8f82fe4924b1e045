// A flat list of a sample profile's nodes, for work that does not care how they nest.
#ifndef MP_MODEL_SAMPLE_NODES_H
#define MP_MODEL_SAMPLE_NODES_H

#include "model/sample/samples.h"

/** Fills an empty list with the top-level nodes and their inlinees at any depth. */
MP_MUST_USE struct mp_error *mp_list_sample_nodes(const struct mp_samples *samples, mp_sample_nodes *nodes);

#endif
