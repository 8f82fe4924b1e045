// Address counters as text: what --skip-symbolization writes and --unsymbolized-profile reads.
#ifndef MP_FORMATS_UNSYMBOLIZED_H
#define MP_FORMATS_UNSYMBOLIZED_H

#include "base/input.h"
#include "base/log.h"
#include "model/sample/counters.h"

/** Opens the address samples that have branches, which nothing else tells from the counters of branch stacks. */
#define MP_ADDRESS_SAMPLES_MARK "# samples without branch stacks"

bool mp_unsymbolized_recognise(struct mp_str start);
/** Fills empty counters and leaves them unfinished, with `base` added to the file's addresses. A file whose only
 * context is the empty one fits either kind of context, and is given MP_PROBE_CONTEXTS. */
MP_MUST_USE struct mp_error *mp_unsymbolized_read(struct mp_counters *counters, struct mp_input *input, uint64_t base,
												  struct mp_log *log);
/** Writes finished counters, with `base` taken off every address. */
MP_MUST_USE struct mp_error *mp_unsymbolized_write(const struct mp_counters *counters, uint64_t base,
												   struct mp_buffer *out);

#endif
