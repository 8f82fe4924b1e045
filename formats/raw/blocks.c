#include "formats/raw/blocks.h"

enum { ID_BYTES = 8, MOST_BLOCK_BYTES = 8 * MP_METRIC_COUNT, LOOK_AHEAD = 8, SECOND = 1000 };

static const struct layout {
	mp_schema schema;
	size_t bucket_bytes;
} layouts[] = {
	[1] = {MP_SCHEMA_UP_TO(19)}, [2] = {MP_SCHEMA_UP_TO(25)}, [3] = {MP_SCHEMA_UP_TO(25)},
	[4] = {MP_SCHEMA_FULL, 8},   [5] = {MP_SCHEMA_FULL, 2},
};

struct reader {
	struct mp_raw_blocks *blocks;
	struct mp_addresses *addresses;
	struct mp_raw_dump *dump;
	struct mp_log *log;
	struct layout layout;
	size_t block_bytes, offsets[MP_METRIC_COUNT];
	uint64_t start, end, longest_life;                    // in milliseconds
	uint8_t pending[MP_BLOCKS_AT_ONCE][MOST_BLOCK_BYTES]; // copies, since the input moves on
	size_t pending_count;
};

mp_schema mp_raw_schema(uint32_t version)
{
	return layouts[version].schema;
}

static inline uint64_t metric_in(const struct reader *reader, const char *block, unsigned metric)
{
	const char *bytes = block + reader->offsets[metric];
	return mp_metrics[metric].disk_bytes == 4 ? mp_load_u32(bytes) : mp_load_u64(bytes);
}

static struct mp_error *store_pending(struct reader *reader)
{
	mp_schema present = reader->layout.schema & ~MP_SCHEMA_OF(MP_ACCESS_HISTOGRAM); // a pointer of the dead process
	struct mp_addresses *addresses = reader->addresses;
	const uint8_t *blocks[MP_BLOCKS_AT_ONCE];
	for (size_t i = 0; i < MP_BLOCKS_AT_ONCE; i++)
		blocks[i] = reader->pending[i];
	MP_EACH_METRIC(metric, addresses->stored & present)
		MP_TRY(mp_load_column(addresses->columns, metric, blocks, reader->pending_count, reader->offsets[metric]));
	MP_EACH_METRIC(metric, addresses->stored & ~present)
		MP_TRY(MP_RESIZE(&addresses->columns[metric], addresses->sites.count));
	reader->pending_count = 0;
	return NULL;
}

// The runtime's clock starts at the whole second before the program, and stands at 0 until it is set up. So the
// earliest time within that second is the start, and a block from time 0 may seem older than the run.
static void note_times(struct reader *reader, const char *block)
{
	uint64_t born = metric_in(reader, block, MP_ALLOC_TIMESTAMP),
			 freed = metric_in(reader, block, MP_DEALLOC_TIMESTAMP);
	uint64_t life = metric_in(reader, block, MP_MAX_LIFETIME);
	reader->end = MP_MAX(reader->end, freed);
	if (born) {
		reader->start = MP_MIN(reader->start, born);
		reader->longest_life = MP_MAX(reader->longest_life, life);
	}
}

static struct mp_error *add_site(struct reader *reader, const char *block, uint64_t read_at)
{
	struct mp_addresses *addresses = reader->addresses;
	MP_TRY(MP_PUSH(&addresses->sites,
				   (struct mp_address_site){MP_NO_ID, reader->layout.schema, read_at, addresses->buckets.count}));
	note_times(reader, block);
	memcpy(reader->pending[reader->pending_count++], block, reader->block_bytes);
	return reader->pending_count == MP_BLOCKS_AT_ONCE ? store_pending(reader) : NULL;
}

// Version 5 keeps 12 bits of a count, and above them how far to shift those.
static struct mp_error *read_histogram(struct reader *reader, uint64_t buckets)
{
	size_t bucket_bytes = reader->layout.bucket_bytes;
	reader->blocks->has_histograms = true;
	if (!reader->blocks->keeps_histograms)
		return mp_raw_skip(reader->dump, buckets * bucket_bytes);
	for (const char *bytes; buckets; buckets--) {
		MP_TRY(mp_raw_take(reader->dump, bucket_bytes, &bytes));
		uint64_t count = mp_load(bytes, bucket_bytes);
		MP_TRY(MP_PUSH(&reader->addresses->buckets, bucket_bytes == 2 ? (count & 0xfff) << (count >> 12) : count));
	}
	return NULL;
}

static struct mp_error *read_block(struct reader *reader)
{
	struct mp_keys *stack_ids = &reader->blocks->stack_ids;
	struct mp_place place = mp_raw_place(reader->dump);
	size_t entry_bytes = ID_BYTES + reader->block_bytes, blocks_before = stack_ids->list.count;
	const char *bytes;
	MP_TRY(mp_raw_take(reader->dump, entry_bytes, &bytes));
	if (reader->dump->input->window.size >= LOOK_AHEAD * entry_bytes)
		mp_keys_prefetch(stack_ids, mp_load_u64(bytes + LOOK_AHEAD * entry_bytes));

	const char *block = bytes + ID_BYTES;
	uint64_t stack_id = mp_load_u64(bytes);
	reader->addresses->bytes_read += metric_in(reader, block, MP_TOTAL_SIZE);
	MP_TRY(mp_keys_add(stack_ids, stack_id, NULL));
	if (stack_ids->list.count > blocks_before)
		MP_TRY(add_site(reader, block, place.at));
	else
		MP_TRY(mp_tolerate(reader->log, MP_RULE_REPEATED_STACK_ID,
						   mp_raw_damaged(place, "two blocks of one dump have the stack id %" PRIu64, stack_id)));

	uint64_t buckets = reader->layout.bucket_bytes ? metric_in(reader, block, MP_ACCESS_HISTOGRAM_SIZE) : 0;
	return buckets ? read_histogram(reader, buckets) : NULL;
}

// The count is believed only as far as the file's size bears it out.
static struct mp_error *make_room(struct reader *reader, uint64_t count)
{
	struct mp_addresses *addresses = reader->addresses;
	uint64_t likely = MP_MIN(count, reader->dump->input->file_size / (ID_BYTES + reader->block_bytes));
	MP_TRY(MP_RESERVE(&addresses->sites, addresses->sites.count + likely));
	MP_EACH_METRIC(metric, addresses->stored)
		MP_TRY(MP_RESERVE(&addresses->columns[metric], addresses->sites.count + likely));
	return mp_keys_reserve(&reader->blocks->stack_ids, likely);
}

struct mp_error *mp_raw_read_blocks(struct mp_raw_blocks *blocks, struct mp_addresses *addresses,
									struct mp_raw_dump *dump, struct mp_log *log)
{
	struct reader reader = {blocks, addresses, dump, log, layouts[dump->version], .start = SECOND, .longest_life = 1};
	MP_EACH_METRIC(metric, reader.layout.schema) {
		reader.offsets[metric] = reader.block_bytes;
		reader.block_bytes += mp_metrics[metric].disk_bytes;
	}
	uint64_t count;
	addresses->schema |= reader.layout.schema;
	mp_keys_clear(&blocks->stack_ids);
	MP_TRY(mp_raw_open_section(dump, MP_RAW_BLOCKS, ID_BYTES + reader.block_bytes, &count));
	MP_TRY(make_room(&reader, count));
	for (; count; count--)
		MP_TRY(read_block(&reader));
	blocks->milliseconds = MP_MAX(reader.longest_life, reader.end - MP_MIN(reader.end, reader.start % SECOND));
	return store_pending(&reader);
}
