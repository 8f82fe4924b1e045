// The container: its header, the PGO data that is carried along, and the places of the MemProf section and the annex.
#include "base/parallel.h"
#include "formats/indexed/annex.h"
#include "formats/indexed/counters.h"
#include "formats/indexed/damage.h"
#include "formats/indexed/hash_table.h"
#include "formats/indexed/indexed.h"
#include "formats/indexed/section.h"

#define MAGIC "\xfflprofi\x81"

enum { OLDEST_CONTAINER = 8, VERSION_OFFSET = 8, COUNTER_INDEX_OFFSET = 32 };
enum { FIRST_FLAG = 1 << 23, FLAG_CONTEXT_SENSITIVE = 1 << 25, FLAG_MEMPROF = 1 << 30 };
#define FLAG_TEMPORAL_TRACES (1U << 31)

// The offsets that end the header, in their order there.
enum part { COUNTER_INDEX, MEMPROF, BINARY_IDS, TEMPORAL_TRACES, VTABLE_NAMES, PART_COUNT };

static const uint32_t first_container_with[PART_COUNT] = {0, 8, 9, 10, 12};

struct header {
	uint32_t version, flags;
	uint64_t offset[PART_COUNT];
};

static bool has_part(const struct header *header, enum part part)
{
	uint32_t flag = part == MEMPROF ? FLAG_MEMPROF : part == TEMPORAL_TRACES ? FLAG_TEMPORAL_TRACES : 0;
	return header->version >= first_container_with[part] && (header->flags & flag) == flag;
}

bool mp_indexed_recognise(struct mp_str start)
{
	return mp_str_starts(start, MAGIC);
}

static struct mp_error *read_header(struct mp_cursor *file, struct header *header)
{
	mp_take_bytes(file, strlen(MAGIC));
	header->version = mp_take_u32(file);
	header->flags = mp_take_u32(file);
	mp_take_bytes(file, COUNTER_INDEX_OFFSET - 16);
	MP_TRY(mp_cursor_error(file));
	struct mp_place place = MP_BYTE(file->path, VERSION_OFFSET);
	if (header->version > MP_NEWEST_CONTAINER)
		return mp_fail_as(MP_UNSUPPORTED, place,
						  "this is container version %u, and the newest that this mpconv knows is %d; upgrade mpconv",
						  header->version, MP_NEWEST_CONTAINER);
	if (header->version < OLDEST_CONTAINER)
		return mp_fail_as(MP_UNSUPPORTED, place,
						  "container version %u has no room for a heap profile, which came with %d; pass the file "
						  "through 'llvm-profdata merge' of LLVM 15 or later",
						  header->version, OLDEST_CONTAINER);
	if (header->flags % FIRST_FLAG)
		return mp_fail_as(
			MP_UNSUPPORTED, place,
			"the header has the flags 0x%x, which this mpconv does not know; upgrade mpconv, or copy the file again",
			header->flags % FIRST_FLAG);
	for (enum part part = COUNTER_INDEX; part < PART_COUNT; part++)
		if (header->version >= first_container_with[part])
			header->offset[part] = mp_take_u64(file);
	if (header->offset[MEMPROF] && !has_part(header, MEMPROF))
		return mp_damaged(place, "the header places a MemProf section but lacks its flag");
	return mp_cursor_error(file);
}

static void skip_counter_summaries(struct mp_cursor *file, uint32_t flags)
{
	for (int left = flags & FLAG_CONTEXT_SENSITIVE ? 2 : 1; left; left--) {
		size_t fields = mp_take_count(file, 8, "summary fields");
		size_t cutoffs = mp_take_count(file, 24, "summary cutoffs");
		mp_take_bytes(file, 8 * fields + 24 * cutoffs);
	}
}

static struct mp_error *read_counters(struct mp_cursor *file, const struct header *header, struct mp_pgo *pgo,
									  bool *has_counters, struct mp_log *log)
{
	skip_counter_summaries(file, header->flags);
	MP_TRY(mp_cursor_error(file));
	struct mp_table_reader table = {"the counter table", MP_KEYS_NAMES, mp_cursor_offset(file),
									header->offset[COUNTER_INDEX]};
	MP_TRY(mp_read_table(file, &table, log));
	*has_counters = mp_load_u64(file->origin + table.index_offset + 8) > 0;
	mp_put_bytes(&pgo->counters, file->origin, mp_cursor_offset(file));
	return mp_buffer_error(&pgo->counters);
}

