// The gzipped protocol buffer that pprof reads. README.md has the layout.
#ifndef MP_FORMATS_PPROF_H
#define MP_FORMATS_PPROF_H

#include "model/view/view.h"

/** Writes every amount. `value` is the number of the one that pprof is to show first. */
MP_MUST_USE struct mp_error *mp_pprof_write(struct mp_buffer *out, const struct mp_view *view, size_t value);

#endif
