// Drops the coldest functions of a sample profile until its file is small enough.
#ifndef MP_JOBS_SIZE_LIMIT_H
#define MP_JOBS_SIZE_LIMIT_H

#include "jobs/save.h"

/** Keeps the top-level nodes with the greatest totals. Fails if not even the first fits in `limit` bytes. */
MP_MUST_USE struct mp_error *mp_fit_size_limit(struct mp_profile *profile, uint64_t limit, enum mp_format format,
											   const struct mp_save_options *options);

#endif
