#include "binary/dwarf/class_lines.h"

struct open_class {
	int64_t depth;
	uint32_t line;
};

static uint64_t key_of(const struct mp_unit *unit, uint64_t offset)
{
	return (uintptr_t)(unit->file->sections.bytes[MP_DEBUG_INFO].data + offset);
}

static struct mp_error *add_member(struct mp_class_lines *known, const struct mp_entry *entry, uint32_t line)
{
	uint32_t id;
	MP_TRY(MP_RESIZE(&known->lines, known->members.list.count + 1));
	MP_TRY(mp_keys_add(&known->members, key_of(entry->unit, entry->offset), &id));
	known->lines.items[id] = line;
	return NULL;
}

static struct mp_error *read_unit(struct mp_class_lines *known, const struct mp_unit *unit)
{
	struct mp_walk walk = {unit, unit->root, MP_IS_CLASS | MP_LACKS_LINE};
	MP_AUTO_FREE MP_VEC(struct open_class) open = {0};
	for (struct mp_entry entry;;) {
		MP_TRY(mp_walk_on(&walk, &entry));
		if (!entry.unit)
			return mp_keys_add(&known->units, key_of(unit, unit->root), NULL);
		while (open.count && open.items[open.count - 1].depth >= walk.closed_depth)
			open.count--;
		if (entry.traits & MP_IS_CLASS) {
			struct open_class found = {walk.depth};
			MP_TRY(mp_entry_u32(&entry, MP_ATTR_LINE, &found.line));
			MP_TRY(MP_PUSH(&open, found));
		} else if (open.count && open.items[open.count - 1].depth == walk.depth - 1) {
			MP_TRY(add_member(known, &entry, open.items[open.count - 1].line));
		}
	}
}

struct mp_error *mp_class_line_of(struct mp_class_lines *known, struct mp_entry_link member, uint32_t *line)
{
	if (mp_keys_find(&known->units, key_of(member.unit, member.unit->root)) == MP_NO_ID)
		MP_TRY(read_unit(known, member.unit));
	uint32_t id = mp_keys_find(&known->members, key_of(member.unit, member.offset));
	*line = id == MP_NO_ID ? 0 : known->lines.items[id];
	return NULL;
}

void mp_class_lines_deinit(struct mp_class_lines *known)
{
	mp_keys_deinit(&known->units);
	mp_keys_deinit(&known->members);
	MP_VEC_FREE(&known->lines);
}
