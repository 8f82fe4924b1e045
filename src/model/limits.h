// Limits on any profile, far above real use. docs/limits.md states them.
#ifndef MP_MODEL_LIMITS_H
#define MP_MODEL_LIMITS_H

enum {
	MP_MAX_STACK_DEPTH = 100000,
	// Over all distinct stacks. Stacks share their outer ends in an indexed file, so a small one can stand for more.
	MP_MAX_TOTAL_FRAMES = 500000000,
	// Of the inlinees in a sample profile. Walks of them recurse.
	MP_MAX_INLINE_DEPTH = 4000,
	MP_MAX_SAMPLE_OFFSET = 0xffff, // LLVM's own limit
	MP_MAX_SAMPLE_LINE = 64 << 20, // bytes
	// The sites that one merge may add to keep counts within 32 bits.
	MP_MAX_SPLIT_SITES = 1000000,
};

#endif
