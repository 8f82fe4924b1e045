// A tail call leaves no frame on the stack. Where the sampled branches allow just one chain of them between a call and
// the function that was running, that chain is the missing frames.
#ifndef MP_PROFGEN_TAIL_CALLS_H
#define MP_PROFGEN_TAIL_CALLS_H

#include "base/index.h"

/** Functions are numbered by the caller. */
struct mp_call_edge {
	uint64_t origin;  // the address of a call, or the function that a jump leaves
	uint64_t address; // of the call or the jump
	uint32_t target;  // a function
};

typedef MP_VEC(struct mp_call_edge) mp_call_edges;

/** Push the edges, repeats allowed, and then call mp_tail_calls_prepare. */
struct mp_tail_calls {
	mp_call_edges calls, jumps;

	uint64_t max_jumps;
	MP_VEC(bool) is_jumped_to; // by function
};

/** One thread's searches, and their answers. Set `graph`. */
struct mp_tail_search {
	const struct mp_tail_calls *graph;
	struct mp_tail_visit *visits; // by function
	uint32_t number;              // of the latest
	mp_u32_vec queue, chain;
	struct mp_keys questions;
	mp_u32_vec answer_ends; // beside `questions.list`; where each ends in `answers`
	mp_u64_vec answers;
};

/** Chains of more than `max_jumps` are not considered. */
MP_MUST_USE struct mp_error *mp_tail_calls_prepare(struct mp_tail_calls *graph, size_t function_count,
												   uint64_t max_jumps);
/** Appends, innermost first, the addresses of the jumps that lead from the call at `call` to `function`, if there is
 * exactly one such chain. Remembers the answer. */
MP_MUST_USE struct mp_error *mp_append_missing_frames(struct mp_tail_search *search, uint64_t call, uint32_t function,
													  mp_u64_vec *addresses);
void mp_tail_calls_deinit(struct mp_tail_calls *graph);
void mp_tail_search_deinit(struct mp_tail_search *search);

#endif
