#include "formats/indexed/counters.h"

enum { WORD = sizeof(uint64_t) };

static void copy_bytes(struct mp_buffer *out, struct mp_cursor *from, uint64_t size)
{
	mp_put_str(out, mp_take_str(from, size));
}

static struct mp_str take_padded(struct mp_cursor *record, const char *plural)
{
	struct mp_str bytes = mp_take_str(record, mp_take_count(record, 1, plural));
	mp_take_bytes(record, -bytes.size % WORD);
	return bytes;
}

// Each byte of the bitmap becomes a word, and the uniformity bits go. Returns whether there were any.
static bool unpack_record(struct mp_buffer *out, struct mp_cursor *record)
{
	copy_bytes(out, record, WORD); // the hash of the function's structure
	size_t counters = mp_take_count(record, WORD, "counters");
	mp_put_u64(out, counters);
	copy_bytes(out, record, counters * WORD);

	struct mp_str bitmap = take_padded(record, "bytes of a bitmap");
	mp_put_u64(out, bitmap.size);
	for (size_t i = 0; i < bitmap.size; i++)
		mp_put_u64(out, (uint8_t)bitmap.data[i]);
	bool has_uniformity = take_padded(record, "bytes of uniformity").size;

	struct mp_cursor value_profiles = *record;
	uint32_t size = mp_take_u32(&value_profiles);
	copy_bytes(out, record, MP_MAX(size, WORD));
	return has_uniformity;
}

static struct mp_error *unpack_item(struct mp_buffer *out, struct mp_cursor *items, bool *has_uniformity)
{
	copy_bytes(out, items, WORD); // the hash of its name
	uint64_t name_size = mp_take_u64(items);
	uint64_t data_size = mp_take_u64(items);
	mp_put_u64(out, name_size);
	size_t size_offset = out->size;
	mp_put_u64(out, 0);
	copy_bytes(out, items, name_size);

	size_t start = out->size;
	struct mp_cursor records = mp_take_part(items, data_size);
	while (mp_cursor_ok(&records) && mp_cursor_left(&records))
		*has_uniformity |= unpack_record(out, &records);
	mp_patch_u64(out, size_offset, out->size - start);
	return mp_cursor_error(&records);
}

// The reader has checked the table, and the buckets keep their order.
struct mp_error *mp_unpack_counters(struct mp_buffer *out, const struct mp_profile *profile, size_t items_offset,
									uint64_t *index_offset, struct mp_log *log)
{
	const struct mp_buffer *counters = &profile->pgo.counters;
	struct mp_cursor items = mp_cursor_over(counters->data, counters->size, profile->origin.path), index = items;
	mp_cursor_seek(&index, *index_offset, "the index of the counter table");
	uint64_t bucket_count = mp_take_u64(&index);
	uint64_t item_count = mp_take_u64(&index);
	MP_AUTO_FREE uint64_t *offsets = NULL;
	MP_TRY(MP_ALLOCATE(&offsets, bucket_count));

	bool has_uniformity = false;
	copy_bytes(out, &items, items_offset);
	for (uint64_t left = item_count; left && mp_cursor_ok(&items);) {
		uint16_t count = mp_take_u16(&items);
		struct mp_cursor first = items;
		offsets[mp_take_u64(&first) & (bucket_count - 1)] = out->size;
		mp_put_integer(out, count, sizeof(count));
		for (left -= count; count; count--)
			MP_TRY(unpack_item(out, &items, &has_uniformity));
	}
	MP_TRY(mp_cursor_error(&items));
	mp_put_repeated(out, 0, -out->size % WORD);
	*index_offset = out->size;
	mp_put_u64(out, bucket_count);
	mp_put_u64(out, item_count);
	for (size_t bucket = 0; bucket < bucket_count; bucket++)
		mp_put_u64(out, offsets[bucket]);
	if (!has_uniformity)
		return NULL;
	return mp_warn(
		log, MP_RULE_UNIFORMITY_LEFT_OUT, MP_FILE(profile->origin.path),
		"the uniformity bits of its counters for GPUs are left out, since only clang 23 and later read them");
}
