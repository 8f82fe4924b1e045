// Learns from renamed functions which words of their symbols have changed. A namespace or a class that is renamed, as
// the versioned namespaces of many libraries are in each release, renames thousands of instances that look alike.
#ifndef MP_MATCH_RESPELLING_H
#define MP_MATCH_RESPELLING_H

#include "base/buffer.h"
#include "base/index.h"

struct mp_respelt_word {
	struct mp_str now; // with the length that stands before it
	uint32_t lead;     // of the votes for that over all others
};

struct mp_respelling {
	struct mp_keys words;                // by their hashes
	MP_VEC(struct mp_respelt_word) list; // beside those
};

/** Takes the two symbols of one function, which must outlive the respelling. */
MP_MUST_USE struct mp_error *mp_learn_respelling(struct mp_respelling *respelling, struct mp_str was, struct mp_str is);
/** `trusts_one` takes the word of a single renamed function, as a lambda must, which is named after its function. */
void mp_put_respelt(struct mp_buffer *out, const struct mp_respelling *respelling, struct mp_str symbol,
					bool trusts_one);
void mp_respelling_deinit(struct mp_respelling *respelling);

#endif
