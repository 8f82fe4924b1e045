// With deferred call chains, a sample has only the kernel's frames. The user's follow in a record of their own, once
// the thread leaves the kernel, and complete all of its samples that have the same cookie.
#ifndef MP_FORMATS_PERF_HALVES_H
#define MP_FORMATS_PERF_HALVES_H

#include "formats/perf/recording.h"

/** A sample without its user's frames, or those frames alone. */
struct mp_half {
	struct mp_half *next;
	uint32_t thread;
	uint64_t cookie;
	struct mp_perf_sample sample; // its arrays lie in `words`
	uint64_t words[];
};

/** The samples that wait, by thread. */
struct mp_halves {
	struct mp_keys threads;
	MP_VEC(struct mp_half *) waiting; // beside `threads.list`: a list of samples with one cookie
};

/** Release it with free. */
MP_MUST_USE struct mp_error *mp_half_create(uint32_t thread, uint64_t cookie, size_t word_count, struct mp_half **half);
/** The list of a thread, which is valid until the next call. */
MP_MUST_USE struct mp_error *mp_halves_of(struct mp_halves *halves, uint32_t thread, struct mp_half ***list);
/** Fills `whole`, and `words` with its arrays. `user` may be NULL. */
void mp_join_halves(const struct mp_half *half, const struct mp_half *user, struct mp_perf_sample *whole,
					uint64_t *words);
void mp_halves_deinit(struct mp_halves *halves);

static inline size_t mp_half_words(const struct mp_half *half)
{
	return half ? half->sample.depth + 2 * half->sample.branch_count : 0;
}

#endif
