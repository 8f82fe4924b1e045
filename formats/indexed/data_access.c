#include "formats/indexed/data_access.h"

#include "base/compress.h"
#include "formats/indexed/damage.h"

enum { SEPARATOR = 1, ZLIB_LEVEL = 9, RECORD_BYTES = 25, LOCATION_BYTES = 12 };

static struct mp_error *read_blob_piece(struct mp_data_access *data, struct mp_cursor *blob, uint64_t most,
										mp_u32_vec *ids)
{
	MP_AUTO(mp_buffer) inflated = {0};
	struct mp_place place = mp_cursor_place(blob);
	uint64_t plain_size = mp_take_uleb128(blob);
	uint64_t packed_size = mp_take_uleb128(blob);
	struct mp_str text = mp_take_str(blob, packed_size ? packed_size : plain_size);
	MP_TRY(mp_cursor_error(blob));
	if (packed_size) {
		MP_TRY(mp_error_locate(mp_inflate(&inflated, MP_ZLIB, text, plain_size), place));
		text = mp_buffer_str(&inflated);
	}
	for (bool has_more = true; has_more && ids->count <= most;) {
		size_t size_before = text.size;
		struct mp_str string = mp_str_split(&text, SEPARATOR);
		mp_string_id id;
		MP_TRY(mp_strings_add(&data->strings, string, &id));
		MP_TRY(MP_PUSH(ids, id));
		has_more = string.size < size_before;
	}
	return NULL;
}

// Leaves in `ids` the strings that records may refer to.
static struct mp_error *read_strings(struct mp_data_access *data, struct mp_cursor *file, mp_u32_vec *ids)
{
	struct mp_place place = mp_cursor_place(file);
	uint64_t listed = mp_take_u64(file);
	uint64_t total = mp_saturating_add(listed, mp_take_u64(file));
	struct mp_cursor blob = mp_take_part(file, mp_take_u64(file));
	mp_take_bytes(file, -mp_cursor_left(&blob) % 8);
	MP_TRY(mp_cursor_error(file));
	while (mp_cursor_left(&blob) && ids->count < total)
		MP_TRY(read_blob_piece(data, &blob, total, ids));
	if (ids->count != total)
		return mp_damaged(place, "the data-access part does not hold the %" PRIu64 " strings that it declares", total);
	for (size_t i = listed; i < ids->count; i++)
		MP_TRY(mp_keys_add(&data->cold_symbols, ids->items[i], NULL));
	ids->count = listed;
	return NULL;
}

static struct mp_error *look_up(const mp_u32_vec *ids, uint64_t index, struct mp_place place, uint64_t *id)
{
	if (index >= ids->count)
		return mp_damaged(place, "a data-access record refers to string %" PRIu64 " of %zu", index, ids->count);
	*id = ids->items[index];
	return NULL;
}

static struct mp_error *read_record(struct mp_data_access *data, struct mp_cursor *file, const mp_u32_vec *ids)
{
	struct mp_place place = mp_cursor_place(file);
	uint64_t key = mp_take_u64(file);
	bool is_literal = mp_take_u8(file);
	uint64_t access_count = mp_take_u64(file);
	size_t locations = mp_take_count(file, LOCATION_BYTES, "locations");
	MP_TRY(mp_cursor_error(file));
	if (!is_literal)
		MP_TRY(look_up(ids, key, place, &key));

	struct mp_data_record *record;
	size_t count_before = data->records.count;
	MP_TRY(mp_data_record(data, is_literal, key, &record));
	if (data->records.count == count_before)
		return mp_damaged(place, "two data-access records have one key");
	record->access_count = access_count;
	for (; locations; locations--) {
		uint64_t name;
		MP_TRY(look_up(ids, mp_take_u64(file), place, &name));
		MP_TRY(MP_PUSH(&record->locations, (struct mp_data_location){(mp_string_id)name, mp_take_u32(file)}));
	}
	return NULL;
}

