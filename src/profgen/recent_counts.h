// The same ranges and branches are counted in context after context. A pass that needs each only once skips most of
// the repeats with this.
#ifndef MP_PROFGEN_RECENT_COUNTS_H
#define MP_PROFGEN_RECENT_COUNTS_H

#include "model/sample/counters.h"

enum { MP_RECENT_COUNTS = 1 << 14 };

/** Allocate it zeroed, for one pass. */
struct mp_recent_counts {
	struct mp_recent_count {
		uint64_t from, to;
	} slots[MP_RECENT_COUNTS];
};

/** True only if a count with the same addresses was asked about before. */
static inline bool mp_is_recent(struct mp_recent_counts *recent, const struct mp_count *count)
{
	struct mp_recent_count *slot = &recent->slots[(count->from + 33 * count->to) % MP_RECENT_COUNTS];
	bool is_known = count->from && slot->from == count->from && slot->to == count->to;
	*slot = (struct mp_recent_count){count->from, count->to};
	return is_known;
}

#endif
