// The data-access part of V4.
#ifndef MP_FORMATS_INDEXED_DATA_ACCESS_H
#define MP_FORMATS_INDEXED_DATA_ACCESS_H

#include "base/buffer.h"
#include "base/cursor.h"
#include "model/heap/data_access.h"

MP_MUST_USE struct mp_error *mp_read_data_access(struct mp_data_access *data, struct mp_cursor *file);
MP_MUST_USE struct mp_error *mp_write_data_access(struct mp_buffer *out, const struct mp_data_access *data);

#endif
