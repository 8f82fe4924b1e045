// Reads the dumps of a raw heap profile into sites whose stacks are places in modules.
#include "formats/raw/raw.h"
#include "formats/raw/runs.h"
#include "formats/raw/segments.h"
#include "model/heap/advice.h"
#include "model/heap/heat.h"

enum { ID_BYTES = 8, STACK_HEAD_BYTES = 16, ADDRESS_BYTES = 8 };

static const struct layout {
	mp_schema schema;
	size_t bucket_bytes;
} layouts[] = {
	[1] = {MP_SCHEMA_UP_TO(19)}, [2] = {MP_SCHEMA_UP_TO(25)}, [3] = {MP_SCHEMA_UP_TO(25)},
	[4] = {MP_SCHEMA_FULL, 8},   [5] = {MP_SCHEMA_FULL, 2},
};

struct reader {
	struct mp_addresses *addresses;
	struct mp_raw_options options;
	struct mp_log *log;
	struct mp_raw_dump dump;
	struct mp_raw_run run;
	struct mp_raw_segments segments, earlier_segments;
	struct mp_keys stack_ids; // of the dump's blocks, which are the last of the sites
	mp_u32_vec spots;
	bool has_histograms;
	uint64_t stray_words;
	uint64_t run_ms; // the length of the current run so far
};

static void reader_deinit(struct reader *reader)
{
	mp_raw_run_deinit(&reader->run);
	MP_VEC_FREE(&reader->segments.list);
	MP_VEC_FREE(&reader->earlier_segments.list);
	mp_keys_deinit(&reader->stack_ids);
	MP_VEC_FREE(&reader->spots);
}

bool mp_raw_recognise(struct mp_str start)
{
	return mp_str_starts(start, MP_RAW_MAGIC);
}

static void decode_block(const char *bytes, mp_schema schema, struct mp_block *block)
{
	*block = (struct mp_block){0};
	MP_EACH_METRIC(metric, schema) {
		size_t width = mp_metrics[metric].disk_bytes;
		block->value[metric] = width == 4 ? mp_load_u32(bytes) : mp_load_u64(bytes);
		bytes += width;
	}
	block->value[MP_ACCESS_HISTOGRAM] = 0; // a pointer of the dead process
}

// Version 5 keeps 12 bits of a count, and above them how far to shift those.
static struct mp_error *read_histogram(struct reader *reader, uint64_t buckets, size_t bucket_bytes)
{
	reader->has_histograms = true;
	if (!reader->options.keeps_histograms)
		return mp_raw_skip(&reader->dump, buckets * bucket_bytes);
	for (const char *bytes; buckets; buckets--) {
		MP_TRY(mp_raw_take(&reader->dump, bucket_bytes, &bytes));
		uint64_t count = mp_load(bytes, bucket_bytes);
		MP_TRY(MP_PUSH(&reader->addresses->buckets, bucket_bytes == 2 ? (count & 0xfff) << (count >> 12) : count));
	}
	return NULL;
}

static struct mp_error *read_block(struct reader *reader, const struct layout *layout, size_t entry_bytes)
{
	struct mp_addresses *addresses = reader->addresses;
	struct mp_place place = mp_raw_place(&reader->dump);
	const char *bytes;
	MP_TRY(mp_raw_take(&reader->dump, entry_bytes, &bytes));
	MP_TRY(MP_RESERVE(&addresses->sites, addresses->sites.count + 1));
	struct mp_address_site *site = &addresses->sites.items[addresses->sites.count];
	site->stack = MP_NO_ID;
	site->schema = layout->schema;
	site->read_at = place.at;
	site->first_bucket = addresses->buckets.count;
	decode_block(bytes + ID_BYTES, layout->schema, &site->block);
	addresses->bytes_read += site->block.value[MP_TOTAL_SIZE];

	uint64_t stack_id = mp_load_u64(bytes);
	size_t blocks_before = reader->stack_ids.list.count;
	MP_TRY(mp_keys_add(&reader->stack_ids, stack_id, NULL));
	if (reader->stack_ids.list.count > blocks_before)
		addresses->sites.count++;
	else
		MP_TRY(mp_tolerate(reader->log, MP_RULE_REPEATED_STACK_ID,
						   mp_raw_damaged(place, "two blocks of one dump have the stack id %" PRIu64, stack_id)));

