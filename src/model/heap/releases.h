// Which indexed heap profiles each clang release reads.
#ifndef MP_MODEL_HEAP_RELEASES_H
#define MP_MODEL_HEAP_RELEASES_H

#include "base/buffer.h"
#include "model/heap/metrics.h"

enum {
	MP_OLDEST_CLANG = 16,
	MP_NEWEST_CLANG = 23,
	MP_NEWEST_CONTAINER = 14,
	MP_NEWEST_MEMPROF = 4,
};

struct mp_clang_release {
	const char *name;
	uint32_t container; // the version that it writes, and the newest that it reads
	uint32_t oldest_memprof, newest_memprof;
	mp_schema only_schema; // 0 if it takes any
	bool uses_old_frame_ids;
};

/** 0, for none, passes. */
MP_MUST_USE struct mp_error *mp_check_clang_release(unsigned release);
/** `release` is from MP_OLDEST_CLANG to MP_NEWEST_CLANG. */
const struct mp_clang_release *mp_clang_release(unsigned release);

struct mp_indexed_target {
	uint32_t container, version;
	mp_schema schema;
	bool uses_old_frame_ids;
};

/** Appends to `reasons`, which may be NULL, why the release cannot read such a file. */
bool mp_clang_reads(const struct mp_clang_release *clang, const struct mp_indexed_target *file,
					struct mp_buffer *reasons);

#endif
