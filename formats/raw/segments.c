#include "formats/raw/segments.h"

enum { FIRST_VERSION_WITH_BUILD_IDS = 3, OLD_ENTRY_BYTES = 56, ENTRY_BYTES = 64 };

static size_t entry_bytes(const struct mp_raw_dump *dump)
{
	return dump->version < FIRST_VERSION_WITH_BUILD_IDS ? OLD_ENTRY_BYTES : ENTRY_BYTES;
}

static struct mp_error *read_entry(struct mp_raw_dump *dump, uint64_t *start, struct mp_mapping *mapping)
{
	struct mp_place place = mp_raw_place(dump);
	const char *bytes;
	MP_TRY(mp_raw_take(dump, entry_bytes(dump), &bytes));
	struct mp_cursor entry = mp_cursor_over(bytes, entry_bytes(dump), NULL);
	*start = mp_take_u64(&entry);
	uint64_t end = mp_take_u64(&entry);
	if (end < *start || (end - *start) >> MP_OFFSET_BITS)
		return mp_raw_damaged(place, "a segment cannot run from 0x%" PRIx64 " to 0x%" PRIx64, *start, end);
	mapping->size = end - *start;

	mapping->is_file_range = dump->version < FIRST_VERSION_WITH_BUILD_IDS;
	if (mapping->is_file_range) {
		mapping->start = mp_take_u64(&entry);
		return NULL;
	}
	uint64_t load_bias = mp_take_u64(&entry);
	uint64_t build_id_size = mp_take_u64(&entry);
	if (build_id_size > MP_MAX_BUILD_ID_BYTES)
		return mp_raw_damaged(place, "a segment's build id is said to have %" PRIu64 " bytes, and there is room for %d",
							  build_id_size, MP_MAX_BUILD_ID_BYTES);
	mapping->start = *start - load_bias;
	mapping->build_id_size = (uint8_t)build_id_size;
	memcpy(mapping->build_id, entry.at, build_id_size);
	return NULL;
}

static int by_address(const void *left, const void *right)
{
	const struct mp_raw_segment *a = left, *b = right;
	return a->start != b->start ? MP_ORDER(a->start, b->start) : MP_ORDER(a->mapping, b->mapping);
}

// With segments that overlap, the module of an address would depend on the look-ups before it.
static struct mp_error *check_apart(const struct mp_raw_segments *segments, const struct mp_raw_dump *dump)
{
	for (size_t i = 1; i < segments->list.count; i++) {
		const struct mp_raw_segment *lower = &segments->list.items[i - 1], *upper = &segments->list.items[i];
		if (lower->start + lower->size > upper->start)
			return mp_raw_damaged(MP_BYTE(dump->input->path, dump->bounds[MP_RAW_SEGMENTS]),
								  "two segments overlap at 0x%" PRIx64, upper->start);
	}
	return NULL;
}

struct mp_error *mp_raw_read_segments(struct mp_raw_segments *segments, struct mp_addresses *addresses,
									  struct mp_raw_dump *dump)
{
	MP_AUTO(mp_keys) listed = {0};
	uint64_t count;
	segments->list.count = 0;
	segments->unloaded_program = (struct mp_raw_segment){0};
	MP_TRY(mp_raw_open_section(dump, MP_RAW_SEGMENTS, entry_bytes(dump), &count));
	for (; count; count--) {
		struct mp_mapping mapping = {0};
		struct mp_raw_segment segment;
		MP_TRY(read_entry(dump, &segment.start, &mapping));
		mapping.is_library = listed.list.count && mapping.build_id_size;
		MP_TRY(mp_error_locate(mp_add_mapping(addresses, &mapping, &segment.mapping), mp_raw_place(dump)));
		segment.size = mapping.size;
		if (!listed.list.count && !mapping.is_file_range)
			segments->unloaded_program = (struct mp_raw_segment){mapping.start, mapping.size, segment.mapping};
		// Without a build id, a later segment of the same shape is some other module, and the program comes first.
		bool is_lookalike = !mapping.build_id_size && mp_keys_find(&listed, segment.mapping) != MP_NO_ID;
		MP_TRY(mp_keys_add(&listed, segment.mapping, NULL));
		if (segment.size && !is_lookalike)
			MP_TRY(MP_PUSH(&segments->list, segment));
	}
	MP_SORT(&segments->list, by_address);
	return check_apart(segments, dump);
}

// Libraries that are loaded later go between the lowest and the highest segment.
uint64_t mp_raw_layout(const struct mp_raw_segments *segments)
{
	size_t count = MP_COUNT_LEADING(segment, &segments->list, segment->start <= INT64_MAX);
	return count ? mp_hash_pair(segments->list.items[0].start, segments->list.items[count - 1].start) : 0;
}

// Without randomisation, as under a debugger, the loader and the vDSO lie just below the stack's own room.
bool mp_raw_is_randomised(const struct mp_raw_segments *segments)
{
	enum { ROOM_AT_THE_TOP = 160 << 20 };
	size_t count = MP_COUNT_LEADING(segment, &segments->list, segment->start <= INT64_MAX);
	uint64_t highest = count ? segments->list.items[count - 1].start : 0;
	return highest >> 32 && (UINT64_MAX >> __builtin_clzll(highest)) - highest > ROOM_AT_THE_TOP;
}

bool mp_raw_same_segments(const struct mp_raw_segments *a, const struct mp_raw_segments *b)
{
	if (a->list.count != b->list.count)
		return false;
	for (size_t i = 0; i < a->list.count; i++)
		if (by_address(&a->list.items[i], &b->list.items[i]) != 0)
			return false;
	return true;
}

const struct mp_raw_segment *mp_raw_find_segment(const struct mp_raw_segments *segments, uint64_t address)
{
	size_t low = MP_COUNT_LEADING(segment, &segments->list, segment->start < address);
	return low && mp_raw_segment_holds(&segments->list.items[low - 1], address) ? &segments->list.items[low - 1] : NULL;
}
