// The front half of profgen: from recordings to address counters.
#ifndef MP_PROFGEN_COLLECT_H
#define MP_PROFGEN_COLLECT_H

#include "model/sample/counters.h"
#include "profgen/pass.h"

struct mp_outcomes;
struct mp_program;
struct mp_unwinder;

/** It counts for one binary. */
struct mp_collector;

/** It will fill `counters`, which are empty. Destroy it after a failure too. */
MP_MUST_USE struct mp_error *mp_collector_create(struct mp_counters *counters, struct mp_program *program,
												 const struct mp_collect_options *options, struct mp_log *log,
												 struct mp_collector **made);
/** `options` choose the event and the process. The paths of inputs must outlive the collector. */
MP_MUST_USE struct mp_error *mp_collect_recording(struct mp_collector *collector, struct mp_input *input,
												  const struct mp_load_options *options, uint64_t weight);

// The steps of that, for a pass that serves several collectors.

/** Before its first sample. `binary` is its number in the recording. */
MP_MUST_USE struct mp_error *mp_collector_begin(struct mp_collector *collector, const struct mp_pass *pass,
												uint32_t binary);
/** The one to which a thread of the pass gives its samples. */
struct mp_unwinder *mp_collector_unwinder(const struct mp_collector *collector, unsigned worker);
/** After the scan: adds what it counted to the rest. It was given `samples`. `outcomes` are empty, and not judged. */
MP_MUST_USE struct mp_error *mp_collector_end(struct mp_collector *collector, const struct mp_pass *pass,
											  uint64_t samples, struct mp_outcomes *outcomes);

/** Fails if the counters are of another binary. The few that do not fit it are taken out of them. */
MP_MUST_USE struct mp_error *mp_collect_counters(struct mp_collector *collector, struct mp_counters *counters,
												 const char *path, uint64_t weight);
/** Enters the counters in the program's books. If no sample was usable, fails with a table of where the samples
 * went. */
MP_MUST_USE struct mp_error *mp_collector_finish(struct mp_collector *collector);
void mp_collector_destroy(struct mp_collector *collector);

#endif
