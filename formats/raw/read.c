// Reads the dumps of a raw heap profile into sites whose stacks are places in modules.
#include "base/keyed.h"
#include "formats/raw/blocks.h"
#include "formats/raw/raw.h"
#include "formats/raw/runs.h"
#include "formats/raw/segments.h"
#include "model/heap/advice.h"
#include "model/heap/heat.h"

enum { ID_BYTES = 8, STACK_HEAD_BYTES = 16, ADDRESS_BYTES = 8 };

enum { FEWEST_RECENT_BITS = 8, MOST_RECENT_BITS = 15, BYTES_AN_ADDRESS = 256 };

// An address that was met in a segment, and its spot. A newcomer takes the place of an older one.
struct recent_address {
	uint64_t address;
	uint32_t spot;
	uint32_t dump; // counted from 1, since each has segments of its own
};

struct reader {
	struct mp_addresses *addresses;
	struct mp_raw_options options;
	struct mp_log *log;
	struct mp_raw_dump dump;
	struct mp_raw_run run;
	struct mp_raw_segments segments, earlier_segments;
	struct mp_raw_blocks blocks;
	uint32_t dumps;
	struct recent_address *recent; // by a hash of the address
	unsigned recent_bits;
	mp_u32_vec spots;
	uint64_t stray_words;
	uint64_t run_ms; // the length of the current run so far
};

static void reader_deinit(struct reader *reader)
{
	mp_raw_run_deinit(&reader->run);
	MP_VEC_FREE(&reader->segments.list);
	MP_VEC_FREE(&reader->earlier_segments.list);
	mp_keys_deinit(&reader->blocks.stack_ids);
	free(reader->recent);
	MP_VEC_FREE(&reader->spots);
}

