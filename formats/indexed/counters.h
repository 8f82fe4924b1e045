// PGO counters of container 14 as the earlier containers have them.
#ifndef MP_FORMATS_INDEXED_COUNTERS_H
#define MP_FORMATS_INDEXED_COUNTERS_H

#include "base/cursor.h"
#include "model/profile.h"

/** Puts the carried counters from the start of the file, whose table has its items at `items_offset`. `*index_offset`
 * is that of the table's index, before and after. */
MP_MUST_USE struct mp_error *mp_unpack_counters(struct mp_buffer *out, const struct mp_profile *profile,
												size_t items_offset, uint64_t *index_offset, struct mp_log *log);

#endif
