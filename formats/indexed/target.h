// The versions and fields to write in an indexed file.
#ifndef MP_FORMATS_INDEXED_TARGET_H
#define MP_FORMATS_INDEXED_TARGET_H

#include "base/log.h"
#include "model/heap/releases.h"
#include "model/profile.h"

/** Among the flags in the upper half of the header's version word. */
enum { MP_FLAG_IR_COUNTERS = 1 << 24 };
/** The container that changed the records of PGO counters, and nothing else. */
enum { MP_PACKED_COUNTERS = 14 };

/** All zeros loses nothing and suits the most compilers. */
struct mp_indexed_options {
	int clang; // a release, or 0
	int version_plus_one;
	bool has_full_schema;
	bool is_plain;                          // with no annex
	const struct mp_thresholds *thresholds; // of V4's summary; NULL for clang's defaults
	unsigned threads;                       // 0 counts as 1
};

/** Metrics that no file with these options has, and that therefore need not be read. */
mp_schema mp_indexed_unused_metrics(const struct mp_indexed_options *options);
/** Tells the log what the choice leaves out or fills in. */
MP_MUST_USE struct mp_error *mp_choose_indexed_target(const struct mp_profile *profile,
													  const struct mp_indexed_options *options, struct mp_log *log,
													  struct mp_indexed_target *target);

#endif
