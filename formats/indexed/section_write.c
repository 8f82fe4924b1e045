// Writes the MemProf section of an indexed file, with the bytes that LLVM would write.
#include "base/hash.h"
#include "base/parallel.h"
#include "formats/indexed/data_access.h"
#include "formats/indexed/hash_table.h"
#include "formats/indexed/section.h"
#include "formats/indexed/stack_array.h"
#include "model/heap/ids.h"

#include <inttypes.h>

struct writer {
	const struct mp_profile *profile;
	const struct mp_stack_usage *usage;
	const struct mp_indexed_target *target;
	const struct mp_indexed_options *options;
	size_t block_bytes;
	struct mp_keys frame_keys; // beside `usage->frames`
	uint64_t *key_of_frame;
	uint64_t *reference_of_stack; // a CSId in V2, an index into the stack array from V3 on
};

static void writer_deinit(struct writer *writer)
{
	mp_keys_deinit(&writer->frame_keys);
	free(writer->key_of_frame);
	free(writer->reference_of_stack);
}

static bool has_wide_value(const struct mp_heap *heap, unsigned metric)
{
	uint64_t all_bits = 0;
	MP_EACH(value, &heap->columns[metric])
		all_bits |= *value;
	return all_bits > mp_metric_limit(metric);
}

static struct mp_error *check_widths(const struct mp_heap *heap, mp_schema schema)
{
	MP_EACH_METRIC(metric, schema & heap->schema) {
		if (!has_wide_value(heap, metric))
			continue;
		MP_EACH(record, &heap->records)
			MP_EACH(site, &record->alloc_sites)
				if (heap->columns[metric].items[site->block] > mp_metric_limit(metric))
					return mp_fail(MP_NOWHERE,
								   "%s of a site in function 0x%" PRIx64 " does not fit in 32 bits; split the site",
								   mp_metrics[metric].name, record->function);
	}
	return NULL;
}

static struct mp_error *hash_frames(void *context, size_t first, size_t end)
{
	const struct writer *writer = context;
	for (size_t i = first; i < end; i++) {
		mp_frame_id id = writer->usage->frames.items[i];
		const struct mp_frame *frame = mp_frame_of(&writer->profile->stacks, id);
		writer->key_of_frame[id] =
			writer->target->uses_old_frame_ids ? mp_old_llvm_frame_id(frame) : mp_llvm_frame_id(frame);
	}
	return NULL;
}

static struct mp_error *key_frames(struct writer *writer)
{
	const mp_u32_vec *frames = &writer->usage->frames;
	MP_TRY(MP_ALLOCATE(&writer->key_of_frame, writer->profile->stacks.frames.count));
	MP_TRY(mp_parallel_spans(frames->count, writer->options->threads, hash_frames, writer));
	MP_TRY(mp_keys_reserve(&writer->frame_keys, frames->count));
	MP_EACH(id, frames) {
		uint64_t *key = &writer->key_of_frame[*id];
		// The old hash collides on ordinary frames. Readers never recompute a key, so the new hash can stand in.
		if (mp_keys_find(&writer->frame_keys, *key) != MP_NO_ID)
			*key = mp_llvm_frame_id(mp_frame_of(&writer->profile->stacks, *id));
		if (mp_keys_find(&writer->frame_keys, *key) != MP_NO_ID)
			return mp_fail(MP_NOWHERE, "two frames have the same BLAKE3 id, 0x%" PRIx64 "; change one of them", *key);
		MP_TRY(mp_keys_add(&writer->frame_keys, *key, NULL));
	}
	return NULL;
}

static void put_frame_keys(const struct writer *writer, struct mp_buffer *out, mp_stack_id id)
{
	struct mp_stack stack = mp_stack_of(&writer->profile->stacks, id);
	for (size_t i = 0; i < stack.depth; i++)
		mp_put_u64(out, writer->key_of_frame[stack.frames[i]]);
}

// Up to V1 a site spells its stack out.
static size_t reference_bytes(const struct writer *writer)
{
	return writer->target->version < 2 ? 0 : writer->target->version == 2 ? 8 : 4;
}

