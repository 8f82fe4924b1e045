// Reads the MemProf section of an indexed file, in every version.
#include "base/hash.h"
#include "formats/indexed/damage.h"
#include "formats/indexed/data_access.h"
#include "formats/indexed/hash_table.h"
#include "formats/indexed/section.h"
#include "formats/indexed/stack_array.h"
#include "model/heap/ids.h"

// V0 has no version word and starts with an offset, which is never this small.
enum { LEAST_OFFSET = 24 };
enum { SITES_AHEAD = 8 };

// Stored ids, and the model's id for each.
struct id_table {
	struct mp_keys keys;
	mp_u32_vec ids;
};

struct reader {
	struct mp_profile *profile;
	struct mp_log *log;
	uint32_t version;
	size_t block_bytes, offsets[MP_METRIC_COUNT]; // of the metrics within a stored block
	struct id_table frames, stacks;               // up to V2
	struct mp_stack_array array;                  // from V3 on
	mp_u32_vec scratch;
};

static void reader_deinit(struct reader *reader)
{
	mp_keys_deinit(&reader->frames.keys);
	MP_VEC_FREE(&reader->frames.ids);
	mp_keys_deinit(&reader->stacks.keys);
	MP_VEC_FREE(&reader->stacks.ids);
	mp_stack_array_deinit(&reader->array);
	MP_VEC_FREE(&reader->scratch);
}

static struct mp_error *define_id(struct reader *reader, struct id_table *table, uint64_t key, uint32_t id,
								  struct mp_place place)
{
	if (mp_keys_find(&table->keys, key) != MP_NO_ID)
		return mp_report_damage(reader->log, MP_RULE_HASH_TABLE, place, "the id 0x%" PRIx64 " is defined twice", key);
	MP_TRY(MP_PUSH(&table->ids, id));
	return mp_keys_add(&table->keys, key, NULL);
}

// In an audit, an unknown id yields MP_NO_ID.
static struct mp_error *take_id(struct reader *reader, const struct id_table *table, struct mp_cursor *data,
								uint32_t *id)
{
	struct mp_place place = mp_cursor_place(data);
	uint64_t key = mp_take_u64(data);
	uint32_t found = mp_keys_find(&table->keys, key);
	*id = found == MP_NO_ID ? MP_NO_ID : table->ids.items[found];
	if (found != MP_NO_ID || !mp_cursor_ok(data))
		return NULL;
	return mp_report_damage(reader->log, MP_RULE_UNRESOLVED_ID, place, "the %s id 0x%" PRIx64 " is not in its table",
							table == &reader->frames ? "frame" : "call-stack", key);
}

static struct mp_error *take_frame_ids(struct reader *reader, struct mp_cursor *data, size_t depth, mp_stack_id *stack)
{
	struct mp_place place = mp_cursor_place(data);
	bool is_whole = true;
	MP_TRY(mp_error_locate(mp_check_stack_limits(depth, 0), place));
	MP_TRY(MP_RESERVE(&reader->scratch, depth));
	for (size_t i = 0; i < depth; i++) {
		MP_TRY(take_id(reader, &reader->frames, data, &reader->scratch.items[i]));
		is_whole &= reader->scratch.items[i] != MP_NO_ID;
	}
	*stack = MP_NO_ID;
	return is_whole
			   ? mp_error_locate(mp_add_stack(&reader->profile->stacks, reader->scratch.items, depth, stack), place)
			   : NULL;
}

static struct mp_error *read_frame_item(void *context, uint64_t key, struct mp_cursor *data)
{
	struct reader *reader = context;
	struct mp_place place = mp_cursor_place(data);
	struct mp_frame frame = mp_take_stored_frame(data);
	mp_frame_id id;
	if (key != mp_old_llvm_frame_id(&frame) && key != mp_llvm_frame_id(&frame))
		MP_TRY(mp_report_damage(reader->log, MP_RULE_STORED_ID, place, "frame 0x%" PRIx64 " does not hash to its id",
								key));
	MP_TRY(mp_add_frame(&reader->profile->stacks, &frame, &id));
	return define_id(reader, &reader->frames, key, id, place);
}

static struct mp_error *read_stack_item(void *context, uint64_t key, struct mp_cursor *data)
{
	struct reader *reader = context;
	struct mp_place place = mp_cursor_place(data);
	mp_stack_id id;
	if (reader->log->audit && key != mp_blake3_64(data->at, mp_cursor_left(data)))
		MP_TRY(mp_report_damage(reader->log, MP_RULE_STORED_ID, place,
								"call stack 0x%" PRIx64 " does not hash to its id", key));
	MP_TRY(take_frame_ids(reader, data, mp_cursor_left(data) / 8, &id));
	return define_id(reader, &reader->stacks, key, id, place);
}

// From V3 on this yields a reference, which resolve_stacks turns into a stack.
static struct mp_error *take_stack(struct reader *reader, struct mp_cursor *data, mp_stack_id *stack)
{
	if (reader->version < 2)
		return take_frame_ids(reader, data, mp_take_count(data, 8, "frames"), stack);
	if (reader->version == 2)
		return take_id(reader, &reader->stacks, data, stack);
	return mp_take_stack_reference(&reader->array, data, reader->log, stack);
}

