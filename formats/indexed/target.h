// What each clang release reads, and from that the versions and fields to write.
#ifndef MP_FORMATS_INDEXED_TARGET_H
#define MP_FORMATS_INDEXED_TARGET_H

#include "base/log.h"
#include "model/profile.h"

enum {
	MP_OLDEST_CLANG = 16,
	MP_NEWEST_CLANG = 23,
	MP_NEWEST_CONTAINER = 13,
	MP_NEWEST_MEMPROF = 4,
	MP_FLAG_IR_COUNTERS = 1 << 24, // among the flags in the upper half of the header's version word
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

/** All zeros loses nothing and suits the most compilers. */
struct mp_indexed_options {
	int clang; // a release, or 0
	int version_plus_one;
	bool has_full_schema;
	bool is_plain; // with no annex
};

/** Tells the log what the choice leaves out or fills in. */
MP_MUST_USE struct mp_error *mp_choose_indexed_target(const struct mp_profile *profile,
													  const struct mp_indexed_options *options, struct mp_log *log,
													  struct mp_indexed_target *target);

#endif
