// What inputs of one kind add up to. jobs/merge.h feeds it from files.
//
// Raw profiles are added by address and symbolized once at the end, and names are looked up once at the end too.
#ifndef MP_JOBS_SUM_H
#define MP_JOBS_SUM_H

#include "diff/runs.h"
#include "jobs/families.h"
#include "jobs/source.h"
#include "model/heap/merge.h"

enum mp_goal {
	MP_AS_PROFILE, // `total.profile`, or `total.counters` of unsymbolized profiles
	MP_AS_VIEW,    // `total.view`, with `total.recording` of recordings and `total.profile` of a lone profile
	MP_AS_RUNS,    // `runs`, which keep each input's share
};

/** All zeros is the default. */
struct mp_sum_options {
	struct mp_load_options load;
	enum mp_goal goal;
	bool merges_one;      // a lone input too has its equal sites added up and sorted
	bool is_for_compiler; // a lone input too is given an access density that it lacks
	bool takes_unsymbolized;
	bool checks_yaml; // for what clang needs, with warnings
	/** An indexed file whose PGO counters stand in for those of the inputs, or NULL. */
	const char *pgo_counters;
};

/** All zeros is an empty sum. */
struct mp_sum {
	struct mp_payload total;
	struct mp_runs runs;
	struct mp_common_kind common; // the caller holds the inputs to one kind, and sets this before the sum is finished
	mp_format_set formats;        // of the inputs
	size_t count;
	bool is_of_one;   // set this first if there is one input, of weight 1: it is then kept as it is
	bool needs_check; // for `checks_yaml`, which for such an input is left to the caller

	struct mp_heap_merger merger;
	mp_families families;
	uint64_t raw_bytes;     // that raw profiles say were allocated, modulo 2^64
	struct mp_keys unnamed; // the functions to look for in the binaries
};

/** Whether inputs of this format must be prepared and added in their order. */
bool mp_sum_needs_order(enum mp_format format, const struct mp_sum_options *options);
/** Refuses a format that the goal has no use for. */
MP_MUST_USE struct mp_error *mp_sum_check_format(enum mp_format format, const char *path,
												 const struct mp_sum_options *options);
/** Brings `part` into the form in which it is added, which decides its kind. Parts that need no order
 * can be prepared on several threads, while another is added. */
MP_MUST_USE struct mp_error *mp_sum_prepare(struct mp_sum *sum, struct mp_payload *part,
											const struct mp_sum_options *options, struct mp_log *log);
/** Adds a prepared part. May take from it, so it can only be released afterwards. */
MP_MUST_USE struct mp_error *mp_sum_add(struct mp_sum *sum, struct mp_payload *part, uint64_t weight,
										const struct mp_sum_options *options, struct mp_log *log);
/** Leaves what the goal names, for a sum of at least one input. */
MP_MUST_USE struct mp_error *mp_sum_finish(struct mp_sum *sum, const struct mp_sum_options *options,
										   struct mp_log *log);
/** Leaves the sum empty. */
void mp_sum_deinit(struct mp_sum *sum);

#endif
