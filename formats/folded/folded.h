// Folded stacks, the input of flame-graph tools. README.md has the layout.
#ifndef MP_FORMATS_FOLDED_H
#define MP_FORMATS_FOLDED_H

#include "model/view/view.h"

/** `value` is the number of the amount to write. */
MP_MUST_USE struct mp_error *mp_folded_write(struct mp_buffer *out, const struct mp_view *view, size_t value);

#endif
