// The counts of branches and of the runs between them that BOLT reads with --pa. README.md has the layout.
#ifndef MP_FORMATS_BOLT_BOLT_H
#define MP_FORMATS_BOLT_BOLT_H

#include "base/buffer.h"
#include "binary/code/code.h"
#include "model/sample/counters.h"

/** The counters are finished, have branches and no contexts, and are of this code. */
MP_MUST_USE struct mp_error *mp_bolt_write(struct mp_buffer *out, const struct mp_counters *counters,
										   const struct mp_code *code);

#endif