// Copies one of the parts that follow the MemProf section. `end` rises to the end of the last.
static struct mp_error *read_trailing_part(struct mp_cursor *file, const struct header *header, enum part part,
										   struct mp_buffer *copy, size_t *end)
{
	if (!has_part(header, part))
		return NULL;
	mp_cursor_seek(file, header->offset[part], "a section of PGO data");
	const uint8_t *start = file->at;
	if (part == TEMPORAL_TRACES) {
		size_t traces = mp_take_count(file, 16, "temporal traces");
		for (mp_take_u64(file); traces && mp_cursor_ok(file); traces--) {
			mp_take_u64(file);
			mp_take_bytes(file, 8 * mp_take_count(file, 8, "functions of a trace"));
		}
	} else {
		size_t size = mp_take_count(file, 1, part == BINARY_IDS ? "bytes of binary ids" : "bytes of vtable names");
		mp_take_bytes(file, size + -size % 8);
	}
	MP_TRY(mp_cursor_error(file));
	*end = MP_MAX(*end, mp_cursor_offset(file));
	mp_put_bytes(copy, start, (size_t)(file->at - start));
	return mp_buffer_error(copy);
}

static struct mp_error *read_sections(struct mp_profile *profile, struct mp_cursor *file, struct mp_log *log,
									  size_t *end)
{
	struct header header = {0};
	struct mp_pgo *pgo = &profile->pgo;
	bool has_counters;
	MP_TRY(read_header(file, &header));
	profile->origin.container_version = header.version;
	profile->origin.has_heap_section = has_part(&header, MEMPROF);

	MP_TRY(read_counters(file, &header, pgo, &has_counters, log));
	if (has_part(&header, MEMPROF)) {
		mp_cursor_seek(file, header.offset[MEMPROF], "the MemProf section");
		MP_TRY(mp_read_memprof_section(profile, file, log));
	}
	*end = mp_cursor_offset(file);
	MP_TRY(read_trailing_part(file, &header, BINARY_IDS, &pgo->binary_ids, end));
	MP_TRY(read_trailing_part(file, &header, VTABLE_NAMES, &pgo->vtable_names, end));
	MP_TRY(read_trailing_part(file, &header, TEMPORAL_TRACES, &pgo->temporal_traces, end));

	if (has_counters || pgo->binary_ids.size > 8 || pgo->vtable_names.size > 8 || pgo->temporal_traces.size) {
		pgo->container_version = header.version;
		pgo->flags = header.flags & ~(uint32_t)FLAG_MEMPROF;
	} else {
		mp_pgo_deinit(pgo);
	}
	return NULL;
}

struct mp_error *mp_indexed_read(struct mp_profile *profile, struct mp_input *input, struct mp_log *log)
{
	// A wrong header is refused before the rest is read.
	struct mp_cursor start = mp_cursor_over(input->window.data, input->window.size, input->path);
	if (input->window.size >= MP_INPUT_STEP)
		MP_TRY(read_header(&start, &(struct header){0}));
	MP_TRY(mp_input_fill_all(input));
	struct mp_cursor whole = mp_cursor_over(input->window.data, input->window.size, input->path), file = whole;
	size_t end;
	MP_TRY(mp_check_annex_checksum(&whole, log, &profile->origin.has_checksum));
	MP_TRY(read_sections(profile, &file, log, &end));
	mp_cursor_seek(&whole, end, "the annex");
	return mp_read_annex(profile, &whole, log);
}

// What LLVM writes before the MemProf section of a file with no counters.
static struct mp_error *put_no_counters(struct mp_buffer *out, struct header *header)
{
	static const uint32_t cutoffs[] = {10000,  100000, 200000, 300000, 400000, 500000, 600000, 700000,
									   800000, 900000, 950000, 990000, 999000, 999900, 999990, 999999};
	enum { SUMMARY_FIELDS = 6 };
	mp_put_text(out, MAGIC);
	mp_put_repeated(out, 0, COUNTER_INDEX_OFFSET - strlen(MAGIC));
	for (enum part part = COUNTER_INDEX; part < PART_COUNT; part++)
		if (header->version >= first_container_with[part])
			mp_put_u64(out, 0);
	mp_put_u64(out, SUMMARY_FIELDS);
	mp_put_u64(out, MP_COUNT(cutoffs));
	mp_put_repeated(out, 0, SUMMARY_FIELDS * sizeof(uint64_t));
	for (size_t i = 0; i < MP_COUNT(cutoffs); i++) {
		mp_put_u64(out, cutoffs[i]);
		mp_put_repeated(out, 0, 16);
	}
	return mp_write_table(out, &(struct mp_table_writer){MP_KEYS_NAMES}, &header->offset[COUNTER_INDEX]);
}

