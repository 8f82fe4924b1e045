// What `rebase` says that it did, for people and for scripts.
#ifndef MP_OUTPUT_REBASE_H
#define MP_OUTPUT_REBASE_H

#include "rebase/fates.h"

MP_MUST_USE struct mp_error *mp_put_rebase_text(struct mp_buffer *out, const struct mp_fates *fates, bool has_color);
/** docs/json.md lists the fields. */
void mp_put_rebase_json(struct mp_buffer *out, const struct mp_fates *fates);

#endif
