// From a context of call addresses to the frames above a probe: missing tail calls go in, each address becomes the
// frames of its call probe, and the result is compressed and cut.
#ifndef MP_PROFGEN_PROBE_CALLERS_H
#define MP_PROFGEN_PROBE_CALLERS_H

#include "profgen/generators.h"
#include "profgen/tail_calls.h"

/** The frames of one probe, innermost first, in the program's stacks. */
struct mp_probe_stack {
	mp_stack_id stack_plus_one; // 0 until asked for
	bool is_cut;                // an unknown inlining site hides whatever called them
};

/** What is asked of an address again and again. */
struct mp_probed_address {
	uint32_t function;                        // or MP_NO_ID
	const struct mp_pseudo_probe *call_probe; // or NULL
};

struct mp_probe_callers {
	const struct mp_generator_input *input;
	struct mp_tail_calls tail_calls;
	struct mp_probe_stack *probe_stacks; // by probe
	struct mp_keys addresses;
	MP_VEC(struct mp_probed_address) address_facts; // beside `addresses.list`

	mp_stack_id context; // with `function`, what `outer` was worked out for
	uint32_t function;
	mp_u32_vec outer; // innermost first
	mp_u64_vec calls;
	mp_frame_vec frames;
};

MP_MUST_USE struct mp_error *mp_probe_callers_init(struct mp_probe_callers *callers,
												   const struct mp_generator_input *input);
void mp_probe_callers_deinit(struct mp_probe_callers *callers);

MP_MUST_USE struct mp_error *mp_probed_address_cached(struct mp_probe_callers *callers, uint64_t address,
													  struct mp_probed_address *facts);
/** Replaces `frames` with the callers, outermost first, of a probe that lies in `function` and ran in `context`. */
MP_MUST_USE struct mp_error *mp_find_probe_callers(struct mp_probe_callers *callers, mp_stack_id context,
												   const struct mp_pseudo_probe *probe, uint32_t function,
												   mp_u32_vec *frames);

#endif
