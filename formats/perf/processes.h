// The processes of a recording, the files that they map, and which of those are the binaries that the user gave.
#ifndef MP_FORMATS_PERF_PROCESSES_H
#define MP_FORMATS_PERF_PROCESSES_H

#include "base/strings.h"
#include "formats/perf/mappings.h"

/** Its mappings show in every process. */
enum { MP_KERNEL_PID = -1 };

struct mp_code_segment {
	uint64_t address, offset, size;
};

/** A recorded file is this binary if their build ids are equal or, where either has none, their names. */
struct mp_wanted_binary {
	struct mp_str name; // with no directory
	struct mp_str build_id;
	const struct mp_code_segment *segments;
	size_t segment_count;
	bool is_kernel;       // so it goes by the name that perf gives the kernel
	uint64_t text, stext; // the addresses of a kernel's _text and _stext; 0 if unknown
};

struct mp_mapped_file {
	struct mp_str path;
	struct mp_str build_id;    // empty if the recording has none for it
	uint32_t binary;           // MP_NO_ID if it is none of those wanted or found
	bool is_assumed;           // no mmap event maps it
	bool starts_at_stext;      // a kernel whose mapping is anchored there, and not at _text
	bool is_reached;           // by a sample's callers or branches, if the filter asks
	uint64_t samples, periods; // taken in it, once the recording is scanned
};

/** Is asked about each file that has a build id and is none of the wanted binaries. */
struct mp_binary_finder {
	/** Leaves `found` as it is, or describes the file's own build with its id and at least one segment. A build that is
	 * found again keeps its number. May be NULL. */
	struct mp_error *(*find)(void *context, const struct mp_mapped_file *file, struct mp_wanted_binary *found);
	void *context;
	bool guesses; // it is asked about the files of a perf.data that have no build id too, since a pipe gives them last
};

struct mp_mmap_event {
	int32_t pid;
	uint32_t file;
	uint64_t start, size, offset;
};

/** A process's mappings at one moment. They never change, and live as long as the recording. */
struct mp_address_space {
	const struct mp_mapping_tree *own, *shared;
};

struct mp_processes {
	const struct mp_wanted_binary *wanted;
	size_t wanted_count;
	bool lists_events;
	struct mp_binary_finder finder;
	MP_VEC(struct mp_wanted_binary) found; // numbered on from the wanted ones
	MP_VEC(struct mp_mmap_event) events;   // of the wanted binaries, if they are listed
	MP_VEC(struct mp_mapped_file) files;

	struct mp_strings strings;
	struct mp_keys file_keys; // the ids of a path and of the build id in its mmap event
	mp_u32_vec listed_ids;    // by the id of a path: the build id that the recording lists for it
	struct mp_mapping_pool pool;
	struct mp_keys pids;
	MP_VEC(struct mp_mapping_tree *) trees; // beside `pids`
	struct mp_mapping_tree *shared;
};

/** Finds or adds a file. `build_id` may be empty. */
MP_MUST_USE struct mp_error *mp_processes_add_file(struct mp_processes *processes, struct mp_str path,
												   struct mp_str build_id, uint32_t *file);
/** From the recording's list. A file that is already mapped learns its id, but stays matched as it was. */
MP_MUST_USE struct mp_error *mp_processes_list_build_id(struct mp_processes *processes, struct mp_str path,
														struct mp_str build_id);
MP_MUST_USE struct mp_error *mp_processes_map(struct mp_processes *processes, struct mp_mmap_event event);
MP_MUST_USE struct mp_error *mp_processes_fork(struct mp_processes *processes, int32_t pid, int32_t parent);
void mp_processes_exec(struct mp_processes *processes, int32_t pid);
struct mp_address_space mp_processes_space(struct mp_processes *processes, int32_t pid);
void mp_processes_deinit(struct mp_processes *processes);

/** One that is wanted or was found; NULL for MP_NO_ID. */
const struct mp_wanted_binary *mp_numbered_binary(const struct mp_processes *processes, uint32_t number);

bool mp_file_is_named_like(const struct mp_mapped_file *file, const struct mp_wanted_binary *binary);
/** Whether both have a build id, and not the same. */
bool mp_file_is_other_build(const struct mp_mapped_file *file, const struct mp_wanted_binary *binary);

/** NULL if nothing is mapped there. */
static inline const struct mp_perf_mapping *mp_space_find(struct mp_address_space space, uint64_t address)
{
	const struct mp_perf_mapping *mapping = mp_mappings_find(space.own, address);
	return mapping ? mapping : mp_mappings_find(space.shared, address);
}

/** The same, and sets [*start, *end) to the addresses that have this answer. */
static inline const struct mp_perf_mapping *mp_space_find_extent(struct mp_address_space space, uint64_t address,
																 uint64_t *start, uint64_t *end)
{
	*start = 0;
	*end = UINT64_MAX;
	const struct mp_perf_mapping *mapping = mp_mappings_find_extent(space.own, address, start, end);
	return mapping ? mapping : mp_mappings_find_extent(space.shared, address, start, end);
}

#endif
