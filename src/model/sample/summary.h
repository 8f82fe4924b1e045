// Figures about a whole sample profile: the summary from which the compiler learns what is hot, and the density.
#ifndef MP_MODEL_SAMPLE_SUMMARY_H
#define MP_MODEL_SAMPLE_SUMMARY_H

#include "model/sample/samples.h"

/** Cutoffs are shares of the sum of all counts, in millionths. */
enum { MP_CUTOFF_SCALE = 1000000, MP_HOT_CUTOFF = 990000, MP_COLD_CUTOFF = 999999, MP_CUTOFF_COUNT = 16 };

/** The greatest counts that add up to the cutoff. */
struct mp_sample_percentile {
	uint32_t cutoff;
	uint64_t least_count, counts;
};

/** The counts are those of the records. */
struct mp_sample_summary {
	uint64_t sum, greatest_count, greatest_head;
	uint64_t counts, functions;
	struct mp_sample_percentile percentiles[MP_CUTOFF_COUNT];
};

/** All that a summary needs of contexts, added up by function. The roots of `functions` can stand in for them. */
struct mp_function_sums {
	struct mp_keys guids; // beside the roots
	struct mp_samples functions;
};

MP_MUST_USE struct mp_error *mp_function_sums_add(struct mp_function_sums *sums, const struct mp_sample_node *context);
void mp_function_sums_deinit(struct mp_function_sums *sums);

/** Of top-level nodes. If they are contexts, those of one function are first added up. */
MP_MUST_USE struct mp_error *mp_sample_summarize(const mp_sample_nodes *nodes, bool are_contexts,
												 struct mp_sample_summary *summary);
/** The least count at the first listed cutoff that is not below `cutoff`. */
uint64_t mp_sample_threshold(const struct mp_sample_summary *summary, uint64_t cutoff);

/** LLVM advises more samples below this density. */
enum { MP_ENOUGH_DENSITY = 50 };

/** The mean count of a record in the sparsest of the dense functions that hold `cutoff` of the samples. 0 if empty. */
MP_MUST_USE struct mp_error *mp_sample_density(const struct mp_samples *samples, uint64_t cutoff, double *density);

#endif
