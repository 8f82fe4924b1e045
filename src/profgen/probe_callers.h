// From a context of call addresses to the frames above a probe: missing tail calls go in, each address becomes the
// frames of its call probe, and the result is compressed and cut.
#ifndef MP_PROFGEN_PROBE_CALLERS_H
#define MP_PROFGEN_PROBE_CALLERS_H

#include "profgen/generators.h"
#include "profgen/tail_calls.h"

/** An instruction that is on the call stack, or would be but for a tail call. */
struct mp_probed_call {
	uint64_t address;
	uint32_t function; // or MP_NO_ID
	uint32_t record;   // of its call probe; MP_NO_ID if it has none
	mp_frame_id frame; // of that probe
};

/** A record, as a step outwards. */
struct mp_probed_site {
	uint32_t parent;
	mp_frame_id frame; // of its site in the parent; MP_NO_ID if that is unknown or there is none
};

/** What all threads read. */
struct mp_probed_code {
	const struct mp_generator_input *input;
	struct mp_tail_calls tail_calls;
	struct mp_stacks pool;               // only its frames are used
	MP_VEC(struct mp_probed_site) sites; // by record
	MP_VEC(struct mp_probed_call) calls; // by the counters' frame
};

/** For one thread. Set `code` and the graph of `search`, and `context` to MP_NO_ID. */
struct mp_probe_callers {
	const struct mp_probed_code *code;
	struct mp_tail_search search;
	mp_stack_id context; // with `function`, what `outer` was worked out for
	uint32_t function;
	mp_u32_vec outer; // outermost first
	mp_u32_vec inner; // innermost first
	mp_u64_vec jumps;
};

MP_MUST_USE struct mp_error *mp_probed_code_init(struct mp_probed_code *code, const struct mp_generator_input *input);
void mp_probed_code_deinit(struct mp_probed_code *code);

/** Replaces `frames` with the callers, outermost first, of a record's probes that lie in `function` and ran in
 * `context`. */
MP_MUST_USE struct mp_error *mp_find_probe_callers(struct mp_probe_callers *callers, mp_stack_id context,
												   uint32_t record, uint32_t function, mp_u32_vec *frames);
void mp_probe_callers_deinit(struct mp_probe_callers *callers);

#endif
