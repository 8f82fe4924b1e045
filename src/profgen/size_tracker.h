// How many bytes of machine code a function took in each context that it was inlined into, without its own inlinees.
#ifndef MP_PROFGEN_SIZE_TRACKER_H
#define MP_PROFGEN_SIZE_TRACKER_H

#include "profgen/context_tree.h"

struct mp_program;

/** Do not move one that is filled. */
struct mp_size_tracker {
	/** Runs the other way: below the root are innermost functions, and each step down is one caller further out. */
	struct mp_context_tree tree;
	bool is_like_llvm; // by MP_LLVM_MISJUDGES_SIZES
};

/** Names and describes the functions that are marked as sampled. */
MP_MUST_USE struct mp_error *mp_size_tracker_prepare(struct mp_program *program, unsigned threads);
/** Then measures them. With probes, load those first; this is their last use, and memory is at its peak, so it frees
 * them. It changes nothing else of the program. */
MP_MUST_USE struct mp_error *mp_size_tracker_fill(struct mp_size_tracker *tracker, struct mp_program *program);
/** The size in the longest known part of the context, or failing that in any context. 0 for a function with no
 * code of its own. */
uint64_t mp_size_in_context(struct mp_size_tracker *tracker, const struct mp_context *context);
void mp_size_tracker_deinit(struct mp_size_tracker *tracker);

#endif
