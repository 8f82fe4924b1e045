// The blocks of one dump: the counters of each allocation site, under the id that the process gave its stack.
#ifndef MP_FORMATS_RAW_BLOCKS_H
#define MP_FORMATS_RAW_BLOCKS_H

#include "formats/raw/dump.h"
#include "model/heap/addresses.h"

struct mp_raw_blocks {
	struct mp_keys stack_ids; // beside the dump's sites, which are the last in the addresses
	uint64_t milliseconds;    // the length of the run up to the dump
	bool keeps_histograms;    // set by the caller
	bool has_histograms;      // in this dump or an earlier one
};

/** The metrics that a version has. */
mp_schema mp_raw_schema(uint32_t version);
/** Appends a site with no stack for each block. */
MP_MUST_USE struct mp_error *mp_raw_read_blocks(struct mp_raw_blocks *blocks, struct mp_addresses *addresses,
												struct mp_raw_dump *dump, struct mp_log *log);

/** The number of the dump's first site. */
static inline size_t mp_raw_first_site(const struct mp_raw_blocks *blocks, const struct mp_addresses *addresses)
{
	return addresses->sites.count - blocks->stack_ids.list.count;
}

#endif
