// What a profile loses in a build, by the place to look at in that build's sources.
#ifndef MP_VERIFY_LOSSES_H
#define MP_VERIFY_LOSSES_H

#include "verify/verify.h"

/** Hints are lost by call, and the match by function. */
enum mp_loss_kind { MP_LOSS_OF_HINTS, MP_LOSS_OF_MATCH, MP_LOSS_KINDS };

struct mp_loss {
	const struct mp_label *label; // of the function to blame
	struct mp_source_place place;
	uint64_t weight, contexts;
	const char *cause; // its stable name
	const char *remedy;
};

size_t mp_loss_count(const struct mp_verdict *verdict, enum mp_loss_kind kind);
/** The heaviest comes first. */
struct mp_loss mp_loss_of(const struct mp_verdict *verdict, enum mp_loss_kind kind, size_t rank);
/** Where a frame of a context is in the build. If it is gone or is a library's, its nearest caller stands in. */
struct mp_source_place mp_place_in_build(const struct mp_verdict *verdict, mp_context_id context, size_t level);

#endif
