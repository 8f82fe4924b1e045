#include "formats/perf/processes.h"

// Followed in mmap events by the name of the symbol that the mapping starts at.
static const char kernel_name[] = "[kernel.kallsyms]";
static const char deleted_suffix[] = " (deleted)";

enum { RECORDED_ID_BYTES = 20, KERNEL_PAGE = 4096 };

bool mp_file_is_named_like(const struct mp_mapped_file *file, const struct mp_wanted_binary *binary)
{
	return mp_str_equal(mp_base_name(file->path), binary->is_kernel ? mp_str(kernel_name) : binary->name);
}

// perf cuts a long id to 20 bytes, and older versions pad a short one with zeros.
static bool same_build_id(struct mp_str a, struct mp_str b)
{
	for (size_t i = 0; i < RECORDED_ID_BYTES; i++)
		if ((i < a.size ? a.data[i] : 0) != (i < b.size ? b.data[i] : 0))
			return false;
	return true;
}

bool mp_file_is_other_build(const struct mp_mapped_file *file, const struct mp_wanted_binary *binary)
{
	return file->build_id.size && binary->build_id.size && !same_build_id(file->build_id, binary->build_id);
}

static uint32_t match_binary(const struct mp_processes *processes, const struct mp_mapped_file *file)
{
	uint32_t by_name = MP_NO_ID;
	for (uint32_t i = 0; i < processes->wanted_count; i++) {
		const struct mp_wanted_binary *binary = &processes->wanted[i];
		if (mp_file_is_other_build(file, binary))
			continue;
		if (file->build_id.size && binary->build_id.size)
			return i;
		if (by_name == MP_NO_ID && mp_file_is_named_like(file, binary))
			by_name = i;
	}
	return by_name;
}

static struct mp_error *add_path(struct mp_processes *processes, struct mp_str path, mp_string_id *id)
{
	if (mp_str_starts(path, kernel_name))
		path = mp_str(kernel_name);
	if (mp_str_ends(path, deleted_suffix))
		path.size -= strlen(deleted_suffix);
	MP_TRY(mp_strings_add(&processes->strings, path, id));
	return MP_RESIZE(&processes->listed_ids, processes->strings.list.count + 1);
}

static struct mp_error *ask_finder(struct mp_processes *processes, struct mp_mapped_file *file)
{
	struct mp_wanted_binary found = {0};
	MP_TRY(processes->finder.find(processes->finder.context, file, &found));
	if (!found.segment_count)
		return NULL;
	size_t count = processes->wanted_count + processes->found.count;
	for (file->binary = 0; file->binary < count; file->binary++)
		if (mp_str_equal(mp_numbered_binary(processes, file->binary)->build_id, found.build_id))
			return NULL;
	return MP_PUSH(&processes->found, found);
}

struct mp_error *mp_processes_add_file(struct mp_processes *processes, struct mp_str path, struct mp_str build_id,
									   uint32_t *file)
{
	mp_string_id path_id, id;
	MP_TRY(add_path(processes, path, &path_id));
	MP_TRY(mp_strings_add(&processes->strings, build_id, &id));
	MP_TRY(mp_keys_add(&processes->file_keys, (uint64_t)path_id << 32 | id, file));
	if (*file < processes->files.count)
		return NULL;
	struct mp_mapped_file added = {
		.path = mp_strings_get(&processes->strings, path_id),
		.build_id = mp_strings_get(&processes->strings, id ? id : processes->listed_ids.items[path_id]),
		.starts_at_stext = mp_str_starts(path, kernel_name) && mp_str_ends(path, "_stext"),
	};
	added.binary = match_binary(processes, &added);
	if (added.binary == MP_NO_ID && (added.build_id.size || processes->finder.guesses) && processes->finder.find)
		MP_TRY(ask_finder(processes, &added));
	return MP_PUSH(&processes->files, added);
}

struct mp_error *mp_processes_list_build_id(struct mp_processes *processes, struct mp_str path, struct mp_str build_id)
{
	mp_string_id path_id, id;
	MP_TRY(add_path(processes, path, &path_id));
	MP_TRY(mp_strings_add(&processes->strings, build_id, &id));
	processes->listed_ids.items[path_id] = id;
	uint32_t file = mp_keys_find(&processes->file_keys, (uint64_t)path_id << 32);
	if (file != MP_NO_ID)
		processes->files.items[file].build_id = mp_strings_get(&processes->strings, id);
	return NULL;
}

static struct mp_error *tree_of(struct mp_processes *processes, int32_t pid, struct mp_mapping_tree ***tree)
{
	uint32_t process;
	*tree = &processes->shared;
	if (pid == MP_KERNEL_PID)
		return NULL;
	MP_TRY(MP_RESIZE(&processes->trees, processes->pids.list.count + 1));
	MP_TRY(mp_keys_add(&processes->pids, (uint32_t)pid, &process));
	*tree = &processes->trees.items[process];
	return NULL;
}

static uint64_t bias_for(const struct mp_code_segment *segment, struct mp_mmap_event event)
{
	return event.offset - event.start + segment->address - segment->offset;
}

// Whether the binary lies at its own addresses with this bias, or one of its segments is already mapped with it.
static bool is_known_bias(const struct mp_wanted_binary *binary, const struct mp_mapping_tree *tree, uint64_t bias)
{
	for (size_t i = 0; i < binary->segment_count; i++) {
		const struct mp_perf_mapping *mapping = mp_mappings_find(tree, binary->segments[i].address - bias);
		if (mapping && mapping->binary != MP_NO_ID && mapping->bias == bias)
			return true;
	}
	return bias == 0;
}