static struct mp_error *put_counters(struct mp_buffer *out, struct header *header, const struct mp_profile *profile,
									 struct mp_log *log)
{
	const struct mp_pgo *pgo = &profile->pgo;
	header->offset[COUNTER_INDEX] = mp_load_u64(pgo->counters.data + COUNTER_INDEX_OFFSET);
	if (pgo->container_version < MP_PACKED_COUNTERS || header->version >= MP_PACKED_COUNTERS) {
		mp_put_str(out, mp_buffer_str(&pgo->counters));
		return NULL;
	}
	struct mp_str contents = mp_pgo_counter_contents(pgo);
	struct mp_cursor items = mp_cursor_over(contents.data, contents.size, NULL);
	skip_counter_summaries(&items, pgo->flags);
	return mp_unpack_counters(out, profile, pgo->counters.size - mp_cursor_left(&items), &header->offset[COUNTER_INDEX],
							  log);
}

static void put_trailing_part(struct mp_buffer *out, struct header *header, enum part part,
							  const struct mp_buffer *carried)
{
	if (!has_part(header, part))
		return;
	header->offset[part] = out->size;
	if (carried->size)
		mp_put_str(out, mp_buffer_str(carried));
	else
		mp_put_u64(out, 0);
}

struct writer {
	const struct mp_profile *profile;
	struct mp_indexed_options options;
	struct mp_log *log;
	struct mp_indexed_target target;
	struct mp_stack_usage usage;
	struct mp_buffer file; // in memory, since offsets are patched in afterwards and the output may be a pipe
	struct mp_buffer annex;
};

static void writer_deinit(struct writer *writer)
{
	mp_stack_usage_deinit(&writer->usage);
	mp_buffer_deinit(&writer->file);
	mp_buffer_deinit(&writer->annex);
}

static struct mp_error *put_sections(struct writer *writer)
{
	struct mp_buffer *out = &writer->file;
	const struct mp_profile *profile = writer->profile;
	const struct mp_pgo *pgo = &profile->pgo;
	struct header header = {writer->target.container, pgo->flags};
	// LLVM marks a file as a heap profile even when that is empty, unless it has only ever held counters.
	if (!pgo->container_version || profile->origin.has_heap_section || profile->heap.records.count ||
		!mp_data_access_is_empty(&profile->data_access))
		header.flags |= FLAG_MEMPROF;

	MP_TRY(pgo->container_version ? put_counters(out, &header, profile, writer->log) : put_no_counters(out, &header));
	if (has_part(&header, MEMPROF)) {
		header.offset[MEMPROF] = out->size;
		MP_TRY(mp_write_memprof_section(out, profile, &writer->usage, &writer->target, &writer->options));
	}
	put_trailing_part(out, &header, BINARY_IDS, &pgo->binary_ids);
	put_trailing_part(out, &header, VTABLE_NAMES, &pgo->vtable_names);
	put_trailing_part(out, &header, TEMPORAL_TRACES, &pgo->temporal_traces);

	mp_patch_u64(out, VERSION_OFFSET, (uint64_t)header.flags << 32 | header.version);
	for (enum part part = COUNTER_INDEX; part < PART_COUNT; part++)
		if (header.version >= first_container_with[part])
			mp_patch_u64(out, COUNTER_INDEX_OFFSET + 8 * (size_t)part, header.offset[part]);
	return mp_buffer_error(out);
}

static struct mp_error *put_sections_or_annex(void *context, size_t item, MP_UNUSED unsigned worker)
{
	struct writer *writer = context;
	return item ? mp_make_annex(&writer->annex, writer->profile, &writer->usage) : put_sections(writer);
}

struct mp_error *mp_indexed_write(struct mp_buffer *out, const struct mp_profile *profile,
								  const struct mp_indexed_options *options, struct mp_log *log)
{
	MP_AUTO(writer) writer = {profile, *options, log};
	size_t tasks = options->is_plain ? 1 : 2;
	writer.options.threads = MP_MAX(options->threads, 1);
	MP_TRY(mp_choose_indexed_target(profile, options, log, &writer.target));
	MP_TRY(mp_heap_stack_usage(&profile->heap, &profile->stacks, &writer.usage));
	MP_TRY(mp_parallel_for(tasks, mp_thread_count(writer.options.threads, tasks), put_sections_or_annex, &writer));
	if (!options->is_plain)
		MP_TRY(mp_append_annex(&writer.file, mp_buffer_str(&writer.annex)));
	mp_put_str(out, mp_buffer_str(&writer.file));
	return mp_buffer_error(out);
}

struct mp_str mp_pgo_counter_contents(const struct mp_pgo *pgo)
{
	size_t header_size = COUNTER_INDEX_OFFSET;
	for (enum part part = COUNTER_INDEX; part < PART_COUNT; part++)
		if (pgo->container_version >= first_container_with[part])
			header_size += sizeof(uint64_t);
	return mp_str_after(mp_buffer_str(&pgo->counters), MP_MIN(header_size, pgo->counters.size));
}
