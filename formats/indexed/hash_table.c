#include "formats/indexed/hash_table.h"

#include "base/hash.h"
#include "formats/indexed/damage.h"

enum { SMALLEST_ITEM_BYTES = 24, FIRST_BUCKETS = 64 };

struct walk {
	const struct mp_table_reader *table;
	struct mp_log *log;
	struct mp_cursor payload;
	const uint8_t *bucket_offsets;
	size_t bucket_count;
};

static struct mp_error *check_reachable(const struct walk *walk, struct mp_place place, uint64_t hash,
										struct mp_str key, size_t bucket_offset)
{
	const struct mp_table_reader *table = walk->table;
	bool is_named = table->keys == MP_KEYS_NAMES;
	if (is_named ? hash != mp_md5_64(key.data, key.size) : key.size != 8 || hash != mp_load_u64(key.data))
		return mp_report_damage(walk->log, MP_RULE_HASH_TABLE, place, "an item of %s has a hash that is not its key's",
								table->name);
	if (mp_load_u64(walk->bucket_offsets + 8 * (hash & (walk->bucket_count - 1))) != bucket_offset)
		return mp_report_damage(walk->log, MP_RULE_HASH_TABLE, place,
								"the index of %s does not lead to item 0x%" PRIx64 ", so clang would not find it",
								table->name, hash);
	return NULL;
}

static struct mp_error *read_item(struct walk *walk, size_t bucket_offset)
{
	const struct mp_table_reader *table = walk->table;
	struct mp_cursor *payload = &walk->payload;
	struct mp_place place = mp_cursor_place(payload);
	uint64_t hash = mp_take_u64(payload);
	uint64_t key_size = table->keys == MP_KEYS_U64_UNSIZED ? 8 : mp_take_u64(payload);
	uint64_t data_size = mp_take_u64(payload);
	struct mp_str key = mp_take_str(payload, key_size);
	struct mp_cursor data = mp_take_part(payload, data_size);
	MP_TRY(mp_cursor_error(payload));
	MP_TRY(check_reachable(walk, place, hash, key, bucket_offset));
	if (!table->read_item)
		return NULL;

	MP_TRY(table->read_item(table->context, key.size == 8 ? mp_load_u64(key.data) : hash, &data));
	MP_TRY(mp_tolerate(walk->log, MP_RULE_MALFORMED, mp_cursor_error(&data)));
	if (mp_cursor_left(&data))
		return mp_report_damage(walk->log, MP_RULE_MALFORMED, mp_cursor_place(&data),
								"an item of %s has %zu bytes too many", table->name, mp_cursor_left(&data));
	return NULL;
}

static struct mp_error *read_buckets(struct walk *walk, uint64_t items)
{
	const struct mp_table_reader *table = walk->table;
	size_t stored_buckets = 0, indexed_buckets = 0;
	for (; items; stored_buckets++) {
		size_t bucket_offset = mp_cursor_offset(&walk->payload), count = mp_take_u16(&walk->payload);
		MP_TRY(mp_cursor_error(&walk->payload));
		if (!count || count > items)
			return mp_damaged(MP_BYTE(walk->payload.path, bucket_offset),
							  "a bucket of %s declares %zu items where %" PRIu64 " remain", table->name, count, items);
		for (items -= count; count; count--)
			MP_TRY(read_item(walk, bucket_offset));
	}
	for (size_t i = 0; i < walk->bucket_count; i++)
		indexed_buckets += mp_load_u64(walk->bucket_offsets + 8 * i) != 0;
	if (indexed_buckets != stored_buckets || mp_cursor_left(&walk->payload) >= 8)
		return mp_report_damage(walk->log, MP_RULE_HASH_TABLE, MP_BYTE(walk->payload.path, table->index_offset),
								"the index of %s does not account for its items", table->name);
	return NULL;
}

struct mp_error *mp_read_table(struct mp_cursor *file, const struct mp_table_reader *table, struct mp_log *log)
{
	struct walk walk = {table, log};
	mp_cursor_seek(file, table->payload_offset, table->name);
	if (mp_cursor_ok(file) && table->index_offset < table->payload_offset)
		return mp_damaged(mp_cursor_place(file), "the index of %s lies before its items", table->name);
	walk.payload = mp_take_part(file, table->index_offset - table->payload_offset);
	uint64_t buckets = mp_take_u64(file);
	uint64_t items = mp_take_u64(file);
	walk.bucket_count = mp_check_count(file, buckets, 8, "buckets");
	walk.bucket_offsets = mp_take_bytes(file, 8 * walk.bucket_count);
	MP_TRY(mp_cursor_error(file));
	if (__builtin_popcountll(buckets) != 1)
		return mp_damaged(MP_BYTE(file->path, table->index_offset), "%s has %" PRIu64 " buckets, not a power of two",
						  table->name, buckets);
	mp_check_count(&walk.payload, items, SMALLEST_ITEM_BYTES, "items");
	MP_TRY(mp_cursor_error(&walk.payload));
	return read_buckets(&walk, items);
}

