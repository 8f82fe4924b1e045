// .pseudo_probe_desc is a run of: GUID (8 bytes), checksum (8), name length (ULEB128), name.
// .pseudo_probe is a run of top-level records:
//     record:  GUID (8), probe count (ULEB128), inlinee count (ULEB128), probes, inlinees
//     inlinee: site (ULEB128), record
//     probe:   index (ULEB128), kind (1), address, perhaps a discriminator (ULEB128)
#include "binary/pseudo_probes.h"

#include "base/keyed.h"
#include "model/limits.h"

enum {
	KIND_TYPE_MASK = 0x0f, // 0 for a block
	KIND_SENTINEL = 0x20,
	KIND_HAS_DISCRIMINATOR = 0x40,
	KIND_RELATIVE = 0x80,
	MIN_PROBE_SIZE = 3,
	MIN_INLINEE_SIZE = 11,
};

struct open_record {
	uint32_t id;         // MP_NO_ID if it is not kept
	bool is_undescribed; // it, or a record around it, was wanted and has no descriptor
	size_t inlinees_left;
};

struct reader {
	struct mp_pseudo_probes *probes;
	const struct mp_probe_filter *filter;
	struct mp_cursor section;
	uint64_t address;            // what the next relative address counts from
	bool has_absolute_addresses; // the older encoding, whose records do not start at their symbol
	MP_VEC(struct open_record) path;
};

static void reader_deinit(struct reader *reader)
{
	MP_VEC_FREE(&reader->path);
}

struct mp_error *mp_read_probe_descriptors(struct mp_pseudo_probes *probes, struct mp_cursor section)
{
	while (mp_cursor_ok(&section) && mp_cursor_left(&section)) {
		struct mp_probe_descriptor descriptor;
		uint64_t guid = mp_take_u64(&section);
		descriptor.checksum = mp_take_u64(&section);
		descriptor.name = mp_take_str(&section, mp_take_uleb128(&section));
		if (mp_probe_descriptor_of(probes, guid))
			continue;
		MP_TRY(MP_PUSH(&probes->descriptors, descriptor));
		MP_TRY(mp_keys_add(&probes->guids, guid, NULL));
	}
	return mp_cursor_error(&section);
}

static uint64_t symbol_address(const struct mp_probe_filter *filter, uint64_t guid, uint64_t otherwise)
{
	uint32_t id = mp_keys_find(&filter->symbols, guid);
	return id == MP_NO_ID ? otherwise : filter->symbol_addresses.items[id];
}

static struct mp_error *read_probe(struct reader *reader, const struct open_record *open)
{
	uint32_t record = open->id;
	struct mp_cursor *section = &reader->section;
	struct mp_pseudo_probe probe = {.record = record};
	probe.index = (uint32_t)mp_take_uleb128(section);
	uint8_t kind = mp_take_u8(section);
	if (kind & KIND_RELATIVE) {
		reader->address += (uint64_t)mp_take_sleb128(section);
	} else if (kind & KIND_SENTINEL) {
		uint64_t guid = mp_take_u64(section);
		reader->address = symbol_address(reader->filter, guid, guid);
	} else {
		reader->address = mp_take_u64(section);
		reader->has_absolute_addresses = true;
	}
	if (kind & KIND_HAS_DISCRIMINATOR)
		probe.discriminator = (uint32_t)mp_take_uleb128(section);
	if (kind & KIND_SENTINEL)
		return NULL;
	if (record == MP_NO_ID)
		return open->is_undescribed ? MP_PUSH(&reader->probes->undescribed, reader->address) : NULL;

	probe.address = reader->address;
	probe.is_call = kind & KIND_TYPE_MASK;
	reader->probes->records.items[record].probe_count++;
	return MP_PUSH(&reader->probes->probes, probe);
}

// Reads a record up to its inlinees, and leaves it open.
static struct mp_error *open_record(struct reader *reader)
{
	struct mp_cursor *section = &reader->section;
	struct mp_pseudo_probes *probes = reader->probes;
	struct mp_probe_record record = {.parent = MP_NO_ID, .first_probe = (uint32_t)probes->probes.count};
	bool is_inlinee = reader->path.count > 0;
	if (is_inlinee) {
		record.parent = reader->path.items[reader->path.count - 1].id;
		record.site = (uint32_t)mp_take_uleb128(section);
	}
	struct mp_place place = mp_cursor_place(section);
	if (reader->path.count > MP_MAX_INLINE_DEPTH)
		return mp_fail_as(MP_OVER_LIMIT, place,
						  "probes are inlined more than %d deep, which is past the limit; use the line tables with "
						  "--use-dwarf-correlation",
						  MP_MAX_INLINE_DEPTH);
	record.guid = mp_take_u64(section);
	size_t probe_count = mp_check_count(section, mp_take_uleb128(section), MIN_PROBE_SIZE, "probes");
	struct open_record open = {.id = MP_NO_ID};
	open.inlinees_left = mp_check_count(section, mp_take_uleb128(section), MIN_INLINEE_SIZE, "inlined functions");
	MP_TRY(mp_cursor_error(section));

