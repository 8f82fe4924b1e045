#include "binary/dwarf/entries.h"

#include <inttypes.h>

enum { PREFETCH_DISTANCE = 512 };

static struct mp_cursor cursor_at(const struct mp_unit *unit, uint64_t offset)
{
	const uint8_t *section = (const uint8_t *)unit->file->sections.bytes[MP_DEBUG_INFO].data;
	return (struct mp_cursor){section, section + offset, section + unit->end};
}

static struct mp_error *take_fields(struct mp_cursor *cursor, const struct mp_field *field, struct mp_entry *entry)
{
	for (;; field++) {
		struct mp_value *value = &entry->values[field->attribute];
		mp_take_bytes(cursor, field->bytes_before);
		if (!field->form && !field->layout)
			return NULL;
		*value = (struct mp_value){field->constant, .form = field->form};
		entry->attributes |= 1U << field->attribute;
		if (field->layout == 4)
			value->number = mp_take_u32(cursor);
		else if (field->layout == 1)
			value->number = mp_take_u8(cursor);
		else if (!mp_take_value(cursor, field->layout, entry->unit->encoding, value) && mp_cursor_ok(cursor))
			return mp_dwarf_unknown(mp_entry_place(entry), "has a value of the unknown form 0x%x", value->form);
	}
}

// `*end` is where the next entry starts.
static struct mp_error *read_entry(const struct mp_unit *unit, uint64_t offset, struct mp_entry *entry,
								   int8_t *depth_change, uint64_t *end)
{
	struct mp_cursor cursor = cursor_at(unit, offset);
	uint64_t code = mp_take_uleb128(&cursor);
	const struct mp_abbreviation *abbreviation = mp_abbreviation_of(unit->abbreviations, code);
	entry->unit = unit;
	entry->offset = offset;
	entry->attributes = 0;
	if (!abbreviation)
		return mp_dwarf_damaged(mp_entry_place(entry), "has the abbreviation %" PRIu64 ", which %s lacks", code,
								mp_section_name(&unit->file->sections, MP_DEBUG_ABBREV));
	entry->traits = abbreviation->traits;
	if (abbreviation->traits)
		MP_TRY(take_fields(&cursor, &unit->abbreviations->fields.items[abbreviation->first_field], entry));
	else
		mp_take_bytes(&cursor, abbreviation->size);
	*depth_change = abbreviation->depth_change;
	*end = mp_cursor_offset(&cursor);
	return mp_cursor_ok(&cursor) ? NULL : mp_dwarf_damaged(mp_entry_place(entry), "runs past the end of its unit");
}

struct mp_error *mp_read_entry(const struct mp_unit *unit, uint64_t offset, struct mp_entry *entry)
{
	return read_entry(unit, offset, entry, &(int8_t){0}, &(uint64_t){0});
}

// Returns where values of the commonest layouts end, or 0 for others. A word can be loaded at any offset below `limit`.
static inline uint64_t skip_fields(const uint8_t *bytes, uint64_t at, uint64_t limit, const struct mp_field *field)
{
	for (;; field++) {
		at += field->bytes_before;
		if (!field->form && !field->layout)
			return at;
		if (at >= limit)
			return 0;
		if (field->layout >= 0) {
			at += (uint64_t)field->layout;
			continue;
		}
		uint64_t word = mp_load_u64(bytes + at), last_bytes = ~word & 0x8080808080808080;
		if (field->layout == MP_BLOCK_1 || (field->layout == MP_BLOCK && !(word & 0x80)))
			at += 1 + (word & 0xff);
		else if ((field->layout == MP_ULEB128 || field->layout == MP_SLEB128) && last_bytes)
			at += 1 + (uint64_t)__builtin_ctzll(last_bytes) / 8;
		else if (field->layout == MP_C_STRING)
			at += 1 + strnlen((const char *)bytes + at, limit - at);
		else
			return 0;
	}
}

// Most of a large binary passes through here. It stops before an entry that is wanted, unusual or near an end, and
// leaves that one, and every error, to read_entry.
static void skim(struct mp_walk *walk)
{
	const struct mp_abbreviations *table = walk->unit->abbreviations;
	const struct mp_abbreviation *by_code = table->by_code.items;
	const uint8_t *bytes = (const uint8_t *)walk->unit->file->sections.bytes[MP_DEBUG_INFO].data;
	const uint64_t limit = walk->unit->end - sizeof(uint64_t);
	const uint64_t codes = MP_MIN(table->by_code.count, 1 << 14), short_codes = MP_MIN(codes, 1 << 7);
	const unsigned wanted = walk->wanted;
	uint64_t at = walk->next;
	int64_t depth = walk->next_depth, closed_depth = walk->closed_depth;
	unsigned traits_seen = 0;
	while (at < limit) {
		uint64_t code = bytes[at], values = at + 1;
		if (MP_UNLIKELY(code >= short_codes)) {
			code = (code & 0x7f) | (uint64_t)bytes[values++] << 7;
			if (bytes[at] < 0x80 || code >= codes)
				break;
		}
		struct mp_abbreviation abbreviation = by_code[code];
		uint64_t next = values + abbreviation.size;
		if (abbreviation.traits & (wanted | MP_VARIES_IN_SIZE)) {
			if (abbreviation.traits & wanted)
				break;
			next = skip_fields(bytes, values, limit, &table->fields.items[abbreviation.first_field]);
		}
		mp_prefetch(bytes + at + PREFETCH_DISTANCE);
		if (MP_UNLIKELY(next - 1 >= limit || depth + abbreviation.depth_change <= 0))
			break;
		at = next;
		depth += abbreviation.depth_change;
		closed_depth = MP_MIN(closed_depth, depth);
		traits_seen |= abbreviation.traits;
	}
	walk->next = at;
	walk->next_depth = depth;
	walk->closed_depth = closed_depth;
	walk->traits_seen |= (uint8_t)traits_seen;
}

// A damaged byte that ends the tree early, or never, would otherwise lose functions in silence. Some compilers leave
// out the root's last zero.
static struct mp_error *check_end(const struct mp_walk *walk, bool is_of_unit)
{
	struct mp_cursor rest = cursor_at(walk->unit, walk->next);
	struct mp_dwarf_place place = {&walk->unit->file->sections, MP_DEBUG_INFO, "unit", walk->unit->start};
	if (walk->next_depth > 1)
		return mp_dwarf_damaged(place, "ends inside an entry's children");
	while (is_of_unit && mp_cursor_left(&rest))
		if (mp_take_u8(&rest))
			return mp_dwarf_damaged(place, "goes on after its last entry, which ends at 0x%" PRIx64, walk->next);
	return NULL;
}

struct mp_error *mp_walk_on(struct mp_walk *walk, struct mp_entry *entry)
{
	walk->closed_depth = walk->next_depth;
	while (!walk->is_done) {
		int8_t depth_change = 0;
		skim(walk);
		MP_TRY(read_entry(walk->unit, walk->next, entry, &depth_change, &walk->next));
		walk->traits_seen |= entry->traits;
		walk->depth = walk->next_depth;
		walk->next_depth += depth_change;
		walk->is_done = walk->next_depth <= 0 || walk->next == walk->unit->end;
		if (entry->traits & walk->wanted)
			return NULL;
		walk->closed_depth = MP_MIN(walk->closed_depth, walk->next_depth);
	}
	entry->unit = NULL;
	return check_end(walk, walk->traits_seen & MP_IS_ROOT);
}
