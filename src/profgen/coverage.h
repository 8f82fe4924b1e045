// From ranges that overlap to how often each instruction ran.
#ifndef MP_PROFGEN_COVERAGE_H
#define MP_PROFGEN_COVERAGE_H

#include "model/sample/counters.h"

/** Every instruction from `first` to `last`, both included, ran `count` times. */
struct mp_stretch {
	uint64_t first, last, count;
	uint64_t starts; // the part of `count` that is of ranges which start at `first`
};

struct mp_coverage_edge {
	uint64_t address, count;
	bool is_start;
};

struct mp_coverage {
	MP_VEC(struct mp_coverage_edge) edges; // of the ranges added since the last flattening
	MP_VEC(struct mp_stretch) stretches;   // disjoint, by address
};

/** A count of 0 says that the instructions are known, and perhaps never ran. */
MP_MUST_USE struct mp_error *mp_coverage_add(struct mp_coverage *coverage, uint64_t first, uint64_t last,
											 uint64_t count);
/** Replaces the stretches with the sum of `ranges` and of those added before. */
MP_MUST_USE struct mp_error *mp_coverage_flatten(struct mp_coverage *coverage, struct mp_counts ranges);
/** Makes each stretch's `starts` the sum of those of these ranges that start in it. Every one must start in some. */
void mp_coverage_count_starts(struct mp_coverage *coverage, struct mp_counts ranges);
void mp_coverage_deinit(struct mp_coverage *coverage);

#endif