	uint64_t buckets = site->block.value[MP_ACCESS_HISTOGRAM_SIZE];
	return buckets ? read_histogram(reader, buckets, layout->bucket_bytes) : NULL;
}

static struct mp_error *read_blocks(struct reader *reader)
{
	const struct layout *layout = &layouts[reader->dump.version];
	size_t entry_bytes = ID_BYTES + mp_schema_disk_bytes(layout->schema);
	uint64_t count;
	reader->addresses->schema |= layout->schema;
	mp_keys_clear(&reader->stack_ids);
	MP_TRY(mp_raw_open_section(&reader->dump, MP_RAW_BLOCKS, entry_bytes, &count));
	// The count is believed only as far as the file's size bears it out.
	uint64_t likely = MP_MIN(count, reader->dump.input->file_size / entry_bytes);
	MP_TRY(MP_RESERVE(&reader->addresses->sites, reader->addresses->sites.count + likely));
	MP_TRY(mp_index_reserve(&reader->stack_ids.index, likely));
	MP_TRY(mp_index_reserve(&reader->addresses->stacks.stack_index, likely));
	for (; count; count--)
		MP_TRY(read_block(reader, layout, entry_bytes));
	return NULL;
}

// An address in no segment, as in generated code or an unloaded library, can have no frame. It is kept only where it
// allocated, for the account. LLVM looks such a word up in the program as it stands, and may invent a frame.
static struct mp_error *place_stray_word(struct reader *reader, uint64_t address, size_t level, uint64_t *spot,
										 bool *is_kept)
{
	const struct mp_raw_segment *program = &reader->segments.unloaded_program;
	bool looks_like_code = mp_raw_segment_holds(program, address);
	reader->stray_words += looks_like_code;
	*is_kept = looks_like_code && reader->options.keeps_stray_words;
	*spot = mp_spot(program->mapping, address - program->start);
	if (*is_kept || level != 1 || !reader->segments.list.count)
		return NULL;
	uint32_t nowhere;
	MP_TRY(mp_add_mapping(reader->addresses, &(struct mp_mapping){0}, &nowhere));
	*is_kept = true;
	*spot = mp_spot(nowhere, 0);
	return NULL;
}

static struct mp_error *add_stack(struct reader *reader, const char *bytes, size_t depth, mp_stack_id *id)
{
	struct mp_addresses *addresses = reader->addresses;
	const struct mp_raw_segment *segment = NULL;
	size_t kept = 0;
	MP_TRY(MP_RESERVE(&reader->spots, depth));
	for (size_t i = 0; i < depth; i++) {
		uint64_t address = mp_load_u64(bytes + i * ADDRESS_BYTES), spot;
		if (!segment || !mp_raw_segment_holds(segment, address))
			segment = mp_raw_find_segment(&reader->segments, address);
		if (segment) {
			spot = mp_spot(segment->mapping, address - segment->start);
		} else {
			bool is_kept;
			MP_TRY(place_stray_word(reader, address, i, &spot, &is_kept));
			if (!is_kept)
				continue;
		}
		uint32_t number = mp_keys_find(&addresses->spots, spot);
		if (MP_UNLIKELY(number == MP_NO_ID))
			MP_TRY(mp_keys_add(&addresses->spots, spot, &number));
		reader->spots.items[kept++] = number;
	}
	return mp_add_stack(&addresses->stacks, reader->spots.items, kept, id);
}

// The first site of the dump is number 0.
static struct mp_address_site *site_of_dump(const struct reader *reader, size_t number)
{
	return &reader->addresses->sites.items[reader->addresses->sites.count - reader->stack_ids.list.count + number];
}

// The runtime writes the stacks in the order of their blocks, which spares the search.
static uint32_t find_block(const struct reader *reader, uint64_t stack_id, uint64_t position)
{
	const mp_u64_vec *ids = &reader->stack_ids.list;
	if (position < ids->count && ids->items[position] == stack_id)
		return (uint32_t)position;
	return mp_keys_find(&reader->stack_ids, stack_id);
}

