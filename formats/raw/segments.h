// Where one process had the code of its modules.
#ifndef MP_FORMATS_RAW_SEGMENTS_H
#define MP_FORMATS_RAW_SEGMENTS_H

#include "formats/raw/dump.h"
#include "model/heap/addresses.h"

struct mp_raw_segment {
	uint64_t start, size;
	uint32_t mapping;
};

struct mp_raw_segments {
	MP_VEC(struct mp_raw_segment) list; // in order of address
	/** The program's code at the addresses that it has in its file. Empty in versions 1 and 2. */
	struct mp_raw_segment unloaded_program;
};

/** Replaces `segments` by those of the dump, and adds their mappings to `addresses`. */
MP_MUST_USE struct mp_error *mp_raw_read_segments(struct mp_raw_segments *segments, struct mp_addresses *addresses,
												  struct mp_raw_dump *dump);
/** A hash that is the same for all dumps of a process, and of those that it forked. */
uint64_t mp_raw_layout(const struct mp_raw_segments *segments);
/** Whether unrelated processes would have other layouts. */
bool mp_raw_is_randomised(const struct mp_raw_segments *segments);
bool mp_raw_same_segments(const struct mp_raw_segments *a, const struct mp_raw_segments *b);
/** NULL if no segment holds the address. */
const struct mp_raw_segment *mp_raw_find_segment(const struct mp_raw_segments *segments, uint64_t address);

/** As in LLVM, a segment holds its end and not its start. */
static inline bool mp_raw_segment_holds(const struct mp_raw_segment *segment, uint64_t address)
{
	return address - segment->start - 1 < segment->size;
}

#endif
