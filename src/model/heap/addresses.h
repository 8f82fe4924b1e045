// A heap profile before symbolizing: allocation sites whose call stacks are places in modules. A place does not
// depend on where a process loaded the module, so runs of one build can be added up as they are.
#ifndef MP_MODEL_HEAP_ADDRESSES_H
#define MP_MODEL_HEAP_ADDRESSES_H

#include "model/account.h"
#include "model/heap/columns.h"
#include "model/stacks.h"

enum { MP_MAX_BUILD_ID_BYTES = 32, MP_OFFSET_BITS = 40, MP_MAX_MAPPINGS = 1000000 };
_Static_assert(MP_MAX_MAPPINGS <= 1 << (64 - MP_OFFSET_BITS), "a spot holds a mapping's number above the offset");

/** An executable segment of a module. One of no size stands for all that lies in none. */
struct mp_mapping {
	/** As in raw versions 1 and 2: `start` is an offset in the file, and both ends are rounded out to pages. */
	bool is_file_range;
	bool is_library; // so it may have taken the place of one that was unloaded
	uint64_t start;  // otherwise the segment's address in the binary
	uint64_t size;   // below 2^MP_OFFSET_BITS
	uint8_t build_id_size;
	char build_id[MP_MAX_BUILD_ID_BYTES];
};

struct mp_address_site {
	mp_stack_id stack;
	mp_schema schema;
	uint64_t read_at;    // a byte; 0 in a sum
	size_t first_bucket; // of its histogram, if those are kept
};

struct mp_addresses {
	MP_VEC(struct mp_mapping) mappings;
	struct mp_index mapping_index;
	struct mp_keys spots;    // see mp_spot
	struct mp_stacks stacks; // their members are numbers of spots, not of frames
	MP_VEC(struct mp_address_site) sites;
	mp_columns columns; // beside `sites`; a metric that a site lacks is 0
	mp_schema stored;   // the metrics that have columns
	mp_schema schema;   // the metrics that any input had
	struct mp_account account;
	uint64_t bytes_read; // of all blocks as they came, modulo 2^64

	// If this is one file.
	uint32_t version; // of the raw format
	mp_u64_vec buckets;
	uint64_t layout; // a hash of where its last process was loaded; 0 if that place was not drawn at random
};

/** An offset within a mapping, as one number. */
static inline uint64_t mp_spot(uint32_t mapping, uint64_t offset)
{
	return (uint64_t)mapping << MP_OFFSET_BITS | offset;
}

static inline uint32_t mp_spot_mapping(uint64_t spot)
{
	return (uint32_t)(spot >> MP_OFFSET_BITS);
}

static inline uint64_t mp_spot_offset(uint64_t spot)
{
	return spot & (((uint64_t)1 << MP_OFFSET_BITS) - 1);
}

static inline struct mp_str mp_mapping_build_id(const struct mp_mapping *mapping)
{
	return (struct mp_str){mapping->build_id, mapping->build_id_size};
}

/** Interns the mapping. An error about the limit has no place. */
MP_MUST_USE struct mp_error *mp_add_mapping(struct mp_addresses *addresses, const struct mp_mapping *mapping,
											uint32_t *id);
/** Adds `part`, `weight` times over. `sum` has been filled by this function alone, and so has one site a stack.
 * All parts store the same metrics. */
MP_MUST_USE struct mp_error *mp_addresses_add(struct mp_addresses *sum, const struct mp_addresses *part,
											  uint64_t weight);
void mp_addresses_deinit(struct mp_addresses *addresses);

#endif
