// Hands profgen its inputs: recordings, and the counters that were made of such.
#ifndef MP_JOBS_COLLECT_H
#define MP_JOBS_COLLECT_H

#include "jobs/inputs.h"
#include "profgen/roster.h"

/** Fills empty counters and finishes them. `formats` gets those of the inputs. */
MP_MUST_USE struct mp_error *mp_collect_inputs(struct mp_counters *counters, struct mp_program *program,
											   const struct mp_inputs *inputs, const struct mp_load_options *load,
											   const struct mp_collect_options *options, mp_format_set *formats,
											   struct mp_log *log);

/** The same for each binary that the recordings have. It gathers the roster and finishes it. */
MP_MUST_USE struct mp_error *mp_collect_for_all(struct mp_roster *roster, const struct mp_inputs *inputs,
												mp_format_set *formats, struct mp_log *log);

#endif