// Going by the overlap in the file, and not by rounded offsets, suits every page size. Segments can share a page of the
// file; a loader maps the lowest first, and the others at the same distance from it as in the binary.
static const struct mp_code_segment *mapped_segment(const struct mp_wanted_binary *binary,
													const struct mp_mapping_tree *tree, struct mp_mmap_event event)
{
	const struct mp_code_segment *lowest = NULL;
	for (size_t i = 0; i < binary->segment_count; i++) {
		const struct mp_code_segment *segment = &binary->segments[i];
		if (segment->offset >= mp_saturating_add(event.offset, event.size) ||
			event.offset >= segment->offset + segment->size)
			continue;
		if (is_known_bias(binary, tree, bias_for(segment, event)))
			return segment;
		lowest = lowest ? lowest : segment;
	}
	return lowest;
}

const struct mp_wanted_binary *mp_numbered_binary(const struct mp_processes *processes, uint32_t number)
{
	if (number < processes->wanted_count)
		return &processes->wanted[number];
	return number == MP_NO_ID ? NULL : &processes->found.items[number - processes->wanted_count];
}

static uint64_t anchor_of(const struct mp_wanted_binary *kernel, const struct mp_mapped_file *file)
{
	uint64_t symbol = file->starts_at_stext ? kernel->stext : kernel->text;
	return symbol ? symbol : kernel->segments->address - kernel->segments->offset % KERNEL_PAGE;
}

static struct mp_perf_mapping place_mapping(const struct mp_processes *processes, const struct mp_mapping_tree *tree,
											struct mp_mmap_event event)
{
	const struct mp_mapped_file *file = &processes->files.items[event.file];
	struct mp_perf_mapping mapping = {
		event.start, mp_saturating_add(event.start, event.size), event.offset - event.start, 0, event.file, MP_NO_ID};
	const struct mp_wanted_binary *binary = mp_numbered_binary(processes, file->binary);
	if (mp_str_is(file->path, kernel_name)) {
		// The kernel's "offset" is the address of its anchor. Old versions of perf start the mapping at 0.
		if (event.offset > mapping.start && event.offset < mapping.end)
			mapping.start = event.offset;
		if (binary && binary->segment_count) {
			mapping.binary = file->binary;
			mapping.bias = anchor_of(binary, file) - mapping.start;
		}
		return mapping;
	}
	const struct mp_code_segment *segment = binary ? mapped_segment(binary, tree, event) : NULL;
	if (segment) {
		mapping.binary = file->binary;
		mapping.bias = bias_for(segment, event);
	}
	return mapping;
}

// A program that moves its code to huge pages maps anonymous memory over it, and the code stays what it was.
static bool moves_code(const struct mp_processes *processes, const struct mp_mapping_tree *tree,
					   struct mp_mmap_event event)
{
	struct mp_str path = processes->files.items[event.file].path;
	if (!mp_str_is(path, "//anon") && !mp_str_starts(path, "/anon_hugepage"))
		return false;
	const struct mp_perf_mapping *older = mp_mappings_find(tree, event.start + event.size / 2);
	return older && older->binary != MP_NO_ID;
}

struct mp_error *mp_processes_map(struct mp_processes *processes, struct mp_mmap_event event)
{
	struct mp_mapping_tree **tree;
	MP_TRY(tree_of(processes, event.pid, &tree));
	if (moves_code(processes, *tree, event))
		return NULL;
	const struct mp_mapped_file *file = &processes->files.items[event.file];
	if (processes->lists_events && file->binary != MP_NO_ID && !file->is_assumed)
		MP_TRY(MP_PUSH(&processes->events, event));
	return mp_mappings_add(&processes->pool, tree, place_mapping(processes, *tree, event));
}

static struct mp_mapping_tree *share_tree(struct mp_processes *processes, int32_t pid)
{
	uint32_t process = mp_keys_find(&processes->pids, (uint32_t)pid);
	mp_mappings_freeze(&processes->pool);
	return process == MP_NO_ID ? NULL : processes->trees.items[process];
}

struct mp_error *mp_processes_fork(struct mp_processes *processes, int32_t pid, int32_t parent)
{
	struct mp_mapping_tree **tree;
	MP_TRY(tree_of(processes, pid, &tree));
	*tree = share_tree(processes, parent);
	return NULL;
}

void mp_processes_exec(struct mp_processes *processes, int32_t pid)
{
	uint32_t process = mp_keys_find(&processes->pids, (uint32_t)pid);
	if (process != MP_NO_ID)
		processes->trees.items[process] = NULL;
}

struct mp_address_space mp_processes_space(struct mp_processes *processes, int32_t pid)
{
	return (struct mp_address_space){share_tree(processes, pid), processes->shared};
}

void mp_processes_deinit(struct mp_processes *processes)
{
	MP_VEC_FREE(&processes->found);
	MP_VEC_FREE(&processes->events);
	MP_VEC_FREE(&processes->files);
	mp_strings_deinit(&processes->strings);
	mp_keys_deinit(&processes->file_keys);
	MP_VEC_FREE(&processes->listed_ids);
	mp_mapping_pool_deinit(&processes->pool);
	mp_keys_deinit(&processes->pids);
	MP_VEC_FREE(&processes->trees);
}