static inline void store_field(char *bytes, uint64_t value, size_t width)
{
	if (width == 4)
		mp_store(bytes, value, 4);
	else
		mp_store(bytes, value, 8);
}

static void put_stack_reference(const struct writer *writer, struct mp_buffer *out, mp_stack_id id)
{
	if (reference_bytes(writer)) {
		mp_put_integer(out, writer->reference_of_stack[id], reference_bytes(writer));
	} else {
		mp_put_u64(out, mp_stack_of(&writer->profile->stacks, id).depth);
		put_frame_keys(writer, out, id);
	}
}

// Sites of one size are filled in one field at a time, so that the loads from a column overlap.
static void put_even_sites(const struct writer *writer, struct mp_buffer *out, const struct mp_alloc_site *sites,
						   size_t count)
{
	const struct mp_heap *heap = &writer->profile->heap;
	size_t offset = reference_bytes(writer), site_bytes = offset + writer->block_bytes;
	char *room = mp_buffer_room(out, count * site_bytes);
	if (!room)
		return;
	for (size_t i = 0; offset && i < count; i++)
		store_field(room + i * site_bytes, writer->reference_of_stack[sites[i].stack], offset);
	MP_EACH_METRIC(metric, writer->target->schema) {
		size_t width = mp_metrics[metric].disk_bytes;
		for (size_t i = 0; i < count; i++)
			store_field(room + i * site_bytes + offset, mp_heap_metric(heap, sites[i].block, metric), width);
		offset += width;
	}
	out->size += count * site_bytes;
}

static void put_alloc_sites(const struct writer *writer, struct mp_buffer *out, const struct mp_heap_record *record)
{
	enum { SITES_AT_ONCE = 128 };
	size_t count = record->alloc_sites.count, step = reference_bytes(writer) ? SITES_AT_ONCE : 1;
	mp_put_u64(out, count);
	for (size_t first = 0; first < count; first += step) {
		if (!reference_bytes(writer))
			put_stack_reference(writer, out, record->alloc_sites.items[first].stack);
		put_even_sites(writer, out, record->alloc_sites.items + first, MP_MIN(count - first, step));
	}
}

static void put_record(const void *context, struct mp_buffer *out, size_t item)
{
	const struct writer *writer = context;
	const struct mp_heap *heap = &writer->profile->heap;
	const struct mp_heap_record *record = &heap->records.items[item];
	put_alloc_sites(writer, out, record);
	mp_put_u64(out, record->call_sites.count);
	MP_EACH(site, &record->call_sites) {
		put_stack_reference(writer, out, site->stack);
		if (writer->target->version < 4)
			continue;
		mp_put_u64(out, site->callee_count);
		for (size_t i = 0; i < site->callee_count; i++)
			mp_put_u64(out, mp_callees_of(heap, site)[i]);
	}
}

static void put_frame(const void *context, struct mp_buffer *out, size_t item)
{
	const struct writer *writer = context;
	mp_put_stored_frame(out, mp_frame_of(&writer->profile->stacks, writer->usage->frames.items[item]));
}

static void put_stack(const void *context, struct mp_buffer *out, size_t item)
{
	const struct writer *writer = context;
	put_frame_keys(writer, out, writer->usage->stacks.items[item]);
}

static struct mp_error *put_records(struct mp_buffer *out, const struct writer *writer, uint64_t *index_offset)
{
	const mp_u64_vec *functions = &writer->profile->heap.functions.list;
	struct mp_table_writer table = {MP_KEYS_U64, functions->items, functions->count, put_record, writer};
	// Room that is made in one step gets huge pages.
	mp_buffer_room(out,
				   mp_heap_alloc_site_count(&writer->profile->heap) * (reference_bytes(writer) + writer->block_bytes));
	return mp_write_table(out, &table, index_offset);
}

static void put_schema(struct mp_buffer *out, mp_schema schema)
{
	mp_put_u64(out, (uint64_t)__builtin_popcount(schema));
	MP_EACH_METRIC(metric, schema)
		mp_put_u64(out, metric + 1);
}

