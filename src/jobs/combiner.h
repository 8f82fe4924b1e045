// What the merge driver needs to know about one kind of profile. The driver opens the files, spreads them over
// threads, skips bad ones and keeps kinds apart; a combiner reads and adds.
#ifndef MP_JOBS_COMBINER_H
#define MP_JOBS_COMBINER_H

#include "jobs/merge.h"

/** A part is one input as it was read, and a sum is the total of one thread. Both start as zeros. */
struct mp_combiner {
	const char *kind; // "a heap profile"
	size_t part_size, sum_size;
	/** NULL takes every format that no other combiner does. */
	bool (*takes)(enum mp_format format);
	/** A failure here is the input's fault, and may be skipped. One in the other functions ends the merge. */
	struct mp_error *(*read)(void *part, struct mp_input *input, enum mp_format format,
							 const struct mp_merge_options *options, struct mp_log *log);
	/** These two may take from their second argument, which is released next. */
	struct mp_error *(*add)(void *sum, void *part, uint64_t weight, struct mp_log *log);
	/** NULL if order matters. The threads then only read, and take turns at adding to one sum. */
	struct mp_error *(*join)(void *sum, void *other_sum, struct mp_log *log);
	struct mp_error *(*finish)(void *sum, struct mp_profile *result, const struct mp_merge_options *options,
							   struct mp_log *log);
	void (*release_part)(void *part);
	void (*release_sum)(void *sum);
};

extern const struct mp_combiner mp_heap_combiner, mp_sample_combiner, mp_counter_combiner;

#endif