// Sites whose blocks are not yet in the heap.
struct pending_sites {
	struct mp_alloc_site sites[MP_BLOCKS_AT_ONCE];
	const uint8_t *blocks[MP_BLOCKS_AT_ONCE];
	size_t count;
};

static struct mp_error *take_sites(struct reader *reader, struct mp_cursor *data, size_t count,
								   struct pending_sites *pending)
{
	for (; count && mp_cursor_ok(data); count--) {
		struct mp_alloc_site *site = &pending->sites[pending->count];
		site->read_at = mp_cursor_offset(data);
		site->block = (mp_block_id)(reader->profile->heap.block_count + pending->count);
		mp_prefetch_stack_reference(&reader->array, data, SITES_AHEAD * (4 + reader->block_bytes));
		MP_TRY(take_stack(reader, data, &site->stack));
		pending->blocks[pending->count] = mp_take_bytes(data, reader->block_bytes);
		pending->count += site->stack != MP_NO_ID && mp_cursor_ok(data);
	}
	return NULL;
}

static struct mp_error *store_sites(struct reader *reader, struct mp_heap_record *record,
									const struct pending_sites *pending)
{
	struct mp_heap *heap = &reader->profile->heap;
	MP_TRY(mp_check_block_count(heap->block_count + pending->count));
	MP_EACH_METRIC(metric, heap->schema)
		MP_TRY(mp_load_column(heap->columns, metric, pending->blocks, pending->count, reader->offsets[metric]));
	heap->block_count += pending->count;
	return MP_APPEND(&record->alloc_sites, pending->sites, pending->count);
}

static struct mp_error *read_alloc_sites(struct reader *reader, struct mp_heap_record *record, struct mp_cursor *data)
{
	size_t count = mp_take_count(data, 4 + reader->block_bytes, "allocation sites");
	struct pending_sites pending;
	MP_TRY(MP_RESERVE(&record->alloc_sites, record->alloc_sites.count + count));
	for (size_t first = 0; first < count && mp_cursor_ok(data); first += MP_BLOCKS_AT_ONCE) {
		pending.count = 0;
		MP_TRY(take_sites(reader, data, MP_MIN(count - first, MP_BLOCKS_AT_ONCE), &pending));
		MP_TRY(store_sites(reader, record, &pending));
	}
	return NULL;
}

static struct mp_error *read_call_sites(struct reader *reader, struct mp_heap_record *record, struct mp_cursor *data)
{
	mp_u64_vec *callees = &reader->profile->heap.callees;
	size_t count = mp_take_count(data, 4, "call sites");
	MP_TRY(MP_RESERVE(&record->call_sites, record->call_sites.count + count));
	for (; count && mp_cursor_ok(data); count--) {
		struct mp_call_site site = {.first_callee = callees->count, .read_at = mp_cursor_offset(data)};
		MP_TRY(take_stack(reader, data, &site.stack));
		site.callee_count = reader->version >= 4 ? (uint32_t)mp_take_count(data, 8, "callees") : 0;
		for (uint32_t i = 0; i < site.callee_count; i++)
			MP_TRY(MP_PUSH(callees, mp_take_u64(data)));
		if (site.stack != MP_NO_ID && mp_cursor_ok(data))
			MP_TRY(MP_PUSH(&record->call_sites, site));
	}
	return NULL;
}

static struct mp_error *read_record_item(void *context, uint64_t key, struct mp_cursor *data)
{
	struct reader *reader = context;
	struct mp_heap_record *record;
	MP_TRY(mp_heap_record(&reader->profile->heap, key, &record));
	if (record->read_at)
		MP_TRY(mp_report_damage(reader->log, MP_RULE_HASH_TABLE, mp_cursor_place(data),
								"function 0x%" PRIx64 " has a second record, which clang would not find", key));
	record->read_at = mp_cursor_offset(data);
	MP_TRY(read_alloc_sites(reader, record, data));
	return read_call_sites(reader, record, data);
}

static struct mp_error *read_records(struct reader *reader, struct mp_cursor *file, uint64_t payload, uint64_t index)
{
	struct mp_table_reader table = {"the record table", MP_KEYS_U64, payload, index, read_record_item, reader};
	struct mp_heap *heap = &reader->profile->heap;
	// Columns that grow side by side are copied again and again. Room that is not used takes no pages.
	size_t most_sites = MP_MIN(index - payload, mp_cursor_left(file)) / (4 + reader->block_bytes);
	MP_EACH_METRIC(metric, reader->version >= 2 ? heap->schema : 0)
		MP_TRY(MP_RESERVE(&heap->columns[metric], most_sites));
	return mp_read_table(file, &table, reader->log);
}