static struct mp_error *read_stack(struct reader *reader, uint64_t position)
{
	struct mp_place place = mp_raw_place(&reader->dump);
	const char *bytes;
	MP_TRY(mp_raw_take(&reader->dump, STACK_HEAD_BYTES, &bytes));
	uint64_t stack_id = mp_load_u64(bytes), depth = mp_load_u64(bytes + ID_BYTES);
	if (depth > mp_raw_left_in_section(&reader->dump) / ADDRESS_BYTES)
		return mp_raw_damaged(place, "a stack declares %" PRIu64 " addresses, but only %" PRIu64 " bytes remain", depth,
							  mp_raw_left_in_section(&reader->dump));
	MP_TRY(mp_error_locate(mp_check_stack_limits(depth, 0), place));
	MP_TRY(mp_raw_take(&reader->dump, depth * ADDRESS_BYTES, &bytes));

	uint32_t number = find_block(reader, stack_id, position);
	if (number == MP_NO_ID)
		return mp_warn(reader->log, MP_RULE_STACK_WITHOUT_BLOCK, place,
					   "the stack with id %" PRIu64 " has no counters and is ignored; the file may be damaged",
					   stack_id);
	struct mp_address_site *site = site_of_dump(reader, number);
	if (site->stack != MP_NO_ID)
		return mp_tolerate(reader->log, MP_RULE_REPEATED_STACK_ID,
						   mp_raw_damaged(place, "two stacks of one dump have the id %" PRIu64, stack_id));
	return mp_error_locate(add_stack(reader, bytes, depth, &site->stack), place);
}

static struct mp_error *read_stacks(struct reader *reader)
{
	uint64_t count;
	MP_TRY(mp_raw_open_section(&reader->dump, MP_RAW_STACKS, STACK_HEAD_BYTES, &count));
	for (uint64_t position = 0; position < count; position++)
		MP_TRY(read_stack(reader, position));

	for (size_t i = 0; i < reader->stack_ids.list.count; i++) {
		const struct mp_address_site *site = site_of_dump(reader, i);
		if (site->stack == MP_NO_ID)
			MP_TRY(mp_tolerate(reader->log, MP_RULE_BLOCK_WITHOUT_STACK,
							   mp_raw_damaged(MP_BYTE(reader->dump.input->path, site->read_at),
											  "a block refers to stack %" PRIu64 ", which its dump lacks",
											  reader->stack_ids.list.items[i])));
	}
	return NULL;
}

// Stack ids mean nothing outside their process, and it is the segments that tell one process from another.
static struct mp_error *read_segments(struct reader *reader)
{
	MP_SWAP(reader->segments, reader->earlier_segments);
	MP_TRY(mp_raw_read_segments(&reader->segments, reader->addresses, &reader->dump));
	if (reader->run.version != reader->dump.version ||
		!mp_raw_same_segments(&reader->segments, &reader->earlier_segments))
		mp_raw_run_deinit(&reader->run);
	reader->run.version = reader->dump.version;

	struct mp_account *account = &reader->addresses->account;
	uint64_t layout = mp_raw_layout(&reader->segments);
	reader->addresses->layout = mp_raw_is_randomised(&reader->segments) ? layout : 0;
	if (account->runs && layout == mp_raw_layout(&reader->earlier_segments))
		return mp_account_enter(account, MP_REPEATED_DUMP, mp_str(""), 1);
	account->runs++;
	reader->run_ms = 0;
	return NULL;
}

// The runtime's clock starts at the whole second before the program, and stands at 0 until it is set up. So the
// earliest time within that second is the start, and a block from time 0 may seem older than the run.
static uint64_t length_of_run(const struct reader *reader)
{
	enum { SECOND = 1000 };
	uint64_t start = SECOND, end = 0, longest_life = 1;
	for (size_t i = 0; i < reader->stack_ids.list.count; i++) {
		const uint64_t *value = site_of_dump(reader, i)->block.value;
		end = MP_MAX(end, value[MP_DEALLOC_TIMESTAMP]);
		if (value[MP_ALLOC_TIMESTAMP]) {
			start = MP_MIN(start, value[MP_ALLOC_TIMESTAMP]);
			longest_life = MP_MAX(longest_life, value[MP_MAX_LIFETIME]);
		}
	}
	return MP_MAX(longest_life, end - MP_MIN(end, start % SECOND));
}

