// The nodes of a sample profile that is being made. A seat says where a node belongs, and the node comes to be only
// when something is put into it, since an empty one would tell clang that its function is cold.
#ifndef MP_REBASE_SEATS_H
#define MP_REBASE_SEATS_H

#include "model/profile.h"

struct mp_seat {
	uint64_t function, checksum;
	uint16_t attributes;
	struct mp_seat *caller; // NULL for a function on its own, or at the top of a context
	struct mp_sample_location at;
	bool is_inlinee; // of the caller, and no context that goes on from it
	struct mp_sample_node *node;
};

/** Finds or adds the seat's node, and those that it is inlined into. */
MP_MUST_USE struct mp_error *mp_occupy(struct mp_profile *profile, struct mp_seat *seat);

#endif