// The lists that LLVM builds in memory. Only its way of growing them gives its order within a bucket.
struct chains {
	const uint64_t *hashes;
	uint32_t *first, *next; // items, each plus one; 0 ends a list
	size_t bucket_count;
};

static void chains_deinit(struct chains *chains)
{
	free(chains->first);
	free(chains->next);
}

static void push_front(struct chains *chains, uint32_t item)
{
	uint32_t *first = &chains->first[chains->hashes[item] & (chains->bucket_count - 1)];
	chains->next[item] = *first;
	*first = item + 1;
}

static struct mp_error *rehash(struct chains *chains, size_t bucket_count)
{
	MP_AUTO_FREE uint32_t *old = chains->first;
	size_t old_count = chains->bucket_count;
	MP_TRY(MP_ALLOCATE(&chains->first, bucket_count));
	chains->bucket_count = bucket_count;
	for (size_t bucket = 0; bucket < old_count; bucket++) {
		for (uint32_t link = old[bucket], next; link; link = next) {
			next = chains->next[link - 1];
			push_front(chains, link - 1);
		}
	}
	return NULL;
}

static struct mp_error *build_chains(struct chains *chains, size_t count)
{
	MP_TRY(MP_ALLOCATE(&chains->next, count));
	MP_TRY(rehash(chains, FIRST_BUCKETS));
	for (size_t item = 0; item < count; item++) {
		if (4 * (item + 1) >= 3 * chains->bucket_count)
			MP_TRY(rehash(chains, 2 * chains->bucket_count));
		push_front(chains, (uint32_t)item);
	}
	size_t final_count = 1;
	while (count > 2 && final_count < count * 4 / 3 + 1)
		final_count *= 2;
	return final_count == chains->bucket_count ? NULL : rehash(chains, final_count);
}

static struct mp_error *put_bucket(struct mp_buffer *out, const struct mp_table_writer *table,
								   const struct chains *chains, uint32_t first)
{
	size_t count = 0;
	for (uint32_t link = first; link; link = chains->next[link - 1])
		count++;
	if (count > UINT16_MAX)
		return mp_fail(MP_NOWHERE,
					   "%zu GUIDs have equal low bits, and the format holds %d such; use real GUIDs or names", count,
					   UINT16_MAX);
	mp_put_integer(out, count, 2);
	for (uint32_t link = first; link; link = chains->next[link - 1]) {
		mp_put_u64(out, table->hashes[link - 1]);
		if (table->keys != MP_KEYS_U64_UNSIZED)
			mp_put_u64(out, 8);
		size_t size_offset = out->size;
		mp_put_u64(out, 0);
		mp_put_u64(out, table->hashes[link - 1]);
		table->put_item(table->context, out, link - 1);
		mp_patch_u64(out, size_offset, out->size - size_offset - 16);
	}
	return NULL;
}

struct mp_error *mp_write_table(struct mp_buffer *out, const struct mp_table_writer *table, uint64_t *index_offset)
{
	MP_AUTO(chains) chains = {table->hashes};
	MP_AUTO_FREE uint64_t *offsets = NULL;
	MP_TRY(build_chains(&chains, table->count));
	MP_TRY(MP_ALLOCATE(&offsets, chains.bucket_count));
	for (size_t bucket = 0; bucket < chains.bucket_count; bucket++) {
		if (chains.first[bucket]) {
			offsets[bucket] = out->size;
			MP_TRY(put_bucket(out, table, &chains, chains.first[bucket]));
		}
	}
	mp_put_repeated(out, 0, -out->size % 8);
	*index_offset = out->size;
	mp_put_u64(out, chains.bucket_count);
	mp_put_u64(out, table->count);
	for (size_t bucket = 0; bucket < chains.bucket_count; bucket++)
		mp_put_u64(out, offsets[bucket]);
	return mp_buffer_error(out);
}
