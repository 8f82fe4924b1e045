// Adds heap profiles up in memory. The result depends only on what was added, not on the order or the grouping.
#ifndef MP_MODEL_HEAP_MERGE_H
#define MP_MODEL_HEAP_MERGE_H

#include "base/log.h"
#include "model/profile.h"

/** All zeros is an empty sum. After a failure it can only be released. */
struct mp_heap_merger {
	struct mp_profile sum;
	size_t count;             // of the profiles
	bool is_settled;          // the sum is a whole profile, to which nothing can be added
	mp_schema seen_metrics;   // that some profile had
	mp_schema absent_metrics; // that some profile lacked

	// Sites are numbered by their record and stack, and `places` says where in its record each one is.
	struct mp_site_table {
		struct mp_keys keys;
		mp_u32_vec places;
	} alloc_sites, call_sites;
	struct mp_keys copied_sites; // keyed as those: the ones that came with copies, and are written with them
	uint64_t bytes_in;           // of the sites of all records, modulo 2^64
	MP_VEC(bool) is_shared;      // by block: several sites refer to it
	struct mp_keys callees;
	struct mp_keys calls; // a call site's number and a callee's

	struct mp_strings pgo_paths; // of the profiles that had PGO counters
	size_t pgo_count;
};

/** Adds `profile`, `weight` times over. The PGO counters of one profile are carried along, and never weighted. */
MP_MUST_USE struct mp_error *mp_heap_merger_add(struct mp_heap_merger *merger, const struct mp_profile *profile,
												uint64_t weight);
/** Adds `profile` once, and may take its parts instead of copying them. It can only be released afterwards. */
MP_MUST_USE struct mp_error *mp_heap_merger_take(struct mp_heap_merger *merger, struct mp_profile *profile);
/** The same for the last profile, if each of its records has one site for a stack already, with all its copies, and no
 * callees. As the only one it is then the sum as it stands. */
MP_MUST_USE struct mp_error *mp_heap_merger_take_last(struct mp_heap_merger *merger, struct mp_profile *profile);
/** Moves the sum into `result`, which must be empty, and leaves the merger empty. A record then has one site for each
 * stack, with its copies (see copies.h), or several where a counter would not fit a file. Everything is sorted by its
 * contents. */
MP_MUST_USE struct mp_error *mp_heap_merger_finish(struct mp_heap_merger *merger, struct mp_profile *result,
												   unsigned threads, struct mp_log *log);
void mp_heap_merger_deinit(struct mp_heap_merger *merger);

#endif
