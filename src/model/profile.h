// The one model in the middle: readers fill it, and writers and reports walk it. All zeros is an empty heap profile.
#ifndef MP_MODEL_PROFILE_H
#define MP_MODEL_PROFILE_H

#include "model/account.h"
#include "model/heap/data_access.h"
#include "model/heap/heat.h"
#include "model/kind.h"
#include "model/names.h"
#include "model/sample/samples.h"

/** The PGO half of an indexed file, carried as bytes. */
struct mp_pgo {
	uint32_t container_version; // 0 when the profile has no PGO data
	uint32_t flags;             // the upper half of the header's version word
	struct mp_buffer counters;  // the file from its header to the end of the counter table
	struct mp_buffer binary_ids, vtable_names, temporal_traces; // each with its leading size; empty when absent
};

/** The file that a profile was read from. */
struct mp_origin {
	char *path;              // NULL for a profile built in memory
	enum mp_place_unit unit; // of the `read_at` fields
	const char *format;      // its name in the registry
	uint32_t version;        // the MemProf version of an indexed file, or the version of a raw one
	uint32_t container_version;
	bool has_heap_section;
	bool has_checksum;
	bool has_summary;
	struct mp_summary summary; // as stored
};

enum mp_profile_kind { MP_HEAP_PROFILE, MP_SAMPLE_PROFILE };

struct mp_profile {
	enum mp_profile_kind kind;
	struct mp_names names;
	struct mp_stacks stacks;
	struct mp_heap heap;
	struct mp_samples samples;
	struct mp_data_access data_access;
	struct mp_pgo pgo;
	struct mp_account account;
	bool has_unknown_annex; // or an unknown part of one, which was not read and so cannot be written
	struct mp_origin origin;
};

/** A heap profile that does not say counts as one run, unless it is empty. */
static inline uint64_t mp_profile_runs(const struct mp_profile *profile)
{
	return profile->account.runs ? profile->account.runs : profile->heap.records.count > 0;
}

struct mp_kind mp_kind_of_profile(const struct mp_profile *profile);
/** Adds the GUID of each function that the profile mentions; with `only_unplaced`, of those with no known module. */
MP_MUST_USE struct mp_error *mp_list_functions(const struct mp_profile *profile, bool only_unplaced,
											   struct mp_keys *guids);
/** The place that a `read_at` field stands for. */
struct mp_place mp_profile_place(const struct mp_profile *profile, uint64_t read_at);
void mp_pgo_deinit(struct mp_pgo *pgo);
void mp_profile_deinit(struct mp_profile *profile);

#endif