// A later dump of one process only lengthens its run.
static void time_run(struct reader *reader)
{
	struct mp_account *account = &reader->addresses->account;
	uint64_t length = length_of_run(reader);
	if (!reader->stack_ids.list.count || length <= reader->run_ms)
		return;
	account->timed_runs += !reader->run_ms;
	account->milliseconds += length - reader->run_ms;
	reader->run_ms = length;
}

static struct mp_error *read_dump(struct reader *reader, struct mp_input *input)
{
	MP_TRY(mp_raw_open_dump(&reader->dump, input));
	MP_TRY(read_segments(reader));
	MP_TRY(read_blocks(reader));
	time_run(reader);
	MP_TRY(read_stacks(reader));
	MP_TRY(mp_raw_close_dump(&reader->dump));
	MP_TRY(mp_input_fill(input, 1));
	bool is_only_dump = !reader->dump.start && !input->window.size;
	if (is_only_dump && !reader->log->audit)
		return NULL; // nothing to fold, and no faulty site to remove
	return mp_raw_run_add_dump(&reader->run, reader->addresses, &reader->stack_ids.list);
}

static struct mp_error *report_losses(const struct reader *reader, struct mp_place file)
{
	const struct mp_addresses *addresses = reader->addresses;
	MP_TRY(mp_advise_on_dumps(&addresses->account, file, reader->log));
	if (layouts[addresses->version].schema != addresses->schema)
		MP_TRY(mp_warn(reader->log, MP_RULE_MIXED_RAW_VERSIONS, file,
					   "its dumps are of several raw versions, so some fields that only the newer ones have are left "
					   "out; keep the runs of each compiler in files of their own"));
	if (reader->stray_words)
		MP_TRY(mp_note(reader->log, MP_RULE_STRAY_ADDRESSES, file,
					   "stack words that lie in no module, but are offsets of the program's code, get %s (%" PRIu64
					   " in all); they come from unwinding through code without frame pointers",
					   reader->options.keeps_stray_words ? "frames as in llvm-profdata" : "no frames",
					   reader->stray_words));
	if (reader->has_histograms && !reader->options.keeps_histograms)
		MP_TRY(mp_note(reader->log, MP_RULE_HISTOGRAMS_LEFT_OUT, file,
					   "the buckets of its access histograms are left out, since no other format has room for them; "
					   "'mpconv show --memory' prints those of one file"));
	return NULL;
}

static struct mp_error *supply_density(struct mp_addresses *addresses, struct mp_place file, struct mp_log *log)
{
	mp_schema density = MP_SCHEMA_OF(MP_TOTAL_LIFETIME_ACCESS_DENSITY);
	addresses->schema |= density;
	MP_EACH(site, &addresses->sites) {
		if (mp_can_estimate_density(site->schema))
			site->block.value[MP_TOTAL_LIFETIME_ACCESS_DENSITY] = mp_estimate_density(&site->block);
		site->schema |= density;
	}
	return mp_note_estimated_density(file, log);
}

struct mp_error *mp_raw_read(struct mp_addresses *addresses, struct mp_input *input, struct mp_raw_options options,
							 struct mp_log *log)
{
	MP_AUTO(reader) reader = {.addresses = addresses, .options = options, .log = log};
	uint32_t oldest_version = UINT32_MAX;
	do {
		MP_TRY(read_dump(&reader, input));
		oldest_version = MP_MIN(oldest_version, reader.dump.version);
	} while (input->window.size);
	addresses->version = oldest_version;
	MP_TRY(report_losses(&reader, MP_FILE(input->path)));
	return oldest_version == 1 ? supply_density(addresses, MP_FILE(input->path), log) : NULL;
}