static struct mp_error *hash_stacks(void *context, size_t first, size_t end)
{
	const struct writer *writer = context;
	MP_AUTO(mp_buffer) bytes = {0};
	for (size_t i = first; i < end; i++) {
		mp_stack_id id = writer->usage->stacks.items[i];
		bytes.size = 0;
		put_frame_keys(writer, &bytes, id);
		writer->reference_of_stack[id] = mp_blake3_64(bytes.data, bytes.size);
	}
	return mp_buffer_error(&bytes);
}

static struct mp_error *key_stacks(struct writer *writer, mp_u64_vec *keys)
{
	MP_TRY(mp_parallel_spans(writer->usage->stacks.count, writer->options->threads, hash_stacks, writer));
	MP_EACH(id, &writer->usage->stacks)
		MP_TRY(MP_PUSH(keys, writer->reference_of_stack[*id]));
	return NULL;
}

static struct mp_error *put_with_tables(struct mp_buffer *out, struct writer *writer, uint64_t *offsets)
{
	MP_AUTO_FREE mp_u64_vec stack_keys = {0};
	const mp_u64_vec *frame_keys = &writer->frame_keys.list;
	if (writer->target->version == 2)
		MP_TRY(key_stacks(writer, &stack_keys));
	struct mp_table_writer frames = {MP_KEYS_U64, frame_keys->items, frame_keys->count, put_frame, writer};
	struct mp_table_writer stacks = {MP_KEYS_U64_UNSIZED, stack_keys.items, stack_keys.count, put_stack, writer};

	put_schema(out, writer->target->schema);
	MP_TRY(put_records(out, writer, &offsets[0]));
	offsets[1] = out->size;
	MP_TRY(mp_write_table(out, &frames, &offsets[2]));
	offsets[3] = out->size;
	return writer->target->version == 2 ? mp_write_table(out, &stacks, &offsets[4]) : NULL;
}

static struct mp_error *put_with_arrays(struct mp_buffer *out, struct writer *writer, uint64_t *offsets)
{
	const struct mp_profile *profile = writer->profile;
	if (writer->target->version >= 4) {
		struct mp_summary summary;
		MP_TRY(mp_summarize(&profile->heap, &profile->stacks, false, writer->options->thresholds, &summary));
		mp_put_u32(out, MP_SUMMARY_FIELDS);
		for (size_t i = 0; i < MP_SUMMARY_FIELDS; i++)
			mp_put_u64(out, summary.field[i]);
	}
	put_schema(out, writer->target->schema);
	struct mp_stack_array_writer array = {&profile->stacks, writer->usage, writer->key_of_frame,
										  writer->options->threads};
	MP_TRY(mp_write_stack_array(out, &array, writer->reference_of_stack, &offsets[0]));
	offsets[1] = out->size;
	MP_TRY(put_records(out, writer, &offsets[2]));
	if (writer->target->version < 4 || mp_data_access_is_empty(&profile->data_access))
		return NULL;
	offsets[3] = out->size;
	return mp_write_data_access(out, &profile->data_access);
}

struct mp_error *mp_write_memprof_section(struct mp_buffer *out, const struct mp_profile *profile,
										  const struct mp_stack_usage *usage, const struct mp_indexed_target *target,
										  const struct mp_indexed_options *options)
{
	static const size_t offsets_in_version[MP_NEWEST_MEMPROF + 1] = {3, 3, 5, 3, 4};
	MP_AUTO(writer) writer = {profile, usage, target, options, mp_schema_disk_bytes(target->schema)};
	MP_TRY(check_widths(&profile->heap, target->schema));
	MP_TRY(key_frames(&writer));
	MP_TRY(MP_ALLOCATE(&writer.reference_of_stack, mp_stack_count(&profile->stacks)));

	if (target->version)
		mp_put_u64(out, target->version);
	uint64_t offsets[5] = {0};
	size_t offsets_at = out->size, offset_count = offsets_in_version[target->version];
	mp_put_repeated(out, 0, 8 * offset_count);
	MP_TRY(target->version >= 3 ? put_with_arrays(out, &writer, offsets) : put_with_tables(out, &writer, offsets));
	for (size_t i = 0; i < offset_count; i++)
		mp_patch_u64(out, offsets_at + 8 * i, offsets[i]);
	return mp_buffer_error(out);
}
