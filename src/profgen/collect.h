// The front half of profgen: from recordings to address counters.
#ifndef MP_PROFGEN_COLLECT_H
#define MP_PROFGEN_COLLECT_H

#include "base/buffer.h"
#include "base/input.h"
#include "base/log.h"
#include "formats/load_options.h"
#include "model/sample/counters.h"

struct mp_program;

/** For the three limits, -1 means none. */
struct mp_collect_options {
	bool is_kernel;
	bool ignores_stacks;
	int64_t max_recursion_width;    // --compress-recursion
	int64_t max_context_depth;      // --csprof-max-context-depth
	int64_t max_unsymbolized_depth; // --csprof-max-unsymbolized-context-depth
	unsigned threads;               // 0 for all cores
	bool shows_mappings;            // as notes in the log
};

struct mp_collector;

/** It will fill `counters`, which are empty. Destroy it after a failure too. */
MP_MUST_USE struct mp_error *mp_collector_create(struct mp_counters *counters, struct mp_program *program,
												 const struct mp_collect_options *options, struct mp_log *log,
												 struct mp_collector **made);
/** `options` choose the event and the process. The paths of inputs must outlive the collector. */
MP_MUST_USE struct mp_error *mp_collect_recording(struct mp_collector *collector, struct mp_input *input,
												  const struct mp_load_options *options, uint64_t weight);
/** Fails if the counters are of another binary. The few that do not fit it are taken out of them. */
MP_MUST_USE struct mp_error *mp_collect_counters(struct mp_collector *collector, struct mp_counters *counters,
												 const char *path, uint64_t weight);
/** Enters the counters in the program's books. If no sample was usable, fails with a table of where the samples
 * went. */
MP_MUST_USE struct mp_error *mp_collector_finish(struct mp_collector *collector);
void mp_collector_destroy(struct mp_collector *collector);

#endif