	bool is_wanted =
		is_inlinee ? record.parent != MP_NO_ID : mp_keys_find(&reader->filter->kept, record.guid) != MP_NO_ID;
	const struct mp_probe_descriptor *descriptor = is_wanted ? mp_probe_descriptor_of(probes, record.guid) : NULL;
	open.is_undescribed =
		is_wanted ? !descriptor : is_inlinee && reader->path.items[reader->path.count - 1].is_undescribed;
	if (descriptor) {
		record.checksum = descriptor->checksum;
		open.id = (uint32_t)probes->records.count;
		MP_TRY(MP_PUSH(&probes->records, record));
	}
	if (!is_inlinee && !reader->has_absolute_addresses)
		reader->address = symbol_address(reader->filter, record.guid, reader->address);
	for (size_t i = 0; i < probe_count; i++)
		MP_TRY(read_probe(reader, &open));
	MP_TRY(MP_PUSH(&reader->path, open));
	return mp_cursor_error(section);
}

static struct mp_error *read_top_level_record(struct reader *reader)
{
	MP_TRY(open_record(reader));
	while (reader->path.count) {
		struct open_record *innermost = &reader->path.items[reader->path.count - 1];
		if (innermost->inlinees_left) {
			innermost->inlinees_left--;
			MP_TRY(open_record(reader));
			continue;
		}
		if (innermost->id != MP_NO_ID)
			reader->probes->records.items[innermost->id].end = (uint32_t)reader->probes->records.count;
		reader->path.count--;
	}
	return NULL;
}

static struct mp_error *index_by_address(struct mp_pseudo_probes *probes)
{
	size_t count = probes->probes.count;
	MP_AUTO_FREE struct mp_keyed *order = NULL;
	MP_TRY(MP_ALLOCATE(&order, 2 * count));
	for (uint32_t id = 0; id < count; id++)
		order[id] = (struct mp_keyed){probes->probes.items[id].address, id};
	mp_sort_keyed(order, order + count, count);

	MP_TRY(MP_RESIZE(&probes->by_address, count));
	MP_TRY(MP_RESIZE(&probes->addresses.list, count));
	for (size_t i = 0; i < count; i++) {
		probes->by_address.items[i] = order[i].id;
		probes->addresses.list.items[i] = order[i].key;
	}
	return mp_sorted_prepare(&probes->addresses);
}

struct mp_error *mp_read_probe_records(struct mp_pseudo_probes *probes, struct mp_cursor section,
									   const struct mp_probe_filter *filter)
{
	MP_AUTO(reader) reader = {.probes = probes, .filter = filter, .section = section};
	probes->records.count = probes->probes.count = probes->by_address.count = probes->undescribed.count = 0;
	while (mp_cursor_left(&reader.section))
		MP_TRY(read_top_level_record(&reader));
	return index_by_address(probes);
}

const struct mp_probe_descriptor *mp_probe_descriptor_of(const struct mp_pseudo_probes *probes, uint64_t guid)
{
	uint32_t id = mp_keys_find(&probes->guids, guid);
	return id == MP_NO_ID ? NULL : &probes->descriptors.items[id];
}

struct mp_probe_run mp_probes_between(const struct mp_pseudo_probes *probes, uint64_t first, uint64_t last)
{
	const uint32_t *ids = probes->by_address.items;
	size_t low = mp_sorted_count_below(&probes->addresses, first), high = low;
	while (high < probes->by_address.count && probes->addresses.list.items[high] <= last)
		high++;
	return (struct mp_probe_run){ids ? ids + low : NULL, high - low};
}

const struct mp_pseudo_probe *mp_call_probe_at(const struct mp_pseudo_probes *probes, uint64_t address)
{
	struct mp_probe_run run = mp_probes_between(probes, address, address);
	MP_EACH(id, &run)
		if (probes->probes.items[*id].is_call)
			return &probes->probes.items[*id];
	return NULL;
}

void mp_pseudo_probes_deinit(struct mp_pseudo_probes *probes)
{
	mp_keys_deinit(&probes->guids);
	MP_VEC_FREE(&probes->descriptors);
	MP_VEC_FREE(&probes->records);
	MP_VEC_FREE(&probes->probes);
	MP_VEC_FREE(&probes->by_address);
	mp_sorted_deinit(&probes->addresses);
	MP_VEC_FREE(&probes->undescribed);
}

void mp_probe_filter_deinit(struct mp_probe_filter *filter)
{
	mp_keys_deinit(&filter->kept);
	mp_keys_deinit(&filter->symbols);
	MP_VEC_FREE(&filter->symbol_addresses);
}
