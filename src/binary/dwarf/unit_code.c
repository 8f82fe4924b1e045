#include "binary/dwarf/unit_code.h"

#include "binary/dwarf/compilers.h"
#include "binary/dwarf/declarations.h"
#include "binary/dwarf/range_lists.h"

// A function's entries are passed over again for each function around it. docs/limits.md states this.
enum { MAX_FUNCTION_NESTING = 256 };

static struct mp_error *add_function(struct mp_unit_code *code, const struct mp_entry *entry)
{
	size_t ranges_before = code->ranges.count;
	MP_TRY(mp_entry_ranges(entry, code->code_start, (uint32_t)code->functions.count, &code->ranges));
	return code->ranges.count > ranges_before ? MP_PUSH(&code->functions, entry->offset) : NULL;
}

static struct mp_error *find_functions(struct mp_unit_code *code, struct mp_walk *walk)
{
	int64_t open_depths[MAX_FUNCTION_NESTING];
	size_t open = 0;
	for (struct mp_entry entry;;) {
		MP_TRY(mp_walk_on(walk, &entry));
		if (!entry.unit)
			return NULL;
		while (open && open_depths[open - 1] >= walk->closed_depth)
			open--;
		if (open == MAX_FUNCTION_NESTING)
			return mp_dwarf_damaged(mp_entry_place(&entry), "is a function nested deeper than the limit of %d",
									MAX_FUNCTION_NESTING);
		open_depths[open++] = walk->depth;
		MP_TRY(add_function(code, &entry));
	}
}

// For a unit that describes no function in full. Assembly never does, and after link-time optimisation the
// descriptions may all be in other units.
static struct mp_error *judge_terseness(struct mp_unit_code *code, const struct mp_unit *unit)
{
	struct mp_entry root;
	uint64_t language = 0;
	MP_TRY(mp_read_entry(unit, unit->root, &root));
	MP_TRY(mp_entry_number(&root, MP_ATTR_LANGUAGE, &language));
	code->is_terse = language != DW_LANG_Mips_Assembler && language != DW_LANG_Assembly;
	if (!code->is_terse || !code->functions.count)
		return NULL;
	struct mp_declaration first;
	MP_TRY(mp_read_declaration((struct mp_entry_link){unit, code->functions.items[0]}, &first));
	code->is_terse = !first.line;
	return NULL;
}

static struct mp_error *open_split_unit(struct mp_unit_code *code, const struct mp_dwarf *dwarf)
{
	if (code->split)
		mp_split_unit_deinit(code->split);
	else
		MP_TRY(MP_ALLOCATE(&code->split, 1));
	return mp_split_unit_open(code->split, dwarf, code->skeleton);
}

struct mp_error *mp_list_unit_code(struct mp_unit_code *code, const struct mp_dwarf *dwarf)
{
	if (code->unit)
		return NULL;
	const struct mp_unit *unit = code->skeleton->joint_part ? code->skeleton->joint_part : code->skeleton;
	if (unit->is_skeleton) {
		MP_TRY(open_split_unit(code, dwarf));
		unit = code->split->unit;
	}
	struct mp_walk walk = {unit, unit->root, MP_PLACES_FUNCTION};
	code->functions.count = code->ranges.count = 0;
	MP_TRY(find_functions(code, &walk));
	if (!(walk.traits_seen & MP_DESCRIBES_FULLY))
		MP_TRY(judge_terseness(code, unit));
	struct mp_entry root;
	MP_TRY(mp_read_entry(unit, unit->root, &root));
	MP_TRY(mp_entry_text(&root, MP_ATTR_PRODUCER, &code->producer));
	code->gcc_release = mp_gcc_release_of(code->producer);
	code->unit = unit;
	return NULL;
}

struct mp_error *mp_unit_code_text(const struct mp_unit_code *code, enum mp_attribute attribute, struct mp_str *text)
{
	struct mp_entry root;
	*text = mp_str("");
	MP_TRY(mp_read_entry(code->unit, code->unit->root, &root));
	return mp_entry_text(&root, attribute, text);
}

void mp_unit_code_release(const struct mp_unit_code *code, const struct mp_dwarf *dwarf)
{
	const struct mp_unit *unit = code->unit;
	struct mp_str entries = {unit->file->sections.bytes[MP_DEBUG_INFO].data + unit->start, unit->end - unit->start};
	if (!code->split)
		mp_image_release(dwarf->image, entries);
	else if (code->split->image.path)
		mp_image_release(&code->split->image, code->split->image.file);
	else
		mp_image_release(&dwarf->package_image, entries);
}

void mp_unit_code_deinit(struct mp_unit_code *code)
{
	if (code->split)
		mp_split_unit_deinit(code->split);
	free(code->split);
	MP_VEC_FREE(&code->functions);
	MP_VEC_FREE(&code->ranges);
}