struct mp_error *mp_read_data_access(struct mp_data_access *data, struct mp_cursor *file)
{
	MP_AUTO_FREE mp_u32_vec ids = {0};
	MP_TRY(read_strings(data, file, &ids));
	for (size_t count = mp_take_count(file, 8, "cold string literals"); count; count--)
		MP_TRY(mp_keys_add(&data->cold_literals, mp_take_u64(file), NULL));
	for (size_t count = mp_take_count(file, RECORD_BYTES, "data-access records"); count; count--)
		MP_TRY(read_record(data, file, &ids));
	return mp_cursor_error(file);
}

// In order of first use. The cold symbols are listed too, although the blob then repeats them.
static struct mp_error *list_strings(const struct mp_data_access *data, struct mp_keys *listed)
{
	MP_EACH(record, &data->records) {
		if (!record->is_literal)
			MP_TRY(mp_keys_add(listed, record->key, NULL));
		MP_EACH(location, &record->locations)
			MP_TRY(mp_keys_add(listed, location->file, NULL));
	}
	MP_EACH(symbol, &data->cold_symbols.list)
		MP_TRY(mp_keys_add(listed, *symbol, NULL));
	return NULL;
}

static struct mp_error *join_strings(struct mp_buffer *joined, const struct mp_data_access *data, const mp_u64_vec *ids)
{
	MP_EACH(id, ids) {
		struct mp_str text = mp_strings_get(&data->strings, (mp_string_id)*id);
		if (memchr(text.data, SEPARATOR, text.size))
			return mp_fail(MP_NOWHERE, "'%.*s' has the byte 1, which ends a name in an indexed file; take it out",
						   MP_SHOW(text));
		mp_put_str(joined, text);
		mp_put_char(joined, SEPARATOR);
	}
	return mp_buffer_error(joined);
}

static struct mp_error *put_blob(struct mp_buffer *out, const struct mp_data_access *data, const struct mp_keys *listed)
{
	MP_AUTO(mp_buffer) joined = {0};
	MP_AUTO(mp_buffer) packed = {0};
	MP_TRY(join_strings(&joined, data, &listed->list));
	MP_TRY(join_strings(&joined, data, &data->cold_symbols.list));
	size_t size_offset = out->size;
	mp_put_u64(out, 0);
	if (!joined.size)
		return NULL;
	joined.size--;
	MP_TRY(mp_deflate(&packed, MP_ZLIB, ZLIB_LEVEL, mp_buffer_str(&joined)));
	mp_put_uleb128(out, joined.size);
	mp_put_uleb128(out, packed.size);
	mp_put_str(out, mp_buffer_str(&packed));
	size_t size = out->size - size_offset - 8;
	mp_patch_u64(out, size_offset, size);
	mp_put_repeated(out, 0, -size % 8);
	return NULL;
}

struct mp_error *mp_write_data_access(struct mp_buffer *out, const struct mp_data_access *data)
{
	MP_AUTO(mp_keys) listed = {0};
	MP_TRY(list_strings(data, &listed));
	mp_put_u64(out, listed.list.count);
	mp_put_u64(out, data->cold_symbols.list.count);
	MP_TRY(put_blob(out, data, &listed));
	mp_put_u64(out, data->cold_literals.list.count);
	MP_EACH(hash, &data->cold_literals.list)
		mp_put_u64(out, *hash);
	mp_put_u64(out, data->records.count);
	MP_EACH(record, &data->records) {
		mp_put_u64(out, record->is_literal ? record->key : mp_keys_find(&listed, record->key));
		mp_put_integer(out, record->is_literal, 1);
		mp_put_u64(out, record->access_count);
		mp_put_u64(out, record->locations.count);
		MP_EACH(location, &record->locations) {
			mp_put_u64(out, mp_keys_find(&listed, location->file));
			mp_put_u32(out, location->line);
		}
	}
	return NULL;
}