bool mp_raw_recognise(struct mp_str start)
{
	return mp_str_starts(start, MP_RAW_MAGIC);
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

// Yields MP_NO_ID for an address that is left out.
static struct mp_error *number_address(struct reader *reader, uint64_t address, size_t level,
									   struct recent_address *recent, uint32_t *number)
{
	const struct mp_raw_segment *segment = mp_raw_find_segment(&reader->segments, address);
	if (segment) {
		MP_TRY(mp_keys_add(&reader->addresses->spots, mp_spot(segment->mapping, address - segment->start), number));
		*recent = (struct recent_address){address, *number, reader->dumps};
		return NULL;
	}
	uint64_t spot;
	bool is_kept;
	*number = MP_NO_ID;
	MP_TRY(place_stray_word(reader, address, level, &spot, &is_kept));
	return is_kept ? mp_keys_add(&reader->addresses->spots, spot, number) : NULL;
}

static struct mp_error *add_stack(struct reader *reader, const char *bytes, size_t depth, mp_stack_id *id)
{
	MP_TRY(MP_RESERVE(&reader->spots, depth));
	uint32_t *spots = reader->spots.items, dump = reader->dumps;
	unsigned shift = 64 - reader->recent_bits;
	size_t kept = 0;
	for (size_t i = 0; i < depth; i++) {
		uint64_t address = mp_load_u64(bytes + i * ADDRESS_BYTES);
		struct recent_address *recent = &reader->recent[address * 0x9e3779b97f4a7c15 >> shift];
		if (MP_UNLIKELY(recent->address != address || recent->dump != dump)) {
			MP_TRY(number_address(reader, address, i, recent, &spots[kept]));
			kept += spots[kept] != MP_NO_ID;
		} else {
			spots[kept++] = recent->spot;
		}
	}
	// A dump seldom has a stack twice, but each later one repeats most.
	struct mp_stacks *stacks = &reader->addresses->stacks;
	return dump == 1 ? mp_append_stack(stacks, (struct mp_stack){spots, kept}, id)
					 : mp_add_stack(stacks, spots, kept, id);
}

// The first site of the dump is number 0.
static struct mp_address_site *site_of_dump(const struct reader *reader, size_t number)
{
	return &reader->addresses->sites.items[mp_raw_first_site(&reader->blocks, reader->addresses) + number];
}

// The runtime writes the stacks in the order of their blocks, which spares the search.
static uint32_t find_block(const struct reader *reader, uint64_t stack_id, uint64_t position)
{
	const mp_u64_vec *ids = &reader->blocks.stack_ids.list;
	if (position < ids->count && ids->items[position] == stack_id)
		return (uint32_t)position;
	return mp_keys_find(&reader->blocks.stack_ids, stack_id);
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
	// What the header says is believed only as far as the file's size bears it out.
	uint64_t likely_bytes = MP_MIN(mp_raw_left_in_section(&reader->dump), reader->dump.input->file_size);
	if (reader->dumps == 1)
		MP_TRY(MP_RESERVE(&reader->addresses->stacks.members, likely_bytes / ADDRESS_BYTES));
	for (uint64_t position = 0; position < count; position++)
		MP_TRY(read_stack(reader, position));

	for (size_t i = 0; i < reader->blocks.stack_ids.list.count; i++) {
		const struct mp_address_site *site = site_of_dump(reader, i);
		if (site->stack == MP_NO_ID)
			MP_TRY(mp_tolerate(reader->log, MP_RULE_BLOCK_WITHOUT_STACK,
							   mp_raw_damaged(MP_BYTE(reader->dump.input->path, site->read_at),
											  "a block refers to stack %" PRIu64 ", which its dump lacks",
											  reader->blocks.stack_ids.list.items[i])));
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

// A later dump of one process only lengthens its run.
static void time_run(struct reader *reader)
{
	struct mp_account *account = &reader->addresses->account;
	uint64_t length = reader->blocks.milliseconds;
	if (!reader->blocks.stack_ids.list.count || length <= reader->run_ms)
		return;
	account->timed_runs += !reader->run_ms;
	account->milliseconds += length - reader->run_ms;
	reader->run_ms = length;
}

static struct mp_error *store_metrics(struct mp_addresses *addresses, mp_schema metrics)
{
	MP_EACH_METRIC(metric, metrics & ~addresses->stored)
		MP_TRY(MP_RESIZE(&addresses->columns[metric], addresses->sites.count));
	addresses->stored |= metrics;
	return NULL;
}

static struct mp_error *read_dump(struct reader *reader, struct mp_input *input)
{
	MP_TRY(mp_raw_open_dump(&reader->dump, input));
	MP_TRY(read_segments(reader));
	reader->dumps++;
	if (reader->dump.version == 1)
		MP_TRY(store_metrics(reader->addresses, MP_SCHEMA_FOR_DENSITY));
	MP_TRY(mp_raw_read_blocks(&reader->blocks, reader->addresses, &reader->dump, reader->log));
	time_run(reader);
	MP_TRY(read_stacks(reader));
	MP_TRY(mp_raw_close_dump(&reader->dump));
	MP_TRY(mp_input_fill(input, 1));
	bool is_only_dump = !reader->dump.start && !input->window.size;
	if (is_only_dump && !reader->log->audit)
		return NULL; // nothing to fold, and no faulty site to remove
	return mp_raw_run_add_dump(&reader->run, reader->addresses, &reader->blocks.stack_ids.list);
}

static struct mp_error *report_losses(const struct reader *reader, struct mp_place file)
{
	const struct mp_addresses *addresses = reader->addresses;
	MP_TRY(mp_advise_on_dumps(&addresses->account, file, reader->log));
	if (mp_raw_schema(addresses->version) != addresses->schema)
		MP_TRY(mp_warn(reader->log, MP_RULE_MIXED_RAW_VERSIONS, file,
					   "its dumps are of several raw versions, so some fields that only the newer ones have are left "
					   "out; keep the runs of each compiler in files of their own"));
	if (reader->stray_words)
		MP_TRY(mp_note(reader->log, MP_RULE_STRAY_ADDRESSES, file,
					   "stack words that lie in no module, but are offsets of the program's code, get %s (%" PRIu64
					   " in all); they come from unwinding through code without frame pointers",
					   reader->options.keeps_stray_words ? "frames as in llvm-profdata" : "no frames",
					   reader->stray_words));
	if (reader->blocks.has_histograms && !reader->options.keeps_histograms)
		MP_TRY(mp_note(reader->log, MP_RULE_HISTOGRAMS_LEFT_OUT, file,
					   "the buckets of its access histograms are left out, since no other format has room for them; "
					   "'mpconv show --memory' prints those of one file"));
	return NULL;
}

static struct mp_error *supply_density(struct mp_addresses *addresses, struct mp_place file, struct mp_log *log)
{
	mp_schema density = MP_SCHEMA_OF(MP_TOTAL_LIFETIME_ACCESS_DENSITY);
	addresses->schema |= density;
	for (size_t i = 0; i < addresses->sites.count; i++) {
		struct mp_address_site *site = &addresses->sites.items[i];
		struct mp_block block;
		mp_get_block(addresses->columns, addresses->stored, i, &block);
		if (mp_can_estimate_density(site->schema))
			addresses->columns[MP_TOTAL_LIFETIME_ACCESS_DENSITY].items[i] = mp_estimate_density(&block);
		site->schema |= density;
	}
	return mp_note_estimated_density(file, log);
}

// For a small file, clearing a large table would take longer than reading.
static struct mp_error *allocate_recent(struct reader *reader, uint64_t file_size)
{
	unsigned bits = file_size ? mp_bit_width(file_size / BYTES_AN_ADDRESS + 1) : MOST_RECENT_BITS;
	reader->recent_bits = MP_MIN(MP_MAX(bits, FEWEST_RECENT_BITS), MOST_RECENT_BITS);
	return MP_ALLOCATE(&reader->recent, (size_t)1 << reader->recent_bits);
}

struct mp_error *mp_raw_read(struct mp_addresses *addresses, struct mp_input *input, struct mp_raw_options options,
							 struct mp_log *log)
{
	MP_AUTO(reader) reader = {addresses, options, log, .blocks.keeps_histograms = options.keeps_histograms};
	mp_schema wanted = (MP_SCHEMA_FULL & ~options.skipped_metrics) | MP_SCHEMA_CLANG;
	uint32_t oldest_version = UINT32_MAX;
	MP_TRY(allocate_recent(&reader, input->file_size));
	MP_TRY(store_metrics(addresses, wanted));
	do {
		MP_TRY(read_dump(&reader, input));
		oldest_version = MP_MIN(oldest_version, reader.dump.version);
	} while (input->window.size);
	addresses->version = oldest_version;
	MP_TRY(report_losses(&reader, MP_FILE(input->path)));
	if (oldest_version == 1)
		MP_TRY(supply_density(addresses, MP_FILE(input->path), log));
	mp_free_columns(addresses->columns, addresses->stored & ~wanted);
	addresses->stored = wanted;
	return NULL;
}
