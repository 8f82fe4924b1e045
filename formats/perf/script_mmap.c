// The mmap events in perf script's text. Its samples name no process, so all events go into one address space. There
// the wanted binaries lie above everything else, since another program may well have the same addresses.
#include "formats/perf/script.h"

enum { WANTED_LAYER = 0, OTHER_LAYER = MP_KERNEL_PID, LONGEST_BUILD_ID = 20 };

struct mmap_line {
	struct mp_mmap_event event;
	struct mp_str protection, path;
	char build_id[LONGEST_BUILD_ID];
	size_t build_id_size;
};

// Takes a number, with or without 0x, and the separator after it.
static bool take_number(struct mp_str *rest, char separator, unsigned base, uint64_t *value)
{
	struct mp_str digits = mp_str_trim(mp_str_split(rest, separator));
	return mp_parse_u64(mp_str_starts(digits, "0x") ? mp_str_after(digits, 2) : digits, base, value) == MP_NUMBER_OK;
}

// `identity` is a device and an inode, or a build id in angle brackets.
static void read_build_id(struct mmap_line *parsed, struct mp_str identity)
{
	mp_str_split(&identity, '<');
	uint64_t byte;
	while (identity.size >= 2 && parsed->build_id_size < LONGEST_BUILD_ID &&
		   mp_parse_u64((struct mp_str){identity.data, 2}, 16, &byte) == MP_NUMBER_OK) {
		parsed->build_id[parsed->build_id_size++] = (char)byte;
		identity = mp_str_after(identity, 2);
	}
}

// PERF_RECORD_MMAP2 PID/TID: [START(SIZE) @ OFFSET IDENTITY]: PROTECTION PATH
static bool parse_mmap(struct mp_str line, struct mmap_line *parsed)
{
	struct mp_str rest = mp_str_after(line, (size_t)(mp_str_find(line, "PERF_RECORD_MMAP") - line.data));
	mp_str_split(&rest, ' ');
	bool is_kernel = mp_str_starts(rest, "-");
	uint64_t pid;
	rest = mp_str_after(rest, is_kernel);
	bool is_valid = take_number(&rest, '/', 10, &pid);
	parsed->event.pid = is_kernel ? MP_KERNEL_PID : (int32_t)pid;

	mp_str_split(&rest, '[');
	struct mp_str range = mp_str_split(&rest, ']');
	is_valid &= take_number(&range, '(', 16, &parsed->event.start);
	is_valid &= take_number(&range, ')', 16, &parsed->event.size);
	mp_str_split(&range, '@');
	range = mp_str_trim(range);
	is_valid &= take_number(&range, ' ', 16, &parsed->event.offset);
	read_build_id(parsed, range);

	mp_str_split(&rest, ' ');
	parsed->protection = mp_str_split(&rest, ' ');
	parsed->path = mp_str_trim(rest);
	return is_valid && parsed->path.size;
}

struct mp_error *mp_script_read_mmap(struct mp_perf_script *script, struct mp_str line, uint64_t number)
{
	struct mp_recording *recording = script->recording;
	struct mp_processes *processes = &recording->processes;
	struct mmap_line parsed = {0};
	if (!parse_mmap(line, &parsed))
		return mp_warn(recording->log, MP_RULE_UNREADABLE_MMAP, MP_LINE(recording->input->path, number),
					   "this mmap event is not as perf script prints them, and is left out");
	// With build ids in its mmap events, perf gives the kernel no rights at all.
	if (!mp_str_find(parsed.protection, "x") &&
		!(parsed.event.pid == MP_KERNEL_PID && mp_str_starts(parsed.protection, "---")))
		return NULL;
	if (recording->filter.has_pid && parsed.event.pid != recording->filter.pid && parsed.event.pid != MP_KERNEL_PID)
		return NULL;

	MP_TRY(mp_processes_add_file(processes, parsed.path, (struct mp_str){parsed.build_id, parsed.build_id_size},
								 &parsed.event.file));
	struct mp_mapped_file *file = &processes->files.items[parsed.event.file];
	bool is_wanted = file->binary != MP_NO_ID;
	file->is_assumed = false;
	if (is_wanted && script->assumes_addresses) {
		mp_processes_exec(processes, WANTED_LAYER);
		script->assumes_addresses = false;
	}
	parsed.event.pid = is_wanted ? WANTED_LAYER : OTHER_LAYER;
	return mp_processes_map(processes, parsed.event);
}

struct mp_error *mp_script_assume_addresses(struct mp_perf_script *script)
{
	struct mp_recording *recording = script->recording;
	if (recording->filter.binary_count != 1 || recording->filter.binaries->is_kernel)
		return NULL;
	const struct mp_wanted_binary *binary = recording->filter.binaries;
	uint32_t file;
	MP_TRY(mp_processes_add_file(&recording->processes, binary->name, mp_str(""), &file));
	recording->processes.files.items[file].is_assumed = script->assumes_addresses = true;
	for (size_t i = 0; i < binary->segment_count; i++) {
		const struct mp_code_segment *segment = &binary->segments[i];
		struct mp_mmap_event event = {WANTED_LAYER, file, segment->address, segment->size, segment->offset};
		MP_TRY(mp_processes_map(&recording->processes, event));
	}
	return NULL;
}

struct mp_address_space mp_script_space(struct mp_perf_script *script)
{
	return mp_processes_space(&script->recording->processes, WANTED_LAYER);
}
