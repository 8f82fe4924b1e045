// The checksums of functions' control flow in a profile by probes. A probe's index means something only under one
// checksum, so samples under two never add up. 0 is no checksum, and agrees with any.
#ifndef MP_MODEL_SAMPLE_CHECKSUMS_H
#define MP_MODEL_SAMPLE_CHECKSUMS_H

#include "model/names.h"

struct mp_sample_node;

struct mp_checksums {
	struct mp_keys functions;
	mp_u64_vec list; // beside `functions`
};

/** Gives `known` the checksum, unless it has another. The error has no place, and names the function from `names`,
 * which may be NULL. */
MP_MUST_USE struct mp_error *mp_agree_on_checksum(uint64_t *known, uint64_t checksum, uint64_t function,
												  const struct mp_names *names);
/** The same for the function of a node, wherever it was seen before. */
MP_MUST_USE struct mp_error *mp_checksums_add(struct mp_checksums *checksums, const struct mp_sample_node *node,
											  const struct mp_names *names);
void mp_checksums_deinit(struct mp_checksums *checksums);

#endif
