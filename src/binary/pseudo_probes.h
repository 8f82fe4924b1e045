// The sections .pseudo_probe and .pseudo_probe_desc, which tie addresses to the basic blocks and calls that the
// compiler saw before it optimised.
#ifndef MP_BINARY_PSEUDO_PROBES_H
#define MP_BINARY_PSEUDO_PROBES_H

#include "base/cursor.h"
#include "base/index.h"
#include "base/sorted.h"

/** The index of the probe in a function's first block. */
enum { MP_ENTRY_PROBE = 1 };

struct mp_probe_descriptor {
	struct mp_str name; // points into the section
	uint64_t checksum;  // of the function's control-flow graph
};

/** One copy of a function: a part of its own code, or an inlining of it. */
struct mp_probe_record {
	uint64_t guid;
	uint64_t checksum; // its descriptor's
	uint32_t parent;   // the record that it is inlined into, or MP_NO_ID
	uint32_t site;     // the index of the parent's call probe that it replaced; 0 when unknown
	uint32_t end;      // its inlinees, at any depth, are the records after it and before this one
	uint32_t first_probe, probe_count;
};

struct mp_pseudo_probe {
	uint64_t address;
	uint32_t index, discriminator;
	uint32_t record;
	bool is_call;
};

struct mp_pseudo_probes {
	struct mp_keys guids;
	MP_VEC(struct mp_probe_descriptor) descriptors; // beside `guids.list`
	MP_VEC(struct mp_probe_record) records;         // in the section's order
	MP_VEC(struct mp_pseudo_probe) probes;          // in the section's order
	mp_u32_vec by_address;                          // ids of probes; at one address, in the section's order
	struct mp_sorted addresses;                     // beside `by_address`
	mp_u64_vec undescribed; // the addresses of the probes that are left out for lack of a descriptor
};

/** Ids of probes: a part of `by_address`. */
struct mp_probe_run {
	const uint32_t *items;
	size_t count;
};

/** Which top-level records to keep, and where their code starts. */
struct mp_probe_filter {
	struct mp_keys kept;         // GUIDs
	struct mp_keys symbols;      // GUIDs of symbols' whole names
	mp_u64_vec symbol_addresses; // beside `symbols.list`
};

MP_MUST_USE struct mp_error *mp_read_probe_descriptors(struct mp_pseudo_probes *probes, struct mp_cursor section);
/** Replaces the records and probes. Read the descriptors first: a record without one is left out, with its
 * inlinees. Partial inlining makes such records. */
MP_MUST_USE struct mp_error *mp_read_probe_records(struct mp_pseudo_probes *probes, struct mp_cursor section,
												   const struct mp_probe_filter *filter);
void mp_pseudo_probes_deinit(struct mp_pseudo_probes *probes);
void mp_probe_filter_deinit(struct mp_probe_filter *filter);

/** NULL if there is none. */
const struct mp_probe_descriptor *mp_probe_descriptor_of(const struct mp_pseudo_probes *probes, uint64_t guid);
/** The probes from `first` to `last`, both included. */
struct mp_probe_run mp_probes_between(const struct mp_pseudo_probes *probes, uint64_t first, uint64_t last);
/** The first probe at `address` that stands for a call, or NULL. */
const struct mp_pseudo_probe *mp_call_probe_at(const struct mp_pseudo_probes *probes, uint64_t address);

#endif
