// The front half of profgen: from recordings to address counters, and those counters in and out of text.
#ifndef MP_PROFGEN_COLLECT_H
#define MP_PROFGEN_COLLECT_H

#include "base/buffer.h"
#include "base/log.h"
#include "model/sample/counters.h"

struct mp_program;

/** For the three limits, -1 means none. */
struct mp_collect_options {
	const char *const *paths; // perf.data, perf script text or unsymbolized profiles, told apart by content
	size_t path_count;
	const char *event; // NULL for every event that suits
	bool has_pid;
	int32_t pid;
	bool is_kernel;
	bool ignores_stacks;
	int64_t max_recursion_width;    // --compress-recursion
	int64_t max_context_depth;      // --csprof-max-context-depth
	int64_t max_unsymbolized_depth; // --csprof-max-unsymbolized-context-depth
	uint64_t unsymbolized_base;     // what the addresses of an unsymbolized profile count from
	unsigned threads;               // 0 for all cores
	bool shows_mappings;            // as notes in the log
};

/** Fills empty counters and finishes them. If no sample is usable, fails with a table of where the samples went. */
MP_MUST_USE struct mp_error *mp_collect(struct mp_counters *counters, struct mp_program *program,
										const struct mp_collect_options *options, struct mp_log *log);

#endif