static struct mp_error *read_schema(struct reader *reader, struct mp_cursor *file)
{
	mp_schema schema = 0;
	for (size_t count = mp_take_count(file, 8, "fields"); count; count--) {
		struct mp_place place = mp_cursor_place(file);
		uint64_t field = mp_take_u64(file);
		if (field > MP_METRIC_COUNT)
			return mp_fail_as(MP_UNSUPPORTED, place,
							  "the schema has field %" PRIu64
							  ", and the last that this mpconv knows is %d; upgrade mpconv",
							  field, MP_METRIC_COUNT);
		if (!field || (schema & MP_SCHEMA_OF(field - 1)))
			return mp_damaged(place, "the schema cannot have field %" PRIu64 " here", field);
		schema |= MP_SCHEMA_OF(field - 1);
		reader->offsets[field - 1] = reader->block_bytes;
		reader->block_bytes += mp_metrics[field - 1].disk_bytes;
	}
	MP_TRY(mp_cursor_error(file));
	return mp_heap_widen_schema(&reader->profile->heap, schema);
}

static struct mp_error *read_with_tables(struct reader *reader, struct mp_cursor *file)
{
	struct mp_table_reader frames = {"the frame table", MP_KEYS_U64, .read_item = read_frame_item, reader};
	struct mp_table_reader stacks = {"the call-stack table", MP_KEYS_U64_UNSIZED, .read_item = read_stack_item, reader};
	uint64_t record_index = mp_take_u64(file);
	frames.payload_offset = mp_take_u64(file);
	frames.index_offset = mp_take_u64(file);
	if (reader->version == 2) {
		stacks.payload_offset = mp_take_u64(file);
		stacks.index_offset = mp_take_u64(file);
	}
	MP_TRY(read_schema(reader, file));

	struct mp_cursor records = *file;
	MP_TRY(mp_read_table(file, &frames, reader->log));
	if (reader->version == 2)
		MP_TRY(mp_read_table(file, &stacks, reader->log));
	return read_records(reader, &records, mp_cursor_offset(&records), record_index);
}

static void read_summary(struct mp_origin *origin, struct mp_cursor *file)
{
	size_t count = mp_check_count(file, mp_take_u32(file), 8, "summary fields");
	for (size_t i = 0; i < count; i++) {
		uint64_t value = mp_take_u64(file);
		if (i < MP_SUMMARY_FIELDS)
			origin->summary.field[i] = value;
	}
	origin->has_summary = true;
}

// Replaces each site's reference by its stack, and drops the sites whose stack is broken.
#define RESOLVE_SITES(sites, stack_of_reference) \
	do { \
		size_t kept = 0; \
		MP_EACH(site, sites) \
			if ((site->stack = (stack_of_reference)[site->stack]) != MP_NO_ID) \
				(sites)->items[kept++] = *site; \
		(sites)->count = kept; \
	} while (0)

// Stacks are decoded only after all records, when their total size is known to be within the limit. This runs after a
// failure too, so that no reference is left where a stack id belongs.
static struct mp_error *resolve_stacks(struct reader *reader, bool records_are_whole)
{
	struct mp_error *error =
		records_are_whole ? mp_decode_stacks(&reader->array, &reader->profile->stacks, reader->log) : NULL;
	MP_EACH(record, &reader->profile->heap.records) {
		RESOLVE_SITES(&record->alloc_sites, reader->array.stacks.items);
		RESOLVE_SITES(&record->call_sites, reader->array.stacks.items);
	}
	return error;
}

static struct mp_error *read_with_arrays(struct reader *reader, struct mp_cursor *file)
{
	uint64_t stack_array = mp_take_u64(file);
	uint64_t record_payload = mp_take_u64(file);
	uint64_t record_index = mp_take_u64(file);
	uint64_t data_access = reader->version >= 4 ? mp_take_u64(file) : 0;
	if (reader->version >= 4)
		read_summary(&reader->profile->origin, file);
	MP_TRY(read_schema(reader, file));
	MP_TRY(mp_open_stack_array(&reader->array, file, stack_array, record_payload, &reader->profile->stacks));

	struct mp_error *unread = read_records(reader, file, record_payload, record_index);
	struct mp_error *unresolved = resolve_stacks(reader, !unread);
	if (unread || unresolved || !data_access)
		return unread ? unread : unresolved;
	mp_cursor_seek(file, data_access, "the data-access part");
	return mp_read_data_access(&reader->profile->data_access, file);
}

struct mp_error *mp_read_memprof_section(struct mp_profile *profile, struct mp_cursor *file, struct mp_log *log)
{
	MP_AUTO(reader) reader = {profile, log};
	struct mp_cursor after_version = *file;
	uint64_t version = mp_take_u64(&after_version);
	MP_TRY(mp_cursor_error(&after_version));
	if (version > MP_NEWEST_MEMPROF && version < LEAST_OFFSET)
		return mp_fail_as(MP_UNSUPPORTED, mp_cursor_place(file),
						  "this is MemProf version %" PRIu64
						  ", and the newest that this mpconv knows is %d; upgrade mpconv",
						  version, MP_NEWEST_MEMPROF);
	if (version && version < LEAST_OFFSET) {
		*file = after_version;
		profile->origin.version = reader.version = (uint32_t)version;
	}
	return reader.version >= 3 ? read_with_arrays(&reader, file) : read_with_tables(&reader, file);
}
